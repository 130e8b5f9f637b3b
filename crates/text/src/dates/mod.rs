//! Times as people name them: read from a query, and written for a reader.

mod calendar;
mod grammar;

use std::ops::Range;

use jiff::civil::DateTime;
use jiff::{Span, Timestamp, ZonedDateTime};

use crate::terms::Tongue;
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

/// The times that a short text names, such as "yesterday", "last week", "in March" or "5月4日".
pub fn find(text: &str, now: &ZonedDateTime) -> Vec<Mention> {
    let tokens = grammar::tokens(text);
    let mut mentions = Vec::new();
    let mut at = 0;
    while at < tokens.len() {
        let since = grammar::matches("since", &tokens, at).pop();
        let start = since.as_ref().map_or(at, |since| since.end);
        let Some((end, mut mention)) = mention_at(&tokens, start, now) else {
            at += 1;
            continue;
        };
        if since.is_some() {
            let periods = vec![mention.periods[0].start..now.timestamp(); 1];
            let range = tokens[at].range.start..mention.range.end;
            mention = Mention { range, periods, certain: true };
        }
        mentions.push(mention);
        at = end;
    }
    mentions
}

fn mention_at(tokens: &[Token], at: usize, now: &ZonedDateTime) -> Option<(usize, Mention)> {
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
        "maybe-date" => first.text.chars().count() > 3,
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
        fn any_text_is_read_without_a_panic(text in "(\\PC|[0-9 ./-]|999 years ago|since |月|may){0,12}") {
            for mention in find(&text, &now()) {
                prop_assert!(text.get(mention.range).is_some());
            }
            bound(&text, &now());
        }
    }
}
