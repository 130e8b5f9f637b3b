//! JSON records out of a stream of any size: the lines of a transcript, or the items of an export.

use std::io::{self, BufRead, BufReader, Read};
use std::sync::LazyLock;

use clew_text::{decode, pattern};
use encoding_rs_io::DecodeReaderBytesBuilder;
use jiff::Timestamp;
use regex::{Captures, Regex};
use serde_json::Value;

/// A larger record is passed over. The limit leaves room for several inline photographs.
pub const MAX_RECORD_BYTES: usize = 32 << 20;
const BUFFER_BYTES: usize = 256 << 10;

/// An escape. The group is half of a surrogate pair, which JavaScript writes when it cuts an emoji.
static ESCAPE: LazyLock<Regex> = LazyLock::new(|| {
    pattern(r"(?i-u)\\ud[89ab][0-9a-f]{2}\\ud[c-f][0-9a-f]{2}|(\\ud[89a-f][0-9a-f]{2})|\\\\")
});

/// What a reading left out.
#[derive(Clone, Debug, Default, PartialEq, Eq)]
#[non_exhaustive]
pub struct Skipped {
    /// Records of a kind that this version does not know.
    pub unknown: u32,
    /// Records that are not valid JSON, or are too large.
    pub damaged: u32,
    /// The first thing that is wrong with the file.
    pub problem: Option<String>,
}

impl Skipped {
    pub(crate) fn note_damage(&mut self, problem: String) {
        self.damaged += 1;
        self.problem.get_or_insert(problem);
    }

    /// `place` names the record in a message.
    fn parse(&mut self, record: &[u8], place: impl Fn() -> String) -> Option<Value> {
        if record.len() > MAX_RECORD_BYTES {
            self.note_damage(format!("{} is over {} MB", place(), MAX_RECORD_BYTES >> 20));
            return None;
        }
        parse(record).or_else(|| {
            self.note_damage(format!("{} is not valid JSON", place()));
            None
        })
    }
}

fn parse(record: &[u8]) -> Option<Value> {
    serde_json::from_slice(record).ok().or_else(|| {
        let mend = |escape: &Captures| escape.get(1).map_or(&escape[0], |_| "\u{fffd}").to_owned();
        serde_json::from_str(&ESCAPE.replace_all(&decode::decode(record), mend)).ok()
    })
}

/// As UTF-8, without a byte-order mark.
fn buffered(input: impl Read) -> impl BufRead {
    let decoded = DecodeReaderBytesBuilder::new().utf8_passthru(true).strip_bom(true).build(input);
    BufReader::with_capacity(BUFFER_BYTES, decoded)
}

/// One record to a line. A last line that is still being written is left for the next reading.
pub struct Lines<'a> {
    input: Box<dyn BufRead + 'a>,
    line: Vec<u8>,
    number: usize,
}

impl<'a> Lines<'a> {
    pub fn new(input: impl Read + 'a) -> Self {
        Self { input: Box::new(buffered(input)), line: Vec::new(), number: 0 }
    }

    pub fn next(&mut self, skipped: &mut Skipped) -> io::Result<Option<Value>> {
        loop {
            self.line.clear();
            self.number += 1;
            let mut limited = (&mut self.input).take(MAX_RECORD_BYTES as u64 + 1);
            limited.read_until(b'\n', &mut self.line)?;
            match self.line.last() {
                Some(b'\n') if self.line.trim_ascii().is_empty() => continue,
                Some(b'\n') => {}
                _ if self.line.len() > MAX_RECORD_BYTES => _ = self.input.skip_until(b'\n')?,
                _ => return Ok(parse(&self.line)),
            }
            if let Some(record) = skipped.parse(&self.line, || format!("line {}", self.number)) {
                return Ok(Some(record));
            }
        }
    }
}

/// The outermost objects of a list. They are cut apart before they are parsed, so that one which
/// is damaged or too large costs only itself.
pub struct Items<'a> {
    input: Box<dyn BufRead + 'a>,
    item: Vec<u8>,
    number: usize,
}

impl<'a> Items<'a> {
    pub fn new(input: impl Read + 'a) -> Self {
        Self { input: Box::new(buffered(input)), item: Vec::new(), number: 0 }
    }

    pub fn next(&mut self, skipped: &mut Skipped) -> io::Result<Option<Value>> {
        loop {
            self.number += 1;
            if !self.cut()? {
                if !self.item.is_empty() {
                    skipped.note_damage(format!("it breaks off in chat {}", self.number));
                }
                return Ok(None);
            }
            if let Some(item) = skipped.parse(&self.item, || format!("chat {}", self.number)) {
                return Ok(Some(item));
            }
        }
    }

    /// Takes the next object, or as much as shows it to be too large. False at the end of the input.
    fn cut(&mut self) -> io::Result<bool> {
        self.item.clear();
        let mut nesting = Nesting::default();
        loop {
            let buffer = self.input.fill_buf()?;
            if buffer.is_empty() {
                return Ok(false);
            }
            let opens = |byte: &u8| nesting.depth > 0 || *byte == b'{';
            let start = buffer.iter().position(opens).unwrap_or(buffer.len());
            let closing = buffer[start..].iter().position(|byte| nesting.closes(*byte));
            let end = closing.map_or(buffer.len(), |at| start + at + 1);
            if self.item.len() <= MAX_RECORD_BYTES {
                self.item.extend_from_slice(&buffer[start..end]);
            }
            self.input.consume(end);
            if closing.is_some() {
                return Ok(true);
            }
        }
    }
}

#[derive(Default)]
struct Nesting {
    depth: usize,
    in_string: bool,
    is_escaped: bool,
}

impl Nesting {
    /// Whether this byte ends the outermost object.
    fn closes(&mut self, byte: u8) -> bool {
        match byte {
            _ if self.is_escaped => self.is_escaped = false,
            b'\\' => self.is_escaped = self.in_string,
            b'"' => self.in_string = !self.in_string,
            b'{' if !self.in_string => self.depth += 1,
            b'}' if !self.in_string => self.depth -= 1,
            _ => {}
        }
        self.depth == 0
    }
}

/// Fields vary by version, so one that is absent or of another type reads as empty.
pub trait Fields {
    fn text(&self) -> &str;
    fn items(&self) -> &[Value];
    /// From a date and time, or from seconds since 1970.
    fn time(&self) -> Option<Timestamp>;
    /// A text, or the texts in a list of parts.
    fn all_text(&self) -> String;

    /// The text, unless it is empty.
    fn given(&self) -> Option<&str> {
        Some(self.text()).filter(|text| !text.trim().is_empty())
    }
}

impl Fields for Value {
    fn text(&self) -> &str {
        self.as_str().unwrap_or_default()
    }

    fn items(&self) -> &[Value] {
        self.as_array().map_or(&[], Vec::as_slice)
    }

    fn time(&self) -> Option<Timestamp> {
        // As seconds, more than this is beyond the year 5000.
        const MILLISECONDS_FROM: f64 = 1e11;
        let Some(number) = self.as_f64().or_else(|| self.text().parse().ok()) else {
            let in_utc = || format!("{}Z", self.text()).parse().ok();
            return self.text().parse().ok().or_else(in_utc);
        };
        let milliseconds = if number < MILLISECONDS_FROM { number * 1e3 } else { number };
        Timestamp::from_millisecond(milliseconds.round() as i64).ok().filter(|_| number > 0.0)
    }

    fn all_text(&self) -> String {
        let parts = self.items().iter().filter_map(|part| part.given().or(part["text"].given()));
        self.given().into_iter().chain(parts).collect::<Vec<_>>().join("\n")
    }
}
