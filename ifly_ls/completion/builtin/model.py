"""The built-in model as the server sees it: loaded when wanted, with a prompt for each line."""

import threading
import time
from collections.abc import Callable
from concurrent import futures
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

from ifly_ls.completion.builtin.mixing import Ask
from ifly_ls.completion.builtin.questions import Chances, OutOfTime, Question
from ifly_ls.completion.local.step import Step
from ifly_ls.completion.model.generation import ModelFacts, Plan
from ifly_ls.completion.model.prompt_cache import BuildPrompt, CachedPrompt, fitted
from ifly_ls.completion.prompt import formats
from ifly_ls.completion.prompt.control_tokens import broken_up
from ifly_ls.completion.prompt.families import family_named
from ifly_ls.completion.request import CompletionRequest
from ifly_ls.core.background import in_background, in_time
from ifly_ls.core.errors import IflyError
from ifly_ls.core.settings import CompletionSettings
from ifly_ls.core.workers import CRASHED, Worker, WorkerFailed, usable_cores
from ifly_ls.index.reader import IndexReader
from ifly_ls.privacy.credentials import hide
from ifly_ls.transformer.config import WINDOW

_WORKER = "language model's process"
_SEARCH = "ifly_ls.completion.builtin.search"
_BUDGET = 3800  # characters, which two cores read in about half a second
_LEAST_BUDGET = 800
_READING_SECONDS = 1.0  # that a prompt may take on a slower machine
_CHARACTERS_PER_PIECE = 3
_PAUSE_SECONDS = 0.02
_IDLE_SECONDS = 600
_HUNG_SECONDS = 60


@dataclass
class Reading:
    """The prompt for one line, on its way into the model."""

    request: CompletionRequest
    prompt: "futures.Future[str]" = field(default_factory=futures.Future)  # empty if superseded


class BuiltinModel:
    """One model in a folder. Its worker starts when there is something to read."""

    def __init__(self, name: str, folder: Path) -> None:
        self.on_fault: Callable[[str], None] = lambda cause: None
        cores = usable_cores()
        self._arguments = str(folder), max(cores // 2, min(cores, 2))
        self._facts = ModelFacts(family_named(Path(name).name), 2 * WINDOW)
        self._worker = Worker(_WORKER)
        self._working, self._choosing = threading.Lock(), threading.Lock()
        self._reading: Reading | None = None
        self._answer: futures.Future[Chances | None] | None = None  # to the last question
        self._cached: CachedPrompt | None = None
        self._pace = 0.0  # seconds for a piece of the prompt, at best
        self._idle: threading.Timer | None = None
        self._last_used = 0.0

    @property
    def budget(self) -> int:
        """Less on a slow machine."""
        readable = _READING_SECONDS / max(self._pace, 1e-6) * _CHARACTERS_PER_PIECE
        return min(_BUDGET, int(readable))

    @property
    def is_too_slow(self) -> bool:
        return self.budget < _LEAST_BUDGET

    @property
    def has_line(self) -> bool:
        return self._reading is not None

    def is_on(self, reading: Reading) -> bool:
        """False once that is superseded."""
        return reading is self._reading

    def read(self, request: CompletionRequest, build: BuildPrompt) -> Reading:
        """Begin to read the prompt of a line, unless that has begun. It supersedes any other."""
        return self._begin(request, lambda: self._prompt(request, build))

    def read_ahead(
        self, request: CompletionRequest, build: BuildPrompt, is_withheld: Callable[[], bool]
    ) -> None:
        """The same before anything is asked. It waits a moment, since Enter may be held down."""

        def prompt() -> str:
            time.sleep(_PAUSE_SECONDS)
            is_current = self._reading and _shares_prompt(self._reading.request, request)
            return self._prompt(request, build) if is_current and not is_withheld() else ""

        self._begin(request, prompt)

    def asker(self, reading: Reading, is_late: Callable[[], bool]) -> Ask:
        """For a prompt that has been read. It raises OutOfTime, or IflyError for a fault."""

        def ask(step: Step, tokens: list[str], draft: str) -> Chances:
            # An answer that was given up on still holds the worker, and no queue may form.
            if (self._answer and not in_time(self._answer, is_late)) or is_late():
                raise OutOfTime
            done = broken_up(step.line.indent + "".join(step.done))
            question = Question(reading.prompt.result(), done, step.typed, tokens, draft)
            answer = in_background(lambda: self._run(reading, "next_token", question))
            self._answer = answer
            if not in_time(answer, is_late) or (chances := answer.result()) is None:
                raise OutOfTime
            found: Chances = chances
            return found

        return ask

    def invalidate(self, request: CompletionRequest) -> None:
        """An edit elsewhere may have changed what the prompt shows."""
        if self._cached and not self._cached.covers(request):
            self._cached = None

    def index_changed(self, index: IndexReader) -> None:
        if self._cached and not self._cached.matches(index):
            self._cached = self._reading = None

    def close(self) -> None:
        """Gives the memory back. The next line starts the worker again."""
        with self._choosing:
            self._cached = self._reading = None
            self._worker.stop()  # which ends a job
            with self._working:
                self._worker.stop()  # a job that was just beginning has started another
                if self._idle:
                    self._idle.cancel()
                self._idle = None

    def _begin(self, request: CompletionRequest, make_prompt: Callable[[], str]) -> Reading:
        with self._choosing:
            last = self._reading
            if last and request.is_live and _shares_prompt(last.request, request):
                return last
            reading = self._reading = Reading(request)
            reading.prompt = in_background(lambda: self._read(reading, make_prompt()))
            return reading

    def _read(self, reading: Reading, prompt: str) -> str:
        is_read = not prompt
        while not is_read:  # batch by batch, so that a newer line need not wait
            if (progress := self._run(reading, "read", prompt)) is None:
                return ""
            is_read, pace = progress
            self._pace = min(self._pace or pace, pace or self._pace)
        return prompt

    def _prompt(self, request: CompletionRequest, build: BuildPrompt) -> str:
        """Up to the cursor's line, which follows even where the model fills in the middle."""
        request = replace(request, budget=max(min(request.budget, self.budget), _LEAST_BUDGET))
        plan, cached = self._plan(request.settings.completion), self._cached
        prompt = cached.at(request, build, plan) if cached and request.is_live else None
        if prompt is None:
            prompt = fitted(build, request.budget, plan)
            self._cached = CachedPrompt(request, prompt, plan) if request.is_live else None
        above = prompt.prefix[: prompt.prefix.rfind("\n") + 1]
        # What the model has not read it cannot suggest.
        return formats.render(replace(prompt, prefix=hide(above, prompt.path)), plan.format)

    def _plan(self, settings: CompletionSettings) -> Plan:
        plan = self._facts.plan(settings)
        return plan._replace(format=formats.PREFIX) if plan.format == formats.CHAT else plan

    def _run(self, reading: Reading, job: str, argument: object) -> Any:
        """None once a newer line has taken the model."""
        with self._working:
            if reading is not self._reading:
                return None
            self._last_used = time.monotonic()
            if not self._idle:
                self._close_when_idle(_IDLE_SECONDS)
            try:
                if self._worker.has_died:  # and the prompt that it had read with it
                    raise WorkerFailed(_WORKER, CRASHED)
                job = f"{_SEARCH}:{job}"
                return self._worker.run(job, *self._arguments, argument, seconds=_HUNG_SECONDS)
            except (WorkerFailed, IflyError) as failure:
                self._worker.stop()
                if reading is not self._reading:  # it was stopped on purpose
                    return None
                self._reading = None
                self.on_fault(str(failure))
                raise IflyError(str(failure)) from None

    def _close_when_idle(self, seconds: float) -> None:
        def look() -> None:
            left = self._last_used + _IDLE_SECONDS - time.monotonic()
            self._close_when_idle(left) if left > 0 else self.close()

        self._idle = threading.Timer(seconds, look)
        self._idle.daemon = True
        self._idle.start()


def _shares_prompt(earlier: CompletionRequest, request: CompletionRequest) -> bool:
    same = (earlier.settings, earlier.budget, earlier.is_indexed, earlier.is_live)
    now = (request.settings, request.budget, request.is_indexed, request.is_live)
    return same == now and earlier.is_on_line_of(request)
