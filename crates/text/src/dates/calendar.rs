//! What each rule of `phrases.txt` means in days.

use std::ops::Range;

use jiff::civil::{Date, Weekday};
use jiff::{Span, Timestamp, ToSpan, ZonedDateTime};

use super::grammar::Match;

/// How far back a date without a year is looked for.
const YEARS_BACK: i16 = 10;

/// The days of the month, from 0, that each `nth` week and each `stretch` takes. The last week
/// counts from the end.
const STRETCHES: [Range<i8>; 8] = [0..7, 7..14, 14..21, 21..28, -7..31, 0..15, 7..23, 15..31];

type Days = Range<Date>;
type Reader = fn(&Match, Date) -> Option<Vec<Days>>;

pub(super) const RULES: [(&str, Reader); 11] = [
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
    ("in-season", season),
    ("maybe-date", date),
    ("maybe-weekday", weekday),
];

#[derive(Clone, Copy)]
pub(super) enum Unit {
    Day,
    Week,
    Month,
    Year,
}

impl Unit {
    pub(super) fn of(found: &Match) -> Option<Self> {
        let index = usize::try_from(found.slot("unit")?).ok()?;
        [Self::Day, Self::Week, Self::Month, Self::Year].get(index).copied()
    }

    pub(super) fn times(self, count: i16) -> Span {
        match self {
            Self::Day => count.days(),
            Self::Week => count.weeks(),
            Self::Month => count.months(),
            Self::Year => count.years(),
        }
    }

    /// The calendar day, week, month or year that holds `day`.
    pub(super) fn around(self, day: Date) -> Option<Days> {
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
    let starts = years(found, today).filter_map(|year| Date::new(year, month, day).ok());
    let stretch = found.slot("nth").or(found.slot("stretch"));
    let periods = starts.filter_map(|start| match stretch {
        Some(number) => stretch_of(start, STRETCHES.get(usize::try_from(number - 1).ok()?)?),
        None => unit.around(start),
    });
    Some(periods.filter(|days| days.start <= today || year(found, today).is_some()).collect())
}

fn stretch_of(month: Date, days: &Range<i8>) -> Option<Days> {
    let length = month.days_in_month();
    let day = |index: i8| month.checked_add(index.days()).ok();
    Some(day(days.start.rem_euclid(length))?..day(days.end.min(length))?)
}

/// The latest such season that has begun, or with "last" the latest that is over.
fn season(found: &Match, today: Date) -> Option<Vec<Days>> {
    let month = found.slot("season")? as i8;
    let starts = years(found, today).filter_map(|year| Date::new(year, month, 1).ok());
    let mut seasons = starts.filter_map(|start| Some(start..start.checked_add(3.months()).ok()?));
    let days = seasons.find(|days| match found.value {
        0 => days.start <= today || year(found, today).is_some(),
        _ => days.end <= today,
    })?;
    one(days.start, days.end)
}

fn year(found: &Match, today: Date) -> Option<i16> {
    found.slot("year").or(found.slot("years-back").map(|back| today.year() - back))
}

/// The years that the phrase may mean, latest first.
fn years(found: &Match, today: Date) -> impl Iterator<Item = i16> {
    year(found, today).map_or(today.year() - YEARS_BACK..=today.year(), |year| year..=year).rev()
}

pub(super) fn zoned(days: Days, now: &ZonedDateTime) -> Option<Range<Timestamp>> {
    let midnight =
        |day: Date| Some(day.to_zoned_datetime(now.time_zone().clone()).ok()?.timestamp());
    Some(midnight(days.start)?..midnight(days.end)?)
}
