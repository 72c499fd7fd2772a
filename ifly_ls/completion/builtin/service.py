"""Getting the built-in model, in the background, and what the person is told about it."""

import threading
from collections.abc import Callable
from concurrent import futures
from functools import partial

from ifly_ls.completion.builtin.model import BuiltinModel
from ifly_ls.core.background import in_background
from ifly_ls.core.errors import Cancelled, IflyError
from ifly_ls.core.progress import Report, unreported
from ifly_ls.core.settings import CompletionSettings
from ifly_ls.transformer import store

BUILTIN = "builtin"


class BuiltinService:
    def __init__(self) -> None:
        self.on_new_fault: Callable[[str], None] = lambda message: None
        self.report: Report = unreported
        self.fault = ""
        self._name = ""
        self._loading: futures.Future[BuiltinModel] | None = None

    @property
    def loaded(self) -> BuiltinModel | None:
        loading = self._loading
        return loading.result() if loading and loading.done() and not loading.exception() else None

    def model(
        self, settings: CompletionSettings, waits: threading.Event | None = None
    ) -> BuiltinModel | None:
        """None until it is there. With `waits`, that is waited for until the event is set."""
        self.follow(settings)
        if self._loading is None:
            self._name = settings.model
            self._loading = in_background(partial(self._load, settings.model))
        while waits and not futures.wait([self._loading], 0.05).done:
            if waits.is_set():
                raise Cancelled
        return self.loaded

    def follow(self, settings: CompletionSettings) -> None:
        """Drop a model that has been turned off or replaced."""
        if settings.provider != BUILTIN or settings.model != self._name:
            self.close()

    def note(self, error: IflyError) -> None:
        self.fault = f"The built-in model failed, so suggestions come from the repository: {error}."
        self.on_new_fault(self.fault)

    def close(self) -> None:
        if model := self.loaded:
            model.close()
        self._loading, self.fault = None, ""

    def _load(self, name: str) -> BuiltinModel:
        return BuiltinModel(name or store.DEFAULT, store.folder_for(name, self.report))
