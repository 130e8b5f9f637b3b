-- Example requests by the user's model. `digest` is that of the skill's text.
CREATE TABLE skill_examples (
    id INTEGER PRIMARY KEY AUTOINCREMENT,
    digest INTEGER NOT NULL UNIQUE,
    languages TEXT NOT NULL,
    requests TEXT NOT NULL
);

-- Turns before the latest of these times, in seconds, teach nothing.
CREATE TABLE skill_resets (at INTEGER NOT NULL);
