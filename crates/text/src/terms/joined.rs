//! Words that punctuation binds into one name: paths, flags, versions, `C++`.

use std::ops::Range;

/// Longer names are not typed into a search. Their segments are still kept.
const LONGEST_WHOLE: usize = 96;

/// Whether the sign can bind two words into one name.
#[inline]
pub fn is_joint(sign: char) -> bool {
    matches!(sign, '_' | '-' | '.' | '/' | '\\' | ':' | '@')
}

/// How many of these bytes could join two words, as `::` does. An ellipsis joins nothing.
pub(super) fn joint_length(bytes: &[u8]) -> usize {
    let length = bytes.iter().take(4).take_while(|&&byte| is_joint(byte.into())).count();
    if matches!(&bytes[..length], b".." | b"..." | b"--" | b"---" | [_, _, _, _]) {
        0
    } else {
        length
    }
}

/// Reports the ranges worth finding whole, for one word or for `several` joined ones.
pub(super) fn each_whole(
    text: &str,
    words: Range<usize>,
    several: bool,
    mut report: impl FnMut(Range<usize>),
) {
    let bytes = text.as_bytes();
    let mut report = |range: Range<usize>| {
        if range.len() <= LONGEST_WHOLE {
            report(range);
        }
    };
    let signed = words.start - sign_before(&bytes[..words.start])
        ..words.end + sign_after(&bytes[words.end..]);
    if signed != words {
        report(signed);
    }
    if !several {
        return;
    }
    let is_version = matches!(bytes[words.clone()], [b'v' | b'V', b'0'..=b'9', ..]);
    report(words.start + usize::from(is_version)..words.end);
    for segment in split(bytes, words.clone(), b"/\\:@") {
        if segment != words && is_joined(&bytes[segment.clone()]) {
            report(segment.clone());
        }
        for name in split(bytes, segment.clone(), b".") {
            if name != segment && is_joined(&bytes[name.clone()]) {
                report(name);
            }
        }
    }
}

/// The length of the sign that opens a flag, a dot file, a ticket number or a variable.
fn sign_before(before: &[u8]) -> usize {
    let (rest, length) = match before {
        [rest @ .., b'-', b'-'] => (rest, 2),
        [rest @ .., b'-' | b'.' | b'#' | b'$' | b'@'] => (rest, 1),
        _ => return 0,
    };
    let stands_free =
        rest.last().is_none_or(|byte| !byte.is_ascii() || b" \t\n([`'\"".contains(byte));
    if stands_free { length } else { 0 }
}

fn sign_after(after: &[u8]) -> usize {
    match after {
        [b'+', b'+', ..] => 2,
        [b'#' | b'%', rest @ ..] if !rest.first().is_some_and(u8::is_ascii_alphanumeric) => 1,
        _ => 0,
    }
}

fn is_joined(name: &[u8]) -> bool {
    name.len() > 2 && name[1..name.len() - 1].iter().any(|byte| b"_-.".contains(byte))
}

fn split<'a>(
    bytes: &'a [u8],
    range: Range<usize>,
    separators: &'a [u8],
) -> impl Iterator<Item = Range<usize>> + 'a {
    let mut start = range.start;
    bytes[range].split(|byte| separators.contains(byte)).map(move |piece| {
        let range = start..start + piece.len();
        start = range.end + 1;
        range
    })
}
