"""Run llama.cpp in xllamacpp's environment: GGUF THREADS; prompts and lengths as JSON on stdin."""

import json
import sys
import time

import xllamacpp

params = xllamacpp.CommonParams()
params.model.path, params.n_ctx, params.n_parallel, params.verbosity = sys.argv[1], 2048, 1, 0
params.cpuparams.n_threads = params.cpuparams_batch.n_threads = int(sys.argv[2])
server, asked = xllamacpp.Server(params), json.load(sys.stdin)


def seconds(prompt: list[int], length: int, is_cached: bool) -> float:
    request = {"prompt": prompt, "max_tokens": length, "temperature": 0, "ignore_eos": True}
    started = time.perf_counter()
    answer = server.handle_completions(request | {"cache_prompt": is_cached})
    assert answer["usage"]["completion_tokens"] == length, answer
    return time.perf_counter() - started


reading = [seconds(prompt, 1, False) for prompt in asked["prompts"]]
suggesting = [seconds(asked["prompts"][-1], length, True) for length in asked["lengths"]]
print(json.dumps({"reading": reading, "suggesting": suggesting}))
