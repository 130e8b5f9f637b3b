//! A chat's topics, kept up to date as it grows.

use super::sketch::Sketch;
use super::{Topic, subject, task};
use crate::Turn;
use crate::speech::sentences;

/// How many turns, from the candidate on, decide. Two propose a topic; the third can withdraw it.
const TURNS_AHEAD: usize = 3;
/// One turn of the old topic, and two of the new. Most chats are shorter, and need no sketches.
const FEWEST_FOR_A_SHIFT: usize = 3;

/// Remembers what it has read, so that an update costs only what the new or changed turns cost.
#[derive(Default)]
pub struct Outline {
    /// The key and reply length of each turn read. A retried turn keeps its key.
    read: Vec<(u64, usize)>,
    /// The turns that are about something, and the index of each among all turns.
    sketches: Vec<Sketch>,
    indices: Vec<usize>,
    /// Where each topic after the first starts, as an index into `sketches`.
    shifts: Vec<usize>,
    topics: Vec<Topic>,
}

impl Outline {
    /// The topics of `turns`.
    pub fn topics(&mut self, turns: &[Turn]) -> &[Topic] {
        if turns.len() < FEWEST_FOR_A_SHIFT {
            *self = Self::default();
        } else {
            self.catch_up(turns);
        }
        self.name_topics(turns);
        &self.topics
    }

    /// A first answer to whether `next` begins a task after `turns`, from its request alone.
    pub fn starts_task(&mut self, turns: &[Turn], next: &Turn) -> bool {
        self.catch_up(turns);
        let typed = next.typed().into_owned();
        let is_answer = sentences(&typed).next().is_some_and(|first| first.corrects);
        let request = Sketch::of(&Turn { request: typed, at: next.at, ..Turn::default() });
        let running = &self.sketches[self.shifts.last().copied().unwrap_or(0)..];
        request
            .is_some_and(|it| (running.is_empty() || !is_answer) && task::begins_with(running, &it))
    }

    /// How far a request stays within the words of the last few `turns`, from 0 to 1.
    pub fn familiarity(&mut self, turns: &[Turn], typed: &str) -> f32 {
        self.catch_up(turns);
        let request = Sketch::of(&Turn { request: typed.to_owned(), ..Turn::default() });
        task::familiarity(&self.sketches, request.as_ref())
    }

    fn catch_up(&mut self, turns: &[Turn]) {
        let marks: Vec<_> = turns.iter().map(|turn| (turn.key, turn.reply.len())).collect();
        let unchanged = self.read.iter().zip(&marks).take_while(|(old, new)| old == new).count();
        if unchanged == self.read.len().max(marks.len()) {
            return;
        }
        self.read = marks;
        self.indices.retain(|&index| index < unchanged);
        self.sketches.truncate(self.indices.len());
        let settled = self.sketches.len().saturating_sub(TURNS_AHEAD - 1);
        for (index, turn) in turns.iter().enumerate().skip(unchanged) {
            self.sketches.extend(Sketch::of(turn).inspect(|_| self.indices.push(index)));
        }
        self.shifts.retain(|&shift| shift < settled);
        self.topics.truncate(self.shifts.len());
        self.find_shifts(settled);
    }

    fn find_shifts(&mut self, from: usize) {
        for at in from..self.sketches.len() {
            let (chat, ahead) = self.sketches.split_at(at);
            let ahead = &ahead[..ahead.len().min(TURNS_AHEAD)];
            let running = &chat[self.shifts.last().copied().unwrap_or(0)..];
            // The turn that confirms a topic opens no other.
            let may_open = ahead[0].can_open_a_topic() && (running.len() > 1 || at == 1);
            if may_open && (subject::changes(running, ahead) || task::changes(chat, running, ahead))
            {
                self.shifts.push(at);
            }
        }
    }

    fn name_topics(&mut self, turns: &[Turn]) {
        let starts = self.shifts.iter().map(|&shift| self.indices[shift]);
        let edges: Vec<_> = [0].into_iter().chain(starts).chain([turns.len()]).collect();
        for pair in edges.windows(2).skip(self.topics.len()) {
            self.topics.extend(Topic::of(&turns[pair[0]..pair[1]]));
        }
    }
}
