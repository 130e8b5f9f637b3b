//! The summary that compaction leaves in place of older turns.

const OPENINGS: [&str; 3] = ["[CONTEXT COMPACTION — ", "[CONTEXT COMPACTION]", LEGACY_OPENING];
const LEGACY_OPENING: &str = "[CONTEXT SUMMARY]:";
const END: &str = "--- END OF CONTEXT SUMMARY";
const MERGED_START: &str = "[PRIOR CONTEXT";
const MERGED_MIDDLE: &str = "[END OF PRIOR CONTEXT — COMPACTION SUMMARY BELOW]";

/// The summary in this text, and the message that it was merged with, if any.
pub fn split(text: &str) -> Option<(&str, &str)> {
    if text.starts_with(MERGED_START) {
        let (message, summary) = text.split_once(MERGED_MIDDLE)?;
        return Some((body(summary.trim_start()).0, after_first_line(message)));
    }
    OPENINGS.iter().any(|opening| text.starts_with(opening)).then(|| body(text))
}

/// Drops the line of instructions that a summary opens with, and splits at its end mark: the last
/// one, since a summary may quote anything.
fn body(text: &str) -> (&str, &str) {
    let (summary, rest) = text.rsplit_once(END).unwrap_or((text, ""));
    let summary = summary.trim();
    let own_lines = summary.split_once('\n').map(|(_, lines)| lines);
    (summary.strip_prefix(LEGACY_OPENING).or(own_lines).unwrap_or(summary), after_first_line(rest))
}

fn after_first_line(text: &str) -> &str {
    text.split_once('\n').map_or("", |(_, rest)| rest.trim())
}
