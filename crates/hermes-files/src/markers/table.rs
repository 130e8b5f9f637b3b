//! The markers in `markers.txt`, and how one is matched.
//!
//! A search for the end of a hole stops at the end of the line or where the next such marker opens,
//! or else it is the last of its kind. So a message is read in linear time.

use std::sync::LazyLock;

use clew_conversation::Kind;
use clew_text::pattern;
use regex::Regex;
use serde::Deserialize;

/// The most that a hole within a line takes. Hermes' longest one-line note is a third of it.
const MAX_LINE_BYTES: usize = 4096;

pub static MARKERS: LazyLock<Vec<Marker>> = LazyLock::new(|| {
    let lines = include_str!("markers.txt").lines();
    let lines = lines.filter(|line| !line.is_empty() && !line.starts_with('#'));
    lines.map(|line| Marker::parse(line).expect("the markers in the source are valid")).collect()
});

/// The opening of any marker that is followed by foreign text.
static FOREIGN: LazyLock<Regex> = LazyLock::new(|| {
    let foreign = MARKERS.iter().filter(|marker| {
        marker.effect == Effect::File || marker.holes.iter().any(|(hole, _)| hole.is_foreign())
    });
    pattern(&foreign.map(|marker| regex::escape(&marker.opening)).collect::<Vec<_>>().join("|"))
});

/// `markers.txt` explains the variants of this and the next two types.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Place {
    Start,
    End,
    Edge,
    Line,
    Whole,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Effect {
    None,
    Unspoken(Kind),
    File,
    Attachment(&'static str),
    StandsFor(&'static str),
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Deserialize)]
#[serde(rename_all = "lowercase")]
pub enum Hole {
    #[serde(rename = "")]
    Line,
    #[serde(rename = "..")]
    Lines,
    Body,
    File,
    Path,
    Skills,
    Words,
    Argument,
    From,
    Others,
    Note,
}

#[derive(Debug)]
pub struct Marker {
    pub place: Place,
    pub effect: Effect,
    pub opening: String,
    /// Each hole and the text that ends it. One that nothing ends takes the rest of the message.
    pub holes: Vec<(Hole, String)>,
}

pub struct Match<'a> {
    pub marker: &'static Marker,
    /// What stands in each hole.
    pub fields: Vec<&'a str>,
    pub rest: &'a str,
}

/// The markers of these places that `text` starts with.
pub fn matches<'a>(text: &'a str, places: &[Place]) -> impl Iterator<Item = Match<'a>> {
    let markers = MARKERS.iter().filter(|marker| places.contains(&marker.place));
    markers.filter_map(move |marker| marker.read(text))
}

/// Whether `text` opens with foreign text and holds the mark that ends it. If no marker matches it
/// all the same, the foreign text may have broken its own frame.
pub fn opens_block(text: &str) -> bool {
    let opened =
        MARKERS.iter().filter(|it| it.place == Place::Start && text.starts_with(&it.opening));
    let mut holes = opened.flat_map(|marker| &marker.holes);
    holes.any(|(hole, end)| {
        hole.is_foreign() && end.contains(char::is_alphabetic) && text.contains(end)
    })
}

impl Marker {
    fn parse(line: &'static str) -> Option<Self> {
        let (place, line) = line.split_once(' ')?;
        let (effect, template) = line.trim_start().split_once(' ')?;
        let place = serde_json::from_value(place.into()).ok()?;
        let effect = match (effect, effect.split_at_checked(1)?) {
            ("-", _) => Effect::None,
            ("notice", _) => Effect::Unspoken(Kind::Notice),
            ("review", _) => Effect::Unspoken(Kind::Review),
            ("file", _) => Effect::File,
            (_, ("+", name)) => Effect::Attachment(name),
            (_, ("=", text)) => Effect::StandsFor(text),
            _ => return None,
        };
        let template = template.trim_start().replace('⏎', "\n");
        let mut pieces = template.split('{');
        let opening = pieces.next()?.to_owned();
        let holes = pieces.map(|piece| {
            let (name, end) = piece.split_once('}')?;
            Some((serde_json::from_value(name.into()).ok()?, end.to_owned()))
        });
        Some(Self { place, effect, opening, holes: holes.collect::<Option<_>>()? })
    }

    pub fn takes_the_rest(&self) -> bool {
        self.holes.last().is_some_and(|(_, end)| end.is_empty())
    }

    fn read<'a>(&'static self, text: &'a str) -> Option<Match<'a>> {
        let (mut rest, mut fields) = (text.strip_prefix(&self.opening)?, Vec::new());
        for (hole, end) in &self.holes {
            let length = if end.is_empty() { rest.len() } else { self.length(*hole, rest, end)? };
            fields.push(&rest[..length]);
            rest = &rest[length + end.len()..];
        }
        let fits = self.place != Place::Whole || rest.trim_start().is_empty();
        fits.then_some(Match { marker: self, fields, rest })
    }

    /// How much of `text` the hole takes.
    fn length(&self, hole: Hole, text: &str, end: &str) -> Option<usize> {
        let reach = match hole {
            Hole::Argument => return text.rfind(end),
            Hole::Body | Hole::Others | Hole::Note => return block_length(hole, text, end),
            // A note that is opened again was never closed.
            Hole::Lines => text.find(&self.opening).unwrap_or(text.len()),
            _ => {
                let line = &text[..text.floor_char_boundary(MAX_LINE_BYTES)];
                line.find('\n').unwrap_or(line.len())
            }
        };
        let (mut open, mut counted) = (0, 0);
        // A bracket has to close the host's note, and not something within it.
        let closes = |&at: &usize| {
            open += text[std::mem::replace(&mut counted, at)..at].chars().map(nesting).sum::<i32>();
            open <= 0 || !end.starts_with(']') || !matches!(hole, Hole::Line | Hole::Lines)
        };
        let ends = text[..text.floor_char_boundary(reach + end.len())].match_indices(end);
        let length = ends.map(|(at, _)| at).find(closes)?;
        (hole != Hole::Path || !text[..length].contains(char::is_whitespace)).then_some(length)
    }
}

/// How a character changes the number of open square brackets.
pub fn nesting(character: char) -> i32 {
    i32::from(character == '[') - i32::from(character == ']')
}

impl Hole {
    /// Whether it holds text that neither Hermes nor the user wrote.
    pub fn is_foreign(self) -> bool {
        matches!(self, Self::Others | Self::Note)
    }
}

/// Hermes escapes nothing, so a block may hold its own end mark. It therefore runs to the last one
/// before the next block, unless the user may well have typed that one. Where a mark is left over,
/// the reader knows that the boundary is in doubt.
fn block_length(hole: Hole, text: &str, end: &str) -> Option<usize> {
    let first = text.find(end)?;
    let start = first + end.len();
    let next_block = FOREIGN.find_at(text, start).map_or(text.len(), |found| found.start());
    let Some(further) = text[start..next_block].rfind(end) else { return Some(first) };
    let is_distinctive = hole == Hole::Body
        || end.contains(char::is_alphabetic)
        || end.contains(']') && !text[start..start + further].contains('[');
    Some(if is_distinctive { start + further } else { first })
}
