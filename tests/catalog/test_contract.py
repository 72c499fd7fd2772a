"""What both stores must do alike."""

import json
import random
from concurrent.futures import ThreadPoolExecutor

import pytest

from ifly_ls.catalog.jobs import Jobs
from ifly_ls.catalog.library import Library
from ifly_ls.catalog.records import (
    CODE,
    LOCAL_USER,
    File,
    Forbidden,
    NotFound,
    OverQuota,
    Status,
    content_hash,
)
from ifly_ls.catalog.remotes import Login
from ifly_ls.catalog.searching import Search
from ifly_ls.catalog.uploads import Upload
from ifly_ls.core.errors import InputError
from tests.catalog.samples import HANDBOOK, PAGES, PROJECT, function, paths, send, upload


def test_a_hit_is_the_stored_rows_of_its_repository(member):
    ann = member("ann")
    repository = upload(ann, "app", PROJECT)
    hit = ann.search_code("reject an expired refresh token")[0]
    assert (repository.status, repository.files) == (Status.READY, 3)
    assert (hit.file_path, hit.start_row, hit.end_row) == ("auth/tokens.py", 1, 4)
    assert hit.code == PROJECT["auth/tokens.py"].rstrip()
    assert (hit.repo_name, hit.language, hit.symbol) == ("app", "python", "validate_refresh_token")
    assert hit.uri == f"ifly://{repository.id}/auth/tokens.py"
    assert 0.2 < hit.code_vector <= 1
    assert paths(ann, "RetryRequest")[0] == "net/retry.go"
    assert paths(ann, "发票金额")[0] == "ui/Invoice.java"


def test_filters_apply_before_paging(member):
    ann = member("ann")
    many = {f"lib/parse{n}.py": function(f"parse_header_{n}") for n in range(7)}
    go = {"cmd/parse.go": "package cmd\n\nfunc parseHeader() {\n\treturn\n}\n"}
    repositories = [upload(ann, "app", many | go)]

    def found(**fields):
        return ann.search(Search("parse header", **fields), repositories)

    whole = found(languages=("Python",))
    assert whole.total == 7
    assert found(languages=("python",), offset=3, limit=3).hits == whole.hits[3:6]
    assert {hit.file_path for hit in found(paths=("cmd/**",)).hits} == set(go)
    assert found(languages=("java",)).total == 0


def test_any_history_of_uploads_equals_one_upload(member):
    ann, chance, files = member("ann"), random.Random(7), {}
    words = ["cache", "retry", "socket", "ledger", "window", "parse"]
    for _ in range(12):
        batch = {
            f"m{chance.randrange(25)}.py": function("_".join(chance.sample(words, 3)))
            if chance.random() < 0.7
            else None
            for _ in range(chance.randrange(1, 12))
        }
        upload(ann, "stepwise", batch)
        files = {path: text for path, text in (files | batch).items() if text}
    upload(ann, "whole", files)

    def ranking(key, word):
        hits = ann.search_code(word, [key], limit=100)
        return [(hit.file_path, hit.code, round(hit.score, 3)) for hit in hits]

    assert ann.manifest("stepwise") == {path: content_hash(text) for path, text in files.items()}
    for word in words:
        assert ranking("stepwise", word) == ranking("whole", word) != []


def test_a_refused_batch_stores_nothing(member):
    ann = member("ann")
    with pytest.raises(InputError, match=r"\[1\]\.path"):
        send(ann, "app", {"good.py": "x = 1", "a/../../bad.py": "x = 2"})
    assert ann.collections() == []


def test_secrets_and_binaries_are_not_kept(member):
    ann = member("ann")
    upload(ann, "app", {"key.txt": "hunter2 = 1\n"})
    key = "-----BEGIN RSA PRIVATE KEY-----\n" + "MIIEow" * 10 + "\nhunter2\n"
    repository = upload(ann, "app", {".env": "hunter2=1", "a.py": "\0hunter2", "key.txt": key})
    assert (repository.files, paths(ann, "hunter2")) == (0, [])
    with pytest.raises(NotFound):
        ann.read("app", ".env")
    assert list(ann.manifest("app")) == ["a.py"]


def test_credentials_in_uploads_and_documents_are_hidden(member):
    ann, line = member("ann"), 'DATABASE = "postgres://app:{}@db/shop"'
    upload(ann, "app", {"settings.py": line.format("Zq8v1x92k")})
    names = ("guide.md", "https://wiki.test/passwords", "secrets.prod.yaml")
    files = [File(name, f"{line.format('Zq8v1x92k')}{'.' * n}") for n, name in enumerate(names)]
    added = ann.add_documents("wiki", files)
    assert (added.added, [failure.path for failure in added.failed]) == ([*names[:2]], [names[2]])
    served = [ann.read("app", "settings.py").text, ann.search_code("database")[0].code]
    served += [passage.content.rstrip(".") for passage in ann.search_documents("database")]
    assert served == [line.format("<hidden>")] * 4


def test_a_notebook_is_kept_as_its_cells(member):
    ann, plot = member("ann"), {"data": {"image/png": "iVBOR" * 2000}}
    cell = {"cell_type": "code", "source": ["plot_sales()"], "outputs": [plot]}
    upload(ann, "app", {"a.ipynb": json.dumps({"cells": [cell], "nbformat": 4})})
    assert ann.read("app", "a.ipynb").text.split() == ["#", "%%", "plot_sales()"]
    assert paths(ann, "plot_sales") == ["a.ipynb"]


def test_what_a_user_sees_follows_from_owner_and_enterprise(member, catalog):
    ann, bob, eve = member("ann"), member("bob"), member("ann", "rival")
    id = upload(ann, "app", PROJECT).id
    outsiders = [eve, Library(catalog, LOCAL_USER)]

    def assert_blind(library):
        assert library.collections() == library.search_code("refresh token") == []
        assert library.repositories.with_key("app") is None
        for attempt in (library.find, library.manifest, library.remove, library.reindex):
            with pytest.raises(NotFound):
                attempt(id)

    for library in (bob, *outsiders):
        assert_blind(library)
    ann.share(id, 1)
    assert paths(bob, "refresh token")[0] == "auth/tokens.py"
    assert bob.read(id, "net/retry.go").text == PROJECT["net/retry.go"]
    for attempt in (bob.remove, bob.reindex, lambda id: bob.share(id, 0)):
        with pytest.raises(Forbidden):
            attempt(id)
    for library in outsiders:
        assert_blind(library)
    ann.share(id, 0)
    assert_blind(bob)


def test_one_key_from_two_users_makes_two_repositories(member):
    ann, bob = member("ann"), member("bob")
    ann.share(upload(ann, "app", {"a.py": function("ann_wrote")}).id, 1)
    upload(bob, "app", {"a.py": function("bob_wrote")})
    assert [hit.symbol for hit in bob.search_code("wrote", ["app"])] == ["bob_wrote"]
    assert [hit.symbol for hit in ann.search_code("wrote")] == ["ann_wrote"]
    assert {hit.symbol for hit in bob.search_code("wrote")} == {"ann_wrote", "bob_wrote"}


def test_a_passage_keeps_its_heading_or_page(member):
    ann = member("ann")
    ann.add_documents(
        "wiki", [File("tests/handbook.md", HANDBOOK, "Handbook"), File("a.pdf", PAGES)]
    )
    tokens = ann.search_documents("how long do refresh tokens live")[0]
    assert (tokens.collection, tokens.path, tokens.title) == (
        "wiki",
        "tests/handbook.md",
        "Handbook",
    )
    assert (tokens.heading, tokens.page, tokens.end_row) == ("Handbook > Credentials", None, 5)
    assert tokens.content.endswith("thirty days.")
    assert ann.search_documents("什么时候发布")[0].heading == "Handbook > 部署"
    backups = ann.search_documents("backups")[0]
    assert (backups.path, backups.page, backups.start_row) == ("a.pdf", 2, 4)
    assert ann.search_code("refresh tokens") == []


def test_adding_documents_again_updates_them(member):
    ann = member("ann")
    ann.add_documents("wiki", [File("a.md", "Backups are weekly."), File("b.md", "Backups hum.")])
    assert ann.add_documents("wiki", [File("a.md", "Backups are daily.")]).replaced == ["a.md"]
    ann.remove_files("wiki", ["b.md"])
    assert [p.content for p in ann.search_documents("backups")] == ["Backups are daily."]
    ann.remove("wiki")
    assert ann.collections() == ann.search_documents("backups") == []


def test_writers_side_by_side_lose_nothing(member, catalog):
    ann = member("ann")

    def write(n):
        keys = ["one", "two"] if n % 2 else ["two", "one"]
        ann.upload([Upload(key, f"{n}.py", function(f"f{n}")) for key in keys])

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(write, range(40)))
    assert [c.files for c in ann.collections(CODE)] == [40, 40]


def test_a_clone_follows_its_branch(member, catalog, host):
    ann = member("ann")
    host.tokens["team/app"] = "s3cret"
    url = host.commit("team/app", PROJECT)
    id = ann.repositories.add(url).id
    Jobs(catalog).finish(id)
    assert ann.repositories.status(url).status is Status.TOKEN_MISSING_OR_REFUSED
    ann.repositories.set_host_token(Login("s3cret"))
    Jobs(catalog).finish(id)
    assert (ann.find(id).state, ann.find(id).branch) == ("ready", "main")

    host.commit("team/app", {"net/retry.go": None, "net/retry.py": function("retry_request")})
    Jobs(catalog).finish(ann.reindex("app").id)
    assert [path for path in paths(ann, "retry request") if "retry" in path] == ["net/retry.py"]
    ann.remove(id)
    for table in ("files", "git_tokens", "jobs"):
        assert catalog.store.query(f"SELECT count(*) FROM {table}") == [(0,)]


def test_a_revoked_user_has_no_token_and_loses_no_data(catalog):
    tokens = [catalog.users.add("ann", "acme") for _ in range(2)]
    ann = catalog.users.identify(tokens[0])
    assert catalog.users.identify(tokens[1]) == ann
    assert not set(tokens) & {
        hash for (hash,) in catalog.store.query("SELECT hash FROM api_tokens")
    }
    send(Library(catalog, ann), "app", PROJECT)
    catalog.users.revoke(ann)
    assert [catalog.users.identify(token) for token in tokens] == [None, None]
    again = catalog.users.identify(catalog.users.add("ann", "acme"))
    assert Library(catalog, again).find("app").files == 3


def test_two_documents_of_one_name_are_both_kept(member):
    ann = member("ann")
    texts = ["Billing.", "Search.", "Billing.", "Third."]
    files = [*(File("README.md", text) for text in texts), File("README (2).md", "Fourth.")]
    added = ann.add_documents("d", files)
    assert {path: ann.read("d", path).text for path in added.added} == {
        "README.md": "Billing.",
        "README (3).md": "Search.",
        "README (4).md": "Third.",
        "README (2).md": "Fourth.",
    }
    assert added.replaced == []


def test_a_quota_counts_all_that_one_user_stores(member, catalog, host):
    ann, bob, text = member("ann"), member("bob"), "word\n" * 120_000
    catalog.quota = 1 << 20
    send(ann, "app", {"a.txt": text})
    send(bob, "app", {"a.txt": text})
    with pytest.raises(OverQuota, match="quota of 1 MiB"):
        send(ann, "more", {"small.py": "x = 1", "b.txt": text})
    with pytest.raises(OverQuota):
        ann.add_documents("wiki", [File("b.md", text)])
    assert [c.name for c in ann.collections()] == ["app"]
    clone = ann.repositories.add(host.commit("big", {"b.txt": text})).id
    ann.jobs.finish(clone)
    assert "quota" in ann.find(clone).message and ann.manifest(clone) == {}

    catalog.quota = 1000  # whoever is over it can still make room
    assert send(ann, "app", {"a.txt": None, "b.txt": text[:5000]}).files == 1


def test_the_branches_of_one_remote_do_not_repeat_each_other(member):
    ann = member("ann")
    for n in range(3):
        files = PROJECT | {f"only{n}.py": function("refresh_token")}
        labels = {"repo_url": "git@host.test:a/b", "branch": f"b{n}"}
        ann.upload([Upload(f"key{n}", path, text, **labels) for path, text in files.items()])
        ann.jobs.finish(ann.repositories.with_key(f"key{n}").id)
    found = paths(ann, "refresh token")
    assert len(found) == len(set(found)) and {"only0.py", "only2.py", "auth/tokens.py"} <= set(
        found
    )
