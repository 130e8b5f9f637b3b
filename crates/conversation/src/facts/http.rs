//! Requests that a server refused. Clients such as `curl` exit with 0 all the same.

use std::sync::LazyLock;

use clew_text::pattern;
use regex::Regex;

/// An object with more fields is a record, which may well describe some other failure.
const MAX_ERROR_FIELDS: usize = 8;
const REASONS: &str = "Bad Request|Unauthorized|Forbidden|(?:page )?Not Found|Method Not Allowed\
    |Too Many Requests|Internal Server Error|Bad Gateway|Service Unavailable|Gateway Time-?out\
    |Bad credentials|Requires authentication|Not authenticated|Access ?Denied";

/// A header, or what `--write-out '%{http_code}'` is commonly made to print.
static STATUS: LazyLock<Regex> = LazyLock::new(|| {
    pattern(
        r"(?mix) ^ [<\ ]* HTTP/[0-9.]+ \ ([1-5])[0-9]{2} .*
        | ^ (?: (?: http | status | code ) [\ _:=]* )+ ([1-5])[0-9]{2} $",
    )
});
static BARE_STATUS: LazyLock<Regex> = LazyLock::new(|| pattern(r"(?m)(?:^|[}>])([1-5])[0-9]{2}$"));

/// The client's own complaint, or an error page.
static ERROR_TEXT: LazyLock<Regex> = LazyLock::new(|| {
    let source = r"(?mix)
        # Error 23 only says that `head` had seen enough.
          ^curl:\ \( (?: [0-9] | [013-9][0-9] | 2[0-24-9] ) \) .*
        | ^gh:\ .* \(HTTP\ [45][0-9]{2}\)
        | ^[0-9:\ -]+ ERROR\ [45][0-9]{2}: .*
        | \A (?: [45][0-9]{2} :?\ )? (?-x:REASON) $
        | <title> [45][0-9]{2} [\ :-]+ (?-x:REASON)
        | <Error> \s* <Code> [^<]*
        | <pre>Cannot\ [A-Z]+\ /[^<]*";
    pattern(&source.replace("REASON", REASONS))
});

static ERROR_FIELD: LazyLock<Regex> = LazyLock::new(|| {
    let source = r#"(?ix) [{,] \s* " (?:
          (?: errors? | error_?message ) " \s*:\s* (?: "[^"] | true | [\[{]… )
        | (?: status | status_?code | code ) " \s*:\s* "? (?: [45][0-9]{2} [",\s}] | error" )
        | (?: ok | success ) " \s*:\s* false
        | (?: message | detail ) " \s*:\s* " (?: [45][0-9]{2} \s )? (?-x:REASON) )"#;
    pattern(&source.replace("REASON", REASONS))
});

/// The part of the output of some `requests` that shows a refusal. `prints_status` says that a
/// bare number is one.
pub fn refusal(output: &str, requests: usize, prints_status: bool) -> Option<&str> {
    // After a redirect or a challenge, the last status counts.
    let bare = || BARE_STATUS.captures_iter(output).last().filter(|_| prints_status);
    let status = STATUS.captures_iter(output).last().or_else(bare).and_then(|found| {
        let class = found.get(1).or(found.get(2))?.as_str();
        matches!(class, "4" | "5").then_some(found.get(0)?.as_str().trim_start_matches(['}', '>']))
    });
    // More objects than requests are the items of a list.
    let objects = objects(output);
    let body = objects.last().filter(|(_, outline)| {
        objects.len() <= requests
            && outline.matches("\":").count() <= MAX_ERROR_FIELDS
            && ERROR_FIELD.is_match(outline)
    });
    body.map(|(text, _)| *text).or(status).or_else(|| Some(ERROR_TEXT.find(output)?.as_str()))
}

/// The JSON objects that start a line, each with its outline: the text with `…` for what is nested.
/// They are not parsed, since they may be cut short and have had their escapes resolved.
fn objects(output: &str) -> Vec<(&str, String)> {
    let (mut objects, mut outline) = (Vec::new(), String::new());
    let (mut start, mut depth) = (0, 0_usize);
    for (at, c) in output.char_indices() {
        if depth == 0 {
            if c != '{' || !(at == 0 || output[..at].ends_with(['\n', '\r', '}'])) {
                continue;
            }
            start = at;
        }
        depth -= usize::from(matches!(c, '}' | ']'));
        if depth <= 1 {
            outline.push(c);
        } else if !c.is_whitespace() && !outline.ends_with('…') {
            outline.push('…');
        }
        depth += usize::from(matches!(c, '{' | '['));
        if depth == 0 {
            objects.push((&output[start..=at], std::mem::take(&mut outline)));
        }
    }
    objects.extend((depth > 0).then(|| (&output[start..], outline)));
    objects
}
