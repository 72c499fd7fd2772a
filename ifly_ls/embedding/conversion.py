"""A model2vec model out of a transformer's table of word embeddings."""

from pathlib import Path

import numpy as np
from safetensors import safe_open
from tokenizers import Tokenizer

from ifly_ls.core.errors import IflyError

_DIMENSIONS = 256
_SMOOTHING = 1e-4  # of the SIF weights, as in model2vec's own distillation


def convert(folder: Path) -> None:
    """Rewrite a transformer's folder. One that holds no transformer stays as it is."""
    try:
        with safe_open(folder / "model.safetensors", "numpy") as weights:
            keys = [key for key in weights.keys() if key.endswith("word_embeddings.weight")]  # noqa: SIM118
            if not keys:
                return
            table = weights.get_tensor(keys[0]).astype(np.float32)
        tokenizer = Tokenizer.from_file(str(folder / "tokenizer.json"))
    except Exception as error:  # both libraries raise plain Exception
        raise IflyError(f"the downloaded model is damaged ({error})") from error
    from model2vec import StaticModel

    tokenizer.no_padding()
    tokenizer.no_truncation()
    table = table[: tokenizer.get_vocab_size()]
    table -= table.mean(0)
    _, axes = np.linalg.eigh((table.T @ table).astype(np.float64))
    reduced = table @ axes[:, ::-1][:, :_DIMENSIONS].astype(np.float32)
    # A vocabulary is ordered by frequency, so Zipf's law stands in for counts.
    frequency = 1 / np.arange(2, len(table) + 2)
    reduced *= (_SMOOTHING / (_SMOOTHING + frequency / frequency.sum()))[:, None].astype(np.float32)
    try:
        StaticModel(reduced, tokenizer, normalize=True).save_pretrained(folder)
    except Exception as error:  # a full disk, in the words of safetensors
        raise OSError(str(error)) from error
