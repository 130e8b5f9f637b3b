//! Where each value of a YAML document stands in its text.

use std::ops::Range;

use saphyr_parser::{Event, Marker, ScalarStyle, Span};

use crate::yaml::Events;

pub(super) struct Node {
    pub range: Range<usize>,
    /// Written in brackets or braces.
    pub bracketed: bool,
    pub shape: Shape,
}

pub(super) enum Shape {
    Leaf,
    Sequence(Vec<Child>),
    Mapping(Vec<Child>),
}

pub(super) struct Child {
    /// Empty for the item of a sequence.
    pub key: String,
    /// Where its key or dash begins.
    pub start: usize,
    /// Just after its colon or dash.
    pub introduced: usize,
    pub value: Node,
}

/// The root of a document that is known to parse. `None` if it is empty.
pub(super) fn locate(text: &str) -> Option<Node> {
    let lines = std::iter::once(0).chain(text.match_indices('\n').map(|(at, _)| at + 1)).collect();
    let mut locator = Locator { text, lines, last: Place::default(), events: Events::new(text) };
    loop {
        match locator.events.next().ok()? {
            (Event::StreamStart | Event::DocumentStart(_), _) => {}
            (event, span) => return locator.node(event, span, 0),
        }
    }
}

struct Locator<'a> {
    text: &'a str,
    lines: Vec<usize>,
    last: Place,
    events: Events<'a>,
}

#[derive(Clone, Copy, Default)]
struct Place {
    line: usize,
    column: usize,
    offset: usize,
}

impl Locator<'_> {
    /// `after` is where a value that is left out would stand.
    fn node(&mut self, event: Event, span: Span, after: usize) -> Option<Node> {
        let start = self.offset(span.start);
        let leaf = |range| Some(Node { range, bracketed: false, shape: Shape::Leaf });
        match event {
            Event::SequenceStart(..) => self.collection(start, false),
            Event::MappingStart(..) => self.collection(start, true),
            Event::Scalar(_, ScalarStyle::SingleQuoted | ScalarStyle::DoubleQuoted, ..) => {
                leaf(start..start + quoted_length(&self.text[start..])?)
            }
            Event::Scalar(text, ScalarStyle::Plain, ..)
                if text.is_empty() || !self.text[start..].starts_with(text.chars().next()?) =>
            {
                leaf(after..after)
            }
            Event::Scalar(..) | Event::Alias(_) => {
                let end = self.offset(span.end);
                let end = self.text[..end].trim_end().len();
                leaf(start.min(end)..end)
            }
            _ => None,
        }
    }

    fn collection(&mut self, start: usize, keyed: bool) -> Option<Node> {
        let bracketed = self.text[start..].starts_with(if keyed { '{' } else { '[' });
        let mut children: Vec<Child> = Vec::new();
        loop {
            let (event, span) = self.events.next().ok()?;
            let previous = children.last().map_or(start, |child| child.value.range.end);
            if matches!(event, Event::SequenceEnd | Event::MappingEnd) {
                let end = if bracketed { self.closing(previous)? } else { previous };
                let start = if bracketed { start } else { children.first()?.start };
                let shape =
                    if keyed { Shape::Mapping(children) } else { Shape::Sequence(children) };
                return Some(Node { range: start..end, bracketed, shape });
            }
            children.push(if keyed {
                self.entry(event, span)?
            } else {
                self.item(event, span, bracketed, previous)?
            });
        }
    }

    fn entry(&mut self, event: Event, span: Span) -> Option<Child> {
        let key = if let Event::Scalar(key, ..) = &event { key.to_string() } else { String::new() };
        let start = self.offset(span.start);
        let written = self.node(event, span, start)?.range;
        let rest = self.text[written.end..].trim_start_matches(' ');
        let introduced = self.text.len() - rest.strip_prefix(':').unwrap_or(rest).len();
        let (event, span) = self.events.next().ok()?;
        let value = self.node(event, span, introduced)?;
        Some(Child { key, start: written.start, introduced, value })
    }

    fn item(
        &mut self,
        event: Event,
        span: Span,
        bracketed: bool,
        previous: usize,
    ) -> Option<Child> {
        let value = self.node(event, span, previous)?;
        let before = self.text[..value.range.start].trim_end_matches(' ');
        let dashed = !bracketed && before.ends_with('-');
        let introduced = if dashed { before.len() } else { value.range.start };
        Some(Child {
            key: String::new(),
            start: introduced - usize::from(dashed),
            introduced,
            value,
        })
    }

    /// Just after the next closing bracket that is not in a comment.
    fn closing(&self, from: usize) -> Option<usize> {
        let mut commented = false;
        let found = self.text[from..].find(|character| {
            commented = character == '#' || commented && character != '\n';
            !commented && matches!(character, ']' | '}')
        });
        found.map(|at| from + at + 1)
    }

    /// Counts from the last place: from the start of the line, a long one takes quadratic time.
    fn offset(&mut self, marker: Marker) -> usize {
        let (line, column) = (marker.line().saturating_sub(1), marker.col());
        let Some(&offset) = self.lines.get(line) else { return self.text.len() };
        let from =
            if self.last.line == line { self.last } else { Place { line, column: 0, offset } };
        let (before, after) = self.text.split_at(from.offset);
        let found = match column.checked_sub(from.column) {
            Some(ahead) => after.char_indices().nth(ahead).map(|(at, _)| from.offset + at),
            None => before.char_indices().nth_back(from.column - column - 1).map(|(at, _)| at),
        };
        let Some(offset) = found else { return self.text.len() };
        self.last = Place { line, column, offset };
        offset
    }
}

fn quoted_length(text: &str) -> Option<usize> {
    let mut characters = text.char_indices().peekable();
    let (_, quote) = characters.next()?;
    while let Some((at, character)) = characters.next() {
        let doubled = characters.peek().is_some_and(|&(_, next)| next == '\'');
        match (quote, character) {
            ('"', '\\') => drop(characters.next()),
            ('\'', '\'') if doubled => drop(characters.next()),
            _ if character == quote => return Some(at + 1),
            _ => {}
        }
    }
    None
}
