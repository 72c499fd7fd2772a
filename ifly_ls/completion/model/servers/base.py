"""What every model server offers."""

from abc import ABC, abstractmethod
from typing import Any, ClassVar

from ifly_ls.completion.model.generation import ModelFacts, Request
from ifly_ls.core.settings import CompletionSettings
from ifly_ls.net.model_api import ModelApi, ModelError
from ifly_ls.net.proxies import is_loopback


class Server(ABC):
    default_url: ClassVar[str] = ""
    caches_prompts: ClassVar[bool] = False
    shows_control_tokens: ClassVar[bool] = False

    def __init__(self, settings: CompletionSettings) -> None:
        self.settings = settings
        self.api = ModelApi("completion", settings.url or self.default_url, settings.api_key_env)
        self.is_local = is_loopback(self.api.url.host)
        self.naming = {"model": settings.model} if settings.model else {}

    @abstractmethod
    async def facts(self) -> ModelFacts: ...

    @abstractmethod
    def call_for(self, request: Request) -> tuple[str, dict[str, Any]]:
        """The path and body that stream an answer."""

    def adapt(self, refusal: ModelError) -> bool:
        """Learn from a refusal. True if asking again may now work."""
        return False

    def openai_body(self, request: Request) -> dict[str, Any]:
        body: dict[str, Any] = {"max_tokens": request.max_tokens, "stream": True, **self.naming}
        body["temperature"] = self.settings.temperature
        if request.is_chat:
            return body | {"messages": request.messages}
        return body | {"prompt": request.text, "stop": request.stops}
