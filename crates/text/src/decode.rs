//! Text files as people save them.

use std::borrow::Cow;

use encoding_rs::{Encoding, UTF_8, UTF_16BE, UTF_16LE, WINDOWS_1252};

/// Reads UTF-8, UTF-16 or Windows-1252, without any byte-order mark and with `\n` line ends.
pub fn decode(bytes: &[u8]) -> String {
    let (encoding, mark_length) = Encoding::for_bom(bytes).unwrap_or_else(|| (guess(bytes), 0));
    let (text, _) = encoding.decode_without_bom_handling(&bytes[mark_length..]);
    // An editor that takes the mark for text saves a second one in front of it.
    with_unix_line_ends(text.trim_start_matches('\u{feff}')).into_owned()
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
    fn one_damaged_byte_spares_the_rest() {
        assert_eq!(decode(&["计划".as_bytes(), b"\xff"].concat()), "计划\u{fffd}");
        assert_eq!(decode(b""), "");
    }
}
