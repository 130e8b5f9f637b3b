-- A note from the time it is prepared until a day later. Its text is erased once it is spent.
CREATE TABLE handoff_notes (
    session TEXT PRIMARY KEY,
    scope TEXT NOT NULL,
    platform TEXT NOT NULL,
    -- The gateway's key for the chat.
    route TEXT,
    recipe TEXT NOT NULL,
    text TEXT,
    -- How the session's messages stood when the text was written.
    revision INTEGER,
    -- held, after_reset or next_chat: which new chat may take it.
    pickup TEXT NOT NULL,
    -- The new chat, once there is one.
    successor TEXT,
    titled INTEGER NOT NULL DEFAULT 0,
    prepared_at INTEGER NOT NULL
) STRICT;

-- Sessions that have had their one offer, or their relay.
CREATE TABLE handoff_marks (
    session TEXT PRIMARY KEY,
    relayed INTEGER NOT NULL,
    at INTEGER NOT NULL
) STRICT;
