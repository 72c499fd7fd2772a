"""Bringing the team server's copy of a folder up to date.

What the server holds is the only record of progress, so an upload that was cut off goes on from
there, from any machine.
"""

import threading
import time
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from ifly_ls.catalog.records import content_hash, hidden_notices, is_label, withheld_notice
from ifly_ls.catalog.remotes import former_repo_key, repo_key
from ifly_ls.core.errors import Cancelled, IflyError, InputError
from ifly_ls.core.progress import Progress, Report, unreported
from ifly_ls.core.records import Record
from ifly_ls.core.text import printable
from ifly_ls.index.reader import IndexReader
from ifly_ls.privacy.exclusions import Exclusions
from ifly_ls.privacy.files import REASON
from ifly_ls.search.hits import Repository
from ifly_ls.team.client import API, OWN, REST, Manifest, TeamClient, TeamError
from ifly_ls.team.consent import Consent

BATCH_FILES = 50
BATCH_BYTES = 4 << 20  # JSON's escapes can make six times this, which a request still holds
INTERVAL_MS = 200
_UPLOAD = f"{API}/rag/incbatchload"
_UPLOAD_SECONDS = 60
_INDEXING_SECONDS = 600
_FIRST_PAUSE, _LONGEST_PAUSE = 0.03, 0.5  # seconds between asking whether it is indexed
_STILL_THERE = ("unreadable", "oversized")  # reasons for which text is missing from an index
_MOST_NOTICES = 10

Upload = dict[str, str]


def keys_of(repository: Repository, root: Path) -> list[str]:
    """A folder's repoKey, of its remote and branch or else its root; then any that it once had."""
    if not repository.url:
        return [repo_key(str(root.resolve()), "")]
    key, former = (of(repository.url, repository.branch) for of in (repo_key, former_repo_key))
    return [key] if key == former else [key, former]


def without_copies(folders: Iterable[tuple[Repository, Path]]) -> dict[str, list[str]]:
    """A search's filters against the team's copies of these folders, which are older than they."""
    folders = list(folders)
    return {
        "exceptRepoKeys": [key for folder in folders for key in keys_of(*folder)],
        "exceptOwnUploadsOf": [repository.url for repository, _ in folders if repository.url],
    }


class RemovedMeanwhile(IflyError):
    def __init__(self, name: str) -> None:
        super().__init__(f"{name} was removed from the team server during the push, and stays so.")


@dataclass(frozen=True)
class Checkout:
    """A folder's saved files, as its index admitted them: no secret, no ignored file."""

    root: Path
    repository: Repository
    index: IndexReader
    exclusions: Exclusions
    work_tree: Path
    not_checked_out: Callable[[], set[str]]  # files and folders, named as on the server
    key: str

    def as_held_by(self, team: TeamClient) -> "Checkout":
        """A copy that was pushed under a former key is kept up to date, and gets no rival."""
        formers = keys_of(self.repository, self.root)[1:]
        return next((replace(self, key=k) for k in formers if not needs_full_upload(team, k)), self)

    @cached_property
    def prefix(self) -> str:
        """A folder below the top shares its key with the whole, so it must keep to its part."""
        below = self.root.resolve().relative_to(self.work_tree).parts if self.repository.url else ()
        return "".join(f"{part}/" for part in below)

    @property
    def name(self) -> str:
        return printable(self.work_tree.name if self.prefix else self.repository.name)


class Pushed(NamedTuple):
    uploaded: int
    deleted: int
    unchanged: int
    notices: list[str]


class _Accepted(Record, frozen=True):
    notices: tuple[str, ...] = ()


class Pusher:
    def __init__(self) -> None:
        self._lock = threading.Lock()
        self._hashes: dict[str, dict[str, str]] = {}  # per root, by the index's digest

    def push(
        self,
        team: TeamClient,
        checkout: Checkout,
        cancelled: threading.Event,
        report: Report = unreported,
        *,
        force: bool = False,
        must_exist: bool = False,
        interval_ms: int = INTERVAL_MS,
    ) -> Pushed:
        if not checkout.root.is_dir():  # it would look as if every file had been deleted
            raise IflyError(f"The folder {checkout.root} does not exist.")
        if checkout.exclusions.unread:  # and here, as if all that they cover had been
            raise InputError(checkout.exclusions.unread[0])
        consent = Consent(team.url, checkout.root)
        with self._lock:
            exists = must_exist or not needs_full_upload(team, checkout.key)
            request = {"repoKey": checkout.key}
            held = team.get(Manifest, f"{OWN}/collections/manifest", request).files
            files, notices = _uploadable(checkout)
            hashes = self._hashed(checkout, files)
            changed = [path for path in files if force or held.get(path) != hashes[path]]
            for path in changed:
                hidden = checkout.index.file(files[path]).hidden_rows
                notices += hidden_notices(path, [row + 1 for row, _ in hidden])
            gone = _deleted(checkout, held.keys() - files.keys())
            done, total = 0, len(changed) + len(gone)
            try:
                if exists:
                    consent.note_upload(checkout.key)
                for batch in batched(_records(checkout, gone + changed, files)):
                    report(Progress("Uploading", done, total))
                    if cancelled.wait(interval_ms / 1000 if done else 0):
                        raise Cancelled
                    records = [record | {"mustExist": exists or done > 0} for record in batch]
                    reply = team.get(_Accepted, _UPLOAD, records, timeout=_UPLOAD_SECONDS)
                    notices += reply.notices
                    done += len(batch)
                    consent.note_upload(checkout.key)
            except TeamError as error:
                if error.status == 404:
                    raise RemovedMeanwhile(checkout.name) from None
                resume = f" {done} of {total} files are there; the next push sends the rest."
                raise type(error)(f"{error}{resume if done else ''}", error.status) from None
            finally:
                if total:
                    report(Progress("Uploading", total, total))
            return Pushed(len(changed), len(gone), len(files) - len(changed), notices)

    def _hashed(self, checkout: Checkout, files: dict[str, int]) -> dict[str, str]:
        """Only files that changed since the last push are read."""
        known, index = self._hashes.get(str(checkout.root), {}), checkout.index
        digests = {path: index.file(number).digest for path, number in files.items()}
        known = self._hashes[str(checkout.root)] = {
            digest: known.get(digest) or content_hash("\n".join(index.lines(files[path])))
            for path, digest in digests.items()
        }
        return {path: known[digest] for path, digest in digests.items()}


def needs_full_upload(team: TeamClient, key: str) -> bool:
    return team.get(bool, f"{REST}/rag/repoKeyEnable", {"repoKey": key})


def wait_until_searchable(
    team: TeamClient, checkout: Checkout, cancelled: threading.Event, report: Report
) -> bool:
    deadline, title = time.monotonic() + _INDEXING_SECONDS, "Indexing on the server"
    pause = _FIRST_PAUSE
    try:
        while not team.get(bool, f"{REST}/rag/repoKeyDialogEnable", {"repoKey": checkout.key}):
            if needs_full_upload(team, checkout.key):
                raise RemovedMeanwhile(checkout.name)
            report(Progress(title, 0, 0))
            if cancelled.wait(pause):
                raise Cancelled
            pause = min(2 * pause, _LONGEST_PAUSE)
            if time.monotonic() > deadline:
                return False
        return True
    finally:
        report(Progress(title, 1, 1))


def _uploadable(checkout: Checkout) -> tuple[dict[str, int], list[str]]:
    """The index's number of each file that the server takes, by its path there."""
    files, notices, withheld = {}, [], []
    for number, file in checkout.index.files():
        path = checkout.prefix + file.path
        if not file.digest:
            if file.fault.startswith(_STILL_THERE):
                notices.append(f"{path} was left out ({file.fault}).")
            elif file.fault == REASON:
                withheld.append(withheld_notice(printable(path)))
            elif file.fault.startswith("a link"):
                withheld.append(f"{printable(path)} was withheld: it is {file.fault}.")
            continue
        if printable(path) == path and is_label(path) and "\\" not in path and path[1:2] != ":":
            files[path] = number
        else:  # the server would refuse its whole batch
            notices.append(f"{path!r} was left out: the server takes no such name.")
    if len(notices) > _MOST_NOTICES:
        notices[_MOST_NOTICES:] = [f"{len(notices) - _MOST_NOTICES:,} more files were left out."]
    return dict(sorted(files.items())), sorted(withheld) + notices


def _deleted(checkout: Checkout, unsent: set[str]) -> list[str]:
    """Those that are gone or withheld here, and not just out of this checkout's sight."""
    if not (unsent := {path for path in unsent if path.startswith(checkout.prefix)}):
        return []
    unseen = checkout.not_checked_out() | {
        checkout.prefix + file.path
        for _, file in checkout.index.files()
        if not file.digest and file.fault.startswith(_STILL_THERE)
    }
    return sorted(
        path
        for path in unsent
        if unseen.isdisjoint([path, *map(str, PurePosixPath(path).parents)])
        or checkout.exclusions.excludes(path.removeprefix(checkout.prefix))
    )


def _records(checkout: Checkout, paths: Iterable[str], files: dict[str, int]) -> Iterator[Upload]:
    repository = checkout.repository
    labels = {"repoName": checkout.name, "repoUrl": repository.url, "branch": repository.branch}
    shared = {"repoKey": checkout.key} | {k: printable(v) for k, v in labels.items() if v}
    for path in paths:
        if path in files:
            yield shared | {"path": path, "content": "\n".join(checkout.index.lines(files[path]))}
        else:
            yield shared | {"path": path, "content": "", "sign": "D"}


def batched(records: Iterable[Upload]) -> Iterator[list[Upload]]:
    batch: list[Upload] = []
    size = 0
    for record in records:
        length = sum(len(value.encode()) for value in record.values())
        if batch and (len(batch) == BATCH_FILES or size + length > BATCH_BYTES):
            yield batch
            batch, size = [], 0
        batch.append(record)
        size += length
    if batch:
        yield batch
