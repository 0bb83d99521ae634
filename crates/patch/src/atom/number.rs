//! Pd's number syntax, and C's `%g`, which is how Pd writes numbers.

use arrayvec::ArrayString;
use std::fmt::{self, Write};

/// Reads what Pd takes for a number. A leading `+`, `inf` and `nan` are symbols there.
pub fn parse(text: &str) -> Option<f64> {
    let unsigned = text.strip_prefix('-').unwrap_or(text);
    unsigned
        .starts_with(|first: char| first.is_ascii_digit() || first == '.')
        .then(|| text.parse().ok())?
}

/// Reads the number that a text starts with, as C's `strtod` does: `1.5dB`, `+2`, `0x1f`, `inf`.
pub fn parse_start(text: &str) -> Option<f64> {
    let text = text.trim_ascii_start();
    let unsigned = text.strip_prefix(['-', '+']).unwrap_or(text);
    let hex = unsigned.strip_prefix("0x").or_else(|| unsigned.strip_prefix("0X")).unwrap_or("");
    let digits = hex.chars().map_while(|letter| letter.to_digit(16)).map(f64::from);
    let size = digits.reduce(|sum, digit| sum * 16.0 + digit).or_else(|| {
        let ends = (1..=unsigned.len().min(64)).rev().filter(|_| !unsigned.starts_with(['-', '+']));
        ends.filter_map(|end| unsigned.get(..end)).find_map(|start| start.parse().ok())
    })?;
    Some(if text.starts_with('-') { -size } else { size })
}

/// Up to here, a message holds every whole number.
pub const MAX_WHOLE: f64 = (1_u64 << f64::MANTISSA_DIGITS) as f64;

#[inline]
fn is_whole(value: f64) -> bool {
    value.abs() < MAX_WHOLE && value as i64 as f64 == value
}

/// What a number in a file stands for: a whole one keeps its digits, and any other rounds to f32, as in Pd.
pub fn as_loaded(value: f64) -> f64 {
    if is_whole(value) { value } else { f64::from(value as f32) }
}

/// Whether two numbers name the same thing. Whole ones must have the same digits, and others the same f32.
#[inline(always)]
pub fn are_equal(one: f64, other: f64) -> bool {
    one as f32 == other as f32 && (one == other || may_differ(one, other))
}

/// For two numbers that round alike. Pd writes six digits, so beyond the IDs of 32 bits, a number like 1e+11
/// still matches what arithmetic makes of it.
#[cold]
fn may_differ(one: f64, other: f64) -> bool {
    let is_rounding_of = |rounded: f64, written: f64| {
        let size = written.abs() as u64;
        size > u32::MAX.into()
            && size.is_multiple_of(10_u64.pow(size.ilog10() - 5))
            && f64::from(written as f32) == rounded
    };
    !is_whole(one) || !is_whole(other) || is_rounding_of(one, other) || is_rounding_of(other, one)
}

/// Drops the fraction as Pd does on x86, where NaN and all that is out of range give the lowest value.
#[inline]
pub fn truncate(value: f32) -> i32 {
    if value < 2_147_483_648.0 { value as i32 } else { i32::MIN }
}

/// Like [`truncate`], to 64 bits.
#[inline]
pub fn truncate_wide(value: f32) -> i64 {
    if value < i64::MAX as f32 { value as i64 } else { i64::MIN }
}

/// The decimal digits of a number, at a fraction of the cost of `write!`.
#[inline]
pub fn decimal_digits(mut value: u32) -> impl ExactSizeIterator<Item = char> {
    let (mut digits, mut start) = ([0; 10], 10);
    while value > 0 || start == digits.len() {
        start -= 1;
        (digits[start], value) = ((value % 10) as u8, value / 10);
    }
    (start..digits.len()).map(move |index| char::from(b'0' | digits[index] & 15))
}

/// Shows a number as `%.{digits}g` does, without allocating.
pub struct General {
    pub value: f64,
    pub digits: usize,
}

/// Shows a number as Pd does: rounded to f32, then to six significant digits.
pub fn show(value: f64) -> General {
    General { value: f64::from(value as f32), digits: 6 }
}

impl General {
    /// The number, if it is shown as a whole one other than zero.
    #[inline]
    fn whole(&self) -> Option<i32> {
        let whole = self.value as i32;
        let digits = whole.unsigned_abs().checked_ilog10()? as usize + 1;
        (f64::from(whole) == self.value && digits <= self.digits.max(1)).then_some(whole)
    }

    #[inline]
    pub fn append_to(&self, text: &mut String) {
        match self.whole() {
            Some(whole @ 0..) => text.extend(decimal_digits(whole as u32)),
            // Writing to a string cannot fail.
            _ => _ = write!(text, "{self}"),
        }
    }
}

impl fmt::Display for General {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { value, digits } = *self;
        if !value.is_finite() {
            let sign = if value.is_sign_negative() { "-" } else { "" };
            return write!(out, "{sign}{}", if value.is_nan() { "nan" } else { "inf" });
        }
        let decimals = digits.clamp(1, 40) - 1;
        if let Some(whole) = self.whole() {
            return write!(out, "{whole}");
        }
        let mut text = ArrayString::<64>::new();
        write!(text, "{value:.decimals$e}")?;
        let (mantissa, exponent) = text.split_once('e').ok_or(fmt::Error)?;
        let exponent: i32 = exponent.parse().map_err(|_| fmt::Error)?;
        if exponent < -4 || exponent > decimals as i32 {
            return write!(out, "{}e{exponent:+03}", without_trailing_zeros(mantissa));
        }
        text.clear();
        write!(text, "{value:.*}", (decimals as i32 - exponent) as usize)?;
        out.write_str(without_trailing_zeros(&text))
    }
}

fn without_trailing_zeros(text: &str) -> &str {
    if text.contains('.') { text.trim_end_matches('0').trim_end_matches('.') } else { text }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_plain_decimals_are_numbers() {
        for (text, value) in [("1", 1.0), ("-.5", -0.5), ("2.", 2.0), ("1e+3", 1e3), ("1E-2", 0.01)]
        {
            assert_eq!(parse(text), Some(value), "{text}");
        }
        for text in ["", "-", ".", "+1", "1e", "e1", "inf", "-nan", "0x10", "1.2.3", "--1", "1_0"] {
            assert_eq!(parse(text), None, "{text}");
        }
    }

    #[test]
    fn numbers_are_written_as_printf_does() {
        let cases = [
            (0.0, "0"),
            (-0.0, "-0"),
            (100_000.0, "100000"),
            (-999_999.0, "-999999"),
            (1e6, "1e+06"),
            (999_999.5, "1e+06"),
            (1_234_567.0, "1.23457e+06"),
            (0.0001, "0.0001"),
            (0.00001, "1e-05"),
            (0.1, "0.1"),
            (f64::NEG_INFINITY, "-inf"),
        ];
        for (value, text) in cases {
            assert_eq!(show(value).to_string(), text);
        }
    }
}
