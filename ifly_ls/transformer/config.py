"""What a model's config.json says, as far as the forward pass needs it."""

from pathlib import Path
from typing import Any

import msgspec

from ifly_ls.core.errors import IflyError

CONFIG, TOKENIZER = "config.json", "tokenizer.json"
GRAPH, WEIGHTS, EMBEDDINGS = "model.onnx", "weights.bin", "embeddings.npy"
PROBE = "probe.onnx"
CONVERTED = (CONFIG, TOKENIZER, GRAPH, WEIGHTS, EMBEDDINGS, PROBE)
WINDOW = 2048  # tokens; the cache of keys and values has room for so many


class Config(msgspec.Struct, frozen=True):
    hidden_size: int
    num_hidden_layers: int
    num_attention_heads: int
    num_key_value_heads: int | None = None
    head_dim: int | None = None
    rms_norm_eps: float = 1e-6
    rope_theta: float = 10_000.0
    rope_scaling: dict[str, Any] | None = None
    rope_parameters: dict[str, Any] | None = None  # both of those, as transformers 5 writes them

    @property
    def shared_heads(self) -> int:
        """Those for keys and values."""
        return self.num_key_value_heads or self.num_attention_heads

    @property
    def head_size(self) -> int:
        return self.head_dim or self.hidden_size // self.num_attention_heads

    @property
    def rope(self) -> dict[str, Any]:
        return {"rope_theta": self.rope_theta} | (self.rope_parameters or self.rope_scaling or {})


def read_config(folder: Path) -> Config:
    try:
        values = msgspec.json.decode((folder / CONFIG).read_bytes(), type=dict[str, Any])
        if (kind := values.get("model_type")) not in ("llama", "qwen2"):
            raise IflyError(f"its architecture is {kind}, and only llama and qwen2 can be run")
        return msgspec.convert(values, Config)
    except (OSError, msgspec.MsgspecError) as error:
        raise IflyError(f"its {CONFIG} cannot be read ({error})") from None
