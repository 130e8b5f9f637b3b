//! Messages into which Hermes has expanded whole skills.

const INVOKED: &str = "[IMPORTANT: The user has invoked the \"";
const AUTO_LOADED: &str = "[IMPORTANT: The \"";
const SKIPPED: &str = "[IMPORTANT: The following skill(s) were listed for this job";
const INSTRUCTION: &str =
    "The user has provided the following instruction alongside the skill invocation: ";
const BUNDLE_INSTRUCTION: &str = "\nUser instruction: ";
const BUNDLE_SKILL: &str = "\n\n[Loaded as part of the ";
const RUNTIME_NOTE: &str = "\n\n[Runtime note:";

/// The user's own words in such a message. Adds the names of invoked skills to `skills`.
pub fn instruction<'a>(text: &'a str, skills: &mut Vec<String>) -> Option<&'a str> {
    let heading = text.lines().next()?;
    if heading.starts_with(AUTO_LOADED) && heading.contains("skill is auto-loaded") {
        // Nothing marks where the skill ends, so only the last paragraph is surely the user's.
        return text.rsplit("\n\n").next();
    }
    if !heading.starts_with(INVOKED) && !heading.starts_with(SKIPPED) {
        return None;
    }
    if let Some((names, _)) = heading.strip_prefix(INVOKED).and_then(|rest| rest.split_once('"')) {
        skills.extend(names.split(" /").map(|name| name.trim_start_matches('/').to_owned()));
    }
    // A bundle has the instruction ahead of its skills; a single skill has it after its body,
    // which may quote the marker.
    let words = if heading.contains(" skill bundle,") {
        before(text, BUNDLE_SKILL).split_once(BUNDLE_INSTRUCTION).map(|(_, words)| words)
    } else {
        text.rsplit_once(INSTRUCTION).map(|(_, words)| before(words, RUNTIME_NOTE))
    };
    Some(words.unwrap_or_default().trim())
}

fn before<'a>(text: &'a str, marker: &str) -> &'a str {
    text.split_once(marker).map_or(text, |(start, _)| start)
}
