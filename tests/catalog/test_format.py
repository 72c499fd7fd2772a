"""A stored catalog opens in every later release, and no earlier one touches it."""

import os
import re
import sqlite3
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from functools import partial
from pathlib import Path

import pytest

from ifly_ls.catalog import logins
from ifly_ls.catalog.catalog import Catalog, open_store
from ifly_ls.catalog.jobs import Jobs
from ifly_ls.catalog.library import Library
from ifly_ls.catalog.moving import copy_catalog
from ifly_ls.catalog.records import NotFound, User, content_hash
from ifly_ls.catalog.remotes import Login, parse_remote
from ifly_ls.catalog.stores import schema
from ifly_ls.catalog.stores.sqlite import catalog_file
from ifly_ls.catalog.tables import FileRow
from ifly_ls.core.errors import IflyError, InputError
from tests.support.workspace import cli

NEXT_STEP = "ALTER TABLE users ADD COLUMN email TEXT;\nCREATE TABLE teams (name TEXT)"


@pytest.fixture
def version_1(monkeypatch):
    """A catalog as the first release wrote it. That file is never changed."""
    monkeypatch.setenv("IFLY_LS_SECRET_KEY", "the key of version 1")
    catalog_file().parent.mkdir(parents=True)
    with closing(sqlite3.connect(catalog_file())) as db:
        db.executescript(Path(__file__).with_name("version-1.sql").read_text("utf-8"))


def assert_holds_version_1(store, app="ready"):
    catalog = Catalog(store)
    ann = Library(catalog, catalog.users.identify("ifly_version_1"))
    Jobs(catalog).queue_outdated()
    for job in Jobs(catalog).waiting():
        Jobs(catalog).finish(job.collection_id)
    assert [(c.name, c.state) for c in ann.collections()] == [
        ("app", app),
        ("pushed", "ready"),
        ("wiki", "ready"),
    ]
    assert ann.search_code("refresh token")[0].file_path == "auth/tokens.py"
    assert ann.search_code("queued_ledger")[0].repo_name == "pushed"
    assert ann.search_documents("backups")[0].page == 2
    with store.reading() as db:
        login = logins.find(db, ann.user.id, parse_remote(ann.find("app").repo_url))
    assert login == Login("git-token", "ann")


def test_version_1_opens(version_1):
    with closing(open_store()) as store:
        assert_holds_version_1(store)


SECRET = "Xk7mQ2vLp9Rt"
DOCUMENTS = """SELECT collection, path, title, text FROM files JOIN collections ON id = collection
WHERE kind = 'documents'"""


def restore(version, database, monkeypatch):
    """A catalog that the release of that format wrote. Gives its documents."""
    catalog_file().parent.mkdir(parents=True)
    with closing(sqlite3.connect(catalog_file())) as db:
        db.executescript(Path(__file__).with_name(f"documents-{version}.sql").read_text("utf-8"))
        documents = sorted(db.execute(DOCUMENTS))
    if database:
        with monkeypatch.context() as earlier:
            earlier.setattr(schema, "STEPS", schema.STEPS[:version])
            with closing(open_store()) as old, closing(open_store(database)) as new:
                copy_catalog(old, new)
    return documents


@pytest.mark.parametrize(("version", "count"), [(1, 14), (2, 8)])
def test_the_upgrade_keeps_every_document_whole(version, count, database, monkeypatch, capsys):
    before = restore(version, database, monkeypatch)
    with closing(Catalog(open_store(database))) as catalog:
        assert len(before) == count and sorted(catalog.store.query(DOCUMENTS)) == before
        told = capsys.readouterr().err
        assert re.findall(r"(\S+) in ann's shop is withheld", told) == ["customer/list.py"]
        assert (".env in ann's wiki may hold credentials: it is kept" in told) == (version == 1)
        rows = catalog.store.query("SELECT path, hash, title, text FROM files")
        ((size,),) = catalog.store.query("SELECT sum(size) FROM collections")
        assert size == sum(FileRow(*row).size for row in rows)

        Jobs(catalog).queue_outdated()
        ((id,),) = catalog.store.query("SELECT id FROM users WHERE name = 'ann'")
        ann = Library(catalog, User(id, "ann", "acme"))
        assert sorted(ann.manifest("shop")) == [".ifly-ls.toml", "cart.py", "settings.py"]
        for name, path in [("shop", "settings.py"), ("wiki", "setup.md")]:
            text = ann.read(name, path).text
            assert 'password = "<hidden>"' in text
            assert ann.manifest(name)[path] == content_hash(text)
        with pytest.raises(NotFound):
            ann.read("wiki", ".env")
        found = [*ann.search_documents("warehouse key password"), *ann.search_code("password")]
        assert "<hidden>" in str(found) and SECRET not in str(found) and ".env" not in str(found)


@pytest.mark.parametrize("version", [1, 2])
def test_the_first_command_copies_the_catalog_aside_and_says_so(version, monkeypatch, tmp_path):
    before = restore(version, None, monkeypatch)
    told = cli("docs", "list", cwd=tmp_path).stderr
    (copy,) = catalog_file().parent.glob("catalog-format-*")
    assert told.count(f"is in {copy}; you may delete") == 1
    assert os.name == "nt" or copy.stat().st_mode & 0o777 == 0o600
    with closing(sqlite3.connect(copy)) as db:
        assert db.execute("PRAGMA user_version").fetchone() == (version,)
        assert sorted(db.execute(DOCUMENTS)) == before
        assert ("customer/list.py",) in db.execute("SELECT path FROM files")
    assert cli("docs", "list", cwd=tmp_path).stderr == ""
    assert list(catalog_file().parent.glob("catalog-format-*")) == [copy]


def test_the_upgrade_names_what_a_broken_rule_withholds(version_1, capsys):
    files = {"vendor/.ifly-ls.toml": "index.exclude = [", "vendor/a.py": "a = 1", "id_rsa": "x"}
    with closing(sqlite3.connect(catalog_file())) as db, db:
        sql = "INSERT INTO files SELECT id, ?, '', '', ? FROM collections WHERE name = 'app'"
        db.executemany(sql, files.items())
    with closing(open_store()) as store:
        assert re.findall(r"(\S+) in ann's app", capsys.readouterr().err) == sorted(files)
        assert_holds_version_1(store, app="failed")
        assert "vendor/.ifly-ls.toml" in str(store.query("SELECT message FROM collections"))


def test_a_catalog_moves_to_postgres_once(version_1, database_server):
    with closing(open_store()) as old, closing(open_store(database_server.new_database())) as new:
        assert copy_catalog(old, new)["collections"] == 3
        assert_holds_version_1(new)
        with pytest.raises(InputError, match="already holds"):
            copy_catalog(old, new)
        assert_holds_version_1(old)


def test_a_later_release_migrates_and_this_one_then_refuses(catalog, database, monkeypatch):
    token = catalog.users.add("ann", "acme")
    with monkeypatch.context() as later:
        later.setattr(
            schema, "STEPS", [*schema.STEPS, partial(schema.run_script, script=NEXT_STEP)]
        )
        with closing(Catalog(open_store(database))) as upgraded:
            assert upgraded.users.identify(token).name == "ann"
            assert upgraded.store.query("SELECT email FROM users WHERE name = 'ann'") == [(None,)]
    for attempt in (lambda: open_store(database), lambda: catalog.users.add("bob", "acme")):
        with pytest.raises(IflyError, match="newer release"):
            attempt()


def test_a_migration_that_fails_changes_nothing(catalog, database, monkeypatch):
    with monkeypatch.context() as later, pytest.raises(IflyError):
        step = partial(schema.run_script, script=f"{NEXT_STEP};\nSELECT nonsense")
        later.setattr(schema, "STEPS", [*schema.STEPS, step])
        open_store(database)
    with closing(open_store(database)) as store:
        assert store.query("SELECT * FROM users") == [("local", "local", "", 0)]
    assert not list(catalog_file().parent.glob("catalog-format-*"))


@pytest.mark.parametrize("content", ["newer", "garbage"])
def test_a_file_that_is_refused_is_untouched(version_1, content):
    with closing(sqlite3.connect(catalog_file())) as db:
        db.execute("PRAGMA user_version = 99")
    if content == "garbage":
        catalog_file().write_bytes(b"not a database, but maybe all that is left of one" * 99)
    before = catalog_file().read_bytes()
    with pytest.raises(
        IflyError, match="newer release" if content == "newer" else "not a database"
    ):
        open_store()
    assert list(catalog_file().parent.iterdir()) == [catalog_file()]
    assert catalog_file().read_bytes() == before


def test_many_can_open_a_new_catalog_at_once(database):
    def add_user(number):
        with closing(Catalog(open_store(database))) as catalog:
            catalog.users.add(f"user{number}", "acme")

    with ThreadPoolExecutor(8) as threads:
        list(threads.map(add_user, range(8)))
    with closing(Catalog(open_store(database))) as catalog:
        assert len(catalog.users.members()) == 8


@pytest.mark.parametrize("url", ["mysql://a:hunter2@h/d", "postgresql://a:x@hunter2@127.0.0.1/d"])
def test_a_bad_database_address_is_not_repeated(url):
    with pytest.raises(InputError, match="--database") as refusal:
        open_store(url)
    assert "hunter2" not in str(refusal.value)
