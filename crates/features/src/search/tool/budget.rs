//! Makes any result fit one budget, by measuring it rather than by estimating.

use std::ops::RangeInclusive;

use anyhow::{Result, bail};
use serde_json::Value;

/// The search for the longest texts that fit stops this close to them.
const PRECISION: usize = 16;

/// Renders the first of `layouts` that fits with texts of the least length in `text_chars`, then
/// lets its texts grow as far as they fit.
pub fn fit<Layout: Copy>(
    budget: usize,
    layouts: impl IntoIterator<Item = Layout>,
    text_chars: RangeInclusive<usize>,
    render: impl Fn(Layout, usize) -> Value,
) -> Result<Value> {
    for layout in layouts {
        let fitting = |chars| Some(render(layout, chars)).filter(|result| size(result) <= budget);
        let (mut fits, mut too_many) = (*text_chars.start(), *text_chars.end());
        if let Some(whole) = fitting(too_many) {
            return Ok(whole);
        }
        let Some(mut best) = fitting(fits) else { continue };
        while too_many > fits + PRECISION {
            let middle = fits.midpoint(too_many);
            match fitting(middle) {
                Some(result) => (best, fits) = (result, middle),
                None => too_many = middle,
            }
        }
        return Ok(best);
    }
    bail!(
        "even the shortest form of this result is over {budget} characters: raise search.max_chars"
    )
}

/// Its length as the compact JSON that the model gets.
pub fn size(value: &Value) -> usize {
    value.to_string().chars().count()
}
