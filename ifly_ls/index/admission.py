"""Which files stay out of the index, and why."""

import re
from pathlib import Path

from ifly_ls.core.files import Skipped, read_bytes
from ifly_ls.core.text import decode
from ifly_ls.index.pictures import without_pictures
from ifly_ls.privacy.files import REASON, is_credential_file
from ifly_ls.syntax import notebooks

BINARY = "binary"
_LOCK_FILE = re.compile(
    r"(^|/)([^/]*\.lock[b]?|package-lock\.json|npm-shrinkwrap\.json|pnpm-lock\.yaml|go\.sum"
    r"|go\.work\.sum|packages\.lock\.json|[^/]*\.lockfile)$",
    re.IGNORECASE,
)
_MINIFIED_NAME = re.compile(r"[.-]min\.(js|mjs|css)$|\.(js|css)\.map$", re.IGNORECASE)
_PROSE_NAME = re.compile(r"\.(md|markdown|txt|rst|adoc|tex)$", re.IGNORECASE)
_CONTROL = re.compile("[\0-\x08\x0e-\x1a\x1c-\x1f\ufffd]")
_CONTROL_OR_BYTE = re.compile(f"{_CONTROL.pattern}|[\x80-\x9f]")  # of bytes read as Latin-1


def refusal(path: str, size: int, max_bytes: int) -> str | None:
    """Why a file is skipped, as far as that shows without reading it."""
    if _LOCK_FILE.search(path):
        return "lock file"
    if size > notebooks.MAX_BYTES and notebooks.is_notebook(path):
        return f"oversized: a notebook larger than {notebooks.MAX_BYTES >> 20} MiB"
    if size > max_bytes and not notebooks.is_notebook(path):
        return _oversized(max_bytes)
    return "minified" if _MINIFIED_NAME.search(path) else None


def is_binary(text: str) -> bool:
    """A stray NUL, as in a string, does not make a file binary."""
    if "\0" in (head := text[:8192]):
        return len(_CONTROL_OR_BYTE.findall(head)) > 2 + len(head) // 50
    return len(_CONTROL.findall(head)) > 2 + len(head) // 10


def text_refusal(path: str, text: str) -> str | None:
    """Why a file is skipped, as its text shows."""
    if is_credential_file(path, text):
        return REASON
    if is_binary(text):
        return BINARY
    if "\0" in text[:8192]:
        return "binary in part: a NUL stands in its text"
    if len(text) > 2000 and not _PROSE_NAME.search(path):
        if text.count("\n") > 1:  # a picture among ordinary lines is not held against them
            text = without_pictures(text)
        lines = text.split("\n")
        if len(lines) < 100 and sum(len(s) for s in lines if len(s) > 1000) > 0.9 * len(text):
            return "minified"
        if len(text) > 1000 * len(lines):
            return "minified"
    return None


def text_of(path: str, data: bytes, encoding: str = "auto") -> str:
    """What a file's bytes say; for a notebook, its cells. Raises Skipped."""
    if notebooks.is_notebook(path):
        return notebooks.text_of(decode(data))
    return decode(data, encoding)


def admit(path: str, source: Path | bytes, max_bytes: int, encoding: str = "auto") -> str:
    """The text of a file that belongs in the index. Raises Skipped for any other."""
    if reason := refusal(path, 0, max_bytes):
        raise Skipped(reason)
    limit = notebooks.MAX_BYTES if notebooks.is_notebook(path) else max_bytes
    data = read_bytes(source, limit) if isinstance(source, Path) else source
    if reason := refusal(path, len(data), max_bytes):
        raise Skipped(reason)
    text = text_of(path, data, encoding)
    if notebooks.is_notebook(path) and len(text) > max_bytes:
        raise Skipped(_oversized(max_bytes))
    if reason := text_refusal(path, text):
        raise Skipped(reason)
    return text


def _oversized(max_bytes: int) -> str:
    return f"oversized: larger than index.maxFileBytes ({max_bytes:,} bytes)"
