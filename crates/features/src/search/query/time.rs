//! How well a turn's time fits the times that a query names.

use clew_text::dates::Mention;

const DAY: f32 = 86_400.0;
/// People misplace things by a day or two, and by more in a longer period.
const LEAST_SLACK: f32 = 2.0 * DAY;
const SLACK_SHARE: f32 = 0.25;
/// The fit just outside a period.
const NEAR: f32 = 0.6;
/// The fit of the same date in an earlier year than the latest possible.
const EARLIER_YEAR: f32 = 0.9;
/// The fit of a month or weekday that may only be a name.
const UNCERTAIN: f32 = 0.3;

pub struct Times(Vec<Period>);

struct Period {
    start: i64,
    end: i64,
    fit: f32,
}

impl Times {
    /// A turn that fits this well was in a time that the query surely names.
    pub const INSIDE: f32 = EARLIER_YEAR;

    pub fn new(mentions: &[Mention]) -> Self {
        let periods = mentions.iter().take(4).flat_map(|mention| {
            mention.periods.iter().enumerate().map(|(years_back, period)| Period {
                start: period.start.as_second(),
                end: period.end.as_second(),
                fit: if years_back > 0 { EARLIER_YEAR } else { 1.0 }
                    * if mention.certain { 1.0 } else { UNCERTAIN },
            })
        });
        Self(periods.collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// The most that any time can get.
    pub fn best_fit(&self) -> f32 {
        self.0.iter().map(|period| period.fit).fold(0.0, f32::max)
    }

    /// From 0 to 1, for a time in seconds.
    pub fn fit(&self, at: i64) -> f32 {
        let fit = |period: &Period| {
            let outside = (period.start - at).max(at - period.end + 1) as f32;
            let slack = ((period.end - period.start) as f32 * SLACK_SHARE).max(LEAST_SLACK);
            period.fit * if outside <= 0.0 { 1.0 } else { NEAR * (1.0 - outside / (2.0 * slack)) }
        };
        self.0.iter().map(fit).fold(0.0, f32::max)
    }
}
