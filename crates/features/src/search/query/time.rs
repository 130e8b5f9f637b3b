//! How well a turn's time fits the times that a query names.

use clew_retrieval::Pattern;
use clew_text::cut;
use clew_text::dates::Mention;
use clew_text::terms::{Kind, Term, terms};
use jiff::tz::TimeZone;
use jiff::{SignedDuration, Timestamp};

use crate::search::Period;

const DAY: f32 = 86_400.0;
/// People misplace things by a day or two, and by more in a longer period.
const SLACK_SHARE: f32 = 0.25;
const SLACK_DAYS: [f32; 2] = [2.0, 14.0];
/// The fit just outside a period.
const NEAR: f32 = 0.6;
/// The fit of the same date in an earlier year than the latest possible.
const EARLIER_YEAR: f32 = 0.9;
/// The fit of a month or weekday that may only be a name.
const UNCERTAIN: f32 = 0.3;

/// The fit of a turn in which a date's words are part of a name, as in "the Black Friday order".
const NAME: f32 = 0.7;
const MOST_MENTIONS: usize = 4;

pub struct Times {
    spans: Vec<Span>,
    /// The certain ones, with their words.
    mentions: Vec<(String, Mention)>,
    sayings: Vec<(Pattern, f32)>,
}

struct Span {
    start: i64,
    end: i64,
    fit: f32,
}

impl Times {
    /// A turn that fits this well was in a time that the query surely names.
    pub const INSIDE: f32 = EARLIER_YEAR;

    pub fn new(text: &str, mut mentions: Vec<Mention>) -> Self {
        mentions.truncate(MOST_MENTIONS);
        let spans = mentions.iter().flat_map(|mention| {
            mention.periods.iter().enumerate().map(|(years_back, period)| Span {
                start: period.start.as_second(),
                end: period.end.as_second(),
                fit: if years_back > 0 { EARLIER_YEAR } else { 1.0 }
                    * if mention.certain { 1.0 } else { UNCERTAIN },
            })
        });
        let spans = spans.collect();
        mentions.retain(|mention| mention.certain);
        let sayings = mentions.iter().flat_map(|mention| sayings(text, mention)).collect();
        let mentions = mentions.into_iter().map(|it| (text[it.range.clone()].to_owned(), it));
        Self { spans, sayings, mentions: mentions.collect() }
    }

    /// The ways in which a chat may hold a date's words, each with the fit that this gives it.
    pub fn sayings(&self) -> impl Iterator<Item = (&Pattern, f32)> {
        self.sayings.iter().map(|(pattern, fit)| (pattern, *fit))
    }

    pub fn may_be_a_name(&self) -> bool {
        self.sayings().any(|(_, fit)| fit > 0.0)
    }

    /// For a date without a year, the year of `found` if that fits, and else the latest.
    pub fn describe(&self, found: Option<Timestamp>, zone: &TimeZone) -> Vec<Period> {
        let day = |at: Timestamp| at.to_zoned_datetime(zone.clone()).date();
        let describe = |(words, Mention { periods, .. }): &(String, Mention)| {
            let holding = periods.iter().find(|it| found.is_some_and(|found| it.contains(&found)));
            let period = holding.or(periods.first())?;
            Some(Period {
                words: cut::clip(words, 60).into(),
                first_day: Some(period.start).filter(|it| *it > Timestamp::UNIX_EPOCH).map(day),
                last_day: day(period.end.checked_sub(SignedDuration::from_nanos(1)).ok()?),
            })
        };
        self.mentions.iter().filter_map(describe).collect()
    }

    pub fn is_empty(&self) -> bool {
        self.spans.is_empty()
    }

    /// The most that any time can get.
    pub fn best_fit(&self) -> f32 {
        self.spans.iter().map(|period| period.fit).fold(0.0, f32::max)
    }

    /// From 0 to 1, for a time in seconds.
    pub fn fit(&self, at: i64) -> f32 {
        let [least, most] = SLACK_DAYS.map(|days| days * DAY);
        let fit = |period: &Span| {
            let outside = (period.start - at).max(at - period.end + 1) as f32;
            let slack = ((period.end - period.start) as f32 * SLACK_SHARE).clamp(least, most);
            period.fit * if outside <= 0.0 { 1.0 } else { NEAR * (1.0 - outside / (2.0 * slack)) }
        };
        self.spans.iter().map(fit).fold(0.0, f32::max)
    }
}

/// The words of a date may be a name if they are two or more and name a month, or else together
/// with the word before or after them.
fn sayings(text: &str, Mention { range, periods, .. }: &Mention) -> Vec<(Pattern, f32)> {
    let mut words = terms(text);
    words.retain(|term| term.kind == Kind::Word);
    words.dedup_by_key(|word| word.position);
    let before = words.iter().rfind(|word| word.range.end <= range.start);
    let after = words.iter().find(|word| word.range.start >= range.end);
    let longer = |word: &Term| range.start.min(word.range.start)..range.end.max(word.range.end);
    let longer = before.into_iter().chain(after).filter(|word| !word.stop).map(longer);
    let own = words.iter().filter(|word| range.contains(&word.range.start) && !word.stop);
    let alone = if periods.len() > 1 && own.count() > 1 { NAME } else { 0.0 };
    let all = longer.map(|range| (range, NAME)).chain([(range.clone(), alone)]);
    all.map(|(range, fit)| (Pattern::phrase(&text[range]), fit)).collect()
}
