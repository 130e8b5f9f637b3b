-- The profile that wrote a trajectory. One without a writer is from 0.1.0, and not yet converted.
CREATE TABLE guideline_writers (
    session TEXT NOT NULL,
    file    TEXT NOT NULL,
    writer  TEXT NOT NULL,
    PRIMARY KEY (session, file),
    FOREIGN KEY (session, file) REFERENCES guideline_trajectories ON DELETE CASCADE ON UPDATE CASCADE
) STRICT, WITHOUT ROWID;
INSERT INTO guideline_writers SELECT session, file, writer FROM guideline_trajectories WHERE writer NOT NULL;
ALTER TABLE guideline_trajectories DROP COLUMN writer;
