"""Getting the built-in model, in the background, and what the person is told about it."""

import threading
import time
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass, field
from typing import TYPE_CHECKING

from ifly_ls.core.background import in_background
from ifly_ls.core.errors import Cancelled, IflyError
from ifly_ls.core.progress import Progress, Report, unreported
from ifly_ls.core.records import Record
from ifly_ls.core.settings import CompletionSettings
from ifly_ls.transformer import store

if TYPE_CHECKING:
    from ifly_ls.completion.builtin.model import BuiltinModel

BUILTIN, REPOSITORY = "builtin", "repository"
_FIRST_REST, _LONGEST_REST = 2.0, 600.0  # seconds after a worker's fault; each doubles it
_TOO_SLOW = "this machine is too slow for it"


class AtWork(Record, frozen=True):
    provider: str  # `repository` while that stands in
    model: str | None = None  # the built-in one that the settings name
    reason: str = ""  # for the standing in

    @property
    def text(self) -> str:
        if self.reason:
            return f"{self.provider}. {self.reason}"
        return f"{self.provider}, {self.model}" if self.model else self.provider


@dataclass
class _Attempt:
    """At getting one model. A fault in that lasts until the next attempt."""

    setting: str
    model: "BuiltinModel | None" = None
    is_downloading: bool = False
    done: threading.Event = field(default_factory=threading.Event)
    fault: str = ""
    rest: float = 0.0
    rests_until: float = 0.0

    @property
    def is_resting(self) -> bool:
        return time.monotonic() < self.rests_until


class BuiltinService:
    def __init__(
        self, report: Report = unreported, warn: Callable[[str], None] | None = None
    ) -> None:
        """`warn` hears of each cause once."""
        self._report, self._warn = report, warn
        self._lock = threading.RLock()
        self._attempt: _Attempt | None = None
        self._told: set[str] = set()

    @property
    def loaded(self) -> "BuiltinModel | None":
        attempt = self._attempt
        return attempt.model if attempt and not attempt.is_resting else None

    @property
    def fault(self) -> str:
        attempt = self._attempt
        return attempt.fault if attempt and attempt.is_resting else ""

    def model(
        self,
        settings: CompletionSettings,
        waits: threading.Event | None = None,
        waits_for_download: bool = False,
    ) -> "BuiltinModel | None":
        """None until it is there. With `waits`, a stored one is waited for until that is set."""
        self.follow(settings)  # outside the lock, which a failing worker's thread may want
        with self._lock:
            if not (attempt := self._attempt):
                attempt = self._attempt = _Attempt(settings.model)
                in_background(lambda: self._load(attempt))
        while waits and (waits_for_download or not attempt.is_downloading):
            if attempt.done.wait(0.02):
                break
            if waits.is_set():
                raise Cancelled
        if attempt.model and attempt.model.is_too_slow and not attempt.is_resting:
            self._stand_down(attempt, _TOO_SLOW)
            attempt.model.close()
        return self.loaded

    def stored_model(self, settings: CompletionSettings) -> "BuiltinModel | None":
        """For reading ahead, which begins no download: nobody has wanted a suggestion yet."""
        with suppress(IflyError):
            if self._attempt or store.seems_stored(settings.model):
                return self.model(settings)
        return None

    def at_work(self, settings: CompletionSettings) -> AtWork:
        """Fetches and loads nothing."""
        if settings.provider != BUILTIN:
            return AtWork(settings.provider)
        name, attempt, reason = settings.model or store.DEFAULT, self._attempt, self.fault
        try:
            if attempt and attempt.is_downloading:
                reason = f"The built-in model {name} is still being downloaded."
            elif not attempt and not store.seems_stored(name):
                reason = f"The built-in model {name} is downloaded at the first suggestion."
        except IflyError as error:
            reason = notice(name, str(error))
        return AtWork(REPOSITORY if reason else BUILTIN, name, reason)

    def follow(self, settings: CompletionSettings) -> None:
        """Drop a model that has been turned off or replaced."""
        attempt = self._attempt
        if attempt and (settings.provider, settings.model) != (BUILTIN, attempt.setting):
            self.close()

    def retry(self) -> None:
        """After a fault, the next suggestion begins anew."""
        if self.fault:
            self.close()

    def close(self) -> None:
        with self._lock:
            attempt, self._attempt = self._attempt, None
            self._told.clear()
        if attempt and attempt.model:
            attempt.model.close()

    def _load(self, attempt: _Attempt) -> None:
        def report(progress: Progress) -> None:
            if attempt is not self._attempt and not progress.finished:
                raise Cancelled  # which ends the download
            self._report(progress)

        try:
            from ifly_ls.completion.builtin.model import BuiltinModel  # `status` needs none of it

            if not (folder := store.without_download(attempt.setting, report)):
                attempt.is_downloading = True
                folder = store.folder_for(attempt.setting, report)
            model = BuiltinModel(attempt.setting or store.DEFAULT, folder)
            model.on_fault = lambda cause: self._rest(attempt, cause)
            attempt.model = model
        except Exception as error:  # whatever it is, the repository goes on
            self._stand_down(attempt, str(error) if isinstance(error, IflyError) else repr(error))
        finally:
            attempt.is_downloading = False
            attempt.done.set()

    def _rest(self, attempt: _Attempt, cause: str) -> None:
        """A worker that dies again and again is started ever more seldom."""
        is_again = time.monotonic() < attempt.rests_until + _LONGEST_REST
        attempt.rest = min(max(2 * attempt.rest * is_again, _FIRST_REST), _LONGEST_REST)
        self._stand_down(attempt, cause, attempt.rest)

    def _stand_down(self, attempt: _Attempt, cause: str, seconds: float = float("inf")) -> None:
        with self._lock:
            attempt.fault = notice(attempt.setting or store.DEFAULT, cause)
            attempt.rests_until = time.monotonic() + seconds
            if self._warn and attempt is self._attempt and cause not in self._told:
                self._told.add(cause)
                self._warn(attempt.fault)


def notice(name: str, cause: str) -> str:
    cause = ("it" + cause[len(name) :] if cause.startswith(f"{name} ") else cause).rstrip(".")
    return f"Suggestions come from the repository, without the built-in model {name}: {cause}."
