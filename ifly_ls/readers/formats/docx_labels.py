"""What Word shows before a paragraph and does not store: its number or bullet, and its rank."""

import re
from collections import defaultdict

from lxml import etree

Element = etree._Element

_HEADING_STYLE = re.compile(r"(?:heading|标题)\s*([1-9])|title", re.IGNORECASE)
_LEVELS = 9
_MOST_BASES = 10  # styles can be based on each other in a circle
_ROMAN = {1000: "m", 900: "cm", 500: "d", 400: "cd", 100: "c", 90: "xc", 50: "l", 40: "xl"}
_ROMAN |= {10: "x", 9: "ix", 5: "v", 4: "iv", 1: "i"}
_CYCLES = {
    "decimalEnclosedCircle": "①②③④⑤⑥⑦⑧⑨⑩⑪⑫⑬⑭⑮⑯⑰⑱⑲⑳",
    "decimalEnclosedCircleChinese": "①②③④⑤⑥⑦⑧⑨⑩",
    "ideographTraditional": "甲乙丙丁戊己庚辛壬癸",
}


def value_of(element: Element | None, path: str, attribute: str = "val") -> str:
    """An attribute of the element at a path of local names; empty if there is none."""
    found = None if element is None else element.find(re.sub(r"(\w+)", r"{*}\1", path))
    names = () if found is None else found.attrib.items()
    return next((str(v) for name, v in names if etree.QName(name).localname == attribute), "")


class Styles:
    def __init__(self, root: Element) -> None:
        self.root, self.by_id = root, _by(root, "style", "styleId")
        self.defaults = root.findall("{*}docDefaults/{*}rPrDefault")
        self.of_plain_paragraphs = ""
        for id, style in self.by_id.items():
            is_default = value_of(style, ".", "default") == "1"
            if is_default and value_of(style, ".", "type") == "paragraph":
                self.of_plain_paragraphs = id

    def chain(self, style_id: str) -> list[Element]:
        """A style, then those that it is based on."""
        chain: list[Element] = []
        while len(chain) < _MOST_BASES and (style := self.by_id.get(style_id)) is not None:
            chain.append(style)
            style_id = value_of(style, "basedOn")
        return chain


class Labels:
    """Counts as it goes, so ask for each paragraph once and in order."""

    def __init__(self, styles: Styles, numbering: Element) -> None:
        self._styles = styles
        self._lists = _by(numbering, "num", "numId")
        self._definitions = _by(numbering, "abstractNum", "abstractNumId")
        self._counts: dict[Element, dict[int, int]] = defaultdict(dict)  # by definition and level
        self._started: set[tuple[str, int]] = set()

    def next(self, paragraph: Element) -> str:
        """The Markdown that goes before its text."""
        holders = [paragraph, *self._styles.chain(value_of(paragraph, "pPr/pStyle"))]
        number, rank = self._number(holders), _rank(holders)
        if rank and next(paragraph.iterancestors("{*}tc"), None) is None:
            return f"{'#' * min(rank, 6)} {number.removeprefix('- ')}"
        return number

    def _number(self, holders: list[Element]) -> str:
        list_id = _inherited(holders, "pPr/numPr/numId")
        if (definition := self._definition(list_id)) is None:
            return ""
        overrides = _by(self._lists[list_id], "lvlOverride", "ilvl")
        levels = _by(definition, "lvl", "ilvl")
        levels |= {at: lvl for at, one in overrides.items() for lvl in one.iterfind("{*}lvl")}
        styles = {value_of(style, ".", "styleId") for style in holders[1:]}
        linked = next((at for at, lvl in levels.items() if value_of(lvl, "pStyle") in styles), "")
        at = _inherited(holders, "pPr/numPr/ilvl") or linked or "0"
        if at not in levels:
            return ""
        if value_of(levels[at], "numFmt") == "bullet":
            return "- "

        def start(depth: int) -> int:
            return int(value_of(levels.get(str(depth)), "start") or 1)

        # Lists with one definition count on together, unless one says where it starts.
        counts, depth = self._counts[definition], int(at)
        restart = value_of(overrides.get(at), "startOverride")
        if restart and (list_id, depth) not in self._started:
            counts[depth] = int(restart)
        else:
            counts[depth] = counts.get(depth, start(depth) - 1) + 1
        self._started.add((list_id, depth))
        for above in range(depth):
            counts.setdefault(above, start(above))
        for below in range(depth + 1, _LEVELS):
            if value_of(levels.get(str(below)), "lvlRestart") != "0":
                counts.pop(below, None)

        def written(field: re.Match[str]) -> str:
            shown = int(field[1]) - 1
            is_legal = levels[at].find("{*}isLgl") is not None
            kind = "decimal" if is_legal else value_of(levels.get(str(shown)), "numFmt")
            return _written(counts.get(shown, start(shown)), kind)

        label = re.sub(r"%([1-9])", written, value_of(levels[at], "lvlText")).strip()
        return label and f"{label} "

    def _definition(self, list_id: str) -> Element | None:
        definition = self._definitions.get(value_of(self._lists.get(list_id), "abstractNumId"))
        if style_id := value_of(definition, "numStyleLink"):
            list_id = value_of(self._styles.by_id.get(style_id), "pPr/numPr/numId")
            return self._definitions.get(value_of(self._lists.get(list_id), "abstractNumId"))
        return definition


def _by(parent: Element, tag: str, attribute: str) -> dict[str, Element]:
    return {value_of(child, ".", attribute): child for child in parent.iterfind(f"{{*}}{tag}")}


def _inherited(holders: list[Element], path: str) -> str:
    return next(filter(None, (value_of(holder, path) for holder in holders)), "")


def _rank(holders: list[Element]) -> int:
    """A heading's level, from 1; 0 for other text."""
    for holder in holders:
        if heading := _HEADING_STYLE.fullmatch(value_of(holder, "name")):
            return int(heading[1] or 1)
        if level := value_of(holder, "pPr/outlineLvl"):
            return int(level) + 1 if int(level) < _LEVELS else 0
    return 0


def _written(number: int, kind: str) -> str:
    if kind == "none":
        return ""
    if kind.endswith(("Letter", "Roman")) and 0 < number < 4000:
        text = _letters(number) if kind.endswith("Letter") else _roman(number)
        return text.upper() if kind.startswith("upper") else text
    if re.match("(chinese|japanese|taiwanese)Counting", kind) and 0 < number < 100:
        tens, units = (" 一二三四五六七八九"[digit].strip() for digit in divmod(number, 10))
        return (tens.removeprefix("一") + "十" if tens else "") + units
    if 0 < number <= len(_CYCLES.get(kind, "")):
        return _CYCLES[kind][number - 1]
    return f"{number:02}" if kind == "decimalZero" else str(number)


def _letters(number: int) -> str:
    """After z come aa and bb."""
    repeats, letter = divmod(number - 1, 26)
    return chr(ord("a") + letter) * (repeats + 1)


def _roman(number: int) -> str:
    text = ""
    for value, letters in _ROMAN.items():
        repeats, number = divmod(number, value)
        text += letters * repeats
    return text
