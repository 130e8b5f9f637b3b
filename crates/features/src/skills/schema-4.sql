-- The chat that a word's `spelling` was last taken from. The spelling is erased with that chat.
CREATE TABLE skill_spellings (word INTEGER PRIMARY KEY, session TEXT NOT NULL) STRICT;
INSERT OR REPLACE INTO skill_spellings SELECT word, spelled_in FROM skill_counts WHERE spelled_in NOT NULL;
ALTER TABLE skill_counts DROP COLUMN spelled_in;
