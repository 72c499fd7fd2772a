"""OpenAI-compatible servers. They differ in what they take, and say so only by refusing it."""

import re
from typing import Any

from ifly_ls.completion.model.generation import DEFAULT_WINDOW, ModelFacts, Request
from ifly_ls.completion.model.servers.base import Server
from ifly_ls.completion.prompt.families import FAMILIES, family_named
from ifly_ls.completion.prompt.formats import CHAT
from ifly_ls.core.settings import CompletionSettings
from ifly_ls.net.model_api import ModelError, dig, first_count

_NO_THINKING = {
    "chat_template_kwargs": {"enable_thinking": False},  # vLLM, SGLang, llama.cpp
    "enable_thinking": False,  # DashScope
    "thinking": {"type": "disabled"},  # DeepSeek
}
_EFFORTS = ("none", "minimal", "low")  # of reasoning; each model knows some of them


class OpenAi(Server):
    def __init__(self, settings: CompletionSettings) -> None:
        super().__init__(settings)
        # DeepSeek and Mistral add the family's tokens themselves. Most others reject `suffix`.
        is_their_route = self.api.url.path.rstrip("/").endswith(("/beta", "/fim"))
        self._takes_suffix = is_their_route or settings.model == "deepseek-flash"
        self._is_strict = self._takes_suffix  # it refuses fields that OpenAI does not have
        self._is_chat_only = self._sent_chat = False
        self._efforts = list(_EFFORTS)
        self._refused: set[str] = set()

    async def facts(self) -> ModelFacts:
        listed = (await self.api.optional("/models")).get("data")
        models = listed if isinstance(listed, list) else []
        if len(models) > 1:
            models = [model for model in models if dig(model, "id") == self.settings.model]
        model = dig(models, 0)
        window = first_count(
            dig(model, "max_model_len"), dig(model, "context_length"), dig(model, "meta", "n_ctx")
        )
        format = family_named(self.settings.model, dig(model, "id"), dig(model, "root"))
        if self._takes_suffix and format not in FAMILIES:
            format = "deepseek"
        return ModelFacts(CHAT if self._is_chat_only else format, window or DEFAULT_WINDOW)

    def call_for(self, request: Request) -> tuple[str, dict[str, Any]]:
        body, self._sent_chat = self.openai_body(request), request.is_chat
        if request.is_chat:
            body |= {"reasoning_effort": self._efforts[0]} if self._efforts else {}
            body |= {} if self._is_strict else _NO_THINKING
        elif self._takes_suffix and request.format in FAMILIES:
            body["prompt"], body["suffix"] = request.halves
        elif not self._is_strict:  # vLLM and llama.cpp would hide the stops
            body |= {"skip_special_tokens": False, "preserved_tokens": request.stops}
        if "max_tokens" in self._refused:
            body["max_completion_tokens"] = request.max_tokens
        body = {field: value for field, value in body.items() if field not in self._refused}
        return "/chat/completions" if request.is_chat else "/completions", body

    def adapt(self, refusal: ModelError) -> bool:
        words = set(re.findall(r"\w+", refusal.said))
        if refusal.kind in ("404", "405", "501") or (refusal.kind == "400" and "chat" in words):
            if not self._sent_chat:
                self._is_chat_only = self.settings.format == "auto"
                return self._is_chat_only
            if refusal.kind != "400":  # the address or the model is wrong, not the route
                self._is_chat_only = False
        if refusal.kind not in ("400", "422"):
            return False
        named = words & {"temperature", "stop"}
        named |= {"max_tokens"} if "max_completion_tokens" in words else set()
        if named - self._refused:
            self._refused |= named
        elif self._efforts and words & {"reasoning_effort", "reasoning", self._efforts[0]}:
            del self._efforts[0]
        elif not self._is_strict or (self._efforts and self._sent_chat):
            self._efforts = [] if self._is_strict else self._efforts
            self._is_strict = True
        else:
            return False
        return True
