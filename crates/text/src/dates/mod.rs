//! Times as people name them: read from a query, and written for a reader.

mod calendar;
mod deadline;
mod grammar;

use std::ops::Range;

use jiff::civil::DateTime;
use jiff::{SignedDuration, Span, Timestamp, ZonedDateTime};

use crate::terms::Tongue;
pub use deadline::deadline;
use grammar::Token;

/// A time named in a text.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Mention {
    /// The bytes that name it.
    pub range: Range<usize>,
    /// When it may be, latest first. "In March" is one period in each of the past years.
    pub periods: Vec<Range<Timestamp>>,
    /// False for a bare month or weekday, which may be a name: April, Mars, Friday.
    pub certain: bool,
}

/// What a word beside a time makes of it, in the order of `edge` in `phrases.txt`.
#[derive(Clone, Copy, PartialEq)]
enum Edge {
    /// Opens a range, and alone says nothing: "the chat from March".
    From,
    Since,
    After,
    Before,
    Until,
    /// "The weekend before".
    JustBefore,
    JustAfter,
}

/// A time with its edge, if it has one.
struct Phrase {
    mention: Mention,
    edge: Option<Edge>,
    /// The index of the token after it.
    end: usize,
}

/// The times that a short text names, such as "yesterday", "last week", "before March" or "5月4日".
/// A period with no beginning starts in 1970.
pub fn find(text: &str, now: &ZonedDateTime) -> Vec<Mention> {
    let tokens = grammar::tokens(text);
    let mut mentions = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let Some(first) = Phrase::at(&tokens, at, false, now) else {
            at += 1;
            continue;
        };
        let last = first.other_end(&tokens, now);
        at = last.as_ref().unwrap_or(&first).end;
        mentions.extend(match last {
            Some(last) => first.up_to(&last),
            None => first.alone(now.timestamp()),
        });
    }
    mentions
}

impl Phrase {
    /// `is_expected` says that the words before it announce a time.
    fn at(tokens: &[Token], at: usize, is_expected: bool, now: &ZonedDateTime) -> Option<Self> {
        use Edge::*;
        const EDGES: [Edge; 7] = [From, Since, After, Before, Until, JustBefore, JustAfter];
        let edge_at = |name, at| {
            let found = grammar::matches(name, tokens, at).into_iter().max_by_key(|it| it.end)?;
            Some((*EDGES.get(usize::try_from(found.value).ok()?)?, found.end))
        };
        let with_prefix = || {
            let (edge, start) = edge_at("edge", at)?;
            let (end, mention) = mention_at(tokens, start, true, now)?;
            Some(Self { mention, edge: Some(edge), end })
        };
        let plain = mention_at(tokens, at, is_expected, now).map(|(end, mention)| {
            let suffix = edge_at("edge-suffix", end);
            Self { mention, edge: suffix.map(|it| it.0), end: suffix.map_or(end, |it| it.1) }
        });
        let mut phrase = with_prefix().into_iter().chain(plain).max_by_key(|it| it.end)?;
        phrase.mention.range = tokens[at].range.start..tokens[phrase.end - 1].range.end;
        phrase.mention.certain |= phrase.edge.is_some_and(|edge| edge != Edge::From);
        Some(phrase)
    }

    /// The time that closes a range which this one opens: "March to May", "after X and before Y".
    fn other_end(&self, tokens: &[Token], now: &ZonedDateTime) -> Option<Self> {
        let after = |joint| grammar::matches(joint, tokens, self.end).pop().map(|it| it.end);
        let joint = after("to").or(after("and").filter(|_| self.edge.is_some()));
        let last = Self::at(tokens, joint.unwrap_or(self.end), joint.is_some(), now)?;
        let closes = |phrase: &Self| matches!(phrase.edge, Some(Edge::Before | Edge::Until));
        (!closes(self) && (closes(&last) || joint.is_some() && last.edge.is_none())).then_some(last)
    }

    fn starts(&self) -> impl Iterator<Item = Timestamp> {
        let periods = self.mention.periods.iter();
        periods.map(|period| if self.edge == Some(Edge::After) { period.end } else { period.start })
    }

    fn ends(&self) -> impl Iterator<Item = Timestamp> {
        let periods = self.mention.periods.iter();
        periods
            .map(|period| if self.edge == Some(Edge::Before) { period.start } else { period.end })
    }

    fn up_to(&self, last: &Self) -> Option<Mention> {
        let latest_end = last.ends().next()?;
        let start = self.starts().find(|start| *start < latest_end)?;
        let end = last.ends().filter(|end| *end > start).last()?;
        let range = self.mention.range.start..last.mention.range.end;
        Some(Mention { range, periods: vec![start..end; 1], certain: true })
    }

    fn alone(self, now: Timestamp) -> Option<Mention> {
        let (week, latest) = (SignedDuration::from_hours(7 * 24), self.mention.periods.first()?);
        let period = match self.edge {
            Some(Edge::JustBefore) => latest.start.checked_sub(week).ok()?..latest.start,
            Some(Edge::JustAfter) => latest.end..latest.end.checked_add(week).ok()?,
            None | Some(Edge::From) => return Some(self.mention),
            Some(Edge::Since | Edge::After) => self.starts().find(|start| *start <= now)?..now,
            Some(Edge::Before | Edge::Until) => Timestamp::UNIX_EPOCH..self.ends().next()?,
        };
        Some(Mention { periods: vec![period; 1], ..self.mention })
    }
}

fn mention_at(
    tokens: &[Token],
    at: usize,
    is_expected: bool,
    now: &ZonedDateTime,
) -> Option<(usize, Mention)> {
    let first = tokens.get(at).filter(|token| token.text.starts_with(char::is_alphanumeric))?;
    let found = calendar::RULES.iter().flat_map(|(name, read)| {
        grammar::matches(name, tokens, at).into_iter().map(move |found| (*name, read, found))
    });
    let plausible = found.filter(|(name, ..)| match *name {
        // `hier` means "here" in German and Dutch.
        "days-ago-in-french" => {
            let others = tokens.iter().map(|token| token.text.as_str()).filter(|w| *w != "hier");
            Tongue::of(others).may_be_french()
        }
        "maybe-date" => is_expected || first.text.chars().count() > 3,
        _ => true,
    });
    let mentions = plausible.filter_map(|(name, read, found)| {
        let periods: Vec<_> = read(&found, now.date())?
            .into_iter()
            .filter_map(|days| calendar::zoned(days, now))
            .collect();
        let range = first.range.start..tokens[found.end - 1].range.end;
        let certain = !name.starts_with("maybe");
        (!periods.is_empty()).then_some((found.end, Mention { range, periods, certain }))
    });
    mentions.min_by_key(|(end, _)| std::cmp::Reverse(*end))
}

/// Reads one end of a time filter: an ISO date or time, an age such as `7d`, or the start of a
/// named period. A time without an offset is in the zone of `now`.
pub fn bound(text: &str, now: &ZonedDateTime) -> Option<Timestamp> {
    const MAX_BYTES: usize = 200;
    let text = Some(text.trim()).filter(|text| text.len() <= MAX_BYTES)?;
    let local = || text.parse::<DateTime>().ok()?.to_zoned_datetime(now.time_zone().clone()).ok();
    let age = || now.checked_sub(text.to_lowercase().parse::<Span>().ok()?.abs()).ok();
    let named = || {
        let mention = find(text, now).pop().filter(|mention| mention.range == (0..text.len()))?;
        Some(mention.periods[0].start)
    };
    text.parse().ok().or_else(|| local().or_else(age).map(|time| time.timestamp())).or_else(named)
}

/// A past time in few words: "5 minutes ago", "yesterday", "4 May", "4 May 2023".
pub fn relative(then: Timestamp, now: &ZonedDateTime) -> String {
    let ago = |count: i64, unit| format!("{count} {unit}{} ago", if count == 1 { "" } else { "s" });
    let minutes = now.timestamp().duration_since(then).as_mins();
    let date = then.to_zoned_datetime(now.time_zone().clone()).date();
    match (minutes, now.date().duration_since(date).as_hours() / 24) {
        (0, _) => "just now".into(),
        (1..60, _) => ago(minutes, "minute"),
        (60.., 0) => ago(minutes / 60, "hour"),
        (_, 1) => "yesterday".into(),
        (_, days @ 2..14) => ago(days, "day"),
        _ if date.year() == now.year() => date.strftime("%-d %b").to_string(),
        _ => date.strftime("%-d %b %Y").to_string(),
    }
}

#[cfg(test)]
mod tests {
    use jiff::tz::{TimeZone, offset};
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    /// A Wednesday, shortly after midnight in Tokyo and still Tuesday in UTC.
    fn now() -> ZonedDateTime {
        jiff::civil::datetime(2026, 6, 10, 0, 30, 0, 0)
            .to_zoned_datetime(TimeZone::fixed(offset(9)))
            .unwrap()
    }

    fn local(time: Timestamp) -> String {
        time.to_zoned_datetime(now().time_zone().clone()).strftime("%F").to_string()
    }

    #[test]
    fn times_are_read_in_the_users_zone() {
        for (text, words, start, end) in [
            ("dentist yesterday?", "yesterday", "2026-06-09", "2026-06-10"),
            ("what broke last week", "last week", "2026-06-01", "2026-06-08"),
            ("the trip in March", "in March", "2026-03-01", "2026-04-01"),
            ("plans in October", "in October", "2025-10-01", "2025-11-01"),
            ("在5月4日，你推荐了", "5月4日", "2026-05-04", "2026-05-05"),
            ("十二月的旅行", "十二月", "2025-12-01", "2026-01-01"),
            ("on May 4th, 2023 we", "May 4th, 2023", "2023-05-04", "2023-05-05"),
            ("am 4. März 2024", "4. März 2024", "2024-03-04", "2024-03-05"),
            ("log 2024-02-29", "2024-02-29", "2024-02-29", "2024-03-01"),
            ("vor drei Tagen", "vor drei Tagen", "2026-06-07", "2026-06-08"),
            ("la semaine dernière", "semaine dernière", "2026-06-01", "2026-06-08"),
            ("le dentiste hier", "hier", "2026-06-09", "2026-06-10"),
            ("先月の請求", "先月", "2026-05-01", "2026-06-01"),
            ("on Wednesday", "on Wednesday", "2026-06-03", "2026-06-04"),
            ("the past 3 days", "past 3 days", "2026-06-07", "2026-06-11"),
            ("since Monday", "since Monday", "2026-06-08", "2026-06-10"),
            ("the lease before May", "before May", "1970-01-01", "2026-05-01"),
            (
                "on the Friday before May 9",
                "on the Friday before May 9",
                "2026-05-02",
                "2026-05-09",
            ),
            ("day before yesterday", "day before yesterday", "2026-06-08", "2026-06-09"),
            ("bis Februar", "bis Februar", "1970-01-01", "2026-03-01"),
            ("四月之前的账单", "四月之前", "1970-01-01", "2026-04-01"),
            ("rent after June", "after June", "2025-07-01", "2026-06-10"),
            ("between March and May", "between March and May", "2026-03-01", "2026-06-01"),
            ("from November to January", "from November to January", "2025-11-01", "2026-02-01"),
            (
                "after January before April",
                "after January before April",
                "2026-02-01",
                "2026-04-01",
            ),
            ("the hike last autumn", "last autumn", "2025-09-01", "2025-12-01"),
            ("letzten Sommer", "letzten Sommer", "2025-06-01", "2025-09-01"),
            ("this summer", "this summer", "2026-06-01", "2026-09-01"),
            ("last winter", "last winter", "2025-12-01", "2026-03-01"),
            ("the third week of May", "third week of May", "2026-05-15", "2026-05-22"),
            ("last week of February", "last week of February", "2026-02-22", "2026-03-01"),
            ("at the end of April", "end of April", "2026-04-16", "2026-05-01"),
            ("去年3月", "去年3月", "2025-03-01", "2025-04-01"),
            ("geçen hafta", "geçen hafta", "2026-06-01", "2026-06-08"),
            ("wczoraj", "wczoraj", "2026-06-09", "2026-06-10"),
            ("الشهر الماضي", "الشهر الماضي", "2026-05-01", "2026-06-01"),
            ("לפני 3 ימים", "לפני 3 ימים", "2026-06-07", "2026-06-08"),
        ] {
            let [mention] = &find(text, &now())[..] else { panic!("no single time in {text}") };
            let period = &mention.periods[0];
            let found = (&text[mention.range.clone()], local(period.start), local(period.end));
            assert_eq!(found, (words, start.into(), end.into()));
            assert!(mention.certain, "{text}");
        }
    }

    #[test]
    fn a_date_without_a_year_may_be_in_any_past_year() {
        let periods = &find("5月4号", &now())[0].periods;
        assert_eq!(local(periods[3].start), "2023-05-04");
    }

    #[test]
    fn words_that_only_resemble_dates_are_passed_over() {
        for text in ["may I ask", "version 1.2.3", "port 2024", "was ist hier los", "31.02.2024x"] {
            assert_eq!(find(text, &now()), [], "{text}");
        }
        assert_eq!(find("a bean in Spring, after lunch", &now()), []);
        assert!(!find("a gift from April", &now())[0].certain);
        assert!(!find("April's birthday", &now())[0].certain);
    }

    #[test]
    fn bounds_are_dates_ages_or_named_periods() {
        let read = |text| bound(text, &now()).map(|time| time.to_string());
        assert_eq!(read("2026-06-01").unwrap(), "2026-05-31T15:00:00Z");
        assert_eq!(read("2026-06-01T10:00:00Z").unwrap(), "2026-06-01T10:00:00Z");
        assert_eq!(read("2W").unwrap(), "2026-05-26T15:30:00Z");
        assert_eq!(read("yesterday").unwrap(), "2026-06-08T15:00:00Z");
        assert_eq!(read("soon after yesterday"), None);
    }

    #[test]
    fn recent_times_are_told_by_their_age() {
        let told =
            |minutes: i64| relative(now().timestamp() - Span::new().minutes(minutes), &now());
        assert_eq!([0, 1, 90].map(told), ["just now", "1 minute ago", "yesterday"]);
        assert_eq!(
            [3, 30, 400].map(|days| told(days * 1440)),
            ["3 days ago", "11 May", "6 May 2025"]
        );
    }

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), ..Default::default() })]

        #[test]
        fn any_text_is_read_without_a_panic(text in "(\\PC|[0-9 ./-]|999 years ago|since |before | to |月|may){0,12}") {
            for mention in find(&text, &now()) {
                prop_assert!(text.get(mention.range).is_some());
            }
            bound(&text, &now());
        }
    }
}
