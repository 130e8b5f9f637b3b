//! Whether a lesson is given in time, and whether it is kept back where it does not apply.
//!
//! A lesson stays in view once it is given. So it is in time at or before its first `applies_at`
//! turn in a chat, and apt if that chat needs it at that turn or a later one. The labels say where
//! a lesson is needed only from its source on, and there not completely, so apt is a floor.

use std::collections::BTreeMap;
use std::fs;

use anyhow::{Context, Result, ensure};
use clew_hermes_files::home::Home;
use clew_hermes_files::predecessors::evolve::{self, Bucket, Entity, Store};
use serde::Deserialize;

use super::figure::Figure;
use super::replay::{Advice, Replays, Turn};
use super::report::{Miss, Report, Split};
use super::{CODING, Options};

const ID_CHARS: usize = 60;

/// A chat and one of its turns.
type Place = (String, usize);

#[derive(Default, Deserialize)]
struct Lesson {
    content: String,
    trigger: String,
    command_pattern: Option<String>,
    /// With `turn`, its source: where the user first stated it.
    session: String,
    turn: usize,
    repeated_in: Vec<Place>,
    applies_at: Vec<Place>,
}

/// By the stem of their files.
type Lessons = BTreeMap<String, Lesson>;

/// A lesson at the first turn of a chat that it applies to.
struct Due<'a> {
    id: &'a str,
    turn: &'a Turn<'a>,
    /// The first turn of that chat at which it was given.
    given_at: Option<usize>,
}

/// A lesson at a turn that got it.
struct Given<'a> {
    advice: &'a Advice,
    turn: &'a Turn<'a>,
    is_apt: bool,
    is_needed_now: bool,
    is_after_source: bool,
}

/// Writes each lesson as a guideline file.
pub fn install(options: &Options, home: &Home) -> Result<()> {
    let store = Store::new(evolve::default_root(home));
    for (id, lesson) in read(options)? {
        let file = store.file(&Bucket::shared().guideline(&id));
        file.parent().map(fs::create_dir_all).transpose()?;
        fs::write(file, lesson.to_markdown())?;
    }
    Ok(())
}

pub fn measure(options: &Options, replays: &Replays) -> Result<Report> {
    score(&read(options)?, replays)
}

fn read(options: &Options) -> Result<Lessons> {
    let mut lessons = Lessons::new();
    for lesson in options.rows::<Lesson>(CODING, "lessons.jsonl")? {
        let id = evolve::slug(&lesson.content, ID_CHARS);
        ensure!(lessons.insert(id.clone(), lesson).is_none(), "two lessons would be {id}.md");
    }
    Ok(lessons)
}

fn score<'a>(lessons: &'a Lessons, replays: &'a Replays) -> Result<Report> {
    let (due, given) = (due(lessons, replays)?, given(lessons, replays)?);
    let in_time = || due.iter().map(|it| (it.turn.chat, it.id, it.is_in_time()));
    let quiet = replays.turns.iter().map(|it| (it.chat, it.guidelines.is_empty()));
    let apt = |it: &Given<'a>| (it.turn.chat, it.is_apt);
    let after_source = given.iter().filter(|it| it.is_after_source);
    let needed_now = given.iter().map(|it| (it.turn.chat, it.is_needed_now));
    let figures = vec![
        Figure::share("In time", in_time().map(|(chat, _, is_in_time)| (chat, is_in_time))),
        Figure::mean_share("In time, mean over lessons", "lessons", in_time()),
        Figure::share("Quiet turns", quiet),
        Figure::share("Apt", given.iter().map(apt)),
        Figure::share("Apt, from the lesson's source on", after_source.map(apt)),
        Figure::share("Needed at that very turn", needed_now),
    ];
    let late = due.iter().filter(|it| !it.is_in_time()).map(Due::miss);
    let misses =
        late.chain(given.chunk_by(|a, b| std::ptr::eq(a.turn, b.turn)).filter_map(not_apt));
    let title = format!("Guidelines by replay, {}, with {} lessons", replays.set, lessons.len());
    Ok(Report { title, split: Split::Parts, figures, misses: misses.collect() })
}

fn due<'a>(lessons: &'a Lessons, replays: &'a Replays) -> Result<Vec<Due<'a>>> {
    let mut due = Vec::new();
    for (id, lesson) in lessons {
        let mut places: Vec<_> = lesson.applies_at.iter().collect();
        places.sort();
        places.dedup_by_key(|(chat, _)| chat);
        for (chat, number) in places {
            let has_it = |turn: &&Turn| turn.guidelines.iter().any(|advice| advice.name == *id);
            let given_at = replays.in_chat(chat).find(has_it).map(|turn| turn.number);
            due.push(Due { id, turn: replays.turn(chat, *number)?, given_at });
        }
    }
    Ok(due)
}

/// The chats are in the order in which they were held.
fn given<'a>(lessons: &Lessons, replays: &'a Replays) -> Result<Vec<Given<'a>>> {
    let mut given = Vec::new();
    for (index, turn) in replays.turns.iter().enumerate() {
        for advice in &turn.guidelines {
            let lesson = lessons.get(&advice.name);
            let lesson = lesson.with_context(|| format!("{} is no lesson's id", advice.name))?;
            let is_source = |it: &Turn| it.chat == lesson.session && it.number == lesson.turn;
            given.push(Given {
                advice,
                turn,
                is_apt: lesson.needed_in(turn.chat).any(|needed| needed >= turn.number),
                is_needed_now: lesson.needed_in(turn.chat).any(|needed| needed == turn.number),
                is_after_source: replays.turns[..=index].iter().any(is_source),
            });
        }
    }
    Ok(given)
}

/// From the lessons given at one turn.
fn not_apt(given: &[Given]) -> Option<Miss> {
    let mut wrong = given.iter().filter(|it| !it.is_apt).peekable();
    let turn = wrong.peek()?.turn;
    let miss = Miss::at(turn.chat, turn.number, "not apt").with("user", turn.request);
    Some(miss.with_each("given", wrong.map(|it| it.advice.described())))
}

impl Lesson {
    fn to_markdown(&self) -> String {
        let mut entity = Entity::default();
        entity.content.clone_from(&self.content);
        entity.set("type", "guideline");
        entity.set("trigger", &self.trigger);
        entity.set("on_command", self.command_pattern.as_deref().unwrap_or_default());
        entity.to_markdown()
    }

    /// The turns of a chat at which it applies, or at which the user had to say it.
    fn needed_in(&self, chat: &str) -> impl Iterator<Item = usize> {
        let labelled = self.applies_at.iter().chain(&self.repeated_in);
        let places = labelled.map(|(chat, turn)| (chat, *turn)).chain([(&self.session, self.turn)]);
        places.filter(move |(other, _)| *other == chat).map(|(_, turn)| turn)
    }
}

impl Due<'_> {
    fn is_in_time(&self) -> bool {
        self.given_at.is_some_and(|turn| turn <= self.turn.number)
    }

    fn miss(&self) -> Miss {
        let Turn { chat, number, request, guidelines, .. } = self.turn;
        let fault =
            self.given_at.map_or("never given".into(), |at| format!("not given until turn {at}"));
        let miss = Miss::at(chat, *number, fault).with("user", request).with("wanted", self.id);
        miss.with_each("given", guidelines.iter().map(Advice::described))
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    fn lesson(id: &str, source: &str, applies_at: &[(&str, usize)]) -> (String, Lesson) {
        let applies_at = applies_at.iter().map(|&(chat, turn)| (chat.into(), turn)).collect();
        (id.into(), Lesson { session: source.into(), turn: 1, applies_at, ..Lesson::default() })
    }

    #[test]
    fn a_lesson_is_due_once_in_a_chat_at_its_first_label() {
        let lessons = Lessons::from([
            lesson("lint", "z", &[("a", 3), ("b", 1), ("a", 2), ("c", 1)]),
            lesson("tabs", "z", &[("a", 1)]),
        ]);
        let long: &[&[&str]] = &[&["lint"], &["tabs"], &[]];
        let replays = Replays::giving(&[("a", long), ("b", &[&["lint"]]), ("c", &[&[]])]);
        let report = score(&lessons, &replays).unwrap();
        assert_eq!(
            report.totals()[..3],
            [
                "In time: .500 (2/4)",
                "In time, mean over lessons: .333 (2 lessons)",
                "Quiet turns: .400 (2/5)"
            ]
        );
        let faults = [(1, "never given"), (1, "not given until turn 2"), (2, "not apt")];
        assert_eq!(report.faults(), faults);
    }

    #[test]
    fn a_lesson_is_apt_while_the_chat_still_needs_it() {
        let lessons = Lessons::from([lesson("lint", "source", &[("later", 2)])]);
        let replays = Replays::giving(&[
            ("earlier", &[&["lint"]]),
            ("source", &[&["lint"]]),
            ("later", &[&["lint"], &[], &["lint"]]),
        ]);
        assert_eq!(
            score(&lessons, &replays).unwrap().totals()[3..],
            [
                "Apt: .500 (2/4)",
                "Apt, from the lesson's source on: .667 (2/3)",
                "Needed at that very turn: .250 (1/4)"
            ]
        );
    }

    #[test]
    fn a_guideline_that_is_no_lesson_is_an_error() {
        assert!(score(&Lessons::new(), &Replays::giving(&[("a", &[&["lint"]])])).is_err());
    }

    #[test]
    fn a_file_has_the_pattern_as_on_command() {
        let pattern = r"\bmake (-C \S+ )?dist\b|tar .*\.tgz";
        let lesson = Lesson { command_pattern: Some(pattern.into()), ..Lesson::default() };
        assert_eq!(Entity::parse(&lesson.to_markdown()).get("on_command"), Some(pattern));
        assert!(!Lesson::default().to_markdown().contains("on_command"));
    }
}
