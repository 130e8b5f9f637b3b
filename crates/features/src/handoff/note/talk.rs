//! The sections that come from what was said, built around the running task.

use std::collections::HashSet;

use clew_conversation::Turn;
use clew_conversation::highlights::{Highlight, Highlights, plain, statements};
use clew_conversation::speech::{Commitments, Cue, sentences};
use clew_conversation::topics::{Topic, has_subject};
use clew_text::cut;

use super::entry::Entry;
use super::{Carryover, Dropped, Item, Outline, Section, recency, state};

/// How much of the agent's prose is offered to the layout: of the last turn, of the turns before
/// it, and of an earlier task's last answer.
const LAST_TURN_CHARS: usize = 2_600;
const EARLIER_CHARS: usize = 5_000;
const OUTCOME_CHARS: usize = 420;
/// A last answer up to this length is given whole: the user's next message will refer to it.
const SHORT_ANSWER_CHARS: usize = 1_200;
const MAX_EARLIER_TASKS: usize = 24;
const MAX_GOALS: usize = 3;

pub struct Talk<'a> {
    pub turns: &'a [&'a Turn],
    pub topics: &'a [Topic],
    pub earlier: &'a Carryover,
    pub dropped: Dropped<'a>,
}

impl Talk<'_> {
    pub fn add_to(&self, outline: &mut Outline) {
        let start = self.topics.last().map_or(0, |running| running.first_turn);
        let (before, task) =
            self.turns.split_at(self.turns.partition_point(|it| it.number < start));
        let quoted = self.add_task(outline, task);
        let decisions = self.earlier.decisions.iter().map(|text| Item::text(text, 0.6));
        outline.add(Section::Decisions, decisions);
        let Some((last, past)) = self.turns.split_last() else { return };

        let mut highlights = Highlights::of(self.turns);
        add_progress(outline, last, highlights.choose(&[last], LAST_TURN_CHARS));
        state::add(outline, last);
        let chosen = highlights.choose(past, EARLIER_CHARS);
        for (index, turn) in self.turns.iter().enumerate() {
            // What was said in an earlier task gets only the room that nothing else wants.
            let handicap = if turn.number >= start { 0.0 } else { 2.0 };
            let lateness = recency(index, self.turns.len());
            let (decided, rest) = self.users_words(turn, turn.number >= start);
            for text in decided {
                let item = Item::text(&format!("User: {text}"), 0.8 + lateness / 2.0);
                outline.push(Section::Decisions, item);
            }
            let rest = rest.filter(|_| !quoted.contains(&turn.number));
            let rank = 0.3 + 0.5 * lateness.powi(3) - handicap;
            outline.add(Section::Findings, rest.map(|rest| Item::text(&rest, rank)));
            for Highlight { text, rank, is_decision, .. } in
                chosen.iter().filter(|it| it.turn == turn.number)
            {
                match is_decision {
                    true => outline.push(Section::Decisions, Item::text(text, *rank)),
                    false => outline.push(Section::Findings, Item::text(text, rank - handicap)),
                }
            }
        }
        self.add_earlier_tasks(outline, before);
    }

    /// Returns the numbers of the turns whose requests it quoted.
    fn add_task(&self, outline: &mut Outline, task: &[&Turn]) -> HashSet<usize> {
        let has_words = |turn: &&&Turn| has_subject(&turn.typed());
        // "There is new feedback in the review" asks for nothing, but the agent's work shows that it did.
        let asks = |turn: &&&Turn| {
            has_words(turn) && !turn.calls.is_empty()
                || sentences(&turn.typed()).any(|it| it.asks() && has_subject(it.text))
        };
        let opening = task.iter().find(has_words);
        let current = task.iter().rfind(asks).or(opening);
        let current = current.or(task.last().filter(|_| self.earlier.request.is_none()));
        let first = self.turns.iter().find(has_words).filter(|it| Some(*it) != current);
        let carried = self.earlier.first_request.as_ref().or(self
            .earlier
            .request
            .as_ref()
            .filter(|_| current.is_some()));
        let first = first.filter(|_| carried.is_none());
        let opening = opening.filter(|it| Some(*it) != current && Some(*it) != first);
        let latest = task.last().filter(|it| Some(*it) != current);

        let first_request =
            carried.map(|text| self.dropped.remove_from(text)).or(first.map(|it| self.request(it)));
        let first_request = first_request
            .filter(|it| !it.is_empty())
            .map(|it| Entry::FirstRequest(cut::clip(&it, 240).into()));
        outline.add(Section::Task, first_request.map(|entry| Item::new(entry, 3.5)));
        outline.add(Section::Task, self.goals());
        let labelled = |label| move |text| Entry::text(&format!("{label}: {text}"));
        let request = current.map(|it| self.request(it));
        let request =
            request.or(self.earlier.request.as_ref().map(|it| self.dropped.remove_from(it)));
        let items = [
            opening.and_then(|it| quote(labelled("This task began with"), &self.request(it), 1.0)),
            request.and_then(|it| quote(Entry::Request, &it, 3.0)),
            latest.and_then(|it| quote(labelled("Latest message"), &self.in_context(it), 3.2)),
        ];
        outline.add(Section::Task, items.into_iter().flatten());
        let progress = self.earlier.progress.iter().filter(|_| self.turns.is_empty());
        outline.add(Section::Task, progress.map(|line| Item::text(line, 2.0)));
        [first, opening, current, latest].into_iter().flatten().map(|turn| turn.number).collect()
    }

    /// The first goal that the user stated, and the latest ones.
    fn goals(&self) -> Vec<Item> {
        let mut goals = self.earlier.goals.clone();
        for turn in self.turns {
            let typed = turn.typed();
            let stated = sentences(&typed).filter(|it| it.has(Cue::Goal) && !it.is_question);
            goals.extend(stated.map(|it| plain(it.text)).filter(|it| has_subject(it)));
        }
        goals.drain(
            goals.len().min(1)..goals.len().saturating_sub(MAX_GOALS - 1).max(goals.len().min(1)),
        );
        let unlabelled = |goal: &String| goal.strip_prefix("Goal: ").unwrap_or(goal).to_owned();
        goals.iter().map(|goal| Item::new(Entry::Goal(unlabelled(goal)), 3.6)).collect()
    }

    /// What the user decided, or corrected in the running task, and what else they said.
    fn users_words(&self, turn: &Turn, is_running: bool) -> (Vec<String>, Option<String>) {
        let typed = turn.typed();
        let said = sentences(&typed).filter(|it| !it.is_rule() && !self.dropped.is_in(it.text));
        let (decided, rest): (Vec<_>, Vec<_>) = said.partition(|it| {
            (it.has(Cue::Decision) && !it.is_question || is_running && it.corrects)
                && has_subject(it.text)
        });
        let rest = rest.iter().map(|it| it.text).collect::<Vec<_>>().join(" ");
        let rest = has_subject(&rest).then(|| format!("User: {}", cut::head_and_tail(&rest, 200)));
        (decided.iter().map(|it| plain(it.text)).collect(), rest)
    }

    fn add_earlier_tasks(&self, outline: &mut Outline, before: &[&Turn]) {
        let earlier = &self.topics[..self.topics.len().saturating_sub(1)];
        let earlier = &earlier[earlier.len().saturating_sub(MAX_EARLIER_TASKS)..];
        for (index, topic) in earlier.iter().enumerate() {
            let turns: Vec<_> =
                before.iter().copied().filter(|it| topic.contains(it.number)).collect();
            let Some(opening) = turns.iter().find(|it| has_subject(&it.typed())) else { continue };
            let ending = &turns[turns.len().saturating_sub(2)..];
            let mut chosen = Highlights::of(ending).choose(ending, OUTCOME_CHARS);
            chosen.retain(|it| !self.dropped.is_in(&it.text));
            let best = chosen.iter().map(|it| it.rank).fold(0.0, f32::max);
            let [short, long] = [(best, 80), (0.0, 210)].map(|(least, chars)| {
                let chosen = chosen.iter().filter(|it| it.rank >= least).map(|it| &*it.text);
                let mut outcome = chosen.collect::<Vec<_>>().join(" ");
                if outcome.is_empty() {
                    outcome = last_words(turns[turns.len() - 1]);
                }
                let Topic { first_turn, last_turn, .. } = topic;
                let request = self.request(opening);
                let request = cut::clip(&request, chars);
                Entry::text(&format!("Turns {first_turn}–{last_turn}: {request} → {outcome}"))
            });
            outline.push(
                Section::Done,
                Item::new(short, recency(index, earlier.len())).or_longer(long),
            );
        }
    }

    /// A bare "yes" comes with the question that it answers.
    fn in_context(&self, last: &Turn) -> String {
        let before = self.turns.iter().rev().nth(1).filter(|_| !has_subject(&last.typed()));
        let question =
            before.and_then(|it| statements(&it.answer).last()).filter(|it| it.is_question);
        match question.filter(|it| !self.dropped.is_in(it.text)) {
            Some(question) => format!("{} (to: {})", self.request(last), plain(question.text)),
            None => self.request(last),
        }
    }

    fn request(&self, turn: &Turn) -> String {
        let skills = turn.skills.iter().map(|skill| format!("/{skill}"));
        let files = turn.attachments.iter().map(|name| format!("[{name}]"));
        let words = self.dropped.remove_from(&cut::head_and_tail(&turn.request, 2_000));
        cut::one_line(&skills.chain(files).chain([words]).collect::<Vec<_>>().join(" "))
    }
}

fn add_progress(outline: &mut Outline, last: &Turn, mut chosen: Vec<Highlight>) {
    let is_short = last.answer.chars().count() <= SHORT_ANSWER_CHARS;
    let answer: Vec<_> =
        statements(&last.answer).filter(|_| is_short).map(|it| plain(it.text)).collect();
    chosen.retain(|it| !answer.contains(&it.text));
    outline.add(Section::Progress, chosen.iter().map(|it| Item::text(&it.text, it.rank)));
    outline.add(Section::Progress, answer.iter().map(|text| Item::text(text, 0.7)));
}

/// Firm rules rank highest, and among equals the oldest and the newest do.
pub fn add_rules(outline: &mut Outline, commitments: &Commitments) {
    let rules: Vec<_> = commitments.rules().collect();
    let items = rules.iter().enumerate().map(|(index, rule)| {
        let rank = f32::from(u8::from(rule.firm)) + (recency(index, rules.len()) - 0.5).abs();
        Item::new(Entry::Rule(rule.clone()), rank)
    });
    outline.add(Section::Rules, items);
}

/// The last sentence of the agent's reply.
pub fn last_words(turn: &Turn) -> String {
    statements(&turn.reply).last().map(|it| plain(it.text)).unwrap_or_default()
}

fn quote(entry: impl Fn(String) -> Entry, text: &str, rank: f32) -> Option<Item> {
    let cut = |chars| entry(cut::head_and_tail(text, chars).into());
    (!text.is_empty()).then(|| Item::new(cut(300), rank).or_longer(cut(900)))
}
