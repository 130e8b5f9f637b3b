BEGIN TRANSACTION;
CREATE TABLE chats (
    number INTEGER PRIMARY KEY,
    id TEXT NOT NULL UNIQUE,
    file INTEGER NOT NULL REFERENCES files ON DELETE CASCADE,
    title TEXT,
    cwd TEXT,
    model TEXT,
    started_at INTEGER NOT NULL,
    last_active INTEGER NOT NULL,
    updated_at INTEGER NOT NULL,
    -- NULL while its messages are not stored.
    revision INTEGER,
    -- The messages before the last request: how many, and their hash.
    settled INTEGER NOT NULL DEFAULT 0,
    settled_hash INTEGER NOT NULL DEFAULT 0,
    -- Changes whenever a settled message does.
    generation INTEGER NOT NULL DEFAULT 0,
    is_excluded INTEGER NOT NULL DEFAULT 0,
    -- A chat with the same beginning that went on differently.
    parent TEXT,
    -- A chat that has all of this one, and stands in its place.
    superseded_by TEXT
) STRICT;
INSERT INTO "chats" VALUES(1,'claude-code:6f1c2a9e-40d7-4b6a-9c55-0e8d3b7a21f4',1,'Certificate renewal','/home/you/code/heron',NULL,1797999708880,1797999738880,1797999738880,-535728259991011314,0,0,-7784204641984852127,0,NULL,NULL);
CREATE TABLE exclusions (digest INTEGER NOT NULL) STRICT;
INSERT INTO "exclusions" VALUES(-8732648847173963751);
CREATE TABLE files (
    id INTEGER PRIMARY KEY,
    source INTEGER NOT NULL REFERENCES sources ON DELETE CASCADE,
    path TEXT NOT NULL,
    -- How the file stood when it was read. NULL has it read again.
    stamp INTEGER,
    -- The chat that a followed file holds, even if another file has a later version of it.
    chat TEXT,
    is_gone INTEGER NOT NULL DEFAULT 0,
    unknown INTEGER NOT NULL DEFAULT 0,
    damaged INTEGER NOT NULL DEFAULT 0,
    problem TEXT,
    UNIQUE (source, path)
) STRICT;
INSERT INTO "files" VALUES(1,1,'/home/you/.claude/projects/heron/6f1c2a9e-40d7-4b6a-9c55-0e8d3b7a21f4.jsonl',-7625018176007749206,'claude-code:6f1c2a9e-40d7-4b6a-9c55-0e8d3b7a21f4',0,0,0,NULL);
CREATE TABLE messages (
    chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    id INTEGER NOT NULL,
    json TEXT NOT NULL,
    UNIQUE (chat, id)
) STRICT;
INSERT INTO "messages" VALUES(1,1,'{"role":"user","at":1797999708880,"text":"The TLS certificate of the shop did not renew"}');
INSERT INTO "messages" VALUES(1,2,'{"role":"assistant","at":1797999738880,"text":"Port 80 was closed, so the challenge failed. I opened it and ran certbot renew."}');
CREATE TABLE requests (
    chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    key INTEGER NOT NULL,
    PRIMARY KEY (chat, key)
) STRICT, WITHOUT ROWID;
INSERT INTO "requests" VALUES(1,1347371427853894579);
CREATE TABLE schema_versions (component TEXT PRIMARY KEY, version INTEGER NOT NULL) STRICT;
INSERT INTO "schema_versions" VALUES('sources',1);
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL,
    -- Empty for exports, whose paths are in `files`.
    path TEXT NOT NULL,
    keep INTEGER NOT NULL,
    UNIQUE (agent, path)
) STRICT;
INSERT INTO "sources" VALUES(1,'claude-code','/home/you/.claude/projects',1);
CREATE INDEX files_by_chat ON files (chat);
CREATE INDEX chats_by_file ON chats (file);
CREATE INDEX chats_by_time ON chats (last_active);
CREATE INDEX requests_by_key ON requests (key);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('sources',1);
COMMIT;
