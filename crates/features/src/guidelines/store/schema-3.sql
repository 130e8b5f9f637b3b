-- Each time that a lesson was given, and what was seen of it afterwards.
CREATE TABLE guideline_uses (
    path     TEXT NOT NULL,
    session  TEXT NOT NULL,
    at       INTEGER NOT NULL,
    held     INTEGER NOT NULL,              -- 1 if it held a tool call
    called   INTEGER NOT NULL DEFAULT 0,    -- 1 once a call that it matches has run
    conduct  TEXT,                          -- of that call, if it could be seen
    relevant INTEGER                        -- whether the work touched its subject; NULL until known
) STRICT;
CREATE INDEX guideline_uses_by_path ON guideline_uses (path, session);
