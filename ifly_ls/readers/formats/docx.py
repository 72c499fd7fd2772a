"""A Word document, through mammoth. What mammoth passes over is first rewritten as plain runs."""

import io
import re
import zipfile
from collections.abc import Iterator

import mammoth
from lxml import etree
from lxml.html import HTMLParser, document_fromstring

from ifly_ls.core.errors import InputError
from ifly_ls.readers.article import Article
from ifly_ls.readers.formats.docx_effects import apply_effects
from ifly_ls.readers.formats.docx_equations import linear
from ifly_ls.readers.formats.docx_labels import Labels, Styles, value_of
from ifly_ls.readers.formats.markdown import markdown_of

MAX_UNPACKED_BYTES = 200 << 20
_OFFICE_CONTAINER = b"\xd0\xcf\x11\xe0"
_TEXT_PART = re.compile(r"word/(document\d*|footnotes|endnotes|comments)\.xml")
_OUTLYING_PART = re.compile(r"word/(diagrams/data|header|footer)\d*\.xml")
_UNREAD = {"chart": "charts", "OLEObject": "embedded objects", "altChunk": "embedded documents"}
_MOST_COLUMNS = 63  # Word's own limit

Element = etree._Element


def read(data: bytes) -> Article:
    if data.startswith(_OFFICE_CONTAINER):
        raise InputError("it is encrypted, or in Word's old format; save a plain .docx copy.")
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError(f"its archive expands to more than {MAX_UNPACKED_BYTES >> 20} MiB.")
        parts = {name: archive.read(name) for name in archive.namelist()}

    def parsed(name: str) -> Element:
        return etree.fromstring(parts.get(name) or b"<absent/>", etree.XMLParser(huge_tree=True))

    styles = Styles(parsed("word/styles.xml"))
    labels = Labels(styles, parsed("word/numbering.xml"))
    unread: list[str] = []

    def as_shown(name: str) -> Element:
        _accept_changes(root := parsed(name))
        if apply_effects(root, styles):
            unread.append("hidden words")
        return root

    for name in filter(_TEXT_PART.fullmatch, parts):
        _rewrite(root := as_shown(name), labels)
        unread += [kind for tag, kind in _UNREAD.items() if root.find(f".//{{*}}{tag}") is not None]
        parts[name] = etree.tostring(root)
    outlying = [
        line
        for name in sorted(filter(_OUTLYING_PART.fullmatch, parts))
        for line in _lines(as_shown(name))
    ]
    return Article(
        parsed("docProps/core.xml").findtext("{*}title") or "",
        "\n\n".join(filter(None, [_converted(parts), *dict.fromkeys(outlying)])),
        tuple(f"its {kind} were not read." for kind in dict.fromkeys(unread)),
    )


def _converted(parts: dict[str, bytes]) -> str:
    file = io.BytesIO()
    with zipfile.ZipFile(file, "w") as archive:
        for name, data in parts.items():
            archive.writestr(name, data)
    html = mammoth.convert_to_html(
        file,
        style_map="comment-reference => span",
        include_default_style_map=False,  # headings and lists have their marks already
        include_embedded_style_map=False,
        convert_image=mammoth.images.img_element(lambda image: {}),
    ).value
    tree = document_fromstring(f"<body>{html}</body>", HTMLParser(huge_tree=True))
    for back_link in tree.xpath("//a[. = '↑']"):
        back_link.drop_tree()
    for note in tree.xpath("//sup[a[starts-with(@href, '#')]]"):
        note.tag = "span"
    return markdown_of(tree)


def _rewrite(root: Element, labels: Labels) -> None:
    for box in list(root.iter("{*}txbxContent")):
        if (anchor := next(box.iterancestors("{*}p"), None)) is not None:
            for block in reversed(box):
                anchor.addnext(block)
    for equation in list(root.iter("{*}oMath")):
        if (anchor := next(equation.iterancestors("{*}p"), None)) is not None:
            equation.addprevious(_run(anchor, f" {linear(equation)} "))
    for choices in root.iter("{*}ddList"):
        entries = [value_of(entry, ".") for entry in choices.iterfind("{*}listEntry")]
        chosen = entries[int(value_of(choices, "result") or 0) :][:1]
        for run in list(choices.iterancestors("{*}r"))[:1]:
            run.addprevious(_run(run, "".join(chosen)))
    etree.strip_elements(root, "{*}oMath", "{*}rt")
    wrappers = ("fldSimple", "oMathPara", "ruby", "rubyBase", "dir", "bdo")
    etree.strip_tags(root, *(f"{{*}}{tag}" for tag in wrappers))
    for row in root.iter("{*}tr"):
        for _ in range(min(int(value_of(row, "trPr/gridBefore") or 0), _MOST_COLUMNS)):
            row.insert(0, _sibling(row, "tc"))
    for paragraph in root.iter("{*}p"):
        label = labels.next(paragraph)  # an empty paragraph takes a number too
        if label and any((text.text or "").strip() for text in paragraph.iter("{*}t")):
            paragraph.insert(0, _run(paragraph, label))


def _accept_changes(root: Element) -> None:
    """Leaves one copy of each text: none that was deleted, and one of two alternatives."""
    for mark in [*root.iterfind(".//{*}trPr/{*}del"), *root.iter("{*}cellDel")]:
        for holder in list(mark.iterancestors("{*}tr", "{*}tc"))[:1]:
            etree.strip_elements(holder, "{*}r")
    for gone in list(root.iter("{*}del", "{*}moveFrom")):
        if len(gone) and gone.getparent() is not None:  # an empty one marks a paragraph or a row
            gone.clear()
    for alternatives in list(root.iter("{*}AlternateContent")):
        if (first := alternatives.find("{*}Choice")) is not None:
            alternatives[:] = list(first)
        elif (fallback := alternatives.find("{*}Fallback")) is not None:
            alternatives[:] = list(fallback)
    etree.strip_tags(root, "{*}AlternateContent")


def _lines(root: Element) -> Iterator[str]:
    """Of a header, a footer or a diagram. A page's number alone says nothing."""
    for paragraph in root.iter("{*}p"):
        pieces = (one.text or " " for one in paragraph.iter("{*}t", "{*}tab", "{*}br"))
        if (line := " ".join("".join(pieces).split())) and not line.isdigit():
            yield line


def _run(near: Element, text: str) -> Element:
    run = _sibling(near, "r")
    run.append(_sibling(near, "t"))
    run[0].text = text
    return run


def _sibling(near: Element, tag: str) -> Element:
    """A new element in the same namespace, of which the format has two."""
    return etree.Element(etree.QName(etree.QName(near).namespace, tag))
