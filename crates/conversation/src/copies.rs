//! Tells original messages from the copies that compaction makes of them.
//!
//! Compaction archives the whole context and stores a new one: a copy of the first few messages,
//! a summary, and a copy of the last few. Nothing links a copy to its original, and people do
//! repeat themselves, so equal text is not enough. A copy must also stand where compaction puts
//! one, or carry its original's timestamp.

use std::collections::HashMap;
use std::ops::Range;

use jiff::Timestamp;
use xxhash_rust::xxh3::{xxh3_64, xxh3_64_with_seed};

use crate::{Kind, Message, Presence, Role};

/// The longest copied head and tail that are looked for, in prose messages.
const MAX_HEAD: usize = 64;
const MAX_TAIL: usize = 1024;

/// Each message once, as first written, with the presence of its latest copy.
pub fn originals(mut rows: Vec<Message>) -> Vec<Message> {
    if rows.iter().any(|row| row.presence == Presence::Compacted) {
        rows = split_joined(rows);
        let copies = Matcher::new(&rows).run();
        for (index, copy) in copies.iter().enumerate() {
            if let Some(original) = *copy {
                rows[original].presence = rows[index].presence;
                rows[index].presence = Presence::Withdrawn;
            }
        }
    }
    rows.retain(|row| row.presence != Presence::Withdrawn);
    rows
}

/// Whether rows that follow these messages may be part of a compaction, or be taken for its copies.
/// Copies end with the last thing said before their summary, so rows without that hold none.
pub fn may_repeat(earlier: &[Message], rows: &[Message]) -> bool {
    if rows.iter().any(|row| !row.is_live() || row.kind == Kind::Summary) {
        return true;
    }
    let Some(seam) = earlier.iter().rposition(|it| it.kind == Kind::Summary) else {
        return earlier.iter().any(|it| !it.is_live());
    };
    let is_prose = |it: &&Message| it.kind == Kind::Spoken && it.role != Role::Tool;
    earlier[..seam].iter().rfind(is_prose).is_some_and(|last| {
        let ends_alike = |row: &Message| !last.text.is_empty() && row.text.ends_with(&last.text);
        rows.iter().any(|row| ends_alike(row) || signature(row) == signature(last))
    })
}

/// Whether this is a third party's share of a row whose own message comes just before it.
fn is_quotation(rows: &[Message], at: usize) -> bool {
    let has_own_message = |own: &Message| own.id == rows[at].id && own.opens_turn();
    rows[at].kind == Kind::Delegation && rows[..at].last().is_some_and(has_own_message)
}

/// Whether this is a row that is wholly a third party's.
fn is_delivery(rows: &[Message], at: usize) -> bool {
    rows[at].kind == Kind::Delegation && !is_quotation(rows, at)
}

/// Hosts copy neighbours in the user's role as one row, in which a delivery and the user's answer
/// to it would have one speaker. The messages that were joined take the place of such a copy.
fn split_joined(rows: Vec<Message>) -> Vec<Message> {
    let in_users_role = |row: &Message| row.role == Role::User && row.kind != Kind::Summary;
    let (mut split, mut runs) = (Vec::<Message>::with_capacity(rows.len()), Vec::<Range<_>>::new());
    let (mut start, mut replaced) = (0, None);
    for row in rows {
        if !in_users_role(&row) {
            if split.len() - start > 1 && (start..split.len()).any(|at| is_delivery(&split, at)) {
                runs.push(start..split.len());
            }
            split.push(row);
            start = split.len();
        } else if replaced != Some(row.id) {
            let mut recent = runs.iter().rev().take(MAX_TAIL);
            match recent.find_map(|run| joined_in(&row, &split[run.clone()])).map(<[_]>::to_vec) {
                Some(parts) => {
                    let presence = row.presence;
                    split.extend(parts.into_iter().map(|part| Message { presence, ..part }));
                    replaced = Some(row.id);
                }
                None => split.push(row),
            }
        }
    }
    split
}

/// The first messages of a run, if `copy` is made of them. It has their markers between them.
fn joined_in<'a>(copy: &Message, run: &'a [Message]) -> Option<&'a [Message]> {
    let mut rest = copy.text.strip_prefix(&run[0].text).filter(|it| it.starts_with("\n\n"))?;
    let mut count = 1;
    while count < run.len() && (is_quotation(run, count) || !rest.is_empty()) {
        if !is_quotation(run, count) {
            let last_line = run[count].text.lines().next_back()?;
            rest = if rest.ends_with(last_line) { "" } else { rest.split_once(last_line)?.1 };
        }
        count += 1;
    }
    rest.is_empty().then(|| &run[..count])
}

struct Matcher<'a> {
    rows: &'a [Message],
    signatures: Vec<u64>,
    /// The rows that alignment works on: what user and agent said, and deliveries. Tool results
    /// get pruned in copies, so they follow their calls instead, and quotations their messages.
    prose: Vec<usize>,
    /// For each row, the original that it copies.
    copy_of: Vec<Option<usize>>,
    /// The archived prose originals so far.
    history: Vec<usize>,
}

impl<'a> Matcher<'a> {
    fn new(rows: &'a [Message]) -> Self {
        let is_prose = |&at: &usize| {
            rows[at].kind == Kind::Spoken && rows[at].role != Role::Tool || is_delivery(rows, at)
        };
        Self {
            rows,
            signatures: rows.iter().map(signature).collect(),
            prose: (0..rows.len()).filter(is_prose).collect(),
            copy_of: vec![None; rows.len()],
            history: Vec::new(),
        }
    }

    fn run(mut self) -> Vec<Option<usize>> {
        let mut done = 0;
        for seam in self.seams() {
            let split = self.prose.partition_point(|&row| row < seam).max(done);
            self.remember(done, split);
            self.match_head(done, split, seam);
            done = split + self.match_tail(split);
        }
        self.match_timestamps();
        self.match_quotations();
        self.match_results();
        self.copy_of
    }

    /// Where new contexts begin: at each summary, and where the archive ends without one.
    fn seams(&self) -> Vec<usize> {
        let rows = self.rows;
        let mut seams: Vec<_> =
            (0..rows.len()).filter(|&row| rows[row].kind == Kind::Summary).collect();
        let archive_end = rows.iter().rposition(|row| row.presence == Presence::Compacted);
        seams.extend(archive_end.filter(|end| seams.last() <= Some(end)).map(|end| end + 1));
        seams
    }

    fn remember(&mut self, from: usize, to: usize) {
        let archived = |row: &&usize| self.rows[**row].presence == Presence::Compacted;
        self.history.extend(self.prose[from..to].iter().filter(archived));
    }

    /// The rows just before the seam that repeat the start of the history.
    fn match_head(&mut self, from: usize, split: usize, seam: usize) {
        let before = &self.prose[from..split];
        let live = self.rows.get(seam).is_some_and(Message::is_live);
        let repeats_start = |length: usize| {
            let (head, mut history) = (&before[before.len() - length..], self.history.iter());
            let pair = |&copy: &usize| {
                let original = *history.find(|&&row| !self.is_left_out(copy, row))?;
                let is_copy = self.same(copy, original) && self.rows[copy].is_live() == live;
                (is_copy && original < head[0]).then_some((copy, original))
            };
            head.iter().map(pair).collect::<Option<Vec<_>>>()
        };
        let longest = MAX_HEAD.min(before.len()).min(self.history.len());
        let Some(head) = (1..=longest).rev().find_map(repeats_start) else { return };
        for &(copy, original) in &head {
            self.copy_of[copy] = Some(original);
        }
        self.history.truncate(self.history.partition_point(|&row| row < head[0].0));
    }

    /// Marks the rows after the seam that repeat the end of the history, and counts them.
    fn match_tail(&mut self, split: usize) -> usize {
        let after = &self.prose[split..self.prose.len().min(split + MAX_TAIL)];
        let longest = (1..=after.len()).rev().find_map(|length| self.align(&after[..length]));
        let best = longest.unwrap_or_default();
        for &(copy, original) in &best {
            self.copy_of[copy] = Some(original);
            if self.rows[copy].presence == Presence::Withdrawn {
                self.history.retain(|&row| row != original);
            }
        }
        best.len()
    }

    /// Pairs a supposed tail with the end of the history, working backwards.
    fn align(&self, tail: &[usize]) -> Option<Vec<(usize, usize)>> {
        let (mut pairs, mut history) = (Vec::new(), &self.history[..]);
        for &copy in tail.iter().rev() {
            history = &history[..=history.iter().rposition(|&row| !self.is_left_out(copy, row))?];
            let original = match self.sources(copy, history) {
                Some(count) => history.split_off(history.len() - count..)?[0],
                // The host restates the open request when the tail lacks it.
                None if copy == tail[0] && !pairs.is_empty() => {
                    let request = history.iter().rfind(|row| self.rows[**row].opens_turn());
                    *request.filter(|request| self.same(copy, **request))?
                }
                None => return None,
            };
            pairs.push((copy, original));
        }
        Some(pairs)
    }

    /// Whether to look past this row for a copy's original. What was only overheard in a group is
    /// stored like a delivery, but is no part of the context.
    fn is_left_out(&self, copy: usize, row: usize) -> bool {
        self.rows[row].kind == Kind::Delegation && !self.same(copy, row)
    }

    /// How many rows at the end of the history this one copies. Hosts join neighbours of one role.
    fn sources(&self, copy: usize, history: &[usize]) -> Option<usize> {
        if self.same(copy, *history.last()?) {
            return Some(1);
        }
        let (role, mut text) = (self.rows[copy].role, &*self.rows[copy].text);
        let neighbours = history.iter().rev().map(|row| &self.rows[*row]);
        for (count, row) in (1..).zip(neighbours.take_while(|row| row.role == role)) {
            text = text.strip_suffix(&row.text)?.trim_end();
            if text.is_empty() && count > 1 {
                return Some(count);
            }
        }
        None
    }

    /// Newer hosts keep a message's time in its copies, wherever they put them.
    fn match_timestamps(&mut self) {
        let mut archived: HashMap<(u64, Timestamp), usize> = HashMap::new();
        for (index, row) in self.rows.iter().enumerate() {
            let timed = row.at != Timestamp::UNIX_EPOCH;
            if row.role == Role::Tool || !timed || self.copy_of[index].is_some() {
                continue;
            }
            let key = (self.signatures[index], row.at);
            self.copy_of[index] = archived.get(&key).copied();
            if row.presence == Presence::Compacted {
                archived.entry(key).or_insert(index);
            }
        }
    }

    /// A quotation is a copy if its message is one, and the original quotes the same.
    fn match_quotations(&mut self) {
        for at in (0..self.rows.len()).filter(|&at| is_quotation(self.rows, at)) {
            let original = self.copy_of[at - 1].map(|message| message + 1);
            self.copy_of[at] = original.filter(|&it| it < at && self.same(at, it));
        }
    }

    /// A result is a copy if its call is one, and the original call has its result already.
    fn match_results(&mut self) {
        let mut results = HashMap::new();
        let mut caller = 0;
        for (index, row) in self.rows.iter().enumerate() {
            if !row.calls.is_empty() {
                caller = index;
            } else if row.role == Role::Tool {
                let original_caller = self.copy_of[caller].unwrap_or(caller);
                let first = *results.entry((original_caller, &row.call_id)).or_insert(index);
                self.copy_of[index] = (first < caller).then_some(first);
            }
        }
    }

    fn same(&self, a: usize, b: usize) -> bool {
        self.signatures[a] == self.signatures[b]
    }
}

/// What a copy has in common with its original. Arguments and images get cut from copies.
fn signature(row: &Message) -> u64 {
    let speaker = if row.kind == Kind::Delegation { u64::MAX } else { row.role as u64 };
    let words = xxh3_64_with_seed(row.text.as_bytes(), speaker);
    row.calls.iter().fold(words, |hash, call| {
        xxh3_64_with_seed(call.id.as_bytes(), hash ^ xxh3_64(call.name.as_bytes()))
    })
}
