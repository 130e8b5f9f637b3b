-- What was added to the turns of each chat. A row goes with its turn.
CREATE TABLE hints (
    id        INTEGER PRIMARY KEY AUTOINCREMENT,
    session   TEXT NOT NULL,
    turn_key  INTEGER NOT NULL,
    kind      TEXT NOT NULL,
    name      TEXT NOT NULL,
    reason    TEXT NOT NULL,
    wrong_for TEXT,                          -- the stems of the request, once it is marked as wrong
    revision  INTEGER NOT NULL DEFAULT 0,    -- of the chat, when the turn was last seen in it
    UNIQUE (session, turn_key, kind, name)
) STRICT;
CREATE INDEX hints_marked_wrong ON hints (kind, name) WHERE wrong_for NOT NULL;

-- What the compact list of skills took off the requests of each day.
CREATE TABLE savings (
    day      TEXT PRIMARY KEY,
    requests INTEGER NOT NULL,
    tokens   INTEGER NOT NULL
) STRICT;
