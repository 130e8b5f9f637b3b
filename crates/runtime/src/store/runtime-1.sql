-- Times are milliseconds since 1970. Days are YYYY-MM-DD in the user's time zone.

CREATE TABLE tasks (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    feature     TEXT NOT NULL,
    kind        TEXT NOT NULL,
    key         TEXT NOT NULL,
    payload     TEXT NOT NULL,
    priority    INTEGER NOT NULL,
    due_at      INTEGER,                     -- NULL once the attempts are spent
    attempts    INTEGER NOT NULL DEFAULT 0,
    last_error  TEXT,
    requeued    INTEGER NOT NULL DEFAULT 0,  -- asked for again while it ran
    lease       INTEGER NOT NULL DEFAULT 0,  -- counts up with every claim
    leased_by   TEXT,                        -- the lock file that the runner holds
    lease_until INTEGER,
    UNIQUE (feature, kind, key)
) STRICT;
CREATE INDEX tasks_by_urgency ON tasks (priority DESC, due_at);

CREATE TABLE usage (
    day           TEXT NOT NULL,
    job           TEXT NOT NULL,
    calls         INTEGER NOT NULL DEFAULT 0,
    failures      INTEGER NOT NULL DEFAULT 0,
    input_tokens  INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (day, job)
) STRICT;

CREATE TABLE injections (
    day     TEXT NOT NULL,
    feature TEXT NOT NULL,
    turns   INTEGER NOT NULL,
    tokens  INTEGER NOT NULL,
    PRIMARY KEY (day, feature)
) STRICT;

CREATE TABLE faults (
    subject TEXT PRIMARY KEY,
    message TEXT NOT NULL,
    at      INTEGER NOT NULL
) STRICT;

CREATE TABLE title_changes (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    session    TEXT NOT NULL,
    old_title  TEXT,
    old_source TEXT,
    title      TEXT,
    source     TEXT NOT NULL,
    reason     TEXT NOT NULL,
    at         INTEGER NOT NULL,
    confirmed  INTEGER NOT NULL DEFAULT 0
) STRICT;
CREATE INDEX title_changes_by_session ON title_changes (session, id);

CREATE TABLE chain (
    session  TEXT PRIMARY KEY,
    previous TEXT NOT NULL,
    at       INTEGER NOT NULL
) STRICT;
CREATE INDEX chain_by_previous ON chain (previous);
