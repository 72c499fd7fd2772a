"""Uploads that follow the user's saves, for the folders that the user has agreed to."""

import logging
import re
import threading
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path

from ifly_ls.core.errors import Cancelled, IflyError
from ifly_ls.team.client import TeamClient
from ifly_ls.team.consent import Answer, Consent
from ifly_ls.team.push import Checkout, Pusher, RemovedMeanwhile, needs_full_upload

RETRY_SECONDS = 30.0
_DETACHED = re.compile("[0-9a-f]{40,64}")


class Uploads:
    """It sends nothing by itself until a front end calls `start`."""

    def __init__(self) -> None:
        self.pusher = Pusher()
        self._due = threading.Event()
        self._closed = threading.Event()
        self._asked: set[tuple[str, Path]] = set()
        self._notices: list[str] = []  # of the uploads since the user was last told

    def start(
        self,
        look: Callable[[], tuple[TeamClient | None, list[Checkout]]],
        ask: Callable[[TeamClient, Checkout], None],
        warn: Callable[[str], None],
    ) -> None:
        """`look` gives the server and the indexed folders of now. `ask` must not wait."""

        def keep() -> None:
            told: set[str] = set()
            heard: set[str] = set()
            while not self._closed.is_set():
                self._due.clear()
                team, checkouts = look()
                faults = {f for one in checkouts if team and (f := self._try(team, one, ask))}
                for fault in faults if not told else ():  # once for each outage
                    warn(f"Uploads wait: {fault}")
                told = faults
                if news := [notice for notice in self._notices if notice not in heard]:
                    warn(" ".join(news))
                heard.update(news)
                self._notices.clear()
                self._due.wait(RETRY_SECONDS if faults else None)

        threading.Thread(target=keep, name="ifly-uploads", daemon=True).start()

    def wake(self) -> None:
        self._due.set()

    def answer(self, team: TeamClient, root: Path, agreed: bool) -> None:
        Consent(team.url, root).write(Answer(agreed))
        self.wake()

    def close(self) -> None:
        self._closed.set()
        self.wake()

    def _try(
        self, team: TeamClient, checkout: Checkout, ask: Callable[[TeamClient, Checkout], None]
    ) -> str | None:
        try:
            is_undecided = self._upload(team, checkout) is None
            if is_undecided and (team.url, checkout.root) not in self._asked:
                self._asked.add((team.url, checkout.root))
                ask(team, checkout)
        except Cancelled:
            pass
        except IflyError as error:
            return str(error)
        except Exception as error:
            logging.getLogger(__name__).exception("Uploading %s failed", checkout.root)
            return repr(error)
        return None

    def _upload(self, team: TeamClient, checkout: Checkout) -> bool | None:
        """Uploads if the user has agreed, and gives that answer."""
        consent = Consent(team.url, checkout.root)
        answer = consent.read()
        # Each stop of a rebase or a bisection would become a repository of its own.
        if not answer.agreed or _DETACHED.fullmatch(checkout.repository.branch):
            return answer.agreed
        checkout = checkout.as_held_by(team)
        # Removing it from the server takes the consent back. Tidying up an old branch does not.
        watched = answer.uploaded & {checkout.key} or answer.uploaded
        if not watched or not all(needs_full_upload(team, key) for key in watched):
            with suppress(RemovedMeanwhile):
                pushed = self.pusher.push(
                    team,
                    checkout,
                    _Withdrawal(consent, self._closed),
                    must_exist=checkout.key in watched,
                )
                self._notices += pushed.notices if pushed.uploaded else []
                return True
        consent.write(Answer())
        self._asked.discard((team.url, checkout.root))
        return None


class _Withdrawal(threading.Event):
    """Stops an upload between two batches once the consent is gone, whoever took it back."""

    def __init__(self, consent: Consent, closed: threading.Event) -> None:
        super().__init__()
        self._consent, self._closed = consent, closed

    def wait(self, timeout: float | None = None) -> bool:
        return self._closed.wait(timeout) or not self._consent.read().agreed
