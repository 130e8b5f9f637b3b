//! What an unquoted scalar means in YAML 1.1.

use serde_json::{Number, Value};

pub(crate) fn resolve(text: &str) -> Value {
    match text {
        "" | "~" | "null" | "Null" | "NULL" => Value::Null,
        "yes" | "Yes" | "YES" | "true" | "True" | "TRUE" | "on" | "On" | "ON" => Value::Bool(true),
        "no" | "No" | "NO" | "false" | "False" | "FALSE" | "off" | "Off" | "OFF" => {
            Value::Bool(false)
        }
        _ => number(text).map_or_else(|| text.into(), Value::Number),
    }
}

fn number(text: &str) -> Option<Number> {
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    if !unsigned.starts_with(|first: char| first.is_ascii_digit() || first == '.') {
        return None;
    }
    let sign = if text.starts_with('-') { -1 } else { 1 };
    let digits = unsigned.replace('_', "");
    if digits.contains('.') {
        let signed_exponent =
            digits.split_once(['e', 'E']).is_none_or(|(_, power)| power.starts_with(['+', '-']));
        let magnitude: f64 = digits.parse().ok().filter(|_| signed_exponent)?;
        return Number::from_f64(f64::from(sign) * magnitude);
    }
    Number::from_i128(i128::from(sign) * i128::from(integer(&digits)?))
}

fn integer(digits: &str) -> Option<u64> {
    let in_radix = |digits: &str, radix| {
        u64::from_str_radix(digits, radix).ok().filter(|_| !digits.starts_with('+'))
    };
    if let Some(hexadecimal) = digits.strip_prefix("0x") {
        in_radix(hexadecimal, 16)
    } else if let Some(binary) = digits.strip_prefix("0b") {
        in_radix(binary, 2)
    } else if digits.starts_with('0') {
        in_radix(digits, 8)
    } else {
        // `1:30` is ninety.
        let mut places = digits.split(':');
        let first = in_radix(places.next()?, 10)?;
        places.try_fold(first, |sum, place| {
            let sixtieths = in_radix(place, 10).filter(|&value| value < 60 && place.len() <= 2)?;
            sum.checked_mul(60)?.checked_add(sixtieths)
        })
    }
}
