//! What each rule of `phrases.txt` means in days.

use std::ops::Range;

use jiff::civil::{Date, Weekday};
use jiff::{Span, Timestamp, ToSpan, ZonedDateTime};

use super::grammar::Match;

/// How far back a date without a year is looked for.
const YEARS_BACK: i16 = 10;

type Days = Range<Date>;
type Reader = fn(&Match, Date) -> Option<Vec<Days>>;

pub(super) const RULES: [(&str, Reader); 10] = [
    ("days-ago", days_ago),
    ("days-ago-in-french", days_ago),
    ("units-ago", |found, today| {
        let count = found.slot("count").unwrap_or(found.value);
        Unit::of(found)?.ago(count, today)
    }),
    ("years-ago", |found, today| Unit::Year.ago(found.value, today)),
    ("within", |found, today| {
        let length = Unit::of(found)?.times(found.slot("count").unwrap_or(1));
        one(today.checked_sub(length).ok()?, today.tomorrow().ok()?)
    }),
    ("weekend", |_, today| {
        let saturday = today.nth_weekday(-1, Weekday::Sunday).ok()?.yesterday().ok()?;
        one(saturday, saturday.checked_add(2.days()).ok()?)
    }),
    ("on-weekday", weekday),
    ("date", date),
    ("maybe-date", date),
    ("maybe-weekday", weekday),
];

#[derive(Clone, Copy)]
enum Unit {
    Day,
    Week,
    Month,
    Year,
}

impl Unit {
    fn of(found: &Match) -> Option<Self> {
        let index = usize::try_from(found.slot("unit")?).ok()?;
        [Self::Day, Self::Week, Self::Month, Self::Year].get(index).copied()
    }

    fn times(self, count: i16) -> Span {
        match self {
            Self::Day => count.days(),
            Self::Week => count.weeks(),
            Self::Month => count.months(),
            Self::Year => count.years(),
        }
    }

    /// The calendar day, week, month or year that holds `day`.
    fn around(self, day: Date) -> Option<Days> {
        let start = match self {
            Self::Day => day,
            Self::Week => day.tomorrow().ok()?.nth_weekday(-1, Weekday::Monday).ok()?,
            Self::Month => day.first_of_month(),
            Self::Year => day.first_of_year(),
        };
        Some(start..start.checked_add(self.times(1)).ok()?)
    }

    fn ago(self, count: i16, today: Date) -> Option<Vec<Days>> {
        let days = self.around(today.checked_sub(self.times(count)).ok()?)?;
        one(days.start, days.end)
    }
}

fn one(start: Date, end: Date) -> Option<Vec<Days>> {
    Some(std::iter::once(start..end).collect())
}

fn days_ago(found: &Match, today: Date) -> Option<Vec<Days>> {
    Unit::Day.ago(found.value, today)
}

fn weekday(found: &Match, today: Date) -> Option<Vec<Days>> {
    let weekday = Weekday::from_monday_one_offset(found.slot("weekday")?.try_into().ok()?).ok()?;
    Unit::Day.ago(0, today.nth_weekday(-1, weekday).ok()?)
}

fn date(found: &Match, today: Date) -> Option<Vec<Days>> {
    let (month, day) = (found.slot("month").or(found.slot("mm")), found.slot("day"));
    let unit = day.map(|_| Unit::Day).or(month.map(|_| Unit::Month)).unwrap_or(Unit::Year);
    let [month, day] = [month, day].map(|number| number.unwrap_or(1) as i8);
    let years =
        found.slot("year").map_or(today.year() - YEARS_BACK..=today.year(), |year| year..=year);
    let starts = years.rev().filter_map(|year| Date::new(year, month, day).ok());
    let is_past = |start: &Date| *start <= today || found.slot("year").is_some();
    Some(starts.filter(is_past).filter_map(|start| unit.around(start)).collect())
}

pub(super) fn zoned(days: Days, now: &ZonedDateTime) -> Option<Range<Timestamp>> {
    let midnight =
        |day: Date| Some(day.to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp());
    Some(midnight(days.start)?..midnight(days.end)?)
}
