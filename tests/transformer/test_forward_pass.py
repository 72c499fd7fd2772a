"""The converted graph against the same model in plain numpy."""

import numpy as np
import pytest

from ifly_ls.transformer.conversion import convert
from ifly_ls.transformer.runtime import BATCH, Transformer
from tests.support.language_model import HEADS, LAYERS, SHARED_HEADS, WIDTH, write_tiny


def plain_logits(weights, tokens):
    count, size = len(tokens), WIDTH // HEADS
    angles = np.tile(np.outer(np.arange(count), 10_000.0 ** -(np.arange(0, size, 2) / size)), 2)

    def linear(x, name):
        return x @ weights[f"{name}.weight"].T + weights.get(f"{name}.bias", 0)

    def norm(x, name):
        return x / np.sqrt((x * x).mean(-1, keepdims=True) + 1e-6) * weights[f"{name}.weight"]

    def turned(x):
        first, second = np.split(x, 2, -1)
        return x * np.cos(angles) + np.concatenate([-second, first], -1) * np.sin(angles)

    state = weights["model.embed_tokens.weight"][tokens]
    for name in (f"model.layers.{n}" for n in range(LAYERS)):
        x = norm(state, f"{name}.input_layernorm")
        q, k, v = (linear(x, f"{name}.self_attn.{part}_proj") for part in "qkv")
        q, k, v = (each.reshape(count, -1, size).swapaxes(0, 1) for each in (q, k, v))
        k, v = (each.repeat(HEADS // SHARED_HEADS, 0) for each in (k, v))
        scores = np.tril(np.exp(turned(q) @ turned(k).swapaxes(1, 2) / size**0.5))
        attended = (scores / scores.sum(-1, keepdims=True) @ v).swapaxes(0, 1).reshape(count, -1)
        state = state + linear(attended, f"{name}.self_attn.o_proj")
        x = norm(state, f"{name}.post_attention_layernorm")
        gate, up = (linear(x, f"{name}.mlp.{part}_proj") for part in ("gate", "up"))
        state = state + linear(gate / (1 + np.exp(-gate)) * up, f"{name}.mlp.down_proj")
    head = "lm_head" if "lm_head.weight" in weights else "model.embed_tokens"
    return linear(norm(state, "model.norm"), head)


@pytest.mark.parametrize("kind", ["llama", "qwen2"])
def test_logits_when_reading_going_on_and_going_back(tmp_path, kind):
    weights = write_tiny(tmp_path / "source", kind)
    convert(tmp_path / "source", tmp_path / "converted")
    model = Transformer(tmp_path / "converted", 1)
    prompt = np.random.default_rng(2).integers(256, size=2 * BATCH + 9).tolist()
    for tokens, keep in [(prompt, 3), ([*prompt, 7], 1), ([*prompt[:20], *range(8)], 8)]:
        errors = model.logits(tokens, keep) - plain_logits(weights, tokens)[-keep:]
        # The logits' deviation is 1; weights and activations are rounded to eight bits.
        assert np.abs(errors).max() < 0.3 and np.abs(errors).mean() < 0.06
