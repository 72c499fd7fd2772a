"""No text of a document is dropped in silence."""

import pytest

from ifly_ls.core.errors import InputError
from ifly_ls.readers.documents import read_document
from ifly_ls.readers.web import UnreadPage, read_page
from tests.readers.samples import pdf, pdf_form, word_xml
from tests.support import web


@pytest.fixture
def site():
    with web.Site() as site:
        yield site


def run(text, properties=""):
    return f'<w:r><w:rPr>{properties}</w:rPr><w:t xml:space="preserve">{text}</w:t></w:r>'


def paragraph(text, properties=""):
    return f"<w:p><w:pPr>{properties}</w:pPr>{run(text)}</w:p>"


def row(*cells, properties=""):
    cells = "".join(f"<w:tc>{paragraph(cell)}</w:tc>" for cell in cells)
    return f"<w:tr><w:trPr>{properties}</w:trPr>{cells}</w:tr>"


def math(tag, **children):
    inner = "".join(f"<m:{n}><m:r><m:t>{t}</m:t></m:r></m:{n}>" for n, t in children.items())
    return f"<m:{tag}>{inner}</m:{tag}>"


BOX = f"<x:shape><w:txbxContent>{paragraph('In a box')}</w:txbxContent></x:shape>"
LATE = '<w:gridBefore w:val="1"/>'
WORD_BODIES = {
    "Subcontractors may not access data": (
        f"<w:p>{run('Subcontractors may ')}<w:ins>{run('not ')}</w:ins>"
        f"<w:del><w:r><w:delText>always </w:delText></w:r></w:del>{run('access data')}</w:p>"
    ),
    "new": f"<w:p><w:moveFrom>{run('old')}</w:moveFrom><w:moveTo>{run('new')}</w:moveTo></w:p>",
    "Chosen": f"<w:sdt><w:sdtContent>{paragraph('Chosen')}</w:sdtContent></w:sdt>",
    "Table 4": f"<w:p>{run('Table ')}<w:fldSimple>{run('4')}</w:fldSimple></w:p>",
    "Beside\n\nIn a box": (
        f"<w:p>{run('Beside')}<w:r><mc:AlternateContent><mc:Choice>{BOX}</mc:Choice>"
        f"<mc:Fallback>{BOX}</mc:Fallback></mc:AlternateContent></w:r></w:p>"
    ),
    "So (a+b)/2x^3": (
        f"<w:p>{run('So')}<m:oMathPara><m:oMath>{math('f', num='a+b', den='2')}"
        f"{math('sSup', e='x', sup='3')}</m:oMath></m:oMathPara></w:p>"
    ),
    "| plan | rate |\n| --- | --- |\n|  | 10 |": (
        f"<w:tbl>{row('plan', 'rate')}{row('10', properties=LATE)}</w:tbl>"
    ),
}


@pytest.mark.parametrize("expected", WORD_BODIES)
def test_docx_reads_as_word_shows_it(expected):
    article = read_document("a.docx", word_xml(WORD_BODIES[expected]))
    assert (article.text, article.unread) == (expected, ())


def test_docx_has_the_numbers_that_word_counts():
    forms = [("decimal", "%1"), ("decimal", "%1.%2"), ("lowerRoman", "(%3)")]
    levels = "".join(
        f'<w:lvl w:ilvl="{at}"><w:start w:val="1"/><w:numFmt w:val="{kind}"/>'
        f'<w:pStyle w:val="S{at}"/><w:lvlText w:val="{text}"/></w:lvl>'
        for at, (kind, text) in enumerate(forms)
    )
    restart = '<w:lvlOverride w:ilvl="2"><w:startOverride w:val="4"/></w:lvlOverride>'
    numbering = f'<w:abstractNum w:abstractNumId="7">{levels}</w:abstractNum>' + "".join(
        f'<w:num w:numId="{id}"><w:abstractNumId w:val="7"/>{more}</w:num>'
        for id, more in [(1, ""), (2, restart)]
    )
    styles = "".join(
        f'<w:style w:type="paragraph" w:styleId="S{at}"><w:name w:val="heading {at + 1}"/>'
        '<w:pPr><w:numPr><w:numId w:val="1"/></w:numPr></w:pPr></w:style>'
        for at in (0, 1)
    )
    item = '<w:numPr><w:ilvl w:val="2"/><w:numId w:val="2"/></w:numPr>'
    body = "".join(paragraph("T", f'<w:pStyle w:val="S{at}"/>') for at in (0, 1, 1, 0, 1))
    data = word_xml(body + 2 * paragraph("T", item), numbering=numbering, styles=styles)
    labels = ["# 1", "## 1.1", "## 1.2", "# 2", "## 2.1", "(iv)", "(v)"]
    assert read_document("a.docx", data).text.split("\n\n") == [f"{label} T" for label in labels]


EFFECT_STYLES = "".join(
    f'<w:style w:type="{kind}" w:styleId="{id}">{inner}</w:style>'
    for kind, id, inner in [
        ("character", "Old", "<w:rPr><w:dstrike/></w:rPr>"),
        ("character", "Older", '<w:basedOn w:val="Old"/>'),
        ("character", "Note", "<w:rPr><w:vanish/></w:rPr>"),
        ("character", "Flip", "<w:rPr><w:strike/></w:rPr>"),
        ("paragraph", "Gone", "<w:rPr><w:strike/></w:rPr>"),
    ]
)
GONE = '<w:pStyle w:val="Gone"/>'


@pytest.mark.parametrize(
    ("of_paragraph", "of_run", "expected"),
    [
        ("", "<w:dstrike/>", "Refunds take ~~ninety~~ fourteen days."),
        ("", "<w:strike/>", "Refunds take ~~ninety~~ fourteen days."),
        ("", '<w:rStyle w:val="Older"/>', "Refunds take ~~ninety~~ fourteen days."),
        ("", '<w:rStyle w:val="Old"/><w:dstrike w:val="0"/>', "Refunds take ninety fourteen days."),
        ("", "<w:vanish/>", "Refunds take fourteen days."),
        ("", '<w:rStyle w:val="Note"/>', "Refunds take fourteen days."),
        (GONE, "", "~~Refunds take ninety fourteen days.~~"),
        (GONE, '<w:rStyle w:val="Flip"/>', "~~Refunds take~~ ninety ~~fourteen days.~~"),
    ],
)
def test_docx_marks_struck_text_and_leaves_out_hidden_text(of_paragraph, of_run, expected):
    runs = run("Refunds take ") + run("nine", of_run) + run("ty ", of_run) + run("fourteen days.")
    text = f"<w:p><w:pPr>{of_paragraph}</w:pPr>{runs}</w:p>"
    article = read_document("a.docx", word_xml(text, footer1=text, styles=EFFECT_STYLES))
    assert article.text.split("\n\n") == [expected] * 2
    assert article.unread == (() if "ninety" in expected else ("its hidden words were not read.",))


def test_docx_leaves_out_a_deleted_row():
    table = f"<w:tbl>{row('kept')}{row('gone', properties='<w:del/>')}</w:tbl>"
    assert read_document("a.docx", word_xml(table, header1=table)).text == "kept\n\nkept"


def test_docx_keeps_its_header_and_names_its_chart():
    body = f"<w:p>{run('Sales')}<w:r><w:drawing><x:chart/></w:drawing></w:r></w:p>"
    article = read_document("a.docx", word_xml(body, header1=paragraph("Confidential")))
    assert (article.text, article.unread) == (
        "Sales\n\nConfidential",
        ("its charts were not read.",),
    )


CONTENT = """<h1>Guide</h1>
<aside class="admonition warning"><p>Warning</p><p>Never share a <b>key</b>.</p></aside>
<div id="navigation"><h2>Navigation</h2><p>Use the arrows.</p></div>
<section id="cookies"><h2>Cookies</h2><p>They last until <time>1 May</time>, 10<sup>3</sup> h.</p>
<figure><pre>if a_b:\n    go()</pre><figcaption>Code</figcaption></figure></section>
<table><tr><th>plan<th>rate<tr><td rowspan="2">free<td>1|2<tr><td>20</table>"""
SITE = """<header><a href="/">Acme</a></header><div class="sidebar"><h3>More</h3>
<a href="/p">Pricing of the plans</a></div>{}
<div id="cookie-banner">Accept?</div><footer>©</footer>"""
EXPECTED = """# Guide

Warning

Never share a key.

## Navigation

Use the arrows.

## Cookies

They last until 1 May, 10^3^ h.

```
if a_b:
    go()
```

Code

| plan | rate |
| --- | --- |
| free | 1\\|2 |
| free | 20 |"""


@pytest.mark.parametrize("frame", ["<main>{}</main>", '<div role="main">{}</div>', "{}"])
def test_html_keeps_all_of_its_content_and_none_of_the_site(frame):
    assert read_document("a.html", SITE.format(frame.format(CONTENT)).encode()).text == EXPECTED


def test_iso_8859_1_is_read_as_browsers_read_it(site):
    text = "“5 €” – café"
    data = f'<meta charset="iso-8859-1"><p>{text}'.encode("cp1252")
    assert read_document("a.html", data).text == text
    site.routes["/"] = web.page(text.encode("cp1252"), kind="text/html; charset=iso-8859-1")
    assert read_page(site.url).text == text


@pytest.mark.parametrize(
    "page",
    [
        '<title>Wiki</title><h1>Welcome</h1><form><input type="password"></form>',
        "<title>Sign in · Wiki</title><p>Sign in",
        f"<title>登录 - 知识库</title><p>{'请使用公司账号。' * 20}<button>下一步</button>",
        '<p>Redirecting<form><input type="hidden" name="SAMLRequest"></form>',
    ],
)
def test_a_sign_in_page_is_no_document(page):
    with pytest.raises(InputError, match="sign-in page"):
        read_document("a.html", page.encode())


@pytest.mark.parametrize(
    "page",
    [
        '<header><input type="password"></header><main>Lunch is at noon.</main>',
        f"<title>Login</title><p>{'Sessions are checked at noon. ' * 9}",
        "<title>Login design</title><article>To do at noon.",
    ],
)
def test_a_page_about_signing_in_is_one(page):
    assert "at noon" in read_document("a.html", page.encode()).text


def test_a_redirect_to_a_sign_in_address_is_no_document(site):
    site.routes["/users/sign_in"] = web.page(web.article("Acme", ("Terms", "Long words. " * 200)))
    site.routes["/wiki"] = web.redirect("/users/sign_in?next=/wiki")
    with pytest.raises(UnreadPage, match="sign-in page"):
        read_page(f"{site.url}/wiki")


def test_pdf_keeps_its_form_values_and_comments_on_their_page():
    assert read_document("a.pdf", pdf_form()).text.split("\f\n")[1:] == [
        "Application\n",
        "Applicant: Ann Müller\ninsured: Yes\ncountry: Germany\nCheck the date",
    ]


def test_scanned_pages_among_others_are_named():
    article = read_document("a.pdf", pdf("Text", None, "", None))
    assert article.unread == ("pages 2, 4 are scanned; run OCR on it to add that text.",)
