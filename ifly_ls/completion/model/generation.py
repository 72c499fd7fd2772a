"""What is asked of a model, whichever server it runs on."""

from typing import NamedTuple

from ifly_ls.completion.prompt import formats
from ifly_ls.completion.prompt.prompt import Prompt
from ifly_ls.core.settings import CompletionSettings

DEFAULT_WINDOW = 4096


class Plan(NamedTuple):
    format: str
    max_tokens: int
    prompt_tokens: int  # what the window leaves for the prompt


class ModelFacts(NamedTuple):
    """What a server says of its model."""

    format: str | None
    window: int

    def plan(self, settings: CompletionSettings) -> Plan:
        """Settings win over what the server says."""
        format = (self.format or formats.PREFIX) if settings.format == "auto" else settings.format
        window = settings.context_tokens or self.window
        max_tokens = max(1, min(settings.max_tokens, window // 2))
        return Plan(format, max_tokens, window - max_tokens)


class Request(NamedTuple):
    text: str
    halves: tuple[str, str]  # for a server that adds the family's tokens itself
    format: str
    max_tokens: int

    @classmethod
    def of(cls, prompt: Prompt, plan: Plan) -> "Request":
        text = formats.render(prompt, plan.format)
        return cls(text, formats.halves(prompt), plan.format, plan.max_tokens)

    @property
    def is_chat(self) -> bool:
        return self.format == formats.CHAT

    @property
    def stops(self) -> list[str]:
        return formats.stops(self.format)

    @property
    def messages(self) -> list[dict[str, str]]:
        return [
            {"role": "system", "content": formats.INSTRUCTION},
            {"role": "user", "content": self.text},
        ]
