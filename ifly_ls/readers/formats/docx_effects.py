"""Text that Word strikes through or hides, by a run's own formatting or by a style."""

import re
from itertools import groupby

from lxml import etree

from ifly_ls.readers.formats.docx_labels import Element, Styles, value_of

_EFFECTS = ("strike", "dstrike", "vanish")
_FIELD_PARTS = ("fldChar", "instrText")  # a field's start and end must stay paired


def apply_effects(root: Element, styles: Styles) -> bool:
    """Puts `~~` around struck text and takes hidden text out. True if there was hidden text."""
    tags = [f"{{*}}{effect}" for effect in _EFFECTS]
    found = [*root.iter(*tags), *styles.root.iter(*tags), *root.iterfind(".//{*}rPr[@strike]")]
    struck: set[Element] = set()
    has_hidden = False
    for run in list(root.iter("{*}r")) if found else ():
        effects = _effects(run, styles)
        if "vanish" in effects:
            has_hidden |= any((text.text or "").strip() for text in run.iter("{*}t"))
            run[:] = [part for part in run if etree.QName(part).localname in _FIELD_PARTS]
        elif effects or value_of(run, "rPr", "strike") in ("sngStrike", "dblStrike"):  # diagrams
            struck.update(run.iterfind("{*}t"))
    etree.strip_elements(root, "{*}strike")  # mammoth would mark these again
    texts = (text for text in root.iter("{*}t") if (text.text or "").strip())
    for (_, is_struck), group in groupby(texts, lambda t: (_around(t, "p"), t in struck)):
        if is_struck:
            span = list(group)
            span[0].text = re.sub(r"(?=\S)", "~~", span[0].text or "", count=1)
            span[-1].text = re.sub(r"(\s*)\Z", r"~~\1", span[-1].text or "", count=1)
    return has_hidden


def _effects(run: Element, styles: Styles) -> set[str]:
    chains = [
        styles.chain(value_of(run, "rPr/rStyle")),
        styles.chain(value_of(_around(run, "p"), "pPr/pStyle") or styles.of_plain_paragraphs),
        styles.chain(value_of(_around(run, "tbl"), "tblPr/tblStyle")),
    ]
    effects = set()
    for effect in _EFFECTS:
        styled = [on for chain in chains for on in _settings(chain, effect)[:1]]
        if styled and effect != "dstrike":  # a toggle: one style's undoes another's
            styled = [sum(styled) % 2 == 1]
        if [*_settings([run], effect), *styled, *_settings(styles.defaults, effect), False][0]:
            effects.add(effect)
    return effects


def _settings(holders: list[Element], effect: str) -> list[bool]:
    found = (one for holder in holders for one in holder.iterfind(f"{{*}}rPr/{{*}}{effect}"))
    return [value_of(one, ".") not in ("0", "false", "off") for one in found]


def _around(element: Element, tag: str) -> Element | None:
    return next(element.iterancestors(f"{{*}}{tag}"), None)
