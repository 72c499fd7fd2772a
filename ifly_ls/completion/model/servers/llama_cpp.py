"""llama.cpp. Its `/infill` cuts prompts silently, so the tokens are rendered here."""

from typing import Any
from urllib.parse import urlencode

from ifly_ls.completion.model.generation import DEFAULT_WINDOW, ModelFacts, Request
from ifly_ls.completion.model.servers.base import Server
from ifly_ls.completion.prompt.families import FAMILIES, family_named, family_with
from ifly_ls.net.model_api import ModelError, dig, first_count


class LlamaCpp(Server):
    default_url = "http://127.0.0.1:8080"
    caches_prompts = shows_control_tokens = True

    async def facts(self) -> ModelFacts:
        properties = await self.api.optional("/props")
        is_router = properties.get("role") == "router"
        if is_router and not self.naming:
            raise ModelError("settings", f"{self.api.name} has several: set completion.model.")
        if self.naming and not _window_in(properties):
            properties = await self.api.optional(f"/props?{urlencode(self.naming)}")
        names = self.settings.model, properties.get("model_alias"), properties.get("model_path")
        format = family_named(*names)
        if properties and not format and self.settings.format == "auto":
            format = await self._family_in_vocabulary()
        return ModelFacts(format, _window_in(properties) or DEFAULT_WINDOW)

    def call_for(self, request: Request) -> tuple[str, dict[str, Any]]:
        body = self.openai_body(request) | {"n_predict": request.max_tokens, "cache_prompt": True}
        if self.is_local:
            # While an aborted request winds down, another slot would read the prompt from cold.
            body["id_slot"] = 0
        if request.is_chat:
            body["chat_template_kwargs"] = {"enable_thinking": False}
            return "/v1/chat/completions", body
        # Else it drops control tokens from the text before it looks for a stop.
        return "/completion", body | {"preserved_tokens": request.stops}

    async def _family_in_vocabulary(self) -> str | None:
        marks = "\n".join(mark for family in FAMILIES.values() for mark in family.marks)
        body = {"content": marks, "with_pieces": True, **self.naming}
        tokens = (await self.api.optional("/tokenize", body)).get("tokens")
        pieces = [dig(token, "piece") for token in tokens] if isinstance(tokens, list) else []
        whole = {str(piece).strip(" ▁") for piece in pieces}
        return family_with(lambda mark: mark.strip("▁") in whole)


def _window_in(properties: dict[str, Any]) -> int | None:
    return first_count(dig(properties, "default_generation_settings", "n_ctx"))
