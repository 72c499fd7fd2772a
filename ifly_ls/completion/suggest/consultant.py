"""The model's work in the background, and what the user is told about it."""

import asyncio
from collections.abc import Callable
from concurrent.futures import Future
from functools import cached_property
from typing import NamedTuple

from ifly_ls.completion.suggest.background import Background
from ifly_ls.completion.suggest.cursor import Cursor
from ifly_ls.completion.suggest.faults import Fault
from ifly_ls.completion.suggest.model import Model


class Activity(NamedTuple):
    busy: bool
    fault: str


class Consultant:
    """The caller holds a lock around each call."""

    def __init__(self) -> None:
        self.on_activity: Callable[[Activity], None] = lambda activity: None
        self.on_new_fault: Callable[[str], None] = lambda message: None
        self.fault: Fault | None = None
        self._told: set[str] = set()  # the kinds of fault since the last success
        self._running = 0
        self._model: Model | None = None
        self._warming: tuple[Cursor, Future[None]] | None = None

    def ask(self, cursor: Cursor, delay: float) -> Future[str]:
        """The model's suggestion, or its Fault. Cancelling the future aborts the request."""
        self._stop_warming_elsewhere(cursor)
        return self._background.start(self._ask(self._model_for(cursor), cursor, delay))

    def warm_up(self, cursor: Cursor) -> None:
        """Once for each line that the user enters."""
        model = self._model_for(cursor)
        if model.frozen and model.frozen.cursor.is_on_line_of(cursor):
            return
        self._stop_warming_elsewhere(cursor)
        if not self._warming:
            self._warming = cursor, self._background.start(self._warm_up(model, cursor))

    def thaw(self, cursor: Cursor) -> None:
        """An edit elsewhere may have changed what the frozen prompt shows."""
        frozen = self._model and self._model.frozen
        if self._model and frozen and not frozen.cursor.is_on_line_of(cursor):
            self._model.frozen = None

    def close(self) -> None:
        if self._model:
            self._background.start(self._model.close())
            self._background.close()

    @cached_property
    def _background(self) -> Background:
        return Background()

    def _model_for(self, cursor: Cursor) -> Model:
        settings = cursor.snapshot.settings.completion
        if not self._model or self._model.settings != settings:
            if self._model:
                self._background.start(self._model.close())
            self._model, self.fault, self._told = Model(settings), None, set()
        return self._model

    def _stop_warming_elsewhere(self, cursor: Cursor) -> None:
        if self._warming and not self._warming[0].is_on_line_of(cursor):
            self._warming[1].cancel()
            self._warming = None

    async def _warm_up(self, model: Model, cursor: Cursor) -> None:
        await asyncio.sleep(model.settings.debounce_ms / 1000)  # Enter may be held down
        if not await asyncio.to_thread(cursor.is_withheld):
            await model.warm_up(cursor)

    async def _ask(self, model: Model, cursor: Cursor, delay: float) -> str:
        await asyncio.sleep(delay)
        self._count(+1)
        try:
            text = await model.suggest(cursor)
            self.fault, self._told = None, set()
            return text
        except Fault as fault:
            if model is self._model:  # else its connection was closed under it
                self._note(fault)
            raise
        finally:
            self._count(-1)

    def _note(self, fault: Fault) -> None:
        self.fault = fault
        if fault.kind not in self._told:
            self._told.add(fault.kind)
            self.on_new_fault(f"{fault} Until then, suggestions come from the repository.")

    def _count(self, change: int) -> None:
        self._running += change
        self.on_activity(Activity(self._running > 0, str(self.fault or "")))
