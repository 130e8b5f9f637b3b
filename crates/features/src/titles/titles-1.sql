-- What the last evaluation of each chat saw. Times are milliseconds since 1970.
CREATE TABLE title_progress (
    session           TEXT PRIMARY KEY,
    asked_turns       INTEGER NOT NULL,
    asked_at          INTEGER,
    judged_turns      INTEGER NOT NULL,
    topic_start       INTEGER NOT NULL,
    bad_replies       INTEGER NOT NULL,
    candidate         TEXT,
    candidate_base    TEXT,
    confirmations     INTEGER NOT NULL,
    inherited_renames INTEGER NOT NULL,
    regenerated_at    INTEGER
) STRICT;

-- When something last happened that concerns all chats.
CREATE TABLE title_marks (
    name TEXT PRIMARY KEY,
    at   INTEGER NOT NULL
) STRICT;
