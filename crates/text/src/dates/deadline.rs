//! The day on which something ends, as in "until Friday" or "for the next two weeks".

use jiff::civil::{Date, Weekday};

use super::calendar::Unit;
use super::grammar::{self, Match, Token};

type Reader = fn(&Match, Date) -> Option<Date>;

/// What may stand with "until".
const ENDS: [(&str, Reader); 6] = [
    ("days-ahead", |found, today| today.checked_add(Unit::Day.times(found.value)).ok()),
    ("weekday-ahead", |found, today| next_weekday(found.slot("weekday")?, today)),
    ("weekday-of", |found, today| next_weekday(found.value, today)),
    ("units-ahead", |found, today| last_day(Unit::of(found)?, found.value, today)),
    ("date", next_date),
    ("end-of-month", next_date),
];

const SPANS: [(&str, Reader); 2] = [
    ("rest-of", |found, today| last_day(Unit::of(found)?, 0, today)),
    ("for-the-next", |found, today| {
        today.checked_add(Unit::of(found)?.times(found.slot("count").unwrap_or(1))).ok()
    }),
];

/// The last day on which a sentence that was said `today` holds, if it names one.
pub fn deadline(sentence: &str, today: Date) -> Option<Date> {
    let tokens = grammar::tokens(sentence);
    let longest = |rules: &[(&str, Reader)], at| {
        let found = rules.iter().flat_map(|(name, read)| {
            let matches = grammar::matches(name, &tokens, at).into_iter();
            matches.filter_map(move |found| Some((found.end, read(&found, today)?)))
        });
        found.max_by_key(|(end, _)| *end)
    };
    let until = |at| {
        let start = end_of("until", &tokens, at).filter(|_| !continues_range(&tokens, at))?;
        longest(&ENDS, end_of("the", &tokens, start).unwrap_or(start))
    };
    let up_to = |at| longest(&ENDS, at).filter(|(end, _)| end_of("up-to", &tokens, *end).is_some());
    let found = (0..tokens.len()).find_map(|at| until(at).or_else(|| up_to(at)));
    found.or_else(|| (0..tokens.len()).find_map(|at| longest(&SPANS, at))).map(|(_, day)| day)
}

fn end_of(name: &str, tokens: &[Token], at: usize) -> Option<usize> {
    grammar::matches(name, tokens, at).iter().map(|found| found.end).max()
}

/// "Monday through Friday" comes round every week.
fn continues_range(tokens: &[Token], at: usize) -> bool {
    let names = ["weekday", "weekday-of", "month"];
    at > 0 && names.iter().any(|name| end_of(name, tokens, at - 1).is_some())
}

fn next_weekday(number: i16, today: Date) -> Option<Date> {
    today.nth_weekday(1, Weekday::from_monday_one_offset(number.try_into().ok()?).ok()?).ok()
}

fn last_day(unit: Unit, ahead: i16, today: Date) -> Option<Date> {
    unit.around(today.checked_add(unit.times(ahead)).ok()?)?.end.yesterday().ok()
}

fn next_date(found: &Match, today: Date) -> Option<Date> {
    let month = found.slot("month").or(found.slot("mm"))?.try_into().ok()?;
    let in_year = |year| match found.slot("day") {
        Some(day) => Date::new(year, month, day.try_into().ok()?).ok(),
        None => Some(Date::new(year, month, 1).ok()?.last_of_month()),
    };
    match found.slot("year") {
        Some(year) => in_year(year),
        None => (today.year()..=today.year() + 1).filter_map(in_year).find(|day| *day >= today),
    }
}

#[cfg(test)]
mod tests {
    use jiff::civil::date;

    use super::*;

    #[test]
    fn an_end_is_read_forwards_and_a_recurring_time_is_none() {
        let wednesday = date(2026, 3, 4);
        for (sentence, last_day) in [
            ("Until Friday, write to my work address.", Some("2026-03-06")),
            ("use the spare server till tomorrow", Some("2026-03-05")),
            ("No releases until the end of the month", Some("2026-03-31")),
            ("Skip the backups for the next two weeks", Some("2026-03-18")),
            ("This week I only read mail at night.", Some("2026-03-08")),
            ("Stay on the old plan until 2 January.", Some("2027-01-02")),
            ("freeze the branch until 2026-04-01", Some("2026-04-01")),
            ("Bis Montag bitte keine Termine", Some("2026-03-09")),
            ("jusqu'à demain, réponds en anglais", Some("2026-03-05")),
            ("До пятницы не трогай сервер", Some("2026-03-06")),
            ("周五之前不要发布", Some("2026-03-06")),
            ("金曜日まで英語で答えて", Some("2026-03-06")),
            ("Never deploy on Fridays.", None),
            ("I work Monday through Friday.", None),
            ("Keep the logs for 30 days.", None),
            ("Retry until it works.", None),
        ] {
            let read = deadline(sentence, wednesday).map(|day| day.to_string());
            assert_eq!(read.as_deref(), last_day, "{sentence}");
        }
    }
}
