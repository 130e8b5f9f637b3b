-- The chat that `spelling` was last taken from. The word is erased with that chat.
ALTER TABLE skill_counts ADD COLUMN spelled_in TEXT;
