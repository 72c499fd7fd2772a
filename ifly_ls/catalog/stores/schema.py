"""The catalog's format, in SQL that SQLite and PostgreSQL both take.

A released step's SQL is never edited: a new format is a new step at the end. No step deletes or
rewrites a document.
"""

from collections.abc import Callable
from functools import partial

from ifly_ls.catalog.stores.store import Transaction
from ifly_ls.core.errors import IflyError

_VERSION_1 = """
CREATE TABLE facts (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
CREATE TABLE users (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    enterprise TEXT NOT NULL,
    created BIGINT NOT NULL,
    UNIQUE (enterprise, name)
);
INSERT INTO users VALUES ('local', 'local', '', 0);
CREATE TABLE api_tokens (
    hash TEXT PRIMARY KEY,
    owner TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    created BIGINT NOT NULL
);
CREATE TABLE git_tokens (
    owner TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    scope TEXT NOT NULL,
    username TEXT NOT NULL,
    sealed TEXT NOT NULL,
    PRIMARY KEY (owner, scope)
);
CREATE TABLE collections (
    id TEXT PRIMARY KEY,
    owner TEXT NOT NULL REFERENCES users,
    kind TEXT NOT NULL,
    key TEXT NOT NULL,
    name TEXT NOT NULL,
    url TEXT NOT NULL DEFAULT '',
    branch TEXT NOT NULL DEFAULT '',
    commit_id TEXT NOT NULL DEFAULT '',
    outcome INTEGER NOT NULL DEFAULT 2, -- the status that holds while there is no job
    message TEXT NOT NULL DEFAULT '',
    files INTEGER NOT NULL DEFAULT 0,
    is_open INTEGER NOT NULL DEFAULT 2,
    is_public INTEGER NOT NULL DEFAULT 0,
    repo_type INTEGER NOT NULL DEFAULT 3,
    created BIGINT NOT NULL,
    indexed BIGINT NOT NULL DEFAULT 0,
    UNIQUE (owner, kind, key)
);
CREATE TABLE files (
    collection TEXT NOT NULL REFERENCES collections ON DELETE CASCADE,
    path TEXT NOT NULL,
    hash TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT, -- null for a file that was seen and not kept
    PRIMARY KEY (collection, path)
);
CREATE INDEX kept_files ON files (collection, path, hash) WHERE text IS NOT NULL;
CREATE TABLE jobs (
    collection TEXT PRIMARY KEY REFERENCES collections ON DELETE CASCADE,
    queued BIGINT NOT NULL,
    requests BIGINT NOT NULL, -- grows, so that a request made during the work is not lost
    fetches BIGINT NOT NULL, -- those of them that ask for a fetch
    running INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    done INTEGER NOT NULL DEFAULT 0,
    total INTEGER NOT NULL DEFAULT 0
)
"""

_VERSION_2 = """
ALTER TABLE files ADD COLUMN origin TEXT NOT NULL DEFAULT '';
ALTER TABLE files ADD COLUMN size BIGINT NOT NULL DEFAULT 0;
ALTER TABLE collections ADD COLUMN size BIGINT NOT NULL DEFAULT 0;
CREATE INDEX file_sizes ON files (collection, size)
"""


Step = Callable[[Transaction], list[str] | None]  # gives what the user must hear


def run_script(db: Transaction, script: str) -> None:
    for statement in script.split(";\n"):
        db.run(statement)


def _version_3(db: Transaction) -> list[str]:
    """Texts may be stored whole, so a release that serves them as they are must refuse it."""
    if not db.run("SELECT 1 FROM files LIMIT 1"):
        return []
    from ifly_ls.catalog.migration import migrate

    return migrate(db)


STEPS: list[Step] = [
    partial(run_script, script=_VERSION_1),
    partial(run_script, script=_VERSION_2),
    _version_3,
]
# In an order in which rows can be copied.
TABLES = ("users", "api_tokens", "git_tokens", "collections", "files", "jobs")


def steps_after(version: int, place: str) -> list[Step]:
    """What brings a catalog of that version up to this release's."""
    if version > len(STEPS):
        raise IflyError(
            f"The catalog in {place} has format {version}, from a newer release; this one reads "
            f"up to {len(STEPS)}. Upgrade ifly-ls. The catalog was not changed."
        )
    return STEPS[version:]


def run_steps(db: Transaction, steps: list[Step]) -> list[str]:
    return [notice for step in steps for notice in step(db) or ()]
