-- Where a chat worked, if Hermes stored no folder for it.
CREATE TABLE working_folders (
    session TEXT PRIMARY KEY,
    folder  TEXT NOT NULL
) STRICT;
