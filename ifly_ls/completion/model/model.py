"""One configured model: what it is sent, and how its answer is read."""

import asyncio
from collections.abc import Awaitable, Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import aclosing, suppress
from functools import cached_property
from typing import TYPE_CHECKING

from ifly_ls.completion.model.answer import Answer
from ifly_ls.completion.model.generation import ModelFacts, Plan, Request
from ifly_ls.completion.model.prompt_cache import BuildPrompt, CachedPrompt, fitted, paths_in
from ifly_ls.completion.prompt.prompt import Prompt
from ifly_ls.completion.request import CompletionRequest, CursorText
from ifly_ls.core.positions import Position
from ifly_ls.core.settings import CompletionSettings
from ifly_ls.net.model_api import ModelError

if TYPE_CHECKING:
    from ifly_ls.completion.model.servers.base import Server

_WARM_UP_SECONDS = 120
_MOST_HALVINGS = 2  # of a prompt that overflows: the estimate may be off, or the window unknown


def uses_model(settings: CompletionSettings) -> bool:
    return settings.provider not in ("builtin", "repository", "none")


class CompletionModel:
    """Its coroutines run on the loop of `http.start`."""

    def __init__(self, settings: CompletionSettings) -> None:
        self.settings = settings
        self.cached: CachedPrompt | None = None
        self._facts: ModelFacts | None = None
        self._halvings = 0
        # One at a time, so that a warm-up and a suggestion share one prompt.
        self._builder = ThreadPoolExecutor(1, "prompt")

    @cached_property
    def server(self) -> "Server":
        from ifly_ls.completion.model.servers import SERVERS

        return SERVERS[self.settings.provider](self.settings)

    async def facts(self) -> ModelFacts:
        self._facts = self._facts or await self.server.facts()
        return self._facts

    async def suggest(self, asked: CompletionRequest, build: BuildPrompt) -> str:
        """Cancelling this closes the HTTP request."""

        async def prepare() -> tuple[Request, set[str]]:
            prompt, plan = await self._prompt(asked, build)
            return Request.of(prompt, plan), paths_in(prompt)

        return await self._ask(prepare, Answer(asked.text))

    async def check(self) -> None:
        """Raises what a suggestion would. None of the user's code is sent."""

        async def prepare() -> tuple[Request, set[str]]:
            plan = (await self.facts()).plan(self.settings)
            return Request("x =", ("x =", "\n"), plan.format, plan.max_tokens), set()

        await self._ask(prepare, Answer(CursorText("python", ["x ="], Position(0, 3))))

    async def warm_up(self, asked: CompletionRequest, build: BuildPrompt) -> None:
        """Have a local server read the prompt while the user is still typing."""
        with suppress(ModelError, TimeoutError):  # the next suggestion meets the same, and tells
            if self.server.caches_prompts and self.server.is_local:
                async with asyncio.timeout(_WARM_UP_SECONDS):
                    request = Request.of(*await self._prompt(asked, build))._replace(max_tokens=1)
                    async for _ in self.server.api.pieces(*self.server.call_for(request)):
                        pass

    async def _ask(
        self, prepare: Callable[[], Awaitable[tuple[Request, set[str]]]], answer: Answer
    ) -> str:
        try:
            async with asyncio.timeout(self.settings.timeout_ms / 1000):
                while not await self._read(*await prepare(), answer):
                    pass
        except TimeoutError:
            answer.is_cut_off = True
            if not answer.whole_lines and not answer.is_all_thought:
                raise ModelError(
                    "slow",
                    f"{self.server.api.name} gave no answer within {self.settings.timeout_ms} ms: "
                    "raise completion.timeoutMs, or lower context.budget.",
                ) from None
        except ModelError:
            self._facts, self._halvings = None, 0  # it may come back with another model
            raise
        if answer.is_all_thought:
            raise ModelError(
                "thinking",
                f"{self.server.api.name} spent its whole answer on reasoning, which could not be "
                "turned off: choose a model that does not reason, or raise completion.maxTokens.",
            )
        return answer.suggestion()

    async def _read(self, request: Request, paths: set[str], answer: Answer) -> bool:
        """False if the server refused, and another request may work."""
        server = self.server
        may_run_on = not (request.is_chat or server.shows_control_tokens)
        answer.start(request.is_chat, paths if may_run_on else ())
        try:
            async with aclosing(server.api.pieces(*server.call_for(request))) as pieces:
                async for piece in pieces:
                    if not answer.add(piece):
                        break
        except ModelError as error:
            if error.kind == "overflow" and self._halvings < _MOST_HALVINGS:
                self._halvings += 1
            elif server.adapt(error):
                self._facts = None
            else:
                raise
            return False
        return True

    async def _prompt(self, asked: CompletionRequest, build: BuildPrompt) -> tuple[Prompt, Plan]:
        plan = (await self.facts()).plan(self.settings)
        plan = plan._replace(prompt_tokens=plan.prompt_tokens >> self._halvings)

        def make() -> Prompt:
            if not asked.is_live:
                return fitted(build, asked.budget, plan)
            if (cached := self.cached) and (prompt := cached.at(asked, build, plan)):
                return prompt
            prompt = fitted(build, asked.budget, plan)
            self.cached = cached = CachedPrompt(asked, prompt, plan)
            return cached.at(asked, build, plan) or prompt

        return await asyncio.get_running_loop().run_in_executor(self._builder, make), plan
