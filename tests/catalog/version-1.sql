BEGIN TRANSACTION;
CREATE TABLE api_tokens (
    hash TEXT PRIMARY KEY,
    owner TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    created BIGINT NOT NULL
);
INSERT INTO "api_tokens" VALUES('f23db545bfc0ae067efb502e0a2e44a5b9b4fd17a0b9fe1f06950d3b84946158','d5fc6db83e4f65da',1798189618258);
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
INSERT INTO "collections" VALUES('88f3e7b59c6d1c62','d5fc6db83e4f65da','clone','34210c6b75f664f4f1ba5482cb6c05bb','app','http://127.0.0.1:35693/app.git','main','c3b68b98b7cc1b1bc58778928871436e2d703998',2,'',2,2,0,3,1798189618291,1798189619110);
INSERT INTO "collections" VALUES('04c7c321d12af101','d5fc6db83e4f65da','upload','pushed','pushed','','','',2,'',1,2,0,3,1798189619130,0);
INSERT INTO "collections" VALUES('4cec87bff6fabb11','d5fc6db83e4f65da','documents','wiki','wiki','','','',2,'',1,2,0,3,1798189619131,1798189619143);
CREATE TABLE facts (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
CREATE TABLE files (
    collection TEXT NOT NULL REFERENCES collections ON DELETE CASCADE,
    path TEXT NOT NULL,
    hash TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT, -- null for a file that was seen and not kept
    PRIMARY KEY (collection, path)
);
INSERT INTO "files" VALUES('88f3e7b59c6d1c62','auth/tokens.py','3f737c581a5cbaaad6a561983e50f1950dac5bdc','','def validate_refresh_token(token, now):
    """Reject a refresh token that has expired."""
    if token.expires < now:
        raise PermissionError(token)
');
INSERT INTO "files" VALUES('88f3e7b59c6d1c62','logo.png','bdc955b7b2e610ad5a72302b139a2e6cb325519a','','');
INSERT INTO "files" VALUES('04c7c321d12af101','a.py','44b7f1503874b5aa555f53240ac9cb1e58f8b7ae56060cbab0890d4d064bf5f1','','def queued_ledger(value):
    return value
');
INSERT INTO "files" VALUES('4cec87bff6fabb11','a.pdf','42a5874175d7686800b1d45dd93d1fb67a2bb0ebb2c7181ba7a0e95e980339e9','Manual','
The cover.

Backups are kept in the cellar.
');
CREATE TABLE git_tokens (
    owner TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    scope TEXT NOT NULL,
    username TEXT NOT NULL,
    sealed TEXT NOT NULL,
    PRIMARY KEY (owner, scope)
);
INSERT INTO "git_tokens" VALUES('d5fc6db83e4f65da','http://127.0.0.1:35693/app','ann','gAAAAABrLjIyi9fB2rpmoCsnyoXQqVXuFsxPSGjWBoYLu9klcIoTZ9eJKJ748XcU5PQs707K9A4nAbqAiUhZpW32Sweg-m_u2w==');
CREATE TABLE jobs (
    collection TEXT PRIMARY KEY REFERENCES collections ON DELETE CASCADE,
    queued BIGINT NOT NULL,
    requests BIGINT NOT NULL, -- grows, so that a request made during the work is not lost
    fetches BIGINT NOT NULL, -- those of them that ask for a fetch
    running INTEGER NOT NULL DEFAULT 0,
    attempts INTEGER NOT NULL DEFAULT 0,
    done INTEGER NOT NULL DEFAULT 0,
    total INTEGER NOT NULL DEFAULT 0
);
INSERT INTO "jobs" VALUES('04c7c321d12af101',1798189619130,1,0,0,0,0,0);
CREATE TABLE users (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    enterprise TEXT NOT NULL,
    created BIGINT NOT NULL,
    UNIQUE (enterprise, name)
);
INSERT INTO "users" VALUES('local','local','',0);
INSERT INTO "users" VALUES('d5fc6db83e4f65da','ann','acme',1798189618258);
CREATE INDEX kept_files ON files (collection, path, hash) WHERE text IS NOT NULL;
COMMIT;
PRAGMA user_version = 1;
