-- What the note passes on to the next one, as JSON. NULL if the note exists only as text.
ALTER TABLE handoff_notes ADD COLUMN carryover TEXT;

-- A note after delivery, until Hermes deletes the chat that received it or one before that.
CREATE TABLE handoff_received (
    -- The chat that received the note, and the one that it was written from.
    session TEXT PRIMARY KEY,
    previous TEXT NOT NULL,
    text TEXT NOT NULL,
    carryover TEXT
) STRICT;
