"""HTML, PDF and DOCX to text. These run in a child process: see `isolation.py`."""

import io
import re
import unicodedata
import zipfile
from collections.abc import Callable, Iterator
from typing import Any

from ifly_ls.core.errors import InputError, require
from ifly_ls.core.text import decode
from ifly_ls.readers.article import PAGE_MARK, Article

MAX_UNPACKED_BYTES = 200 << 20
_CHARSET = re.compile(rb"""<meta[^>]+charset\s*=\s*["']?([\w-]+)""", re.IGNORECASE)
_FURNITURE = "//script|//style|//noscript|//template|//nav|//*[@class='headerlink']"
_BLOCKS = ("p", "div", "li", "tr", "br", "pre", "dt", "dd", "h1", "h2", "h3", "h4", "h5", "h6")
# PDF fonts yield ligatures and radicals that look like the letters which a query is typed in.
_LOOKALIKES = re.compile("[\ufb00-\ufb06\u2f00-\u2fdf\uf900-\ufaff]")
_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"
_HEADING_STYLE = re.compile(r"(?:heading|标题)\s*([1-9])", re.IGNORECASE)


def html(data: bytes) -> Article:
    trafilatura, lxml = require("trafilatura", "documents"), require("lxml.html", "documents")
    parser = lxml.HTMLParser(encoding="utf-8", remove_comments=True)
    tree = lxml.document_fromstring(_decoded_html(data).encode(), parser)
    title = tree.findtext(".//title") or ""
    for element in tree.xpath(_FURNITURE):
        element.drop_tree()
    main = trafilatura.extract(
        lxml.tostring(tree, encoding="unicode"),
        output_format="markdown",
        include_comments=False,
        favor_recall=True,
    )
    # On short pages trafilatura falls back on a reader that drops the headings.
    headed = tree.xpath("//h1|//h2|//h3")
    if not main or (headed and not re.search("^#+ ", main, re.MULTILINE)):
        main = _whole_body(tree)
    return Article(title, main)


def _decoded_html(data: bytes) -> str:
    """Valid UTF-8 is rarely an accident, whatever the page declares."""
    declared = _CHARSET.search(data[:4096])
    for encoding in ("utf-8-sig", declared[1].decode() if declared else "utf-8"):
        try:
            if "\0" not in (text := data.decode(encoding)):
                return text
        except (LookupError, ValueError):
            continue
    return decode(data)


def _whole_body(tree: Any) -> str:
    for element in tree.xpath("//head|//footer|//aside"):
        element.drop_tree()
    for element in tree.iter(*_BLOCKS, "td", "th"):
        gap = "\n\n" if element.tag in _BLOCKS else " "
        marks = "#" * int(element.tag[1]) + " " if element.tag[0] == "h" else ""
        element.text = gap + marks + (element.text or "").lstrip()
        element.tail = gap + (element.tail or "").lstrip()
    return re.sub(r"\n\s*\n", "\n\n", tree.text_content()).strip()


def pdf(data: bytes) -> Article:
    reader = require("pypdf", "documents").PdfReader(io.BytesIO(data))
    if reader.is_encrypted and not reader.decrypt(""):
        raise InputError("it is encrypted; save a copy without the password.")
    pages = [page.extract_text().replace(PAGE_MARK, "\n").strip() for page in reader.pages]
    if not any(pages):
        raise InputError("it holds no text, as scanned pages do not; run OCR on it first.")
    text = "\n".join(f"{PAGE_MARK}\n{page}" for page in pages)
    title = str(reader.metadata.title or "") if reader.metadata else ""
    return Article(
        "" if title.lower() == "untitled" else title,
        _LOOKALIKES.sub(lambda found: unicodedata.normalize("NFKC", found[0]), text),
    )


def docx(data: bytes) -> Article:
    if data.startswith(_OFFICE_CONTAINER):
        raise InputError("it is encrypted, or in Word's old format; save a plain .docx copy.")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"its archive expands to more than {MAX_UNPACKED_BYTES >> 20} MiB.")
    document = require("docx", "documents").Document(io.BytesIO(data))
    styles = {style.style_id: style for style in document.styles}
    blocks = (
        "\n".join(_table_rows(block))
        if hasattr(block, "rows")
        else _prefix(styles.get(block._p.style)) + block.text.strip()
        for block in document.iter_inner_content()
        if hasattr(block, "rows") or block.text.strip()
    )
    return Article(document.core_properties.title or "", "\n\n".join(blocks))


def _prefix(style: Any) -> str:
    """The Markdown for a paragraph's style, or for the style that it is based on."""
    for _ in range(5):
        name = (style.name or "") if style is not None else "Normal"
        if heading := _HEADING_STYLE.fullmatch(name):
            return "#" * min(int(heading[1]), 6) + " "
        if name == "Title" or name.startswith("List"):
            return "# " if name == "Title" else "- "
        style = getattr(style, "base_style", None)
    return ""


def _table_rows(table: Any) -> Iterator[str]:
    for number, row in enumerate(table.rows):
        cells = [
            " ".join([*cell.text.split(), *(r for t in cell.tables for r in _table_rows(t))])
            for cell in row.cells
        ]
        yield "| " + " | ".join(cells) + " |"
        if number == 0:
            yield "|" + " --- |" * len(cells)


CONVERTERS: dict[str, Callable[[bytes], Article]] = {"html": html, "pdf": pdf, "docx": docx}
