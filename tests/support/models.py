"""Real model servers on loopback, with SmolLM2-135M-Instruct. Running this builds the model."""

import contextlib
import os
import shutil
import subprocess
import tempfile
import time
from pathlib import Path

import httpx
import psutil

from tests.support.tools import TOOLS, free_port, missing, need

HUB_MODEL = "HuggingFaceTB/SmolLM2-135M-Instruct"
HUB_FILES = ("config.json", "model.safetensors", "tokenizer.json", "tokenizer_config.json")
MODEL = "smollm2"
GGUF = TOOLS / "models" / f"{MODEL}.gguf"
OLLAMA_MODELS = TOOLS / "models" / "ollama"


@contextlib.contextmanager
def serving(command, ready_url, env=None):
    """Run a server until the block ends, which starts once `ready_url` answers."""
    with tempfile.TemporaryFile() as log:
        process = psutil.Popen(
            command, stdin=subprocess.DEVNULL, stdout=log, stderr=log, env=os.environ | (env or {})
        )
        try:
            deadline = time.monotonic() + 120
            while not _answers(ready_url):
                if process.poll() is not None or time.monotonic() > deadline:
                    log.seek(0)
                    raise RuntimeError(f"{command[0]} did not start:\n{log.read()[-2000:]!r}")
                time.sleep(0.1)
            yield process
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                for member in [*process.children(recursive=True), process]:
                    with contextlib.suppress(psutil.NoSuchProcess):
                        member.kill()
            process.wait()


def _answers(url):
    try:
        return httpx.get(url, timeout=2, trust_env=False).is_success
    except httpx.HTTPError:
        return False


def _need_model():
    if not GGUF.exists():
        missing(HUB_MODEL, "scripts/install-tools")


@contextlib.contextmanager
def llama_cpp(context_tokens=2048, *flags):
    """Yield the base URL of a llama.cpp server. Add `/v1` for its OpenAI-compatible routes."""
    program, port = need("llama-server"), free_port()
    _need_model()
    url = f"http://127.0.0.1:{port}"
    command = [program, "--model", str(GGUF), "--alias", MODEL, "--host", "127.0.0.1"]
    command += ["--port", str(port), "--ctx-size", str(context_tokens), "--parallel", "1"]
    # One thread: several spin against each other as soon as the machine is busy.
    with serving([*command, "--threads", "1", *flags], f"{url}/health"):
        yield url


@contextlib.contextmanager
def llama_cpp_router(context_tokens):
    """The same, in the mode in which each request names its model."""
    program, port = need("llama-server"), free_port()
    _need_model()
    url = f"http://127.0.0.1:{port}"
    with tempfile.TemporaryDirectory() as folder:
        Path(folder, GGUF.name).symlink_to(GGUF)
        command = [program, "--models-dir", folder, "--host", "127.0.0.1", "--port", str(port)]
        command += ["--ctx-size", str(context_tokens), "--parallel", "1", "--threads", "1"]
        with serving(command, f"{url}/health", {"LLAMA_CACHE": folder}):
            yield url


@contextlib.contextmanager
def ollama(context_tokens=4096):
    """Yield the base URL of an Ollama server that has the model `MODEL`."""
    need("ollama")
    _need_model()
    with _ollama_server(OLLAMA_CONTEXT_LENGTH=str(context_tokens)) as (url, _):
        yield url


@contextlib.contextmanager
def _ollama_server(**variables):
    address = f"127.0.0.1:{free_port()}"
    with tempfile.TemporaryDirectory() as home:
        env = {"HOME": home, "OLLAMA_HOST": address, "OLLAMA_MODELS": str(OLLAMA_MODELS)}
        env |= {"OLLAMA_NO_CLOUD": "1", "OLLAMA_NOPRUNE": "1", **variables}
        with serving([need("ollama"), "serve"], f"http://{address}/api/version", env):
            yield f"http://{address}", os.environ | env


def build_model(hub_model=HUB_MODEL, store=OLLAMA_MODELS, gguf=GGUF):
    from huggingface_hub import hf_hub_download

    with tempfile.TemporaryDirectory() as folder:
        for name in HUB_FILES:  # by name, since some mirrors serve no listing
            hf_hub_download(hub_model, name, local_dir=folder)
        recipe = Path(folder, "Modelfile")
        recipe.write_text("FROM .\nPARAMETER num_thread 1\n")
        with _ollama_server(OLLAMA_MODELS=str(store)) as (_, env):
            create = [need("ollama"), "create", MODEL, "--file", str(recipe)]
            subprocess.run(create, env=env, cwd=folder, check=True, capture_output=True)
    weights = max((store / "blobs").iterdir(), key=lambda blob: blob.stat().st_size)
    shutil.copyfile(weights, gguf.with_suffix(".part")).replace(gguf)


if __name__ == "__main__":
    build_model()
