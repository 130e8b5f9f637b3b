-- One row for each turn that was routed. `decision` is JSON.
CREATE TABLE skill_decisions (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    decision TEXT NOT NULL
) STRICT;
CREATE INDEX skill_decisions_by_time ON skill_decisions (at);

-- Only 0.1.0 writes this. The skills that a chat has loaded are read from the chat.
CREATE TABLE skill_loads (
    session TEXT NOT NULL,
    skill TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (session, skill)
) STRICT, WITHOUT ROWID;

-- Counts of turns. `word` is the hash of a stem, or 0 for any word; `skill` is '' for any skill.
CREATE TABLE skill_counts (
    scope TEXT NOT NULL,
    word INTEGER NOT NULL,
    skill TEXT NOT NULL,
    turns INTEGER NOT NULL DEFAULT 0,
    loads INTEGER NOT NULL DEFAULT 0,
    ignores INTEGER NOT NULL DEFAULT 0,
    -- The word itself, once it has come up often enough to be shown.
    spelling TEXT,
    at INTEGER NOT NULL,
    PRIMARY KEY (scope, word, skill)
) STRICT, WITHOUT ROWID;

-- The predecessor's files that have been taken over.
CREATE TABLE skill_imports (source TEXT PRIMARY KEY) STRICT;
