//! Numbers with all their digits, where Pd shows six.

use std::fmt::{self, Display, LowerExp};

/// Shows the fewest digits that give this very number. It does not allocate.
pub struct Digits(pub f64);

fn spell(out: &mut fmt::Formatter<'_>, value: impl Display + LowerExp, size: f64) -> fmt::Result {
    if size == 0.0 || (1e-5..1e16).contains(&size) {
        write!(out, "{value}")
    } else {
        write!(out, "{value:e}")
    }
}

impl Display for Digits {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (value, size) = (self.0, self.0.abs());
        // Boxes compute in 32 bits, but a whole number keeps all its digits.
        let is_single = f64::from(value as f32) == value && (value.fract() != 0.0 || size >= 1e16);
        if is_single { spell(out, value as f32, size) } else { spell(out, value, size) }
    }
}
