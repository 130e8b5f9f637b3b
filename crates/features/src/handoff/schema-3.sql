-- What a pending note passes on to the next one, as JSON. A note that exists only as text has none.
CREATE TABLE handoff_carryovers (
    session TEXT PRIMARY KEY REFERENCES handoff_notes ON DELETE CASCADE,
    carryover TEXT NOT NULL
) STRICT;
INSERT INTO handoff_carryovers SELECT session, carryover FROM handoff_notes WHERE carryover NOT NULL;
ALTER TABLE handoff_notes DROP COLUMN carryover;
