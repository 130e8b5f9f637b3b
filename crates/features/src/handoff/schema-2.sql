-- What the note passes on to the next one, as JSON. NULL if the note exists only as text.
ALTER TABLE handoff_notes ADD COLUMN carryover TEXT;

-- The same after delivery, until Hermes deletes the chat that received the note or one before it.
CREATE TABLE handoff_carryovers (
    -- The chat that received the note, and the one that it was written from.
    session TEXT PRIMARY KEY,
    previous TEXT NOT NULL,
    -- Of the note's text, since the chat may come to hold another note.
    digest INTEGER NOT NULL,
    carryover TEXT NOT NULL
) STRICT;
