//! C's `printf` for a format with at most one conversion, without allocating.

use super::number::{General, decimal_digits, show, truncate};
use arrayvec::ArrayString;
use std::fmt::{self, Write};

/// Pd cuts a formatted text at 1000 bytes, so no width or precision need go further.
const MAX_WIDTH: usize = 1000;

/// Holds the longest number: 39 digits, a point, and the greatest precision.
type Digits = ArrayString<{ MAX_WIDTH + 64 }>;

/// All but a number count as 0 where a number is wanted.
#[derive(Clone, Copy)]
pub enum Argument<'a> {
    Number(f32),
    Text(&'a str),
    Nothing,
}

/// What follows a `%`, such as `-08.3f`.
struct Conversion<'a> {
    flags: &'a str,
    width: usize,
    precision: Option<usize>,
    /// The size of a whole number, which `h` and `l` change.
    bits: u32,
    letter: char,
}

/// Fills the empty `out`, or fails if the format has more than one conversion. As in Pd, a format
/// that has none, or has `%s` and gets nothing, is copied as it is, `%%` included.
pub fn write(out: &mut String, format: &str, argument: Argument) -> fmt::Result {
    let (mut rest, mut used_letter) = (format, None);
    while let Some(percent) = rest.bytes().position(|byte| byte == b'%') {
        out.push_str(&rest[..percent]);
        rest = &rest[percent + 1..];
        match Conversion::read(rest) {
            Some(_) if used_letter.is_some() => return Err(fmt::Error),
            Some((conversion, after)) => {
                conversion.write(out, argument)?;
                (rest, used_letter) = (after, Some(conversion.letter));
            }
            None => {
                out.push('%');
                rest = rest.strip_prefix('%').unwrap_or(rest);
            }
        }
    }
    if matches!((used_letter, argument), (None, _) | (Some('s'), Argument::Nothing)) {
        out.clear();
        rest = format;
    }
    out.push_str(rest);
    out.truncate(out.floor_char_boundary(MAX_WIDTH - 1));
    Ok(())
}

fn take_while<'a>(text: &mut &'a str, wanted: impl Fn(u8) -> bool) -> &'a str {
    let taken;
    (taken, *text) = text.split_at(text.bytes().take_while(|byte| wanted(*byte)).count());
    taken
}

fn take_count(text: &mut &str) -> usize {
    let digits = take_while(text, |byte| byte.is_ascii_digit()).bytes();
    digits.fold(0, |count, digit| (10 * count + usize::from(digit - b'0')).min(MAX_WIDTH))
}

impl<'a> Conversion<'a> {
    /// Returns the text after it too.
    fn read(mut rest: &'a str) -> Option<(Self, &'a str)> {
        if let [letter @ (b'd' | b's'), ..] = rest.as_bytes() {
            return Some((
                Self {
                    flags: "",
                    width: 0,
                    precision: None,
                    bits: 32,
                    letter: char::from(*letter),
                },
                &rest[1..],
            ));
        }
        let text = &mut rest;
        let flags = take_while(text, |byte| matches!(byte, b'-' | b'+' | b' ' | b'#' | b'0'));
        let width = take_count(text);
        let has_point = !take_while(text, |byte| byte == b'.').is_empty();
        let precision = has_point.then(|| take_count(text));
        let bits = match take_while(text, |byte| matches!(byte, b'h' | b'l' | b'L')) {
            "" => 32,
            "h" => 16,
            "hh" => 8,
            _ => 64,
        };
        let mut letters = text.chars();
        let letter =
            letters.next().filter(|letter| "dsfgeFGEaAiuoxXcp".chars().any(|it| it == *letter))?;
        Some((Self { flags, width, precision, bits, letter }, letters.as_str()))
    }

    fn has(&self, flag: u8) -> bool {
        self.flags.bytes().any(|given| given == flag)
    }

    fn write(&self, out: &mut String, argument: Argument) -> fmt::Result {
        // The commonest conversions need no padding, and so no buffer.
        match (self.letter, self.flags, self.width, self.precision, argument) {
            ('s', "", 0, None, Argument::Text(text)) => out.push_str(text),
            ('d', "", 0, None, Argument::Number(number))
                if self.bits == 32 && truncate(number) >= 0 =>
            {
                out.extend(decimal_digits(truncate(number) as u32))
            }
            _ => return self.write_padded(out, argument),
        }
        Ok(())
    }

    fn write_padded(&self, out: &mut String, argument: Argument) -> fmt::Result {
        let (start, mut digits) = (out.len(), Digits::new());
        let number = if let Argument::Number(number) = argument { number } else { 0.0 };
        let mut may_fill_with_zeros = false;
        let body = match self.letter.to_ascii_lowercase() {
            's' => {
                let text = match argument {
                    Argument::Text(text) => text,
                    Argument::Nothing => "",
                    Argument::Number(_) => {
                        write!(digits, "{}", show(number.into()))?;
                        &digits
                    }
                };
                &text[..text.floor_char_boundary(self.precision.unwrap_or(usize::MAX))]
            }
            'c' => {
                digits.push(char::from(truncate(number) as u8));
                &digits
            }
            'e' | 'f' | 'g' => {
                may_fill_with_zeros = number.is_finite();
                out.push_str(self.sign(number.is_sign_negative()));
                self.decimal(&mut digits, number.abs().into())?;
                &digits
            }
            'a' => {
                may_fill_with_zeros = number.is_finite();
                out.push_str(self.sign(number.is_sign_negative()));
                out.push_str(if number.is_finite() { "0x" } else { "" });
                self.hexadecimal(&mut digits, number.abs().into())?;
                &digits
            }
            _ => {
                may_fill_with_zeros = self.precision.is_none();
                out.push_str(self.whole(&mut digits, number)?);
                &digits
            }
        };
        let gap = self.width.saturating_sub(out.len() - start + body.len());
        if self.has(b'-') {
            out.push_str(body);
            out.extend(std::iter::repeat_n(' ', gap));
        } else {
            let (place, filler) =
                if may_fill_with_zeros && self.has(b'0') { (out.len(), '0') } else { (start, ' ') };
            (0..gap).for_each(|_| out.insert(place, filler));
            out.push_str(body);
        }
        if self.letter.is_ascii_uppercase() {
            out[start..].make_ascii_uppercase();
        }
        Ok(())
    }

    fn sign(&self, is_negative: bool) -> &'static str {
        match (is_negative, self.has(b'+'), self.has(b' ')) {
            (true, ..) => "-",
            (_, true, _) => "+",
            (.., true) => " ",
            _ => "",
        }
    }

    /// Returns the sign or mark of the base that goes before the digits.
    fn whole(&self, digits: &mut Digits, number: f32) -> Result<&'static str, fmt::Error> {
        // Pd clamps to an int or a long, of which `h` then drops the upper bits.
        let (signed, unsigned) = match self.bits {
            64 => (number as i64, number as u64),
            _ => (i64::from(number as i32), u64::from(number as u32)),
        };
        let spare = 64 - self.bits;
        let (value, least) = (signed << spare >> spare, self.precision.unwrap_or(1));
        let bits = match self.letter {
            'd' | 'i' => value.unsigned_abs(),
            'p' => number as i64 as u64,
            _ => unsigned << spare >> spare,
        };
        let is_marked = self.has(b'#') && bits != 0;
        let prefix = match self.letter {
            'd' | 'i' => write!(digits, "{bits:0least$}").and(Ok(self.sign(value < 0))),
            'u' => write!(digits, "{bits:0least$}").and(Ok("")),
            'o' => write!(digits, "{bits:0least$o}")
                .and(Ok(if is_marked && !digits.starts_with('0') { "0" } else { "" })),
            'x' | 'X' => {
                write!(digits, "{bits:0least$x}").and(Ok(if is_marked { "0x" } else { "" }))
            }
            _ => write!(digits, "{bits:x}").and(Ok("0x")),
        };
        if bits == 0 && least == 0 {
            digits.clear();
        }
        prefix
    }

    /// What `%a` has after its `0x`. No f32 is subnormal as an f64.
    fn hexadecimal(&self, digits: &mut Digits, value: f64) -> fmt::Result {
        /// The places that the fraction of an f32 can fill.
        const PLACES: usize = 6;
        if !value.is_finite() {
            return write!(digits, "{}", General { value, digits: 1 });
        }
        let exponent = if value == 0.0 { 0 } else { (value.to_bits() >> 52) as i32 - 1023 };
        let scaled = |places: usize| value * 2_f64.powi(4 * places as i32 - exponent);
        let needed = || (0..PLACES).find(|&places| scaled(places).fract() == 0.0).unwrap_or(PLACES);
        let wanted = self.precision.unwrap_or_else(needed);
        let places = wanted.min(PLACES);
        write!(digits, "{:0width$x}", scaled(places).round_ties_even() as u64, width = places + 1)?;
        let rounded = *digits;
        let (first, fraction) = rounded.split_at(1);
        let point = if wanted > 0 || self.has(b'#') { "." } else { "" };
        digits.clear();
        write!(digits, "{first}{point}{fraction:0<wanted$}p{exponent:+}")
    }

    fn decimal(&self, digits: &mut Digits, value: f64) -> fmt::Result {
        let precision = self.precision.unwrap_or(6);
        let (letter, keeps_point) = (self.letter.to_ascii_lowercase(), self.has(b'#'));
        if !value.is_finite() || letter == 'g' && !keeps_point {
            return write!(digits, "{}", General { value, digits: precision });
        }
        let decimals = if letter == 'g' { precision.max(1) - 1 } else { precision };
        let mut scientific = Digits::new();
        write!(scientific, "{value:.decimals$e}")?;
        let (mantissa, exponent) = scientific.split_once('e').ok_or(fmt::Error)?;
        let exponent: isize = exponent.parse().map_err(|_| fmt::Error)?;
        let fixed_decimals = match letter {
            'f' => Some(decimals),
            'g' if exponent >= -4 => decimals.checked_add_signed(-exponent),
            _ => None,
        };
        let point = if keeps_point && fixed_decimals.unwrap_or(decimals) == 0 { "." } else { "" };
        match fixed_decimals {
            Some(decimals) => write!(digits, "{value:.decimals$}{point}"),
            None => write!(digits, "{mantissa}{point}e{exponent:+03}"),
        }
    }
}
