"""Word's equations (ECMA-376, part 1, 22.1) as one line of text: (a+b)/2, x^2, ∑_(i=1)^n."""

import re
from collections import defaultdict

from lxml import etree

from ifly_ls.readers.formats.docx_labels import value_of

# Each field is the child of that name.
_FORMS = {
    "f": "{num}/{den}",
    "sSup": "{e}^{sup}",
    "sSub": "{e}_{sub}",
    "sSubSup": "{e}_{sub}^{sup}",
    "sPre": "_{sub}^{sup} {e}",
    "limLow": "{e}_{lim}",
    "limUpp": "{e}^{lim}",
    "bar": "¯{e}",
}
_SEPARATORS = {"m": "; ", "eqArr": "; ", "mr": ", ", "func": " "}
_ONE_TERM = re.compile(r"[\d.]*|[^\W\d]+|.|\([^()]*\)")


def linear(element: etree._Element) -> str:
    tag = etree.QName(element).localname
    if tag == "t":
        return element.text or ""
    children = [
        (name, linear(child))
        for child in element.iterchildren("{*}*")
        if not (name := etree.QName(child).localname).endswith("Pr")
    ]
    texts = [text for _, text in children]
    terms = defaultdict(str, {name: _grouped(text) for name, text in children})
    if tag in _FORMS:
        return _FORMS[tag].format_map(terms)
    if tag == "rad":
        return f"{terms['e']}^(1/{terms['deg']})" if terms["deg"] else f"√{terms['e']}"
    if tag == "acc":
        return terms["e"] + _sign(element, "chr", "\u0302")
    if tag == "nary":
        limits = "".join(mark + terms[n] for mark, n in (("_", "sub"), ("^", "sup")) if terms[n])
        return f"{_sign(element, 'chr', '∫')}{limits} {terms['e']}"
    if tag == "d":
        inner = _sign(element, "sepChr", "|").join(texts)
        return _sign(element, "begChr", "(") + inner + _sign(element, "endChr", ")")
    return _SEPARATORS.get(tag, "").join(texts)


def _grouped(text: str) -> str:
    return text if _ONE_TERM.fullmatch(text) else f"({text})"


def _sign(element: etree._Element, name: str, default: str) -> str:
    sign = element.find(f"{{*}}{etree.QName(element).localname}Pr/{{*}}{name}")
    return default if sign is None else value_of(sign, ".")
