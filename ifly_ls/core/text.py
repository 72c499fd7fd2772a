"""Bytes to text. Below the front ends all text is valid Unicode with LF line ends."""

import codecs
import re
from contextlib import suppress

_MARKS = (
    (codecs.BOM_UTF32_LE, "utf-32"),
    (codecs.BOM_UTF32_BE, "utf-32"),
    (codecs.BOM_UTF8, "utf-8-sig"),
    (codecs.BOM_UTF16_LE, "utf-16"),
    (codecs.BOM_UTF16_BE, "utf-16"),
)
_SURROGATE = re.compile("[\ud800-\udfff]")
_CONTROL = re.compile("[\0-\x08\x0b-\x1f\x7f-\x9f]")
_BINARY = re.compile("[\0-\x08]")


def decode(data: bytes, encoding: str = "auto") -> str:
    """The text of a file, however it was saved. `encoding` is for one that is not Unicode."""
    return with_lf(data.decode(codec_of(data, encoding), "replace"))


def codec_of(data: bytes, encoding: str) -> str:
    if unicode := _unicode_form(data):
        return unicode
    if encoding == "auto":
        from chardet import EncodingEra, detect

        # The ASCII of code would outweigh a short comment.
        telling = b"\n".join(line for line in data.splitlines() if not line.isascii())
        encoding = detect(telling, encoding_era=EncodingEra.MODERN_WEB)["encoding"] or ""
    return codec_named(encoding) or "latin-1"


def codec_named(label: str) -> str | None:
    """A browser's label, for which gb2312 includes GBK, or else Python's."""
    from webencodings import lookup

    with suppress(LookupError, ValueError):
        codec = str(known.codec_info.name) if (known := lookup(label)) else label
        # Python's codecs include some that are not for files, such as unicode_escape.
        return codec if rb"+a\n".decode(codec, "replace") == r"+a\n" else None
    return None


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def indentation(line: str) -> str:
    return line[: len(line) - len(line.lstrip(" \t"))]


def printable(text: str) -> str:
    """Without lone surrogates, which JSON and file names can carry but UTF-8 cannot."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def inert(text: str) -> str:
    """Fit for a terminal: text from a repository must not drive it."""
    return _CONTROL.sub(" ", printable(text))


def _unicode_form(data: bytes) -> str | None:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:2048]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) // 4, 4 * min(even, odd), 1):
        wide = "utf-16-le" if odd > even else "utf-16-be"
        if not _BINARY.search(head.decode(wide, "ignore")):
            return wide
    if data.isascii():
        return "utf-8"
    text = data.decode("utf-8", "ignore")
    kept = len(text.encode())
    # A few damaged bytes in otherwise sound UTF-8 do not make another encoding.
    is_sound = kept == len(data) or (kept - len(text)) > 4 * (len(data) - kept)
    return "utf-8" if is_sound else None
