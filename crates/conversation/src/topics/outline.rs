//! A chat's topics, kept up to date as it grows.

use super::Topic;
use super::shift::{TURNS_AHEAD, TURNS_BEHIND, is_shift};
use super::sketch::Sketch;
use crate::Turn;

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
        let marks: Vec<_> = turns.iter().map(|turn| (turn.key, turn.reply.len())).collect();
        let unchanged = self.read.iter().zip(&marks).take_while(|(old, new)| old == new).count();
        if unchanged == self.read.len().max(marks.len()) {
            return &self.topics;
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
        self.name_topics(turns);
        &self.topics
    }

    fn find_shifts(&mut self, from: usize) {
        let sketches = &self.sketches;
        for at in from..sketches.len() {
            let topic_start = self.shifts.last().copied().unwrap_or(0);
            let behind = &sketches[topic_start.max(at.saturating_sub(TURNS_BEHIND))..at];
            if is_shift(behind, &sketches[at..sketches.len().min(at + TURNS_AHEAD)]) {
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
