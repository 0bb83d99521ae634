//! A list of shapes in a canvas's own units, which never grows beyond its capacity.

use std::fmt;

const TEXT_BYTES_PER_POINT: usize = 4;

/// Pd's colors have a decimal digit each for red, green and blue.
#[derive(Clone, Copy, PartialEq)]
pub struct Color(u16);

impl Color {
    pub fn of(number: f64) -> Self {
        Self(number as u16)
    }
}

impl fmt::Display for Color {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let digits = [self.0 / 100, self.0 / 10 % 10, self.0 % 10];
        let [red, green, blue] = digits.map(|digit| (digit * 32).min(255));
        write!(out, "#{red:02x}{green:02x}{blue:02x}")
    }
}

#[derive(Clone, Copy, PartialEq)]
pub enum Form {
    /// A line, or with a fill a closed outline. The width is in pixels.
    Path { is_smooth: bool, fill: Option<Color>, width: f32 },
    /// A level bar from each point. It is `length` units long, or else a dot.
    Bars { length: Option<f32>, width: f32 },
    /// The next bytes of [`Shapes::text`], at one point.
    Text { bytes: u32 },
}

#[derive(Clone, Copy, PartialEq)]
pub struct Shape {
    pub form: Form,
    pub color: Color,
    /// How many of the next points are its own.
    pub points: u32,
}

#[derive(PartialEq)]
pub struct Shapes {
    pub all: Vec<Shape>,
    pub points: Vec<[f32; 2]>,
    pub text: String,
    pub is_cut_short: bool,
    pub capacity: usize,
}

/// Keeps a list equal to its copy, which NaN would not.
pub fn finite(number: f64) -> f32 {
    Some(number as f32).filter(|number| number.is_finite()).unwrap_or(0.0)
}

impl Shapes {
    pub fn with_capacity(capacity: usize) -> Self {
        Self {
            all: Vec::with_capacity(capacity / 2),
            points: Vec::with_capacity(capacity),
            text: String::with_capacity(capacity * TEXT_BYTES_PER_POINT),
            is_cut_short: false,
            capacity,
        }
    }

    pub fn clear(&mut self) {
        self.all.clear();
        self.points.clear();
        self.text.clear();
        self.is_cut_short = false;
    }

    /// Adds a shape of at least one point. `None` if the whole of it does not fit.
    pub fn add(
        &mut self,
        form: Form,
        color: Color,
        count: usize,
        mut point: impl FnMut(usize) -> [f64; 2],
    ) -> Option<()> {
        (self.all.len() + self.points.len() + count < self.capacity).then_some(())?;
        if count > 0 {
            self.all.push(Shape { form, color, points: count as u32 });
            self.points.extend((0..count).map(|index| point(index).map(finite)));
        }
        Some(())
    }
}

/// Appends to a string up to a length, and then fails.
pub struct BoundedText<'a> {
    pub text: &'a mut String,
    pub limit: usize,
}

impl fmt::Write for BoundedText<'_> {
    fn write_str(&mut self, more: &str) -> fmt::Result {
        let end = more.floor_char_boundary(self.limit.saturating_sub(self.text.len()));
        self.text.push_str(&more[..end]);
        if end == more.len() { Ok(()) } else { Err(fmt::Error) }
    }
}
