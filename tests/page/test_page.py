import itertools

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.readers.samples import pdf
from tests.support import web
from tests.support.git_host import GitHost
from tests.support.team_server import OWN, TeamServer
from tests.support.tools import need

MARKUP = "<img src=x onerror=alert(1)>"
RETRY = "def retry_request(request):\n" + "".join(f"    send(request, {n})\n" for n in range(20))
_NUMBERS = itertools.count()
expect.set_options(timeout=45_000)


@pytest.fixture(scope="module")
def server(tmp_path_factory):
    with TeamServer(tmp_path_factory.mktemp("team")) as server:
        yield server


@pytest.fixture(scope="module")
def browser():
    flags = ["--disable-gpu", "--disable-background-networking"]
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=need("chromium"), args=flags)


@pytest.fixture
def account(server):
    number = next(_NUMBERS)
    client = server.user(f"ann{number}", f"acme{number}")
    client.name, client.enterprise = f"ann{number}", f"acme{number}"
    return client


@pytest.fixture
def page(browser, server):
    """Fails the test on a script error, a breach of the policy, or a request to another host."""
    faults = []
    with browser.new_context(permissions=["clipboard-read", "clipboard-write"]) as context:
        page = context.new_page()
        page.on("pageerror", faults.append)
        page.on("dialog", faults.append)
        page.on("console", lambda said: "Security Policy" in said.text and faults.append(said.text))
        page.on("request", lambda r: r.url.startswith(server.url) or faults.append(r.url))
        page.goto(server.url)
        yield page
    assert faults == []


def sign_in(page, token):
    page.get_by_label("Token").fill(token)
    press(page, "Sign in")


def press(scope, name):
    scope.get_by_role("button", name=name, exact=True).click()


def search(page, query):
    page.locator("nav").get_by_text("Search").click()
    page.get_by_role("searchbox").fill(query)
    page.keyboard.press("Enter")
    return page.locator("#results article")


def test_signing_in_and_out(page, account, server):
    sign_in(page, "错的")
    expect(page.get_by_role("alert")).to_contain_text("unknown, or was revoked")
    sign_in(page, account.token)
    expect(page.get_by_text("No repositories yet").first).to_be_visible()
    page.reload()
    expect(page.locator("#user")).to_have_text(f"{account.name} · {account.enterprise}")
    press(page, "Sign out")
    expect(page.get_by_label("Token")).to_be_visible()
    assert page.evaluate("localStorage.length + sessionStorage.length") == 0

    sign_in(page, account.token)
    expect(page.locator("#user")).to_be_visible()
    assert server.run("user", "remove", account.name).returncode == 0
    page.locator("nav").get_by_text("Documents").click()
    expect(page.get_by_label("Token")).to_be_visible()


def test_search_with_filters_paging_copy_and_open(page, account):
    files = {f"more/m{n}.py": f"def retry_step{n}(): ...\n" for n in range(14)}
    labels = {"repoName": "client", "repoUrl": "https://git.test/a/client.git", "branch": "main"}
    account.upload("a", {"net/retry.py": f"import io\n\n\n{RETRY}", **files}, **labels)
    account.upload("b", {"Retry.java": "class Retry { void again() {} }\n"}, repoName="android")
    sign_in(page, account.token)
    hits = search(page, "retry_request")
    expect(hits).to_have_count(10)
    first = hits.first
    expect(first.locator(".t-nf")).to_have_text("retry_request")
    expect(first.get_by_role("link")).to_have_attribute(
        "href", "https://git.test/a/client/blob/main/net/retry.py#L4-L24"
    )
    press(first, "Show 7 more lines")
    expect(first.locator(".line:visible")).to_have_count(21)
    press(first, "Copy")
    expect(page.locator("#toast")).to_have_text("Copied")
    assert page.evaluate("navigator.clipboard.readText()") == RETRY.rstrip()
    press(first, "Open")
    expect(page.locator("dialog .line").first).to_have_text("import io")
    expect(page.locator("dialog .marked").first).to_have_attribute("data-row", "4")
    page.keyboard.press("Escape")

    press(page, "Next")
    expect(page.get_by_text("Page 2 of 2")).to_be_visible()
    page.go_back()
    expect(page.get_by_text("Page 1 of 2")).to_be_visible()
    page.get_by_label("Language").select_option("Java")
    expect(hits.locator("strong")).to_have_text(["Retry.java"])
    page.get_by_label("Repository", exact=True).select_option("client · main")
    expect(page.get_by_text("Nothing found")).to_be_visible()
    page.reload()
    expect(page.get_by_label("Language")).to_have_value("Java")


def test_a_repository_from_adding_to_removing_with_live_status(page, account, tmp_path):
    with GitHost(tmp_path) as host:
        url = host.commit("team/app", {"retry.py": RETRY})
        host.tokens["team/app"] = "secret"
        sign_in(page, account.token)
        page.locator("nav").get_by_text("Repositories").click()
        press(page, "Add repository")
        page.get_by_label("Address").fill("ftp://git.test/app")
        press(page, "Add")
        expect(page.get_by_role("alert")).to_contain_text("only HTTP and HTTPS")
        page.get_by_label("Address").fill(url)
        press(page, "Add")
        row = page.get_by_role("article", name="app")
        expect(row.locator(".state")).to_have_text("token missing or refused")

        host.flowing.clear()
        press(row, "Token")
        page.get_by_label("Access token").fill("secret")
        press(page, "Save")
        expect(row.get_by_role("progressbar")).to_be_visible()
        host.flowing.set()
        expect(row.locator(".state")).to_have_text("ready")

        host.commit("team/app", {"second.py": "x = 1\n"})
        press(row, "Reindex")
        expect(row).to_contain_text("2 files")
    press(row, "Share")
    expect(row.locator(".tag")).to_have_text("shared")
    assert account.call(f"{OWN}/collections/get", {"id": "app"})["isPublic"] == 1
    press(row, "Remove")
    press(page.get_by_role("dialog"), "Remove")
    expect(page.locator("#repositories")).to_contain_text("No repositories yet")


def test_documents_from_adding_to_removing(page, account):
    sign_in(page, account.token)
    page.locator("nav").get_by_text("Documents").click()
    press(page, "Add documents")
    form = page.get_by_role("dialog")
    form.get_by_label("Collection").fill("design")
    files = {
        "good.pdf": pdf("Cover", "Invoices are archived."),
        "locked.pdf": pdf("x", password="x"),
    }
    form.get_by_label("Files").set_input_files(
        [
            {"name": name, "mimeType": "application/pdf", "buffer": data}
            for name, data in files.items()
        ]
    )
    with web.Site({"/wiki": web.page(web.article("Wiki", ("Pager", "Call Ann.")))}) as site:
        form.get_by_label("Or a web page").fill(f"{site.url}/wiki")
        press(form, "Add")
        expect(form.get_by_role("alert")).to_contain_text(
            "Added 2 documents. locked.pdf: it is encrypted"
        )
    press(form, "Cancel")
    row = page.get_by_role("article", name="design")
    press(row, "Reindex")
    expect(row.locator(".state")).to_have_text("ready")

    row.get_by_role("link").click()
    page.get_by_role("searchbox").fill("archiving invoices")
    page.keyboard.press("Enter")
    first = page.locator("#results article").first
    expect(first.locator(".path")).to_have_text("good.pdfpage 2")
    press(first, "Open")
    expect(page.locator("dialog .marked")).to_have_text("Invoices are archived.")
    press(page, "Close")

    page.locator("nav").get_by_text("Documents").click()
    press(row, "Files")
    press(page.get_by_role("listitem").filter(has_text="good.pdf"), "Remove")
    expect(row).to_contain_text("1 document ·")


def test_a_colleagues_code_and_names_stay_text_and_cannot_be_changed(page, account, server):
    bob = server.user(f"<b>{account.name}", account.enterprise)
    code = f"def attack():\n    return '</pre><script>alert(1)</script>{MARKUP}'\n"
    labels = {"repoName": MARKUP, "repoUrl": "javascript:alert(1)"}
    shared = bob.upload("k", {f"{MARKUP}.py": code}, **labels)
    bob.call(f"{OWN}/collections/share", {"id": shared["id"], "isPublic": 1})
    sign_in(page, account.token)
    hit = search(page, "attack").first
    expect(hit.locator(".listing")).to_have_text(code)
    expect(hit.locator(".tag")).to_have_text(MARKUP)
    expect(hit.get_by_role("link")).to_have_count(0)
    press(hit, "Open")
    expect(page.locator("dialog .path")).to_have_text(f"{MARKUP}.py")
    expect(page.locator(":is(main, dialog) :is(img, script, b)")).to_have_count(0)
    press(page, "Close")

    page.locator("nav").get_by_text("Repositories").click()
    row = page.get_by_role("article", name=MARKUP)
    expect(row).to_contain_text(f"shared by <b>{account.name}")
    expect(row.get_by_role("button")).to_have_count(0)
