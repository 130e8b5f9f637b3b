//! Puts hidden values back into text that was edited in its masked form.

use clew_text::secrets::MASK;

/// `edited` with each mask replaced by the value that it stands for in `shown`, the masked form of
/// `written`; and those values. `None` if it is unclear which value a mask stands for.
pub(super) fn unmask<'a>(
    edited: &str,
    shown: &str,
    written: &'a str,
) -> Option<(String, Vec<&'a str>)> {
    if shown == written || !edited.contains(MASK) {
        return Some((edited.to_owned(), Vec::new()));
    }
    let hidden = hidden_values(shown, written)?;
    let (known, wanted) = (labels(shown), labels(edited));
    let mut values = Vec::new();
    for (at, label) in wanted.iter().enumerate() {
        let count = |labels: &[&str]| labels.iter().filter(|other| *other == label).count();
        let mut alike = known.iter().zip(&hidden).filter(|(other, _)| *other == label);
        values.push(match (&hidden[..], &wanted[..]) {
            (&[only], [_]) => only,
            _ if count(&known) == count(&wanted) => *alike.nth(count(&wanted[..at]))?.1,
            _ => return None,
        });
    }
    let pieces = edited.split(MASK).zip(values.iter().copied().chain([""]));
    Some((pieces.flat_map(|(text, value)| [text, value]).collect(), values))
}

/// The word before each mask, such as `API_KEY=`.
fn labels(text: &str) -> Vec<&str> {
    let before = text.match_indices(MASK).map(|(at, _)| &text[..at]);
    before.map(|text| text.split_whitespace().next_back().unwrap_or_default()).collect()
}

fn hidden_values<'a>(shown: &str, written: &'a str) -> Option<Vec<&'a str>> {
    let (shown, end) = shown.rsplit_once(MASK)?;
    let mut visible = shown.split(MASK);
    let mut rest = written.strip_prefix(visible.next()?)?.strip_suffix(end)?;
    let mut values = Vec::new();
    for piece in visible {
        let (value, after) = rest.split_once(piece)?;
        values.push(value);
        rest = after;
    }
    values.push(rest);
    Some(values)
}
