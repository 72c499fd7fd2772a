"""The one coordinator: it takes a request through context, retrieval and prompt to a suggestion.

A suggestion is the rest of the last one, a model server's, or the ranker's, with the built-in
model or without it.
"""

import threading
import time
from concurrent import futures
from contextlib import nullcontext
from dataclasses import dataclass, field
from functools import partial

from ifly_ls.completion.builtin import mixing
from ifly_ls.completion.builtin.model import BuiltinModel, Reading
from ifly_ls.completion.builtin.service import BUILTIN, REPOSITORY, BuiltinService
from ifly_ls.completion.context.cache import ContextCache
from ifly_ls.completion.local.decoding import Predict, from_repository
from ifly_ls.completion.local.suggester import LocalSuggester
from ifly_ls.completion.model.client import ModelClient
from ifly_ls.completion.model.model import uses_model
from ifly_ls.completion.model.preview import preview
from ifly_ls.completion.model.prompt_cache import BuildPrompt
from ifly_ls.completion.prompt import builder
from ifly_ls.completion.prompt.formats import CHAT
from ifly_ls.completion.prompt.prompt import Prompt
from ifly_ls.completion.request import CompletionRequest, Suggestion, TriggerKind
from ifly_ls.completion.retrieval.retriever import RetrievalResult, Retriever
from ifly_ls.core import metrics
from ifly_ls.core.background import in_time
from ifly_ls.core.errors import Cancelled, IflyError
from ifly_ls.core.positions import Position
from ifly_ls.core.settings import CompletionSettings, Format, Settings
from ifly_ls.index.reader import IndexReader
from ifly_ls.net.model_api import ModelError
from ifly_ls.syntax.catalogue import canonical
from ifly_ls.workspace.document import Document
from ifly_ls.workspace.view import WorkspaceView

# How long the local suggestion is held back for the model's, in seconds.
_PATIENCE, _PATIENCE_AFTER_FAULT, _PATIENCE_OF_MENU = 1.0, 0.15, 0.03
_WHILE_TYPING = 0.085  # seconds for the built-in model; the rest of 100 ms is the repository's
_ON_NEW_LINE = 0.9
_POLL = 0.01  # seconds between two looks at whether a request is still wanted


def request_at(
    view: WorkspaceView,
    document: Document,
    position: Position,
    trigger: TriggerKind,
    budget: int | None = None,
) -> CompletionRequest:
    snapshot = view.snapshot
    document, position = snapshot.in_notebook(document, position)
    context = snapshot.settings_for(document).context
    return CompletionRequest(
        document,
        position,
        trigger,
        snapshot.settings,
        budget or context.budget,
        context.template,
        is_live=not view.batch and document.uri in snapshot.opened,
        is_indexed=snapshot.ready,
    )


@dataclass(frozen=True)
class _Call:
    """A request for a suggestion, while it is being answered."""

    view: WorkspaceView
    request: CompletionRequest
    cancelled: threading.Event
    started: float = field(default_factory=time.monotonic)

    def is_late(self) -> bool:
        """For the built-in model."""
        if self.cancelled.is_set():
            raise Cancelled
        is_over = time.monotonic() > self.started + _seconds_for(self.request)
        return is_over or not _is_current(self.view, self.request)


@dataclass
class _Pending:
    """A question that the model is answering."""

    request: CompletionRequest
    answer: futures.Future[str]
    cancelled: threading.Event  # of the latest request that waits for it


class Completer:
    def __init__(self, measures: metrics.Metrics, builtin: BuiltinService | None = None) -> None:
        self.paused = False
        self.model, self.builtin = ModelClient(), builtin or BuiltinService()
        self._metrics = measures
        self._contexts, self._retriever = ContextCache(), Retriever()
        self._suggester = LocalSuggester()
        self._lock = threading.RLock()
        self._commanding = threading.Lock()  # a command has the built-in model to itself
        self._pending: _Pending | None = None
        self._is_slow = False  # the model, when it was last waited for
        self._last: tuple[CompletionRequest, Suggestion] | None = None

    def suggest(
        self, view: WorkspaceView, request: CompletionRequest, cancelled: threading.Event
    ) -> Suggestion:
        call, provider = _Call(view, request, cancelled), request.settings.completion.provider
        self._metrics.count(metrics.COMPLETE)
        if reason := self._reason_for_silence(request):
            return Suggestion("", provider, (reason,))
        if view.snapshot.is_withheld(request.document):
            reason = (
                "This file is secret or ignored, so it gets no suggestions and is sent nowhere."
            )
            return Suggestion("", provider, (reason,))
        suggestion = self._rest_of_last(request)
        if not suggestion and provider == REPOSITORY:
            suggestion = Suggestion(self._local(view, request), REPOSITORY)
        if not suggestion and provider == BUILTIN:
            suggestion = self._with_builtin(call)
        suggestion = suggestion or self._with_server(call)
        if not _is_current(view, request):
            return Suggestion("", provider, ("The text has changed since the request.",))
        self._remember(request, suggestion)
        return suggestion

    def prompt(
        self, view: WorkspaceView, request: CompletionRequest, format: Format | None
    ) -> tuple[Prompt, str]:
        """The prompt and its text: the filled template, or what a model of a format is sent."""
        self._metrics.count(metrics.COMPLETE)
        build = self.prompt_builder(view, request)
        if format:
            return preview(request, build, format, view.notice)
        prompt = build(request.budget, CHAT)
        return prompt, prompt.text

    def retrieve(self, view: WorkspaceView, request: CompletionRequest) -> RetrievalResult:
        cursor = self._contexts.at(view, request)
        with self._metrics.timed(metrics.SIMILAR):
            return self._retriever.retrieve(view, request.document, cursor)

    def prepare(self, view: WorkspaceView, request: CompletionRequest) -> None:
        """A document was opened: read what its suggestions are drawn from, before a key comes."""
        if self._reason_for_silence(request) or view.snapshot.is_withheld(request.document):
            return
        self._suggester.prepare(request, self._contexts.at(view, request).file, view.snapshot)
        if not ((model := self.builtin.loaded) and model.has_line):  # the cursor's is better
            self.read_ahead(view, request)

    def edited(self, view: WorkspaceView, request: CompletionRequest) -> None:
        """A keystroke has come: abort what it has outdated, and prepare for a new line."""
        with self._lock:
            if self._pending and not _is_current(view, self._pending.request):
                self._pending.answer.cancel()
            self.model.invalidate(request)
            self._suggester.deletions.follow(request, view.snapshot)
            self.read_ahead(view, request)
            if (
                uses_model(request.settings.completion)
                and not self._reason_for_silence(request)
                and not self._rest_of_last(request)
            ):
                is_withheld = partial(view.snapshot.is_withheld, request.document)
                self.model.warm_up(request, self.prompt_builder(view, request), is_withheld)

    def index_changed(self, index: IndexReader) -> None:
        self.release_index()
        self.model.index_changed(index)
        if model := self.builtin.loaded:
            model.index_changed(index)

    def configure(self, settings: Settings) -> None:
        with self._lock:
            self.model.follow(settings.completion)
            self.builtin.follow(settings.completion)

    def release_index(self) -> None:
        """An index has been replaced: drop the caches that would keep the old one in memory."""
        self._contexts.clear()
        self._retriever.clear()
        self._suggester.release_index()
        with self._lock:
            if self._pending and self._pending.answer.done():
                self._pending = None  # its error's traceback holds the request's view

    def close(self) -> None:
        with self._lock:
            self.model.close()
            self.builtin.close()

    def read_ahead(self, view: WorkspaceView, request: CompletionRequest) -> None:
        """The built-in model starts on a line's prompt as soon as the cursor is there."""
        settings = request.settings.completion
        is_wanted = settings.provider == BUILTIN and not self._reason_for_silence(request)
        if is_wanted and (model := self.builtin.stored_model(settings)):
            model.invalidate(request)
            if not self._commanding.locked():
                is_withheld = partial(view.snapshot.is_withheld, request.document)
                model.read_ahead(request, self.prompt_builder(view, request), is_withheld)

    def _local(
        self, view: WorkspaceView, request: CompletionRequest, predict: Predict = from_repository
    ) -> str:
        file = self._contexts.at(view, request).file
        return self._suggester.suggest(request, file, view.snapshot, predict)

    def prompt_builder(self, view: WorkspaceView, request: CompletionRequest) -> BuildPrompt:
        """It retrieves once, however many budgets are tried, unless a file has changed on disk."""
        retrieved: RetrievalResult | None = None

        def build(budget: int, format: str) -> Prompt:
            nonlocal retrieved
            while True:
                retrieved = retrieved or self.retrieve(view, request)
                prompt = builder.build(request, retrieved, budget, format)
                index = retrieved.cursor.file.index
                if not view.hide_stale([(index, file) for file in prompt.files]):
                    return prompt
                retrieved = None

        return build

    def _reason_for_silence(self, request: CompletionRequest) -> str | None:
        settings = request.settings.completion
        if settings.provider == "none":
            return "Suggestions are off: completion.provider is none."
        return self.why_unwanted(settings, request.document.language, request.is_asked_for)

    def why_unwanted(
        self, settings: CompletionSettings, language: str, is_asked_for: bool
    ) -> str | None:
        """The switches that grey text and the next edit share."""
        if self.paused and not is_asked_for:
            return "Suggestions are paused."
        if settings.trigger == "manual" and not is_asked_for:
            return "Suggestions come only when asked for: see completion.trigger."
        if language in map(canonical, settings.disabled_languages):
            return "Suggestions are off for this language: see completion.disabledLanguages."
        return None

    def _rest_of_last(self, request: CompletionRequest) -> Suggestion | None:
        if not self._last or not request.is_live:
            return None
        earlier, last = self._last
        typed = request.typed_since(earlier)
        if typed is None or typed == last.text or not last.text.startswith(typed):
            return None
        if not typed and (request.is_asked_for or last.provider == REPOSITORY):
            return None  # asking again may bring something better
        return Suggestion(last.text[len(typed) :], last.provider)

    def _remember(self, request: CompletionRequest, suggestion: Suggestion) -> None:
        if suggestion.text and request.is_live:
            self._last = request, suggestion

    def _with_builtin(self, call: _Call) -> Suggestion:
        """The best that there is by the deadline. A command has none."""
        view, request = call.view, call.request
        settings, is_command = request.settings.completion, request.trigger is TriggerKind.COMMAND
        model = self.builtin.model(settings, call.cancelled if is_command else None, view.batch)
        with self._commanding if is_command else nullcontext():
            while model:
                reading = model.read(request, self.prompt_builder(view, request))
                text = self._mixed(call, model, reading)
                if is_command and not model.is_on(reading) and not call.is_late():
                    model = self.builtin.loaded  # its answer must not depend on what came between
                elif text is None:
                    break
                else:
                    return Suggestion(text, BUILTIN)
        reason = self.builtin.at_work(settings).reason
        return Suggestion(self._local(view, request), REPOSITORY, (reason,) if reason else ())

    def _mixed(self, call: _Call, model: BuiltinModel, reading: Reading) -> str | None:
        """None if the model took no part."""
        view, request, is_late = call.view, call.request, call.is_late
        if not reading.prompt.done():
            self._local(view, request)  # its steps are remembered, for either outcome
        try:
            if in_time(reading.prompt, is_late) and reading.prompt.result() and not is_late():
                predict = partial(mixing.likeliest, model.asker(reading, is_late))
                return self._local(view, request, predict)
        except IflyError as error:  # the service has heard of a worker's fault
            if isinstance(error, Cancelled):
                raise
        return None

    def _with_server(self, call: _Call) -> Suggestion:
        view, request, started = call.view, call.request, call.started
        settings = request.settings.completion
        delay = 0 if request.is_asked_for else settings.debounce_ms / 1000
        if not (pending := self._ask_model(call, delay)):
            return Suggestion("", settings.provider)
        # A shell has no person who waits between two keys.
        local = None if view.batch else self._local(view, request)
        self._wait(call, pending, started + self._patience(request, bool(local), delay))
        if pending.answer.cancelled():
            return Suggestion("", settings.provider)
        notices: tuple[str, ...] = ()
        if time.monotonic() >= started + delay + _PATIENCE:
            self._is_slow = True
        if request.trigger is TriggerKind.COMMAND and not pending.answer.done():
            pending.answer.cancel()  # no later request would take it over
            return Suggestion(local or "", REPOSITORY, ("The model took more than a second.",))
        try:
            if pending.answer.done() and (text := pending.answer.result()):
                return Suggestion(text, settings.provider)
        except ModelError as error:
            notices = (str(error),)
        local = self._local(view, request) if local is None else local
        return Suggestion(local, REPOSITORY if local or notices else settings.provider, notices)

    def _patience(self, request: CompletionRequest, has_local: bool, delay: float) -> float:
        if request.trigger is TriggerKind.MENU:
            return _PATIENCE_OF_MENU
        if not has_local:
            return float("inf")
        if request.is_asked_for:
            return _PATIENCE
        if self._is_slow:
            return 0
        return delay + (_PATIENCE_AFTER_FAULT if self.model.fault else _PATIENCE)

    def _ask_model(self, call: _Call, delay: float) -> _Pending | None:
        """An editor's request takes over from the one before it; a command stands alone."""
        view, request = call.view, call.request
        with self._lock:
            if not _is_current(view, request):
                return None
            is_command = request.trigger is TriggerKind.COMMAND
            if earlier := None if is_command else self._pending:
                if not earlier.answer.done() and request.typed_since(earlier.request) == "":
                    earlier.cancelled = call.cancelled
                    return earlier
                earlier.answer.cancel()
            answer = self.model.ask(request, self.prompt_builder(view, request), delay)
            pending = _Pending(request, answer, call.cancelled)
            answer.add_done_callback(partial(self._answered, request, time.monotonic() + delay))
            if not is_command:
                self._pending = pending
            return pending

    def _answered(
        self, request: CompletionRequest, asked: float, answer: futures.Future[str]
    ) -> None:
        """Keep an answer that nobody waits for any more: the next request may want it."""
        if not answer.cancelled() and not answer.exception():
            self._is_slow = time.monotonic() - asked > _PATIENCE
            if request.trigger is not TriggerKind.COMMAND:
                provider = request.settings.completion.provider
                self._remember(request, Suggestion(answer.result(), provider))

    def _wait(self, call: _Call, pending: _Pending, deadline: float) -> None:
        while not pending.answer.done() and time.monotonic() < deadline:
            futures.wait([pending.answer], _POLL)
            with self._lock:
                is_unwanted = call.cancelled.is_set() and pending.cancelled is call.cancelled
                if is_unwanted or not _is_current(call.view, pending.request):
                    pending.answer.cancel()
            if call.cancelled.is_set():
                raise Cancelled


def _seconds_for(request: CompletionRequest) -> float:
    if request.trigger is TriggerKind.COMMAND:
        return float("inf")
    if request.trigger is TriggerKind.MENU:
        return _PATIENCE_OF_MENU
    # Editors do not ask twice, and nobody has begun to type yet.
    may_wait = request.is_asked_for or not request.text.head.strip()
    return _ON_NEW_LINE if may_wait else _WHILE_TYPING


def _is_current(view: WorkspaceView, request: CompletionRequest) -> bool:
    return not request.is_live or view.is_current(request.document)
