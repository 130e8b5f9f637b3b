BEGIN TRANSACTION;
CREATE TABLE chain (
    session  TEXT PRIMARY KEY,
    previous TEXT NOT NULL,
    at       INTEGER NOT NULL
) STRICT;
INSERT INTO "chain" VALUES('20261225_095824_06658d','20261225_095802_ad846a',1798192704885);
CREATE TABLE faults (
    subject TEXT PRIMARY KEY,
    message TEXT NOT NULL,
    at      INTEGER NOT NULL
) STRICT;
CREATE TABLE guideline_evidence (
    guideline INTEGER NOT NULL REFERENCES guidelines ON DELETE CASCADE,
    kind      TEXT NOT NULL,
    session   TEXT NOT NULL,
    turn      INTEGER NOT NULL,
    turn_key  INTEGER NOT NULL,
    quote     TEXT,                         -- NULL once Hermes has deleted the turn
    at        INTEGER NOT NULL,
    PRIMARY KEY (guideline, session, turn_key)
) STRICT;
INSERT INTO "guideline_evidence" VALUES(1,'said','20261225_095826_08acfa',2,-3662355093384461252,'always run the tests with make check',1798192708029);
CREATE TABLE guideline_history (
    guideline INTEGER NOT NULL REFERENCES guidelines ON DELETE CASCADE,
    at        INTEGER NOT NULL,
    event     TEXT NOT NULL,
    detail    TEXT
) STRICT;
INSERT INTO "guideline_history" VALUES(1,1798192711540,'learned',NULL);
CREATE TABLE guideline_recalls (
    path    TEXT PRIMARY KEY,
    count   INTEGER NOT NULL,
    last_at INTEGER NOT NULL
) STRICT;
INSERT INTO "guideline_recalls" VALUES('entities/guideline/run-the-tests-with-make-check-not-with-bare-pytest.md',1,1798192712401);
CREATE TABLE guideline_sessions (
    session   TEXT PRIMARY KEY,
    revision  INTEGER,                      -- in state.db, when it was last looked at
    closed_at INTEGER,                      -- turns up to here wait for nothing
    mined_to  INTEGER                       -- the user asked to learn from all turns up to here
) STRICT, WITHOUT ROWID;
INSERT INTO "guideline_sessions" VALUES('20261110_095755_ab5642',-6947967929961662624,NULL,NULL);
INSERT INTO "guideline_sessions" VALUES('20261125_095755_fb0a8b',9086905913455938702,NULL,NULL);
INSERT INTO "guideline_sessions" VALUES('20261213_095755_aa63af',2120202557016955780,NULL,NULL);
INSERT INTO "guideline_sessions" VALUES('20261220_095755_3d97fc',-8523798071119825811,NULL,NULL);
INSERT INTO "guideline_sessions" VALUES('20261225_095757_a6dfaa',1653558090472715853,1798192682804,NULL);
INSERT INTO "guideline_sessions" VALUES('20261225_095802_ad846a',3487832363141722953,1798192704887,NULL);
INSERT INTO "guideline_sessions" VALUES('20261225_095824_06658d',-445440032687841169,1798192706683,NULL);
INSERT INTO "guideline_sessions" VALUES('20261225_095826_08acfa',5139420668670755047,1798192711809,NULL);
INSERT INTO "guideline_sessions" VALUES('20261225_095831_471ee2',-3434894712890095670,1798192713907,NULL);
CREATE TABLE guideline_start (at INTEGER NOT NULL) STRICT;
INSERT INTO "guideline_start" VALUES(1798192075000);
CREATE TABLE guideline_trajectories (
    session TEXT NOT NULL,
    file    TEXT NOT NULL,
    PRIMARY KEY (session, file)
) STRICT, WITHOUT ROWID;
INSERT INTO "guideline_trajectories" VALUES('20261225_095802_ad846a','/home/user/.hermes/evolve/trajectories/20261225_095802_ad846a.jsonl');
INSERT INTO "guideline_trajectories" VALUES('20261225_095826_08acfa','/home/user/.hermes/evolve/trajectories/20261225_095826_08acfa.jsonl');
CREATE TABLE guideline_turns_read (
    session  TEXT NOT NULL,
    turn_key INTEGER NOT NULL,
    PRIMARY KEY (session, turn_key)
) STRICT, WITHOUT ROWID;
INSERT INTO "guideline_turns_read" VALUES('20261225_095802_ad846a',-9182418130462096458);
INSERT INTO "guideline_turns_read" VALUES('20261225_095802_ad846a',-4628626542383508149);
INSERT INTO "guideline_turns_read" VALUES('20261225_095802_ad846a',-4487118015028027206);
INSERT INTO "guideline_turns_read" VALUES('20261225_095802_ad846a',-1652245938185528358);
INSERT INTO "guideline_turns_read" VALUES('20261225_095802_ad846a',668931411679416208);
INSERT INTO "guideline_turns_read" VALUES('20261225_095802_ad846a',3752144064767010335);
INSERT INTO "guideline_turns_read" VALUES('20261225_095802_ad846a',5068039189429341736);
INSERT INTO "guideline_turns_read" VALUES('20261225_095826_08acfa',-3662355093384461252);
INSERT INTO "guideline_turns_read" VALUES('20261225_095826_08acfa',5059999457393198611);
CREATE TABLE guidelines (
    key        INTEGER PRIMARY KEY AUTOINCREMENT,
    store      TEXT NOT NULL,               -- the `dir` setting
    path       TEXT NOT NULL,               -- below the store's root
    markdown   TEXT NOT NULL,
    status     TEXT NOT NULL,
    settled    INTEGER NOT NULL,            -- 0 while the file is still to be written or removed
    stamp      INTEGER,                     -- of the file when it was last read or written
    successor  INTEGER REFERENCES guidelines ON DELETE SET NULL,
    said_at    INTEGER NOT NULL,            -- when it was last asserted: the newer of two rivals wins
    created_at INTEGER NOT NULL,
    changed_at INTEGER NOT NULL,
    UNIQUE (store, path)
) STRICT;
INSERT INTO "guidelines" VALUES(1,'','entities/guideline/run-the-tests-with-make-check-not-with-bare-pytest.md','---
type: guideline
trigger: running tests
trajectory: trajectories/20261225_095826_08acfa.jsonl
source: clew
---

Run the tests with `make check`, not with bare pytest.

## Rationale

The user corrected this.
','active',1,9167243993640034549,NULL,1798192708029,1798192711540,1798192711541);
CREATE TABLE handoff_marks (
    session TEXT PRIMARY KEY,
    relayed INTEGER NOT NULL,
    at INTEGER NOT NULL
) STRICT;
INSERT INTO "handoff_marks" VALUES('20261225_095802_ad846a',1,1798192704885);
CREATE TABLE handoff_notes (
    session TEXT PRIMARY KEY,
    scope TEXT NOT NULL,
    platform TEXT NOT NULL,
    -- The gateway's key for the chat.
    route TEXT,
    recipe TEXT NOT NULL,
    text TEXT,
    -- How the session's messages stood when the text was written.
    revision INTEGER,
    -- held, after_reset or next_chat: which new chat may take it.
    pickup TEXT NOT NULL,
    -- The new chat, once there is one.
    successor TEXT,
    titled INTEGER NOT NULL DEFAULT 0,
    prepared_at INTEGER NOT NULL
) STRICT;
INSERT INTO "handoff_notes" VALUES('20261225_095802_ad846a','owner','cli',NULL,'{}',NULL,3487832363138809856,'after_reset','20261225_095824_06658d',1,1798192704858);
CREATE TABLE injections (
    day     TEXT NOT NULL,
    feature TEXT NOT NULL,
    turns   INTEGER NOT NULL,
    tokens  INTEGER NOT NULL,
    PRIMARY KEY (day, feature)
) STRICT;
INSERT INTO "injections" VALUES('2026-12-25','skills',4,108);
INSERT INTO "injections" VALUES('2026-12-25','handoff',1,352);
INSERT INTO "injections" VALUES('2026-12-25','guidelines',1,44);
CREATE TABLE schema_versions (component TEXT PRIMARY KEY, version INTEGER NOT NULL) STRICT;
INSERT INTO "schema_versions" VALUES('runtime',1);
INSERT INTO "schema_versions" VALUES('handoff',1);
INSERT INTO "schema_versions" VALUES('skills',1);
INSERT INTO "schema_versions" VALUES('guidelines',1);
INSERT INTO "schema_versions" VALUES('titles',1);
CREATE TABLE skill_counts (
    scope TEXT NOT NULL,
    word INTEGER NOT NULL,
    skill TEXT NOT NULL,
    turns INTEGER NOT NULL DEFAULT 0,
    loads INTEGER NOT NULL DEFAULT 0,
    ignores INTEGER NOT NULL DEFAULT 0,
    -- The word itself, once it has come up often enough to be shown.
    spelling TEXT,
    at INTEGER NOT NULL,
    PRIMARY KEY (scope, word, skill)
) STRICT, WITHOUT ROWID;
INSERT INTO "skill_counts" VALUES('owner',-7989478479343132256,'',1,0,0,NULL,1798192683916);
INSERT INTO "skill_counts" VALUES('owner',-7989478479343132256,'pdf-tools',0,0,1,NULL,1798192683916);
INSERT INTO "skill_counts" VALUES('owner',-5245114377813289358,'',1,0,0,NULL,1798192683916);
INSERT INTO "skill_counts" VALUES('owner',-5245114377813289358,'pdf-tools',0,0,1,NULL,1798192683916);
INSERT INTO "skill_counts" VALUES('owner',0,'',11,0,1,NULL,1798192712453);
INSERT INTO "skill_counts" VALUES('owner',0,'pdf-tools',0,0,1,NULL,1798192683916);
INSERT INTO "skill_counts" VALUES('owner',3799368889023911814,'',1,0,0,NULL,1798192683916);
INSERT INTO "skill_counts" VALUES('owner',3799368889023911814,'pdf-tools',0,0,1,NULL,1798192683916);
INSERT INTO "skill_counts" VALUES('owner',4318458763689142568,'',1,0,0,NULL,1798192683916);
INSERT INTO "skill_counts" VALUES('owner',4318458763689142568,'pdf-tools',0,0,1,NULL,1798192683916);
CREATE TABLE skill_decisions (
    id INTEGER PRIMARY KEY,
    at INTEGER NOT NULL,
    decision TEXT NOT NULL
) STRICT;
INSERT INTO "skill_decisions" VALUES(1,1798192681034,'{"at":"2026-12-25T09:58:01.034630668Z","session":"5850c97ec92c3470","profile":"default","platform":"cli","version":"0.1.0","catalog_size":5,"host_listed":false,"matrix_source":null,"matrix_topics":0,"reading":"meaning","wanted":0.02,"candidates":5,"skills":[],"rejected":[{"name":"release-notes","score":1.39,"confidence":0.02,"verdict":"not_wanted"},{"name":"photo-sorter","score":1.29,"confidence":0.02,"verdict":"not_wanted"},{"name":"pdf-tools","score":0.19,"confidence":0.01,"verdict":"not_wanted"},{"name":"meal-planner","score":0.13,"confidence":0.01,"verdict":"not_wanted"},{"name":"budget-sheet","score":-0.05,"confidence":0.01,"verdict":"not_wanted"}],"score":1.39,"over_budget":0,"overflow":0,"repeats":0,"silence":"no_match","rescued":false,"reminded":true,"delivered_chars":101,"milliseconds":175.94,"loaded":[]}');
INSERT INTO "skill_decisions" VALUES(2,1798192682980,'{"at":"2026-12-25T09:58:02.980975279Z","session":"9a64aed75fc4d492","profile":"default","platform":"cli","version":"0.1.0","catalog_size":5,"host_listed":true,"matrix_source":null,"matrix_topics":0,"reading":"meaning","wanted":0.0,"candidates":4,"skills":[],"rejected":[{"name":"release-notes","score":1.01,"confidence":0.01,"verdict":"not_wanted"},{"name":"meal-planner","score":0.47,"confidence":0.01,"verdict":"not_wanted"},{"name":"budget-sheet","score":0.27,"confidence":0.01,"verdict":"not_wanted"},{"name":"pdf-tools","score":-0.4,"confidence":0.01,"verdict":"not_wanted"}],"score":1.01,"over_budget":0,"overflow":0,"repeats":0,"silence":"small_talk","rescued":false,"reminded":false,"delivered_chars":0,"milliseconds":19.23,"loaded":[]}');
INSERT INTO "skill_decisions" VALUES(3,1798192683715,'{"at":"2026-12-25T09:58:03.715060129Z","session":"9a64aed75fc4d492","profile":"default","platform":"cli","version":"0.1.0","catalog_size":5,"host_listed":true,"matrix_source":null,"matrix_topics":0,"reading":"meaning","wanted":0.99,"candidates":5,"skills":[{"name":"pdf-tools","level":"recommended","confidence":0.99,"evidence":["name","description","meaning"]}],"rejected":[{"name":"photo-sorter","score":3.01,"confidence":0.39,"verdict":"outranked"},{"name":"budget-sheet","score":1.97,"confidence":0.3,"verdict":"outranked"},{"name":"release-notes","score":1.89,"confidence":0.3,"verdict":"outranked"},{"name":"meal-planner","score":0.53,"confidence":0.2,"verdict":"outranked"}],"score":16.56,"over_budget":0,"overflow":0,"repeats":0,"silence":null,"rescued":false,"reminded":false,"delivered_chars":119,"milliseconds":13.59,"loaded":[]}');
INSERT INTO "skill_decisions" VALUES(4,1798192687032,'{"at":"2026-12-25T09:58:07.032072436Z","session":"9a64aed75fc4d492","profile":"default","platform":"cli","version":"0.1.0","catalog_size":5,"host_listed":true,"matrix_source":null,"matrix_topics":0,"reading":"meaning","wanted":0.02,"candidates":5,"skills":[],"rejected":[{"name":"release-notes","score":2.87,"confidence":0.02,"verdict":"not_wanted"},{"name":"pdf-tools","score":0.49,"confidence":0.01,"verdict":"not_wanted"},{"name":"budget-sheet","score":0.3,"confidence":0.01,"verdict":"not_wanted"},{"name":"meal-planner","score":0.17,"confidence":0.01,"verdict":"not_wanted"},{"name":"photo-sorter","score":0.16,"confidence":0.01,"verdict":"not_wanted"}],"score":2.87,"over_budget":0,"overflow":0,"repeats":0,"silence":"no_match","rescued":false,"reminded":false,"delivered_chars":0,"milliseconds":15.78,"loaded":[]}');
INSERT INTO "skill_decisions" VALUES(5,1798192690193,'{"at":"2026-12-25T09:58:10.19332821Z","session":"9a64aed75fc4d492","profile":"default","platform":"cli","version":"0.1.0","catalog_size":5,"host_listed":true,"matrix_source":null,"matrix_topics":0,"reading":"meaning","wanted":0.02,"candidates":3,"skills":[],"rejected":[{"name":"photo-sorter","score":1.38,"confidence":0.02,"verdict":"not_wanted"},{"name":"pdf-tools","score":0.9,"confidence":0.01,"verdict":"not_wanted"},{"name":"meal-planner","score":0.42,"confidence":0.01,"verdict":"not_wanted"}],"score":1.38,"over_budget":0,"overflow":0,"repeats":0,"silence":"no_match","rescued":false,"reminded":false,"delivered_chars":0,"milliseconds":10.35,"loaded":[]}');
INSERT INTO "skill_decisions" VALUES(6,1798192693996,'{"at":"2026-12-25T09:58:13.996891147Z","session":"9a64aed75fc4d492","profile":"default","platform":"cli","version":"0.1.0","catalog_size":5,"host_listed":true,"matrix_source":null,"matrix_topics":0,"reading":"meaning","wanted":0.03,"candidates":4,"skills":[],"rejected":[{"name":"pdf-tools","score":1.84,"confidence":0.03,"verdict":"not_wanted"},{"name":"photo-sorter","score":1.69,"confidence":0.03,"verdict":"not_wanted"},{"name":"meal-planner","score":1.51,"confidence":0.02,"verdict":"not_wanted"},{"name":"budget-sheet","score":0.97,"confidence":0.02,"verdict":"not_wanted"}],"score":1.84,"over_budget":0,"overflow":0,"repeats":0,"silence":"no_match","rescued":false,"reminded":false,"delivered_chars":0,"milliseconds":11.32,"loaded":[]}');
INSERT INTO "skill_decisions" VALUES(7,1798192697095,'{"at":"2026-12-25T09:58:17.095155515Z","session":"9a64aed75fc4d492","profile":"default","platform":"cli","version":"0.1.0","catalog_size":5,"host_listed":true,"matrix_source":null,"matrix_topics":0,"reading":"meaning","wanted":0.03,"candidates":2,"skills":[],"rejected":[{"name":"photo-sorter","score":1.92,"confidence":0.03,"verdict":"not_wanted"},{"name":"budget-sheet","score":1.21,"confidence":0.02,"verdict":"not_wanted"}],"score":1.92,"over_budget":0,"overflow":0,"repeats":0,"silence":"no_match","rescued":false,"reminded":false,"delivered_chars":0,"milliseconds":7.7,"loaded":[]}');
INSERT INTO "skill_decisions" VALUES(8,1798192700831,'{"at":"2026-12-25T09:58:20.831214378Z","session":"9a64aed75fc4d492","profile":"default","platform":"cli","version":"0.1.0","catalog_size":5,"host_listed":true,"matrix_source":null,"matrix_topics":0,"reading":"meaning","wanted":0.0,"candidates":3,"skills":[],"rejected":[{"name":"release-notes","score":3.8,"confidence":0.01,"verdict":"not_wanted"},{"name":"budget-sheet","score":0.96,"confidence":0.01,"verdict":"not_wanted"},{"name":"photo-sorter","score":0.47,"confidence":0.01,"verdict":"not_wanted"}],"score":3.8,"over_budget":0,"overflow":0,"repeats":0,"silence":"question","rescued":false,"reminded":false,"delivered_chars":0,"milliseconds":13.62,"loaded":[]}');
INSERT INTO "skill_decisions" VALUES(9,1798192705854,'{"at":"2026-12-25T09:58:25.85441791Z","session":"2c7ba2854b7e2e02","profile":"default","platform":"cli","version":"0.1.0","catalog_size":5,"host_listed":true,"matrix_source":null,"matrix_topics":0,"reading":"meaning","wanted":0.11,"candidates":4,"skills":[],"rejected":[{"name":"release-notes","score":3.64,"confidence":0.11,"verdict":"not_wanted"},{"name":"photo-sorter","score":1.8,"confidence":0.06,"verdict":"not_wanted"},{"name":"budget-sheet","score":1.26,"confidence":0.05,"verdict":"not_wanted"},{"name":"pdf-tools","score":0.63,"confidence":0.04,"verdict":"not_wanted"}],"score":3.64,"over_budget":0,"overflow":0,"repeats":0,"silence":"no_match","rescued":false,"reminded":false,"delivered_chars":0,"milliseconds":9.49,"loaded":[]}');
INSERT INTO "skill_decisions" VALUES(10,1798192706830,'{"at":"2026-12-25T09:58:26.830906007Z","session":"6fcd765f54f5b7d5","profile":"default","platform":"cli","version":"0.1.0","catalog_size":5,"host_listed":true,"matrix_source":null,"matrix_topics":0,"reading":"meaning","wanted":0.01,"candidates":4,"skills":[],"rejected":[{"name":"release-notes","score":1.15,"confidence":0.01,"verdict":"not_wanted"},{"name":"pdf-tools","score":1.04,"confidence":0.01,"verdict":"not_wanted"},{"name":"budget-sheet","score":0.82,"confidence":0.01,"verdict":"not_wanted"},{"name":"meal-planner","score":0.45,"confidence":0.01,"verdict":"not_wanted"}],"score":1.15,"over_budget":0,"overflow":0,"repeats":0,"silence":"no_match","rescued":false,"reminded":true,"delivered_chars":101,"milliseconds":9.38,"loaded":[]}');
INSERT INTO "skill_decisions" VALUES(11,1798192708025,'{"at":"2026-12-25T09:58:28.02505052Z","session":"6fcd765f54f5b7d5","profile":"default","platform":"cli","version":"0.1.0","catalog_size":5,"host_listed":true,"matrix_source":null,"matrix_topics":0,"reading":"meaning","wanted":0.01,"candidates":3,"skills":[],"rejected":[{"name":"release-notes","score":1.75,"confidence":0.01,"verdict":"not_wanted"},{"name":"meal-planner","score":1.7,"confidence":0.01,"verdict":"not_wanted"},{"name":"budget-sheet","score":0.66,"confidence":0.01,"verdict":"not_wanted"}],"score":1.75,"over_budget":0,"overflow":0,"repeats":0,"silence":"small_talk","rescued":false,"reminded":false,"delivered_chars":0,"milliseconds":14.32,"loaded":[]}');
INSERT INTO "skill_decisions" VALUES(12,1798192712277,'{"at":"2026-12-25T09:58:32.277109585Z","session":"c25a1b1512b4140c","profile":"default","platform":"cli","version":"0.1.0","catalog_size":5,"host_listed":true,"matrix_source":null,"matrix_topics":0,"reading":"meaning","wanted":0.0,"candidates":4,"skills":[],"rejected":[{"name":"release-notes","score":1.63,"confidence":0.01,"verdict":"not_wanted"},{"name":"budget-sheet","score":1.52,"confidence":0.01,"verdict":"not_wanted"},{"name":"meal-planner","score":0.63,"confidence":0.01,"verdict":"not_wanted"},{"name":"pdf-tools","score":0.06,"confidence":0.01,"verdict":"not_wanted"}],"score":1.63,"over_budget":0,"overflow":0,"repeats":0,"silence":"no_match","rescued":false,"reminded":true,"delivered_chars":101,"milliseconds":7.88,"loaded":[]}');
CREATE TABLE skill_imports (source TEXT PRIMARY KEY) STRICT;
CREATE TABLE skill_loads (
    session TEXT NOT NULL,
    skill TEXT NOT NULL,
    at INTEGER NOT NULL,
    PRIMARY KEY (session, skill)
) STRICT, WITHOUT ROWID;
CREATE TABLE tasks (
    id          INTEGER PRIMARY KEY AUTOINCREMENT,
    feature     TEXT NOT NULL,
    kind        TEXT NOT NULL,
    key         TEXT NOT NULL,
    payload     TEXT NOT NULL,
    priority    INTEGER NOT NULL,
    due_at      INTEGER,                     -- NULL once the attempts are spent
    attempts    INTEGER NOT NULL DEFAULT 0,
    last_error  TEXT,
    requeued    INTEGER NOT NULL DEFAULT 0,  -- asked for again while it ran
    lease       INTEGER NOT NULL DEFAULT 0,  -- counts up with every claim
    leased_by   TEXT,                        -- the lock file that the runner holds
    lease_until INTEGER,
    UNIQUE (feature, kind, key)
) STRICT;
CREATE TABLE title_changes (
    id         INTEGER PRIMARY KEY AUTOINCREMENT,
    session    TEXT NOT NULL,
    old_title  TEXT,
    old_source TEXT,
    title      TEXT,
    source     TEXT NOT NULL,
    reason     TEXT NOT NULL,
    at         INTEGER NOT NULL,
    confirmed  INTEGER NOT NULL DEFAULT 0
) STRICT;
INSERT INTO "title_changes" VALUES(1,'20261225_095757_a6dfaa',NULL,NULL,'Fix the smart home lights in a past chat','derived','key words',1798192681858,1);
INSERT INTO "title_changes" VALUES(2,'20261225_095757_a6dfaa','Fix the smart home lights in a past chat','derived','Smart lights fix','llm','first title',1798192682172,1);
INSERT INTO "title_changes" VALUES(3,'20261225_095802_ad846a',NULL,NULL,'Good morning','derived','key words',1798192683129,1);
INSERT INTO "title_changes" VALUES(4,'20261225_095802_ad846a','Good morning','derived','Merging PDFs','llm','first title',1798192684129,1);
INSERT INTO "title_changes" VALUES(5,'20261225_095802_ad846a','Merging PDFs','llm','Database backup restore','llm','followed the subject',1798192701257,1);
INSERT INTO "title_changes" VALUES(6,'20261225_095824_06658d',NULL,NULL,'Database backup restore-2','llm','relay',1798192704914,1);
INSERT INTO "title_changes" VALUES(7,'20261225_095824_06658d','Database backup restore-2','llm','My restore notes','user','set by hand',1798192706067,1);
INSERT INTO "title_changes" VALUES(8,'20261225_095826_08acfa',NULL,NULL,'Check that the parser','derived','key words',1798192707024,1);
INSERT INTO "title_changes" VALUES(9,'20261225_095826_08acfa','Check that the parser','derived','Parser tests','llm','first title',1798192707325,1);
INSERT INTO "title_changes" VALUES(10,'20261225_095831_471ee2',NULL,NULL,'Run the tests','derived','key words',1798192712425,1);
INSERT INTO "title_changes" VALUES(12,'20261225_095831_471ee2','Run the tests','derived','Parser tests (2)','llm','first title',1798192712676,1);
CREATE TABLE title_marks (
    name TEXT PRIMARY KEY,
    at   INTEGER NOT NULL
) STRICT;
INSERT INTO "title_marks" VALUES('caught_up',1798192713175);
CREATE TABLE title_progress (
    session           TEXT PRIMARY KEY,
    asked_turns       INTEGER NOT NULL,
    asked_at          INTEGER,
    judged_turns      INTEGER NOT NULL,
    topic_start       INTEGER NOT NULL,
    bad_replies       INTEGER NOT NULL,
    candidate         TEXT,
    candidate_base    TEXT,
    confirmations     INTEGER NOT NULL,
    inherited_renames INTEGER NOT NULL,
    regenerated_at    INTEGER
) STRICT;
INSERT INTO "title_progress" VALUES('20261225_095757_a6dfaa',1,1798192682208,1,1,0,NULL,NULL,0,0,NULL);
INSERT INTO "title_progress" VALUES('20261225_095802_ad846a',7,1798192701280,7,1,0,NULL,NULL,0,0,NULL);
INSERT INTO "title_progress" VALUES('20261225_095826_08acfa',1,1798192707345,1,1,0,NULL,NULL,0,0,NULL);
INSERT INTO "title_progress" VALUES('20261225_095831_471ee2',1,1798192712707,1,1,0,NULL,NULL,0,0,NULL);
CREATE TABLE usage (
    day           TEXT NOT NULL,
    job           TEXT NOT NULL,
    calls         INTEGER NOT NULL DEFAULT 0,
    failures      INTEGER NOT NULL DEFAULT 0,
    input_tokens  INTEGER NOT NULL DEFAULT 0,
    output_tokens INTEGER NOT NULL DEFAULT 0,
    PRIMARY KEY (day, job)
) STRICT;
INSERT INTO "usage" VALUES('2026-12-25','clew_titles',6,0,2549,42);
INSERT INTO "usage" VALUES('2026-12-25','clew_guidelines',7,0,4805,49);
INSERT INTO "usage" VALUES('2026-12-25','clew_handoff',1,0,621,7);
CREATE INDEX tasks_by_urgency ON tasks (priority DESC, due_at);
CREATE INDEX title_changes_by_session ON title_changes (session, id);
CREATE INDEX chain_by_previous ON chain (previous);
CREATE INDEX skill_decisions_by_time ON skill_decisions (at);
CREATE INDEX guidelines_unsettled ON guidelines (store) WHERE NOT settled;
CREATE INDEX guidelines_by_successor ON guidelines (successor);
CREATE INDEX guideline_evidence_by_session ON guideline_evidence (session);
CREATE INDEX guideline_history_by_guideline ON guideline_history (guideline);
DELETE FROM "sqlite_sequence";
INSERT INTO "sqlite_sequence" VALUES('title_changes',12);
INSERT INTO "sqlite_sequence" VALUES('tasks',56);
INSERT INTO "sqlite_sequence" VALUES('guidelines',1);
COMMIT;
