"""The forward pass, with a cache of keys and values that outlasts the call."""

from collections.abc import Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnxruntime
from numpy.typing import NDArray
from rapidfuzz.distance import Prefix

from ifly_ls.transformer import config as files
from ifly_ls.transformer.config import WINDOW, read_config

Array = NDArray[Any]
BATCH = 128  # tokens in one pass; more would take memory and gain no time


class Transformer:
    def __init__(self, folder: Path, threads: int) -> None:
        config, options = read_config(folder), onnxruntime.SessionOptions()
        options.intra_op_num_threads = threads
        options.log_severity_level = 4  # faults are raised
        options.enable_mem_pattern = False  # each length of input would keep its own
        options.add_session_config_entry("session.force_spinning_stop", "1")
        # Without VNNI, x86's quickest product of bytes overflows. The safe one is a third slower.
        [ones] = _session(folder / files.PROBE, options).run(None, {})
        if not np.allclose(ones, 1):
            options.add_session_config_entry("session.x64quantprecision", "1")
        self._session = _session(folder / files.GRAPH, options)
        self._embeddings = np.load(folder / files.EMBEDDINGS, mmap_mode="r")
        self._binding = self._session.io_binding()
        self._logits, *cached = (output.name for output in self._session.get_outputs())
        self._binding.bind_output(self._logits)
        shape = 1, config.shared_heads, WINDOW, config.head_size
        # Each pass writes into the arrays that it reads.
        self._cache = [np.zeros(shape, np.float32) for _ in cached]
        for name, array in zip(cached, self._cache, strict=True):
            value = onnxruntime.OrtValue.ortvalue_from_numpy(array)
            self._binding.bind_ortvalue_input(name.replace("present", "past"), value)
            self._binding.bind_ortvalue_output(name, value)
        self.tokens: list[int] = []  # those in the cache

    def known(self, tokens: Sequence[int]) -> int:
        """How many of these, from the first on, need not be read again."""
        return Prefix.similarity(tokens, self.tokens)

    def logits(self, tokens: Sequence[int], keep: int = 1) -> Array:
        """A row for what follows each of the last `keep` tokens."""
        start = min(self.known(tokens), len(tokens) - keep)
        while len(tokens) - start > max(BATCH, keep):
            end = min(start + BATCH, len(tokens) - keep)
            self._run(tokens[:end], start, 1)
            start = end
        return self._run(tokens, start, keep)

    def _run(self, tokens: Sequence[int], start: int, keep: int) -> Array:
        inputs = {
            "embeddings": self._embeddings[None, list(tokens[start:])].astype(np.float32),
            "first_kept": np.array([-keep], np.int64),
            "last": np.array([len(tokens) - 1], np.int32),
            "length": np.array(len(tokens), np.int32),
        }
        for name, array in inputs.items():
            self._binding.bind_cpu_input(name, array)
        self._binding.bind_output(self._logits)  # anew, since its shape changes
        self._session.run_with_iobinding(self._binding)
        self.tokens = list(tokens)
        logits: Array = self._binding.get_outputs()[0].numpy()[0]
        return logits


def _session(graph: Path, options: onnxruntime.SessionOptions) -> onnxruntime.InferenceSession:
    return onnxruntime.InferenceSession(str(graph), options, ["CPUExecutionProvider"])
