"""A Jupyter notebook as text: its cells' source, each under a `# %%` line, without outputs."""

import re
from collections.abc import Iterable, Sequence

from msgspec import DecodeError, Struct, json

from ifly_ls.core.files import Skipped
from ifly_ls.core.text import with_lf

MAX_BYTES = 64 << 20  # of the file, which is mostly pictures; the usual limit holds for its text

_MARK = re.compile(r"^# %%(?: \[[^\]\n]*\])?$", re.MULTILINE)
_PICTURE = re.compile(r"(?<=;base64,)[A-Za-z0-9+/=]{200,}")


class _Cell(Struct):
    cell_type: str = "code"
    source: str | list[str] = ""


class _Kernel(Struct):
    language: str | None = None


class _LanguageInfo(Struct):
    name: str | None = None


class _Metadata(Struct):
    kernelspec: _Kernel | None = None
    language_info: _LanguageInfo | None = None


class _Notebook(Struct):
    cells: list[_Cell]
    metadata: _Metadata | None = None


def is_notebook(path: str) -> bool:
    return path[-6:].lower() == ".ipynb"


def is_text(content: str) -> bool:
    """Whether it is a notebook's text, and not its JSON."""
    return is_mark(content[:80].partition("\n")[0])


def text_of(content: str) -> str:
    """From the file's JSON. Raises Skipped if that is no notebook."""
    if not content.strip() or is_text(content):
        return content  # as a team server gets it from a push
    try:
        notebook = json.decode(content, type=_Notebook)
    except (DecodeError, RecursionError) as error:
        raise Skipped(f"not a notebook of format 4 ({error})") from None
    metadata = notebook.metadata or _Metadata()
    kernel, info = metadata.kernelspec or _Kernel(), metadata.language_info or _LanguageInfo()
    language = kernel.language or info.name or "python"
    return joined(
        (language if cell.cell_type == "code" else cell.cell_type, _source_of(cell))
        for cell in notebook.cells
    )


def joined(cells: Iterable[tuple[str, str]]) -> str:
    """From each cell's language and source. One that is not Python says what it is."""
    text = []
    for language, source in cells:
        kind = re.sub(r"[^\w+#-]", "", language.lower())
        # A space keeps a line of the source from being counted as the start of a cell.
        own = _MARK.sub(r"\g<0> ", source)
        text.append(f"# %%\n{own}\n" if kind == "python" else f"# %% [{kind}]\n{own}\n")
    return "".join(text)


def cell_at(path: str, lines: Sequence[str], row: int) -> int | None:
    """The number of a row's cell, from 1; None if the file is no notebook."""
    return sum(map(bool, map(_MARK.match, lines[: row + 1]))) if is_notebook(path) else None


def is_mark(line: str) -> bool:
    return _MARK.match(line) is not None


def _source_of(cell: _Cell) -> str:
    return _PICTURE.sub("…", with_lf("".join(cell.source)).removesuffix("\n"))
