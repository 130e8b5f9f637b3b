-- A followed folder, or all exports of one agent.
CREATE TABLE sources (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    agent TEXT NOT NULL,
    -- Empty for exports, whose paths are in `files`.
    path TEXT NOT NULL,
    keep INTEGER NOT NULL,
    UNIQUE (agent, path)
) STRICT;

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
CREATE INDEX files_by_chat ON files (chat);

-- Times are milliseconds since 1970.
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
CREATE INDEX chats_by_file ON chats (file);
CREATE INDEX chats_by_time ON chats (last_active);

CREATE TABLE messages (
    chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    id INTEGER NOT NULL,
    json TEXT NOT NULL,
    UNIQUE (chat, id)
) STRICT;

CREATE TABLE requests (
    chat INTEGER NOT NULL REFERENCES chats ON DELETE CASCADE,
    key INTEGER NOT NULL,
    PRIMARY KEY (chat, key)
) STRICT, WITHOUT ROWID;
CREATE INDEX requests_by_key ON requests (key);

-- The digest of the exclusions that `chats.is_excluded` follows.
CREATE TABLE exclusions (digest INTEGER NOT NULL) STRICT;
INSERT INTO exclusions VALUES (0);
