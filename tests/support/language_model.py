"""Models for the built-in provider: tiny random ones, and the default.

Running this gets that, and the embedding model.
"""

import json

import numpy as np
from safetensors.numpy import save_file
from tokenizers import Tokenizer, decoders, models, pre_tokenizers

from ifly_ls.core.progress import unreported
from ifly_ls.embedding.choice import model_for
from ifly_ls.transformer import store
from tests.support.tools import missing

BUILTIN = {"provider": "builtin"}
WIDTH, HEADS, SHARED_HEADS, LAYERS = 64, 4, 2, 2


def need_default():
    if not store.without_download("", unreported):
        missing(store.DEFAULT, "scripts/install-tools builtin")


def write_tiny(folder, kind="llama", inner=96, shards=1):
    """One piece for each byte. A Qwen2 has biases and a head of its own. Gives the weights."""
    folder.mkdir(parents=True, exist_ok=True)
    alphabet = sorted(pre_tokenizers.ByteLevel.alphabet())
    tokenizer = Tokenizer(models.BPE({byte: n for n, byte in enumerate(alphabet)}, []))
    tokenizer.pre_tokenizer = pre_tokenizers.ByteLevel(add_prefix_space=False)
    tokenizer.decoder = decoders.ByteLevel()
    tokenizer.save(str(folder / "tokenizer.json"))
    config = {"model_type": kind, "hidden_size": WIDTH, "num_hidden_layers": LAYERS}
    config |= {"num_attention_heads": HEADS, "num_key_value_heads": SHARED_HEADS}
    (folder / "config.json").write_text(json.dumps(config))

    shared = WIDTH // HEADS * SHARED_HEADS
    shapes = {"model.embed_tokens.weight": (256, WIDTH), "model.norm.weight": (WIDTH,)}
    layer = {f"{name}_layernorm.weight": (WIDTH,) for name in ("input", "post_attention")}
    layer |= {f"mlp.{name}_proj.weight": (inner, WIDTH) for name in ("gate", "up")}
    layer |= {"mlp.down_proj.weight": (WIDTH, inner), "self_attn.o_proj.weight": (WIDTH, WIDTH)}
    for name, height in {"q": WIDTH, "k": shared, "v": shared}.items():
        layer[f"self_attn.{name}_proj.weight"] = height, WIDTH
        if kind == "qwen2":
            layer[f"self_attn.{name}_proj.bias"], shapes["lm_head.weight"] = (height,), (256, WIDTH)
    shapes |= {f"model.layers.{n}.{name}": layer[name] for n in range(LAYERS) for name in layer}
    random = np.random.default_rng(1)
    weights = {
        name: random.normal("norm" in name, shape[-1] ** -0.5, shape).astype(np.float32)
        for name, shape in shapes.items()
    }
    files = {
        name: f"model-{n % shards}.safetensors" if shards > 1 else "model.safetensors"
        for n, name in enumerate(weights)
    }
    for file in set(files.values()):
        save_file({name: weights[name] for name in files if files[name] == file}, folder / file)
    if shards > 1:
        (folder / "model.safetensors.index.json").write_text(json.dumps({"weight_map": files}))
    return weights


if __name__ == "__main__":
    store.folder_for("", unreported)
    model_for("auto")
