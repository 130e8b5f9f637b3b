//! Reads one turn of a chat that was found, cuts it into passages and scores them.

mod calls;
mod corrections;

use std::ops::Range;

use anyhow::Result;
use calls::Calls;
use clew_conversation::{Kind, Message};
use clew_text::excerpt::Wanted;
use clew_text::passages;

use super::contents::Chapter;
use super::found::Passage;
use super::pages::Pages;
use super::{Part, Request, turns};

// What a passage gains, against 1 for a point of its turn's score.
const WORDS: f32 = 1.4;
/// People and agents put the gist first: the second passage of a message gets half of this.
const OPENING: f32 = 1.0;
/// For having something to say, up to [`SUBSTANTIAL_BYTES`].
const SUBSTANCE: f32 = 0.4;
const CLOSING_REPLY: f32 = 0.25;
/// For the closing reply, as far as the request holds the query.
const ANSWER: f32 = 0.45;
/// For a code block in the reply to the very question that is asked.
const CODE: f32 = 0.7;
const REQUEST: f32 = -0.5;
const TOOL: f32 = -1.0;
/// For a short remark between calls, such as "let me look at the config".
const ASIDE: f32 = -0.8;

/// A request that holds this share of the query is the question that is asked again.
const SAME_QUESTION: f32 = 0.6;
const SUBSTANTIAL_BYTES: usize = 200;
const LONGEST_ASIDE: usize = 100;
/// Of a tool's output, or of a file that a call writes.
const LINES_BYTES: usize = 300;
/// A longer line is data, and is cut around its match.
const LONGEST_LINE_CHARS: usize = 600;
/// If the talk holds less than this share of what the index found in a turn, its tool traffic is read.
const EXPLAINED: f32 = 0.45;

pub struct PassageReader<'a> {
    pub request: &'a Request,
    pub wanted: &'a Wanted,
    /// The caller's own session, of which the model need not be shown what it still sees.
    pub caller: &'a str,
}

/// What the index says of a turn.
#[derive(Clone, Copy)]
pub struct Prior {
    pub score: f32,
    /// The weight of the query's words that it holds, tool traffic included.
    pub held: f32,
}

/// Messages with their places.
type Messages = Vec<(usize, Message)>;

impl PassageReader<'_> {
    /// The turn's passages, and those of later turns that belong with them. Tool traffic is slow to
    /// read, so it is left out unless the match lies there or the turn `is_best` of all.
    pub fn turn(
        &self,
        pages: &Pages,
        chapter: &Chapter,
        prior: Prior,
        is_best: bool,
    ) -> Result<Vec<Passage>> {
        let talk = self.read(pages, chapter.places.clone(), true)?;
        let mut found = self.of_messages(&talk, chapter);
        let said = found.iter().filter(|it| it.words > 0.0).map(|it| it.text.as_str());
        let said = self.wanted.weight_in(&Vec::from_iter(said).join("\n"));
        let mut calls = Calls::default();
        if is_best && prior.held > 0.0 || said < EXPLAINED * prior.held || found.is_empty() {
            let all = self.read(pages, chapter.places.clone(), false)?;
            found = self.of_messages(&all, chapter);
            calls = Calls::of(all, chapter.turn);
        }

        let closing = found.iter().rfind(|it| it.part == Part::Assistant).map(|it| it.place);
        let is_closing = |it: &Passage| it.part == Part::Assistant && Some(it.place) == closing;
        let is_aside = |it: &Passage| {
            it.part == Part::Assistant && !is_closing(it) && it.message_chars <= LONGEST_ASIDE
        };
        let requests = found.iter().filter(|it| it.part == Part::User);
        let asked = requests.map(|it| self.share_in(&it.text)).fold(0.0, f32::max);
        for passage in &mut found {
            let answers = if is_closing(passage) { CLOSING_REPLY + ANSWER * asked } else { 0.0 };
            let aside = if is_aside(passage) { ASIDE } else { 0.0 };
            let shows_how = is_closing(passage) && asked >= SAME_QUESTION;
            let is_code = passage.range.start > 0 && passage.text.contains("```");
            passage.score += prior.score + answers + aside + CODE * f32::from(shows_how && is_code);
        }
        let says_nothing = found.iter().all(|it| it.words == 0.0 && !it.is_talk());
        found.retain(|it| match it.part {
            _ if it.words > 0.0 || is_closing(it) || says_nothing => true,
            Part::User => it.range.start == 0,
            Part::Assistant => !is_aside(it),
            _ => false,
        });
        let Some(best) = found.iter().map(|it| it.score).reduce(f32::max) else { return Ok(found) };
        found.extend(self.commands(pages, chapter, calls, &found, asked, best)?);
        found.extend(self.reaction(pages, chapter, best, is_best)?);
        Ok(found)
    }

    /// How the turn's request and its closing reply begin, for a list, and any correction.
    pub fn gist(&self, pages: &Pages, chapter: &Chapter, score: f32) -> Result<Vec<Passage>> {
        let request = self.request_of(pages, chapter)?.into_iter().take(1);
        let both = request.chain(self.closing_reply(pages, chapter)?);
        let both = both.map(|it| Passage { score, ..it });
        Ok(both.chain(self.reaction(pages, chapter, score, false)?).collect())
    }

    fn request_of(&self, pages: &Pages, chapter: &Chapter) -> Result<Vec<Passage>> {
        let first = self.read(pages, chapter.places.start..chapter.places.start + 1, true)?;
        let mut found = self.of_messages(&first, chapter);
        found.retain(|it| it.part == Part::User);
        Ok(found)
    }

    /// Its first passage.
    fn closing_reply(&self, pages: &Pages, chapter: &Chapter) -> Result<Option<Passage>> {
        let lines = &pages.contents.lines;
        let last = chapter.places.clone().rfind(|&at| lines.get(at).is_some_and(|it| it.is_talk()));
        let closing = self.read(pages, last.map_or(0..0, |last| last..last + 1), true)?;
        Ok(self.of_messages(&closing, chapter).into_iter().find(|it| it.part == Part::Assistant))
    }

    /// The share of the query that a text holds, from 0 to 1.
    pub fn share_in(&self, text: &str) -> f32 {
        self.wanted.weight_in(text) / self.wanted.weight().max(f32::MIN_POSITIVE)
    }

    fn read(&self, pages: &Pages, places: Range<usize>, only_talk: bool) -> Result<Messages> {
        let is_this_chat = pages.session.id == self.caller;
        let lines = pages.contents.lines.get(places.clone()).unwrap_or_default();
        let unseen = places.zip(lines).filter(|(_, line)| !(is_this_chat && line.is_live()));
        let wanted = unseen.filter(|(_, line)| !only_talk || line.is_talk());
        pages.read(&Vec::from_iter(wanted.map(|(place, _)| place)))
    }

    /// Each scored by itself alone.
    fn of_messages(&self, messages: &[(usize, Message)], chapter: &Chapter) -> Vec<Passage> {
        let mut found = Vec::new();
        for (place, message) in messages {
            for piece in turns::pieces(message, chapter.key) {
                let stretches: Vec<(Range<usize>, String)> = match piece.part {
                    Part::ToolCall => {
                        let calls = message.calls.iter().map(|call| self.call_text(call));
                        calls.enumerate().map(|(index, text)| (index..index, text)).collect()
                    }
                    Part::ToolOutput if message.kind != Kind::Delegation => {
                        vec![self.best_lines(&piece.text)]
                    }
                    _ => {
                        let ranges = passages::split(&piece.text).into_iter();
                        ranges.map(|range| (range.clone(), piece.text[range].into())).collect()
                    }
                };
                let blank = Passage {
                    message_chars: piece.text.chars().count(),
                    ..Passage::blank(*place, message, chapter.turn, piece.part)
                };
                for (index, (range, text)) in stretches.into_iter().enumerate() {
                    let is_last = range.is_empty() || range.end == piece.text.len();
                    let passage = Passage { range, text, is_last, ..blank.clone() };
                    found.extend((!passage.text.is_empty()).then(|| self.scored(passage, index)));
                }
            }
        }
        found
    }

    fn scored(&self, passage: Passage, index: usize) -> Passage {
        let is_searched = self.request.searches(passage.part);
        let words = if is_searched { self.wanted.score(&passage.text) } else { 0.0 };
        let length = passage.text.len().min(SUBSTANTIAL_BYTES) as f32 / SUBSTANTIAL_BYTES as f32;
        let speaker = match passage.part {
            Part::Title | Part::Assistant => 0.0,
            Part::User => REQUEST,
            Part::ToolCall | Part::ToolOutput => TOOL,
        };
        let score = WORDS * words + OPENING / (index + 1) as f32 + SUBSTANCE * length + speaker;
        Passage { words, score, ..passage }
    }

    /// The lines of an output that hold most of the query, or else its first.
    fn best_lines(&self, text: &str) -> (Range<usize>, String) {
        let first_line = || 0..text.find('\n').unwrap_or(text.len());
        let lines = self.wanted.best_lines(text, LINES_BYTES).unwrap_or_else(first_line);
        (lines.clone(), self.wanted.cut(&text[lines], LONGEST_LINE_CHARS))
    }
}

impl Passage {
    fn blank(place: usize, message: &Message, turn: usize, part: Part) -> Self {
        Self {
            place,
            row: message.id,
            turn,
            at: message.at,
            part,
            is_third_party: message.kind == Kind::Delegation,
            text: String::new(),
            range: 0..0,
            is_last: true,
            message_chars: 0,
            words: 0.0,
            score: 0.0,
            corrects: None,
        }
    }
}
