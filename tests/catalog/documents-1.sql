BEGIN TRANSACTION;
CREATE TABLE api_tokens (
    hash TEXT PRIMARY KEY,
    owner TEXT NOT NULL REFERENCES users ON DELETE CASCADE,
    created BIGINT NOT NULL
);
INSERT INTO "api_tokens" VALUES('2f0a226c2c1b27b42a5f39346e2804f977e95f494f2f3c56d257e8d44a32379d','bd6889f99aa1f47e',1798889831342);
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
INSERT INTO "collections" VALUES('5d64c523235042f1','local','documents','notes','notes','','','',2,'',7,2,0,3,1798889831154,1798889831341);
INSERT INTO "collections" VALUES('b6fe88a9a7e41de5','bd6889f99aa1f47e','documents','wiki','wiki','','','',2,'',7,2,0,3,1798889831342,1798889831349);
INSERT INTO "collections" VALUES('b8aec078d5de67cb','bd6889f99aa1f47e','upload','shop','shop','','','',2,'',4,2,0,3,1798889831351,1798889831361);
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
INSERT INTO "files" VALUES('5d64c523235042f1','/home/ann/password-policy.txt','5bef8b565e80b34e646cc8c5a85abd87ce9ce1abfd38b6829d9f49c99fc466cf','password-policy.txt','Passwords are changed every year.');
INSERT INTO "files" VALUES('5d64c523235042f1','/home/ann/secrets/rotation.md','e71dd555e423776cca6a22c092d530f16f48e86f43281d290642c4899be63d4d','rotation.md','# Rotation

Keys rotate in March.');
INSERT INTO "files" VALUES('5d64c523235042f1','/home/ann/faq.txt','f072f4bde477de166a75b13149e800a5ac20db958d370722f5b9b103f2a93965','faq.txt','密码：至少八位');
INSERT INTO "files" VALUES('5d64c523235042f1','/home/ann/setup.md','32e83935be7ef8e08f4881b61f20c2a4b89e503512a73435269e63411c05399b','setup.md','# Setup

The warehouse login:
password = "Xk7mQ2vLp9Rt"');
INSERT INTO "files" VALUES('5d64c523235042f1','/home/ann/.env','523ef541fc6ab9757aaa95beeb636e92859a96427319ab228290e02fb95e64e8','.env','WAREHOUSE_KEY=Xk7mQ2vLp9Rt');
INSERT INTO "files" VALUES('5d64c523235042f1','/home/ann/manual.pdf','27e8ce900468e87ed888e5989d03969e0f6650abaffd1c09547415e6b7a3cd21','manual.pdf','
The cover.

Backups are kept in the cellar.');
INSERT INTO "files" VALUES('5d64c523235042f1','https://wiki.test/passwords','9eab9bd84877b0c49c7c1a4d4b5dc8d18aea16fe248d866557e12af542299c83','passwords','Change them yearly.');
INSERT INTO "files" VALUES('b6fe88a9a7e41de5','password-policy.txt','5bef8b565e80b34e646cc8c5a85abd87ce9ce1abfd38b6829d9f49c99fc466cf','password-policy.txt','Passwords are changed every year.');
INSERT INTO "files" VALUES('b6fe88a9a7e41de5','secrets/rotation.md','e71dd555e423776cca6a22c092d530f16f48e86f43281d290642c4899be63d4d','rotation.md','# Rotation

Keys rotate in March.');
INSERT INTO "files" VALUES('b6fe88a9a7e41de5','faq.txt','f072f4bde477de166a75b13149e800a5ac20db958d370722f5b9b103f2a93965','faq.txt','密码：至少八位');
INSERT INTO "files" VALUES('b6fe88a9a7e41de5','setup.md','32e83935be7ef8e08f4881b61f20c2a4b89e503512a73435269e63411c05399b','setup.md','# Setup

The warehouse login:
password = "Xk7mQ2vLp9Rt"');
INSERT INTO "files" VALUES('b6fe88a9a7e41de5','.env','523ef541fc6ab9757aaa95beeb636e92859a96427319ab228290e02fb95e64e8','.env','WAREHOUSE_KEY=Xk7mQ2vLp9Rt');
INSERT INTO "files" VALUES('b6fe88a9a7e41de5','manual.pdf','27e8ce900468e87ed888e5989d03969e0f6650abaffd1c09547415e6b7a3cd21','manual.pdf','
The cover.

Backups are kept in the cellar.');
INSERT INTO "files" VALUES('b6fe88a9a7e41de5','https://wiki.test/passwords','9eab9bd84877b0c49c7c1a4d4b5dc8d18aea16fe248d866557e12af542299c83','passwords','Change them yearly.');
INSERT INTO "files" VALUES('b8aec078d5de67cb','settings.py','6bc4b3c2e59532de16f1f00f9685d410ed2c73efe960bd84a0c1a867b8ae8ab5','','password = "Xk7mQ2vLp9Rt"
');
INSERT INTO "files" VALUES('b8aec078d5de67cb','.ifly-ls.toml','3a9fc54db005b535d242a1de9cc136137bca189c44a3803c221abf757065160c','','index.exclude = ["customer/"]
');
INSERT INTO "files" VALUES('b8aec078d5de67cb','customer/list.py','08737bfc05f5ab6c23a58eb7c1394ecd1eb610e48b0a73523f7933c28fad8650','','names = []
');
INSERT INTO "files" VALUES('b8aec078d5de67cb','cart.py','9c49477dc0581afc5c2da386e4230d70ee8fa415a9d8bfa886e221dfe5575d6d','','total = 0
');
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
INSERT INTO "users" VALUES('bd6889f99aa1f47e','ann','acme',1798889831341);
CREATE INDEX kept_files ON files (collection, path, hash) WHERE text IS NOT NULL;
COMMIT;
PRAGMA user_version = 1;
