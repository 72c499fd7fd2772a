"""Ollama, in raw mode: its templates would drop the suffix or the other files."""

import re
from typing import Any

from ifly_ls.completion.model.generation import DEFAULT_WINDOW, ModelFacts, Request
from ifly_ls.completion.model.servers.base import Server
from ifly_ls.completion.prompt.families import family_named, family_with
from ifly_ls.net.model_api import ModelError, dig, first_count
from ifly_ls.net.ollama import loaded_window


class Ollama(Server):
    default_url = "http://127.0.0.1:11434"
    caches_prompts = True

    async def facts(self) -> ModelFacts:
        model = self.settings.model
        if not model:
            fix = "Set completion.model to a model that `ollama list` shows."
            raise ModelError("settings", fix)
        shown = await self.api.optional("/api/show", self.naming)
        about, template = shown.get("model_info"), str(shown.get("template"))
        architecture = dig(about, "general.architecture")
        format = family_named(model, dig(about, "general.basename"), dig(about, "general.name"))
        if not format and str(architecture).startswith("qwen") and "<|fim_prefix|>" in template:
            format = "qwen"

        window = self.settings.context_tokens or await loaded_window(self.api, model)
        if not window:  # an older Ollama does not tell
            chosen = re.search(r"num_ctx\s+(\d{1,8})", str(shown.get("parameters")))
            window = int(chosen[1]) if chosen else DEFAULT_WINDOW
            trained = first_count(dig(about, f"{architecture}.context_length"))
            window = min(window, trained or window)
        return ModelFacts(format or family_with(template.__contains__), window)

    def call_for(self, request: Request) -> tuple[str, dict[str, Any]]:
        options: dict[str, Any] = {
            "num_predict": request.max_tokens,
            "temperature": self.settings.temperature,
            "repeat_penalty": 1,  # code repeats itself
        }
        if self.settings.context_tokens:  # never unasked: another window reloads the model
            options["num_ctx"] = self.settings.context_tokens
        body = {**self.naming, "options": options, "stream": True}
        body |= {"keep_alive": "30m", "truncate": False, "think": False}
        if request.is_chat:
            return "/api/chat", body | {"messages": request.messages}
        options["stop"] = request.stops
        return "/api/generate", body | {"prompt": request.text, "raw": True}
