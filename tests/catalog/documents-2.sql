BEGIN TRANSACTION;
CREATE TABLE api_tokens (
    hash TEXT PRIMARY KEY,
    owner TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    created BIGINT NOT NULL
);
INSERT INTO "api_tokens" VALUES('45f7b253a2df92cfd9b3da7ecd558d20dc4c6b5974ee4d6477ce8f5140653059','8ffdec201c84a900',1798889831735);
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
    indexed BIGINT NOT NULL DEFAULT 0, size BIGINT NOT NULL DEFAULT 0,
    UNIQUE (owner, kind, key)
);
INSERT INTO "collections" VALUES('a2fa8f4e4fa76fd0','local','documents','notes','notes','','','',2,'',4,2,0,3,1798889831526,1798889831734,933);
INSERT INTO "collections" VALUES('e78c68b1f531e0f0','8ffdec201c84a900','documents','wiki','wiki','','','',2,'',4,2,0,3,1798889831736,1798889831744,933);
INSERT INTO "collections" VALUES('6ede25c37a02f64c','8ffdec201c84a900','upload','shop','shop','','','',2,'',4,2,0,3,1798889831746,1798889831758,873);
CREATE TABLE facts (
    name TEXT PRIMARY KEY,
    value TEXT NOT NULL
);
CREATE TABLE files (
    collection TEXT NOT NULL REFERENCES collections ON DELETE CASCADE,
    path TEXT NOT NULL,
    hash TEXT NOT NULL,
    title TEXT NOT NULL,
    text TEXT, origin TEXT NOT NULL DEFAULT '', size BIGINT NOT NULL DEFAULT 0, -- null for a file that was seen and not kept
    PRIMARY KEY (collection, path)
);
INSERT INTO "files" VALUES('a2fa8f4e4fa76fd0','/home/ann/faq.txt','381deafc531483dac5bd6b84ce810429e01619b4ee363083781f1ebe9bbd708d','faq.txt','密码：<hidden>','',217);
INSERT INTO "files" VALUES('a2fa8f4e4fa76fd0','/home/ann/setup.md','1d1c9f5d719e58b1faaf8f1736c01b152dd7dcad4aae2aebe7de9d6d3b934fb4','setup.md','# Setup

The warehouse login:
password = "<hidden>"','',251);
INSERT INTO "files" VALUES('a2fa8f4e4fa76fd0','/home/ann/manual.pdf','27e8ce900468e87ed888e5989d03969e0f6650abaffd1c09547415e6b7a3cd21','manual.pdf','
The cover.

Backups are kept in the cellar.','',246);
INSERT INTO "files" VALUES('a2fa8f4e4fa76fd0','https://wiki.test/passwords','9eab9bd84877b0c49c7c1a4d4b5dc8d18aea16fe248d866557e12af542299c83','passwords','Change them yearly.','',219);
INSERT INTO "files" VALUES('e78c68b1f531e0f0','faq.txt','381deafc531483dac5bd6b84ce810429e01619b4ee363083781f1ebe9bbd708d','faq.txt','密码：<hidden>','',217);
INSERT INTO "files" VALUES('e78c68b1f531e0f0','setup.md','1d1c9f5d719e58b1faaf8f1736c01b152dd7dcad4aae2aebe7de9d6d3b934fb4','setup.md','# Setup

The warehouse login:
password = "<hidden>"','',251);
INSERT INTO "files" VALUES('e78c68b1f531e0f0','manual.pdf','27e8ce900468e87ed888e5989d03969e0f6650abaffd1c09547415e6b7a3cd21','manual.pdf','
The cover.

Backups are kept in the cellar.','',246);
INSERT INTO "files" VALUES('e78c68b1f531e0f0','https://wiki.test/passwords','9eab9bd84877b0c49c7c1a4d4b5dc8d18aea16fe248d866557e12af542299c83','passwords','Change them yearly.','',219);
INSERT INTO "files" VALUES('6ede25c37a02f64c','settings.py','290b9ee1e4f59698d291e47747a31b206c9e99126e0df8931ab62326dcf88200','','password = "<hidden>"
','',222);
INSERT INTO "files" VALUES('6ede25c37a02f64c','.ifly-ls.toml','3a9fc54db005b535d242a1de9cc136137bca189c44a3803c221abf757065160c','','index.exclude = ["customer/"]
','',230);
INSERT INTO "files" VALUES('6ede25c37a02f64c','customer/list.py','08737bfc05f5ab6c23a58eb7c1394ecd1eb610e48b0a73523f7933c28fad8650','','names = []
','',211);
INSERT INTO "files" VALUES('6ede25c37a02f64c','cart.py','9c49477dc0581afc5c2da386e4230d70ee8fa415a9d8bfa886e221dfe5575d6d','','total = 0
','',210);
CREATE TABLE git_tokens (
    owner TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    scope TEXT NOT NULL,
    username TEXT NOT NULL,
    sealed TEXT NOT NULL,
    PRIMARY KEY (owner, scope)
);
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
CREATE TABLE users (
    id TEXT PRIMARY KEY,
    name TEXT NOT NULL,
    enterprise TEXT NOT NULL,
    created BIGINT NOT NULL,
    UNIQUE (enterprise, name)
);
INSERT INTO "users" VALUES('local','local','',0);
INSERT INTO "users" VALUES('8ffdec201c84a900','ann','acme',1798889831735);
CREATE INDEX kept_files ON files (collection, path, hash) WHERE text IS NOT NULL;
CREATE INDEX file_sizes ON files (collection, size)
;
COMMIT;
PRAGMA user_version = 2;
