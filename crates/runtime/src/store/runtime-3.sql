-- How each kind of model call has gone lately.
CREATE TABLE call_outcomes (
    job          TEXT PRIMARY KEY,
    succeeded_at INTEGER,
    failures     INTEGER NOT NULL,           -- since then
    failed_at    INTEGER,
    error        TEXT
) STRICT;
