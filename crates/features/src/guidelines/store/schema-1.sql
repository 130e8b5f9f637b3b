-- Times are milliseconds since 1970.

-- Every lesson there has been. For an active one the file is the truth, and this is its last known text.
CREATE TABLE guidelines (
    key        INTEGER PRIMARY KEY AUTOINCREMENT,
    store      TEXT NOT NULL,               -- the `dir` setting
    path       TEXT NOT NULL,               -- below the store's root
    markdown   TEXT NOT NULL,
    status     TEXT NOT NULL,
    settled    INTEGER NOT NULL,            -- 0 while the file is still to be written or removed
    stamp      INTEGER,                     -- of the file when it was last read or written
    successor  INTEGER REFERENCES guidelines ON DELETE SET NULL,
    said_at    INTEGER NOT NULL,            -- when it was last asserted: the newer of two rivals wins
    created_at INTEGER NOT NULL,
    changed_at INTEGER NOT NULL,
    UNIQUE (store, path)
) STRICT;
CREATE INDEX guidelines_unsettled ON guidelines (store) WHERE NOT settled;
CREATE INDEX guidelines_by_successor ON guidelines (successor);

CREATE TABLE guideline_evidence (
    guideline INTEGER NOT NULL REFERENCES guidelines ON DELETE CASCADE,
    kind      TEXT NOT NULL,
    session   TEXT NOT NULL,
    turn      INTEGER NOT NULL,
    turn_key  INTEGER NOT NULL,
    quote     TEXT,                         -- NULL once Hermes has deleted the turn
    at        INTEGER NOT NULL,
    PRIMARY KEY (guideline, session, turn_key)
) STRICT;
CREATE INDEX guideline_evidence_by_session ON guideline_evidence (session);

CREATE TABLE guideline_history (
    guideline INTEGER NOT NULL REFERENCES guidelines ON DELETE CASCADE,
    at        INTEGER NOT NULL,
    event     TEXT NOT NULL,
    detail    TEXT
) STRICT;
CREATE INDEX guideline_history_by_guideline ON guideline_history (guideline);

CREATE TABLE guideline_recalls (
    path    TEXT PRIMARY KEY,
    count   INTEGER NOT NULL,
    last_at INTEGER NOT NULL
) STRICT;

-- Turns before this time are learned from only when the user asks.
CREATE TABLE guideline_start (at INTEGER NOT NULL) STRICT;
INSERT INTO guideline_start VALUES (1000 * unixepoch('now', '-10 minutes'));

CREATE TABLE guideline_sessions (
    session   TEXT PRIMARY KEY,
    revision  INTEGER,                      -- in state.db, when it was last looked at
    closed_at INTEGER,                      -- turns up to here wait for nothing
    mined_to  INTEGER                       -- the user asked to learn from all turns up to here
) STRICT, WITHOUT ROWID;

CREATE TABLE guideline_turns_read (
    session  TEXT NOT NULL,
    turn_key INTEGER NOT NULL,
    PRIMARY KEY (session, turn_key)
) STRICT, WITHOUT ROWID;

CREATE TABLE guideline_trajectories (
    session TEXT NOT NULL,
    file    TEXT NOT NULL,
    PRIMARY KEY (session, file)
) STRICT, WITHOUT ROWID;
