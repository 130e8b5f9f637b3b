//! Text files as people save them.

use std::borrow::Cow;
use std::collections::HashMap;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Reads UTF-8, UTF-16 or Windows-1252, without any byte-order mark and with `\n` line ends.
pub fn decode(bytes: &[u8]) -> String {
    let (encoding, mark_length) = encoding_of(bytes);
    let (text, _) = encoding.decode_without_bom_handling(&bytes[mark_length..]);
    // An editor that takes the mark for text saves a second one in front of it.
    with_unix_line_ends(text.trim_start_matches('\u{feff}')).into_owned()
}

/// Saves `after` in place of `before`, which is a reading of `saved` with the same lines.
///
/// Lines that stay keep their bytes. New ones get the file's encoding and line ends.
/// `None` if that encoding lacks one of their characters.
pub fn revise(saved: &[u8], before: &str, after: &str) -> Option<Vec<u8>> {
    let (encoding, mark_length) = encoding_of(saved);
    let (mark, saved) = saved.split_at(mark_length);
    let mut revised = mark.to_vec();
    if encoding == UTF_16LE || encoding == UTF_16BE {
        let (narrow, _) = encoding.decode_without_bom_handling(saved);
        let narrow = revise_lines(narrow.as_bytes(), UTF_8, before, after)?;
        let order = if encoding == UTF_16LE { u16::to_le_bytes } else { u16::to_be_bytes };
        revised.extend(String::from_utf8_lossy(&narrow).encode_utf16().flat_map(order));
    } else {
        revised.extend(revise_lines(saved, encoding, before, after)?);
    }
    Some(revised)
}

fn revise_lines(
    saved: &[u8],
    encoding: &'static Encoding,
    before: &str,
    after: &str,
) -> Option<Vec<u8>> {
    let mut rest = saved;
    while let Some(unmarked) = rest.strip_prefix("\u{feff}".as_bytes()) {
        rest = unmarked;
    }
    let mut revised = saved[..saved.len() - rest.len()].to_vec();
    let lines: Vec<_> = std::iter::from_fn(|| take_line(&mut rest)).collect();
    let [old, new] = [before, after].map(|text| text.split_inclusive('\n').collect::<Vec<_>>());
    let head = old.iter().zip(&new).take_while(|(old, new)| old == new).count();
    let ends = old[head..].iter().rev().zip(new[head..].iter().rev());
    let tail = ends.take_while(|(old, new)| old == new).count();

    let nearby = lines.iter().take(head + 1).rev().map(|(_, end)| *end).find(|end| !end.is_empty());
    // Between two changes, a line is known by its text.
    let between: HashMap<_, _> = (head..old.len() - tail).map(|at| (old[at], at)).collect();
    for (at, line) in new.iter().enumerate() {
        let kept = match new.len() - at {
            _ if at < head => Some(at),
            left if left <= tail => Some(old.len() - left),
            _ => between.get(line).copied(),
        };
        if let Some((text, end)) = kept.and_then(|at| lines.get(at)) {
            revised.extend(text.iter().chain(*end));
            continue;
        }
        let (text, _, lacks_character) = encoding.encode(line.trim_end_matches('\n'));
        if lacks_character {
            return None;
        }
        revised.extend(&*text);
        if line.ends_with('\n') {
            revised.extend(nearby.unwrap_or(b"\n"));
        }
    }
    Some(revised)
}

/// A line's text, and its end.
fn take_line<'a>(rest: &mut &'a [u8]) -> Option<(&'a [u8], &'a [u8])> {
    if rest.is_empty() {
        return None;
    }
    let length = rest.iter().position(|byte| b"\r\n".contains(byte)).unwrap_or(rest.len());
    let (text, after) = rest.split_at(length);
    let end =
        ["\r\r\n", "\r\n", "\r", "\n"].into_iter().find(|it| after.starts_with(it.as_bytes()));
    let (end, after) = after.split_at(end.map_or(0, str::len));
    *rest = after;
    Some((text, end))
}

/// With the length of the byte-order mark.
fn encoding_of(bytes: &[u8]) -> (&'static Encoding, usize) {
    Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0))
}

/// `chardetng` and `charset-normalizer-rs` miss UTF-16 without a mark, garble UTF-8 that has one
/// damaged byte, and misread short Western text: `Tromsø` becomes `Tromsų` or `Troms°`.
fn guess(bytes: &[u8]) -> &'static Encoding {
    // Spaces, line ends and Latin letters put zeros in every second byte of UTF-16.
    let zeros = |offset| bytes.iter().skip(offset).step_by(2).filter(|&&byte| byte == 0).count();
    let (even, odd) = (zeros(0), zeros(1));
    if bytes.len().is_multiple_of(2) && even.abs_diff(odd) * 16 > bytes.len() {
        return if odd > even { UTF_16LE } else { UTF_16BE };
    }
    // One damaged byte must not garble the rest of a UTF-8 file.
    let (mut multibyte, mut damaged) = (0, 0);
    for chunk in bytes.utf8_chunks() {
        multibyte += chunk.valid().chars().filter(|c| !c.is_ascii()).count();
        damaged += usize::from(!chunk.invalid().is_empty());
    }
    if damaged > multibyte { WINDOWS_1252 } else { UTF_8 }
}

fn with_unix_line_ends(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const CLEAN: &str = "name: café\nnote: “so”\n";

    #[test]
    fn every_way_of_saving_reads_alike() {
        let marked = format!("\u{feff}{CLEAN}");
        let little = |text: &str| text.encode_utf16().flat_map(u16::to_le_bytes).collect();
        let big = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect();
        let files: [Vec<u8>; 10] = [
            CLEAN.into(),
            marked.clone().into(),
            format!("\u{feff}{marked}").into(),
            CLEAN.replace('\n', "\r\n").into(),
            CLEAN.replace('\n', "\r").into(),
            little(&marked),
            big(&marked),
            little(CLEAN),
            big(CLEAN),
            WINDOWS_1252.encode(CLEAN).0.into(),
        ];
        for file in files {
            assert_eq!(decode(&file), CLEAN, "{file:?}");
        }
    }

    #[test]
    fn a_revision_keeps_the_bytes_of_every_other_line() {
        let revised = |saved: &[u8], new: &str| {
            let before = decode(saved);
            revise(saved, &before, &before.replace("old", new))
        };
        let wide = |text: &str| text.encode_utf16().flat_map(u16::to_be_bytes).collect::<Vec<_>>();

        assert_eq!(revised(b"\xe9\nold\r\nb\rc", "ü\nx").unwrap(), b"\xe9\n\xfc\r\nx\r\nb\rc");
        assert_eq!(revised(&wide("\u{feff}a\r\nold"), "计").unwrap(), wide("\u{feff}a\r\n计"));
        assert_eq!(revised(b"\xe9\nold\n", "计"), None);
    }

    #[test]
    fn one_damaged_byte_spares_the_rest() {
        assert_eq!(decode(&["计划".as_bytes(), b"\xff"].concat()), "计划\u{fffd}");
        assert_eq!(decode(b""), "");
    }
}
