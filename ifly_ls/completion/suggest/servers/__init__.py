"""The model servers, each behind the interface in `base.py`."""

from ifly_ls.completion.suggest.servers.base import Server
from ifly_ls.completion.suggest.servers.llama_cpp import LlamaCpp
from ifly_ls.completion.suggest.servers.ollama import Ollama
from ifly_ls.completion.suggest.servers.openai import OpenAi

SERVERS: dict[str, type[Server]] = {"llama.cpp": LlamaCpp, "ollama": Ollama, "openai": OpenAi}
