import itertools
import re

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.readers.samples import pdf
from tests.support import databases, web
from tests.support.git_host import GitHost
from tests.support.team_server import OWN, REST, TeamServer, eventually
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
    tab(page, "Search")
    page.get_by_role("searchbox").fill(query)
    page.keyboard.press("Enter")
    return page.locator("#results article")


def tab(page, name):
    page.locator("nav").get_by_text(name).click()


def choose_files(page, collection, files):
    tab(page, "Documents")
    press(page, "Add documents")
    form = page.get_by_role("dialog")
    form.get_by_label("Collection").fill(collection)
    chosen = [{"name": name, "mimeType": "text/plain", "buffer": data} for name, data in files]
    form.get_by_label("Files").set_input_files(chosen)
    return form


def add_texts(account, name, texts):
    documents = [{"path": path, "text": text} for path, text in texts.items()]
    added = account.call(f"{OWN}/documents/upload", {"name": name, "documents": documents})
    return account.settled(added["collection"]["id"])


def stored(account, name):
    return sorted(account.call(f"{OWN}/collections/manifest", {"id": name})["files"])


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
    tab(page, "Documents")
    expect(page.get_by_role("alert")).to_contain_text("your account was removed")


@pytest.mark.parametrize("stays", [False, True])
def test_signing_out_reaches_every_tab_and_clears_the_query(page, account, server, stays):
    account.upload("a", {"retry.py": RETRY})
    page.get_by_label("Stay signed in").set_checked(stays)
    sign_in(page, account.token)
    expect(search(page, "retry_request")).to_have_count(1)
    expect(search(page, "send a request")).to_have_count(1)
    other = page.context.new_page()
    other.goto(page.url)
    if not stays:
        sign_in(other, account.token)
    press(other, "Sign out")
    for each in (page, other):
        expect(each.get_by_label("Token")).to_be_visible()
        assert each.url == f"{server.url}/"

    sign_in(page, server.add_user(f"after-{account.name}", account.enterprise))
    expect(page.locator("#user")).to_contain_text("after-")
    page.go_back()
    expect(page.get_by_text("No repositories yet").first).to_be_visible()
    expect(page.get_by_role("searchbox")).to_have_value("")
    assert "retry" not in page.url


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
        tab(page, "Repositories")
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
    row.get_by_role("button", name="Share").hover()
    page.mouse.down()
    page.mouse.up()
    expect(row.locator(".tag")).to_have_text("shared")
    page.mouse.down(click_count=2)  # the rest of a slow double click
    page.mouse.up(click_count=2)
    page.reload()
    expect(row.locator(".tag")).to_have_text("shared")
    assert account.call(f"{OWN}/collections/get", {"id": "app"})["isPublic"] == 1
    press(row, "Remove")
    press(page.get_by_role("dialog"), "Remove")
    expect(page.locator("#repositories")).to_contain_text("No repositories yet")


def test_documents_from_adding_to_removing(page, account):
    sign_in(page, account.token)
    add_texts(account, "design", {"old.md": "Old."})
    files = [
        ("good.pdf", pdf("Cover", "Invoices are archived.")),
        ("locked.pdf", pdf("x", password="x")),
        ("old.md", b"Newer."),
        ("old.md", b"From another folder."),
    ]
    form = choose_files(page, "design", files)
    with web.Site({"/wiki": web.page(web.article("Wiki", ("Pager", "Call Ann.")))}) as site:
        form.get_by_label("Or a web page").fill(f"{site.url}/wiki")
        press(form, "Add")
        added = page.get_by_role("region", name="Added").get_by_role("listitem")
        expect(added).to_have_text(["good.pdf", "old (2).md", f"{site.url}/wiki"])
    expect(page.get_by_role("region", name="Replaced")).to_contain_text("1 documentold.md")
    expect(page.get_by_role("region", name="Refused")).to_contain_text(
        "locked.pdf: it is encrypted"
    )
    press(page, "Close")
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
    expect(page.locator("dialog .page")).to_have_text(["Page 1 of 2", "Page 2 of 2"])
    press(page, "Close")
    expect(page.get_by_role("dialog")).to_have_count(0)

    tab(page, "Documents")
    press(row, "Files")
    file = page.get_by_role("listitem").filter(has_text="good.pdf")
    file.get_by_role("button", name="Remove").dblclick()
    question = page.get_by_role("dialog", name="Remove good.pdf?")
    expect(question).to_be_visible()
    assert len(stored(account, "design")) == 4
    press(question, "Remove")
    expect(row).to_contain_text("3 documents ·")
    assert "good.pdf" not in stored(account, "design")


def test_cancel_stops_an_upload_and_says_what_became_of_each_document(page, account):
    add_texts(account, "notes", {"b.md": "Old.", "c.md": "Old."})
    sign_in(page, account.token)
    files = [("a.md", b'password = "Xk7mQ2vLp9Rt"'), ("locked.pdf", pdf("x", password="x"))]
    files += [(f"{name}.md", b"New.") for name in ("lost", "b", "c")]
    held = []

    def relay(route):
        response = route.fetch()  # the server has stored it; only the answer is late, or lost
        if "b.md" in route.request.post_data:
            held.append((route, response))
        elif "lost.md" in route.request.post_data:
            route.abort()
        else:
            route.fulfill(response=response)

    page.route("**/upload", relay)
    form = choose_files(page, "notes", files)
    press(form, "Add")
    eventually(lambda: page.wait_for_timeout(50) or held)
    press(form, "Cancel")
    expect(page.locator("#toast")).to_have_text("Stopping after b.md…")
    held[0][0].fulfill(response=held[0][1])
    report = page.get_by_role("dialog", name="The upload was stopped")
    for fate, text in {
        "Added": "a.md",
        "Replaced": "b.md",
        "Refused": re.compile("locked.pdf: it is encrypted"),
        "Unconfirmed": re.compile("lost.md: .* may have been stored"),
        "Cancelled": "c.md",
    }.items():
        expect(report.get_by_role("region", name=fate).get_by_role("listitem")).to_have_text([text])
    expect(report.locator(".notice")).to_have_text("a.md: a value was hidden in row 1.")
    read = [
        account.call(f"{OWN}/collections/read", {"id": "notes", "path": f"{n}.md"}) for n in "bc"
    ]
    assert [file["text"] for file in read] == ["New.", "Old."]


def test_cancel_says_when_it_came_too_late(page, account):
    add_texts(account, "notes", {"a.md": "Old."})
    sign_in(page, account.token)
    tab(page, "Documents")
    held = []
    page.route("**/remove", lambda route: held.append(route))
    press(page, "Remove")
    press(page.get_by_role("dialog"), "Remove")
    eventually(lambda: page.wait_for_timeout(50) or held)
    press(page, "Cancel")
    held[0].fallback()
    expect(page.locator("#toast")).to_contain_text("too late to cancel")


def test_a_token_that_was_not_saved_keeps_its_dialog_open(page, account, tmp_path):
    with GitHost(tmp_path) as host:
        url = host.commit("team/app", {"retry.py": RETRY})
        host.tokens["team/app"] = "old"
        account.clone(url, accessToken="old")
        sign_in(page, account.token)
        tab(page, "Repositories")
        form = page.get_by_role("dialog")
        for opener, verb in [("Add repository", "Add"), ("Token", "Save")]:
            press(page, opener)
            if verb == "Add":
                form.get_by_label("Address").fill(url)
            form.get_by_label("Access token").fill("new")
            for host.outage, cause in [
                (404, "There is no repository"),
                (503, "503"),
                (None, "give that as the User name"),
            ]:
                press(form, verb)
                expect(form.get_by_role("alert")).to_contain_text(cause)
                expect(form.get_by_role("alert")).to_contain_text("The stored token was kept")
            if verb == "Add":
                press(form, "Cancel")
        host.tokens["team/app"] = "new"
        form.get_by_label("User name").fill("deploy-7")
        press(form, "Save")
        expect(form).to_have_count(0)
        assert host.seen[-1][1] == "deploy-7:new"


def test_a_card_drops_only_the_headings_that_its_bar_shows(page, account):
    danger = "# DANGER: this wipes the cluster\nwipe --all"
    filler = "".join(f"echo step {n} of the preparation\n" for n in range(36))
    texts = {
        "fenced.md": f"# Runbook\n\n```sh\n{filler}\n{danger}\n```",
        "paged.pdf": f"\f\n{danger} --now",
        "plain.txt": danger,
        "titled.md": "# Runbook\n\n## Wiping\n\nWipe the cluster last.",
    }
    add_texts(account, "ops", texts)
    sign_in(page, account.token)
    page.get_by_role("radio", name="Documents").check()
    cards = search(page, "wipe the cluster")
    for path in list(texts)[:3]:
        card = cards.filter(has_text=path).filter(has_text="wipe --all")
        expect(card.locator(".passage")).to_have_text(re.compile("^# DANGER"))
    titled = cards.filter(has_text="Runbook › Wiping")
    expect(titled.locator(".passage")).to_have_text("Wipe the cluster last.")


@pytest.mark.parametrize("stays", [False, True])
def test_back_shows_nobody_the_queries_of_a_removed_user(page, account, server, stays):
    account.upload("a", {"retry.py": RETRY})
    page.get_by_label("Stay signed in").set_checked(stays)
    sign_in(page, account.token)
    for query in ("retry_request", "retry a request", "retry sending"):
        expect(search(page, query)).to_have_count(1)
    assert server.run("user", "remove", account.name).returncode == 0
    tab(page, "Documents")
    expect(page.get_by_role("alert")).to_contain_text("your account was removed")
    page.go_back()
    expect(page).to_have_url(f"{server.url}/")

    sign_in(page, server.add_user(f"after-{account.name}", account.enterprise))
    expect(page.locator("#user")).to_contain_text("after-")
    for _ in range(2):
        page.go_back()
        expect(page).not_to_have_url(re.compile("retry"))
        expect(page.get_by_text("No repositories yet").first).to_be_visible()
        expect(page.get_by_role("searchbox")).to_have_value("")


def test_the_address_is_the_whole_state(page, account, server):
    files = {f"m{n}.py": RETRY.replace("retry_request", f"retry_step{n}") for n in range(14)}
    account.upload("a", files | {"notes.md": "Retry twice."}, repoName="client")
    add_texts(account, "design", {"a.md": "Retry twice."})
    sign_in(page, account.token)
    expect(page.locator("#user")).to_be_visible()
    page.goto(f"{server.url}/#search?q=retry&repo=client&language=python&page=9")
    expect(page.get_by_text("Page 2 of 2")).to_be_visible()
    chosen = page.locator("select:visible option:checked")
    expect(chosen).to_have_text(["client", "Python"])

    press(page, "Previous")
    hits, viewer = page.locator("#results article"), page.locator("dialog.viewer")
    expect(hits).to_have_count(10)
    hits.nth(6).get_by_role("button", name="Open").scroll_into_view_if_needed()
    top, name = page.evaluate("scrollY"), hits.nth(6).locator("strong").inner_text()
    assert top > 500
    press(hits.nth(6), "Open")
    expect(viewer).to_contain_text(name)
    page.reload()
    expect(viewer).to_contain_text(name)
    page.go_back()
    expect(viewer).to_have_count(0)
    expect(hits).to_have_count(10)
    eventually(lambda: page.evaluate("scrollY") == top, 30)
    page.locator("nav").get_by_text("Repositories").dispatch_event("click")  # without scrolling up
    expect(page.get_by_role("article", name="client")).to_be_visible()
    page.go_back()
    eventually(lambda: page.evaluate("scrollY") == top, 30)

    tab(page, "Documents")
    page.reload()
    tab(page, "Search")
    expect(page.get_by_role("searchbox")).to_have_value("retry")
    page.get_by_role("radio", name="Documents").check()
    expect(hits).to_have_count(1)
    page.reload()
    expect(hits).to_have_count(1)
    held = []
    page.route("**/getUserRepos", lambda route: held.append(route))
    page.get_by_role("radio", name="Code").check()
    page.get_by_role("searchbox").fill("retry step")
    page.keyboard.press("Enter")  # before the lists have come
    eventually(lambda: page.wait_for_timeout(50) or len(held) == 2)
    for route in held:
        route.fallback()
    expect(page.locator("#count")).to_have_text("14 results")
    expect(chosen).to_have_text(["client", "Python"])


def test_what_cannot_be_searched_says_why(page, account, server, tmp_path):
    bob = server.user(f"bob-{account.name}", account.enterprise)
    for owner in (account, bob):
        shared = add_texts(owner, "design", {"a.md": "Invoices are archived."})
    bob.call(f"{OWN}/collections/share", {"id": shared["id"], "isPublic": 1})
    sign_in(page, account.token)
    page.get_by_role("radio", name="Documents").check()
    hits, bobs = search(page, "invoices"), f"design · bob-{account.name}"
    expect(hits).to_have_count(2)
    assert sorted(hits.locator(".tag").all_inner_texts()) == ["design", bobs]
    page.get_by_label("Collection").select_option(bobs)
    expect(hits).to_have_count(1)
    bob.call(f"{OWN}/collections/share", {"id": shared["id"], "isPublic": 0})
    press(hits, "Open")
    expect(page.get_by_role("dialog")).to_contain_text("no longer shared with you")
    page.reload()
    press(page, "Close")
    expect(page.locator("#results")).to_contain_text("This collection is not available")

    with GitHost(tmp_path) as host:
        account.clone(host.url("team/absent"))
        page.get_by_role("radio", name="Code").check()
        expect(page.locator(".notice")).to_contain_text("absent: failed")
        host.flowing.clear()
        url = host.commit("team/app", {"invoices.py": "def archive_invoices(): ...\n"})
        account.call(f"{REST}/rag/codeK/personal/auth", {"repoUrl": url})
        search(page, "archive invoices")
        expect(page.locator("#results")).to_contain_text("app is still being indexed")
        expect(page.locator("#results")).not_to_contain_text("other words")
        host.flowing.set()
        expect(hits).to_contain_text("archive_invoices")


@pytest.mark.parametrize("query", ["", "retry"])
def test_the_notice_of_indexing_goes_when_that_ends(page, account, tmp_path, query):
    account.upload("k", {"retry.py": RETRY})
    with GitHost(tmp_path) as host:
        host.flowing.clear()
        url = host.commit("team/app", {"a.py": "x = 1\n"})
        account.call(f"{REST}/rag/codeK/personal/auth", {"repoUrl": url})
        sign_in(page, account.token)
        search(page, query)
        expect(page.locator(".notice")).to_have_text("app is still being indexed.")
        host.flowing.set()
        expect(page.locator(".notice")).to_have_count(0)


def test_a_mistyped_branch_is_corrected(page, account, tmp_path):
    with GitHost(tmp_path) as host:
        account.clone(host.commit("team/app", {"retry.py": RETRY}), branch="mian")
        sign_in(page, account.token)
        tab(page, "Repositories")
        press(row := page.locator("#repositories article"), "Branch")
        page.get_by_role("textbox", name="Branch").fill("main")
        press(page, "Save")
        expect(row.locator(".name > *")).to_have_text(["app", "main", "ready"])


def test_an_upload_to_a_colleagues_name_says_where_it_went(page, account, server):
    bob = server.user(f"bob-{account.name}", account.enterprise)
    shared = add_texts(bob, "design", {"a.md": "Invoices are archived."})
    bob.call(f"{OWN}/collections/share", {"id": shared["id"], "isPublic": 1})
    sign_in(page, account.token)
    press(choose_files(page, "design", [("b.md", b"Refunds take a week.")]), "Add")
    expect(page.locator("dialog .notice")).to_contain_text(f"Only bob-{account.name} can add")
    assert stored(bob, "design") == ["a.md"]


def test_the_keyboard_stays_on_a_button_that_it_presses(page, account):
    account.upload("k", {f"retry_{n}.py": RETRY.replace("send", f"send{n}") for n in range(25)})
    sign_in(page, account.token)
    search(page, "retry request")
    page.get_by_role("button", name="Next").press("Enter")
    expect(page.locator(".pager")).to_contain_text("Page 2")
    expect(page.locator(":focus")).to_have_text("Next")
    tab(page, "Repositories")
    page.get_by_role("button", name="Share").focus()
    for label in ("Unshare", "Share"):
        page.keyboard.press("Enter")
        expect(page.locator(":focus")).to_have_text(label)


def test_nothing_overflows_a_phone_with_large_text(page, account):
    name = "Überlange" * 9
    account.upload("a", {f"{name}/{name}.py": RETRY}, repoName=name)
    add_texts(account, name, {f"{name}.md": f"# {name}\n\nRetry {name * 3}."})
    page.set_viewport_size({"width": 340, "height": 640})
    page.evaluate("document.documentElement.style.fontSize = '200%'")

    def fits(wanted):
        expect(wanted.first).to_be_visible()
        boxes = "[document.documentElement, ...document.querySelectorAll('dialog, article')]"
        assert page.evaluate(f"{boxes}.filter(e => e.scrollWidth > e.clientWidth + 1).length") == 0

    fits(page.get_by_label("Token"))
    sign_in(page, account.token)
    fits(search(page, "retry"))
    page.get_by_role("radio", name="Documents").check()
    fits(page.locator(".passage"))
    press(page, "Open")
    fits(page.locator("dialog .line"))
    page.go_back()
    for view in ("Repositories", "Documents"):
        tab(page, view)
        fits(page.get_by_role("article", name=name))
    press(page, "Add documents")
    fits(page.get_by_role("dialog"))


def test_documents_are_added_and_paged_on_postgresql(browser, tmp_path):
    with (
        databases.postgres() as database,
        TeamServer(tmp_path, database.url) as server,
        browser.new_context() as context,
    ):
        account, page = server.user("ann"), context.new_page()
        add_texts(account, "logs", {f"{n}.md": f"Invoice {n} is archived." for n in range(24)})
        page.goto(server.url)
        sign_in(page, account.token)
        press(choose_files(page, "logs", [("last.md", b"One more invoice is archived.")]), "Add")
        press(page, "Close")
        account.settled("logs")
        page.get_by_role("link", name="logs").click()
        hits, seen = search(page, "archived invoice"), []
        expect(page.locator("#count")).to_have_text("25 results")
        for number in (1, 2, 3):
            expect(page.get_by_text(f"Page {number} of 3")).to_be_visible()
            seen += hits.locator("strong").all_inner_texts()
            if number < 3:
                press(page, "Next")
        assert sorted(seen) == stored(account, "logs")


def test_a_colleagues_code_and_names_stay_text_and_cannot_be_changed(page, account, server):
    bob = server.user(f"<b>{account.name}", account.enterprise)
    code = f"def attack():\n    return '</pre><script>alert(1)</script>{MARKUP}'\n"
    labels = {"repoName": MARKUP, "repoUrl": "javascript:alert(1)"}
    shared = bob.upload("k", {f"{MARKUP}.py": code}, **labels)
    bob.call(f"{OWN}/collections/share", {"id": shared["id"], "isPublic": 1})
    sign_in(page, account.token)
    hit = search(page, "attack").first
    expect(hit.locator(".listing")).to_have_text(code)
    expect(hit.locator(".tag")).to_have_text(f"{MARKUP} · <b>{account.name}")
    expect(hit.locator("a:not([href^='https://'])")).to_have_count(0)
    press(hit, "Open")
    expect(page.locator("dialog .path")).to_have_text(f"{MARKUP}.py")
    expect(page.locator(":is(main, dialog) :is(img, script, b)")).to_have_count(0)
    press(page, "Close")

    tab(page, "Repositories")
    row = page.get_by_role("article", name=MARKUP)
    expect(row).to_contain_text(f"shared by <b>{account.name}")
    expect(row.get_by_role("button")).to_have_count(0)
