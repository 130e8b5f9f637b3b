//! Which words go with the skills that the agent loads, and with those that it ignores.

use std::collections::HashMap;

use anyhow::Result;
use clew_conversation::Scope;
use clew_hermes_files::predecessors::skill_router::Learned;
use clew_text::secrets::mask;
use jiff::Timestamp;
use rusqlite::{Connection, Row, named_params};
use serde::Serialize;
use xxhash_rust::xxh3::xxh3_64;

use super::catalog::OfferedSkills;
use super::request::{Request, Word};
use super::route::rounded;

const ANY_WORD: i64 = 0;
const ANY_SKILL: &str = "";
const WORDS_PER_TURN: usize = 24;
const MAX_ROWS: u32 = 20_000;

/// An association needs this many cases, and this many standard deviations above chance.
const LEAST_CASES: u32 = 3;
const LEAST_SURPRISE: f32 = 2.0;
/// Imagined turns without a load, so that a first few loads can stand out against something.
const PRIOR_TURNS: f32 = 10.0;
/// The most that learning adds to a score or takes from it: enough to settle a close race.
const REACH: f32 = 3.0;

const SELECT: &str = "
    SELECT pair.skill, pair.spelling, pair.loads, pair.ignores, word.turns, skill.loads,
           total.turns, total.loads, total.ignores
    FROM skill_counts pair
    JOIN skill_counts word ON (word.scope, word.word, word.skill) = (pair.scope, pair.word, '')
    JOIN skill_counts skill ON (skill.scope, skill.word, skill.skill) = (pair.scope, 0, pair.skill)
    JOIN skill_counts total ON (total.scope, total.word, total.skill) = (pair.scope, 0, '')
    WHERE pair.scope = ?1 AND pair.skill != '' AND pair.spelling IS NOT NULL";

/// A word that makes a skill more or less likely to be loaded.
#[derive(Clone, Debug, PartialEq, Serialize)]
pub struct Association {
    pub word: String,
    pub skill: String,
    pub loads: u32,
    pub ignores: u32,
    /// How many times more often than by chance.
    pub lift: f64,
    /// From -1, always ignored, to 1, always loaded.
    pub strength: f64,
}

/// What the associations of one message's words add to each skill's score.
#[derive(Default)]
pub(super) struct LearnedBoosts(HashMap<usize, (f32, f32)>);

/// What came of one turn.
pub(super) struct Outcome<'a> {
    pub scope: &'a Scope,
    pub words: &'a [Word],
    pub loaded: &'a [String],
    pub ignored: &'a [String],
}

/// What to add to one row of `skill_counts`.
#[derive(Clone, Copy)]
struct Counts {
    turns: u32,
    loads: u32,
    ignores: u32,
}

const NONE: Counts = Counts { turns: 0, loads: 0, ignores: 0 };

impl Association {
    /// `None` if chance explains the counts.
    fn tested(row: &Row) -> rusqlite::Result<Option<Self>> {
        let (loads, ignores): (u32, u32) = (row.get(2)?, row.get(3)?);
        let count = |column| row.get::<_, f64>(column).map(|count| count as f32);
        let load_chance = count(5)? / (count(6)? + PRIOR_TURNS);
        // An agent that ignores every hint teaches nothing about any one of them.
        let ignore_chance = (count(8)? + 1.0) / (count(7)? + count(8)? + 2.0);
        let liked = beyond_chance(loads, count(4)?.max(loads as f32), load_chance)
            .filter(|_| loads > ignores);
        let disliked = beyond_chance(ignores, loads as f32 + ignores as f32, ignore_chance);
        let Some((lift, strength)) = liked.or(disliked.map(|(lift, strength)| (lift, -strength)))
        else {
            return Ok(None);
        };
        let (lift, strength) = (rounded(lift), rounded(strength));
        Ok(Some(Self { skill: row.get(0)?, word: row.get(1)?, loads, ignores, lift, strength }))
    }
}

/// The lift and a cautious rate, if `cases` in `trials` are too many for a binomial `chance`.
fn beyond_chance(cases: u32, trials: f32, chance: f32) -> Option<(f32, f32)> {
    let expected = trials * chance;
    let surprise = (cases as f32 - expected) / (expected * (1.0 - chance)).sqrt();
    let holds = cases >= LEAST_CASES && expected > 0.0 && surprise >= LEAST_SURPRISE;
    holds.then(|| (cases as f32 / expected, cases as f32 / (trials + 1.0)))
}

impl LearnedBoosts {
    pub fn recall(
        db: &Connection,
        scope: &Scope,
        words: &[Word],
        offer: &OfferedSkills,
    ) -> Result<Self> {
        let (mut boosts, scope) = (Self::default(), scope.to_string());
        let mut query = db.prepare_cached(&format!("{SELECT} AND pair.word = ?2"))?;
        for word in learnable(words) {
            for association in query.query_map((&scope, key(word)), Association::tested)? {
                let Some(Association { skill, strength, .. }) = association? else { continue };
                let Some(skill) = offer.find(&skill) else { continue };
                let (against, in_favour) = boosts.0.entry(skill).or_default();
                (*against, *in_favour) =
                    (against.min(strength as f32), in_favour.max(strength as f32));
            }
        }
        Ok(boosts)
    }

    pub fn about(&self, skill: usize) -> f32 {
        self.0.get(&skill).map_or(0.0, |(against, in_favour)| REACH * (against + in_favour))
    }
}

/// The strongest first.
pub(super) fn associations(db: &Connection, scope: &Scope) -> Result<Vec<Association>> {
    let mut query = db.prepare(SELECT)?;
    let tested = query.query_map([scope.to_string()], Association::tested)?;
    let mut found: Vec<_> = tested.filter_map(Result::transpose).collect::<Result<_, _>>()?;
    found.sort_by(|a, b| b.strength.abs().total_cmp(&a.strength.abs()));
    Ok(found)
}

pub(super) fn learn(db: &Connection, outcome: &Outcome) -> Result<()> {
    let Outcome { scope, words, loaded, ignored } = *outcome;
    let (loads, ignores) = (loaded.len() as u32, ignored.len() as u32);
    add(db, scope, None, ANY_SKILL, Counts { turns: 1, loads, ignores })?;
    if loads + ignores == 0 {
        // Only words that have been seen with a skill are counted at all.
        let mut count = db.prepare_cached(
            "UPDATE skill_counts SET turns = turns + 1 WHERE scope = ? AND word = ? AND skill = ''",
        )?;
        return learnable(words)
            .try_for_each(|word| Ok(count.execute((scope.to_string(), key(word))).map(drop)?));
    }
    for word in learnable(words).map(Some).chain([None]) {
        if word.is_some() {
            add(db, scope, word, ANY_SKILL, Counts { turns: 1, ..NONE })?;
        }
        for skill in loaded {
            add(db, scope, word, skill, Counts { loads: 1, ..NONE })?;
        }
        for skill in ignored {
            add(db, scope, word, skill, Counts { ignores: 1, ..NONE })?;
        }
    }
    db.execute(
        "DELETE FROM skill_counts WHERE word != 0 AND at <=
            (SELECT at FROM skill_counts ORDER BY at DESC LIMIT 1 OFFSET ?)",
        [MAX_ROWS],
    )?;
    Ok(())
}

/// Records the chat as the source of those of its words that are spelled out.
pub(super) fn note_source(db: &Connection, session: &str, words: &[Word]) -> Result<()> {
    let words = serde_json::to_string(&learnable(words).map(key).collect::<Vec<_>>())?;
    let insert = "INSERT OR REPLACE INTO skill_spellings SELECT word, ? FROM skill_counts
                  WHERE spelling NOT NULL AND word IN (SELECT value FROM json_each(?))";
    Ok(db.prepare_cached(insert)?.execute((session, words)).map(drop)?)
}

pub(super) fn sessions(db: &Connection) -> Result<Vec<String>> {
    let query = "SELECT DISTINCT session FROM skill_spellings";
    Ok(db.prepare_cached(query)?.query_map([], |row| row.get(0))?.collect::<Result<_, _>>()?)
}

/// The counts stay under the word's hash, and apply again once another chat spells it.
pub(super) fn forget(db: &Connection, session: &str) -> Result<()> {
    let erase = "UPDATE skill_counts SET spelling = NULL
                 WHERE word IN (SELECT word FROM skill_spellings WHERE session = ?)";
    db.execute(erase, [session])?;
    Ok(db.execute("DELETE FROM skill_spellings WHERE session = ?", [session]).map(drop)?)
}

/// Takes over the predecessor's counts as the owner's. Targets that are tools never match a skill.
pub(super) fn import(db: &Connection, learned: &Learned) -> Result<()> {
    let mut loads: HashMap<&str, u32> = HashMap::new();
    let mut turns = learned.total;
    let add = |word: Option<&Word>, skill, counts| add(db, &Scope::Owner, word, skill, counts);
    for (written, targets) in learned.together.iter().take(MAX_ROWS as usize / 8) {
        let request = Request::read(&mask(written));
        let Some(word) = learnable(&request.words).next() else { continue };
        let seen = targets.values().chain(learned.words.get(written)).copied().max().unwrap_or(0);
        add(Some(word), ANY_SKILL, Counts { turns: seen, ..NONE })?;
        for (target, &count) in targets.iter().filter(|(target, _)| *target != ANY_SKILL) {
            add(Some(word), target, Counts { loads: count, ..NONE })?;
            let most =
                loads.entry(target).or_insert(learned.targets.get(target).copied().unwrap_or(0));
            *most = count.max(*most);
        }
        turns = turns.max(seen);
    }
    for (target, &loads) in &loads {
        add(None, target, Counts { loads, ..NONE })?;
    }
    add(None, ANY_SKILL, Counts { turns, ..NONE })
}

fn add(db: &Connection, scope: &Scope, word: Option<&Word>, skill: &str, by: Counts) -> Result<()> {
    let mut upsert = db.prepare_cached(
        "INSERT INTO skill_counts (scope, word, skill, turns, loads, ignores, spelling, at)
         VALUES (:scope, :word, :skill, :turns, :loads, :ignores,
            iif(max(:loads, :ignores) >= :least, :spelling, NULL), :at)
         ON CONFLICT DO UPDATE SET
            turns = turns + :turns, loads = min(loads + :loads, 1 << 31), ignores = ignores + :ignores, at = :at,
            spelling = iif(max(loads + :loads, ignores + :ignores) >= :least, :spelling, NULL)",
    )?;
    upsert.execute(named_params! {
        ":scope": scope.to_string(),
        ":word": word.map_or(ANY_WORD, key),
        ":skill": skill,
        ":turns": by.turns,
        ":loads": by.loads,
        ":ignores": by.ignores,
        ":least": LEAST_CASES,
        ":spelling": word.map(|word| &word.text),
        ":at": Timestamp::now().as_millisecond(),
    })?;
    Ok(())
}

/// Numbers, paths and identifiers rarely come again, and may be private.
fn learnable(words: &[Word]) -> impl Iterator<Item = &Word> {
    let is_plain = |word: &&Word| {
        word.length() > 0.0 && word.text.len() > 2 && !word.text.contains(char::is_numeric)
    };
    words.iter().filter(is_plain).take(WORDS_PER_TURN)
}

fn key(word: &Word) -> i64 {
    xxh3_64(word.stem.as_bytes()).cast_signed()
}
