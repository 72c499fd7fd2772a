"""The model's work in the background, and what the user is told about it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from typing import NamedTuple

from ifly_ls.completion.model.model import CompletionModel
from ifly_ls.completion.model.prompt_cache import BuildPrompt
from ifly_ls.completion.request import CompletionRequest
from ifly_ls.core.settings import CompletionSettings
from ifly_ls.index.reader import IndexReader
from ifly_ls.net import http
from ifly_ls.net.model_api import ModelError


class Activity(NamedTuple):
    busy: bool
    fault: str


class ModelClient:
    """The caller holds a lock around each call."""

    def __init__(self) -> None:
        self.on_activity: Callable[[Activity], None] = lambda activity: None
        self.on_new_fault: Callable[[str], None] = lambda message: None
        self.fault = ""  # as text, since an error's traceback would keep an index in memory
        self._told: set[str] = set()  # the kinds of fault since the last success
        self._running = 0
        self._model: CompletionModel | None = None
        self._warming: tuple[CompletionRequest, Future[None]] | None = None

    def ask(self, request: CompletionRequest, build: BuildPrompt, delay: float) -> Future[str]:
        """The model's suggestion, or its ModelError. Cancelling the future aborts the request."""
        self._stop_warming_elsewhere(request)
        return http.start(self._ask(self._model_for(request), request, build, delay))

    def warm_up(
        self, request: CompletionRequest, build: BuildPrompt, is_withheld: Callable[[], bool]
    ) -> None:
        """Once for each line that the user enters."""
        model = self._model_for(request)
        if model.cached and model.cached.latest.is_on_line_of(request):
            return
        self._stop_warming_elsewhere(request)
        if not self._warming:
            work = self._warm_up(model, request, build, is_withheld)
            self._warming = request, http.start(work)

    def invalidate(self, request: CompletionRequest) -> None:
        """An edit elsewhere may have changed what the cached prompt shows."""
        if self._model and (cached := self._model.cached) and not cached.covers(request):
            self._model.cached = None

    def index_changed(self, index: IndexReader) -> None:
        if self._model and (cached := self._model.cached) and not cached.matches(index):
            self._model.cached = None

    def follow(self, settings: CompletionSettings) -> None:
        """Drop a model that has been turned off or replaced, and with it its warning."""
        if self._model and self._model.settings != settings:
            self._model, self.fault, self._told = None, "", set()
            self._count(0)

    def close(self) -> None:
        if self._warming:
            self._warming[1].cancel()

    def _model_for(self, request: CompletionRequest) -> CompletionModel:
        self.follow(request.settings.completion)
        self._model = self._model or CompletionModel(request.settings.completion)
        return self._model

    def _stop_warming_elsewhere(self, request: CompletionRequest) -> None:
        if self._warming and not self._warming[0].is_on_line_of(request):
            self._warming[1].cancel()
            self._warming = None

    async def _warm_up(
        self,
        model: CompletionModel,
        request: CompletionRequest,
        build: BuildPrompt,
        is_withheld: Callable[[], bool],
    ) -> None:
        await asyncio.sleep(model.settings.debounce_ms / 1000)  # Enter may be held down
        if not await asyncio.to_thread(is_withheld):
            await model.warm_up(request, build)

    async def _ask(
        self, model: CompletionModel, request: CompletionRequest, build: BuildPrompt, delay: float
    ) -> str:
        await asyncio.sleep(delay)
        self._count(+1)
        try:
            text = await model.suggest(request, build)
            self.fault, self._told = "", set()
            return text
        except ModelError as fault:
            if model is self._model:  # else it has been replaced meanwhile
                self._note(fault)
            raise
        finally:
            self._count(-1)

    def _note(self, fault: ModelError) -> None:
        self.fault = str(fault)
        if fault.kind not in self._told:
            self._told.add(fault.kind)
            self.on_new_fault(f"{fault} Until then, suggestions come from the repository.")

    def _count(self, change: int) -> None:
        self._running += change
        self.on_activity(Activity(self._running > 0, self.fault))
