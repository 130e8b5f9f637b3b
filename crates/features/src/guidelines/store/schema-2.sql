-- A trajectory's `file` is now relative to the profile. One that lies outside keeps its whole path,
-- and names the profile that wrote it. A row without a writer is from 0.1.0, and not yet converted.
ALTER TABLE guideline_trajectories ADD COLUMN writer TEXT;

-- 1 while `markdown` is as an earlier version read and masked the file.
ALTER TABLE guidelines ADD COLUMN outdated INTEGER NOT NULL DEFAULT 0;
UPDATE guidelines SET outdated = 1 WHERE status = 'active' AND settled;
