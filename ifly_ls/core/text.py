"""Bytes to text. Below the front ends all text is valid Unicode with LF line ends."""

import codecs
import re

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
_HIGH_RUN = re.compile(rb"[\x80-\xff]+")
_WESTERN_RUN = re.compile(
    rb"(?<=[A-Za-z])[\x80-\xff]{2}(?![\x80-\xff])|(?<![\x80-\xff])[\x80-\xff]{2}(?=[a-z])"
)


def decode(data: bytes) -> str:
    """The text of a file, however it was saved."""
    return with_lf(data.decode(_encoding_of(data), "replace"))


def with_lf(text: str) -> str:
    return text.replace("\r\n", "\n").replace("\r", "\n") if "\r" in text else text


def printable(text: str) -> str:
    """Without lone surrogates, which JSON and file names can carry but UTF-8 cannot."""
    return text if text.isascii() else _SURROGATE.sub("\ufffd", text)


def inert(text: str) -> str:
    """Fit for a terminal: text from a repository must not drive it."""
    return _CONTROL.sub(" ", printable(text))


def _encoding_of(data: bytes) -> str:
    for mark, encoding in _MARKS:
        if data.startswith(mark):
            return encoding
    head = data[:2048]
    even, odd = head[0::2].count(0), head[1::2].count(0)
    if max(even, odd) > max(len(head) // 4, 4 * min(even, odd)):
        wide = "utf-16-le" if odd > even else "utf-16-be"
        if not _BINARY.search(head.decode(wide, "ignore")):
            return wide
    if data.isascii():
        return "utf-8"
    text = data.decode("utf-8", "ignore")
    kept = len(text.encode())
    # A few damaged bytes in otherwise sound UTF-8 do not make another encoding.
    if kept == len(data) or (kept - len(text)) > 4 * (len(data) - kept):
        return "utf-8"
    return "gb18030" if _is_chinese(data) else "cp1252"


def _is_chinese(data: bytes) -> bool:
    """GBK puts high bytes in pairs; Western text has one or two, as part of a word."""
    try:
        data.decode("gb18030")
    except UnicodeDecodeError:
        return False
    runs = [len(run) for run in _HIGH_RUN.findall(data)]
    in_words = len(_WESTERN_RUN.findall(data))
    return sum(run for run in runs if run > 1) - 2 * in_words > 2 * runs.count(1) + in_words
