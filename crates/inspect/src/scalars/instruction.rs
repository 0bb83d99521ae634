//! Reads the arguments of a drawing instruction, without allocating.

use santoor_messages::scalar_view::{DrawInstruction, RecordView};
use santoor_patch::atom::{Atom, Symbol, Symbols};

/// As many as Pd draws of one polygon or curve.
const MAX_POINTS: usize = 100;
pub const MAX_COORDINATES: usize = 2 * MAX_POINTS;
pub const STYLE_POINTS: f64 = 0.0;
const STYLE_POLYGON: f64 = 1.0;
pub const STYLE_CURVE: f64 = 2.0;

/// A field's name, and the ranges in `NAME(LOW:HIGH)(LOW:HIGH)` that its values are scaled from and to.
#[derive(Clone, Copy)]
pub struct Field {
    pub name: Symbol,
    ranges: Option<[[f32; 2]; 2]>,
}

impl Field {
    const fn named(name: &str) -> Self {
        Self { name: Symbol::of(name), ranges: None }
    }

    /// With one range, values are only clipped to it.
    fn parse(text: &str) -> Self {
        let Some((name, rest)) = text.split_once('(').filter(|(_, rest)| rest.contains(')')) else {
            return Self::named(text);
        };
        let mut ranges = rest.split('(').map(|range| {
            let (low, high) = range.strip_suffix(')')?.split_once(':')?;
            Some([low.parse().ok()?, high.parse().ok()?])
        });
        let from = ranges.next().flatten().filter(|[low, high]| low != high);
        let to = ranges.next().unwrap_or(from);
        Self { ranges: from.zip(to).map(<[_; 2]>::from), ..Self::named(name) }
    }

    pub fn scale(&self, value: f64) -> f64 {
        let Some(ranges) = self.ranges else { return value };
        let [[low, high], [start, end]] = ranges.map(|range| range.map(f64::from));
        start + (end - start) * ((value - low) / (high - low)).clamp(0.0, 1.0)
    }
}

#[derive(Clone, Copy)]
pub enum Operand {
    Constant(f64),
    Field(Field),
}

impl Operand {
    pub fn number(&self, record: &RecordView) -> f64 {
        match self {
            Self::Constant(number) => *number,
            Self::Field(field) => record.number(field.name),
        }
    }

    /// Only coordinates are scaled.
    pub fn coordinate(&self, record: &RecordView) -> f64 {
        match self {
            Self::Constant(number) => *number,
            Self::Field(field) => field.scale(record.number(field.name)),
        }
    }
}

#[derive(Clone, Copy)]
pub struct Path {
    pub is_smooth: bool,
    pub fill: Option<Operand>,
    pub color: Operand,
    pub width: Operand,
    /// Where its points start in the list that [`Instruction::parse`] was given.
    pub first_coordinate: usize,
    pub points: usize,
}

#[derive(Clone, Copy)]
pub struct Plot {
    pub array: Symbol,
    pub color: Operand,
    pub width: Operand,
    pub origin: [Operand; 2],
    pub spacing: Operand,
    pub style: Operand,
    pub shows_elements: Operand,
    /// The fields of an element for its x, its y and the trace's width there.
    pub element_fields: [Field; 3],
}

#[derive(Clone, Copy)]
pub struct Text {
    pub field: Symbol,
    pub place: [Operand; 2],
    pub color: Operand,
    pub label: Symbol,
}

#[derive(Clone, Copy)]
#[expect(clippy::large_enum_variant, reason = "the audio thread cannot allocate a box")]
pub enum Figure {
    Path(Path),
    Plot(Plot),
    Text(Text),
}

#[derive(Clone, Copy)]
pub struct Instruction {
    pub is_shown: Operand,
    pub figure: Figure,
}

struct Arguments<'a> {
    rest: &'a [Atom],
    symbols: &'a Symbols,
}

impl<'a> Arguments<'a> {
    /// `curve` is an old form of `-c`.
    fn flag(&mut self, is_plot: bool) -> Option<&'a str> {
        let text = self.symbols.text(self.rest.first()?.symbol()?);
        (text.starts_with('-') || (is_plot && text == "curve")).then_some(())?;
        self.rest = &self.rest[1..];
        Some(text)
    }

    fn symbol(&mut self) -> Symbol {
        self.rest.split_off_first().and_then(|atom| atom.symbol()).unwrap_or_default()
    }

    fn operand(&mut self, default: f64) -> Operand {
        match self.rest.split_off_first() {
            Some(&Atom::Float(number)) => Operand::Constant(number),
            Some(&Atom::Symbol(name)) => Operand::Field(Field::parse(self.symbols.text(name))),
            _ => Operand::Constant(default),
        }
    }

    fn replace_field(&mut self, field: &mut Field) {
        if let Operand::Field(given) = self.operand(0.0) {
            *field = given;
        }
    }

    fn path(&mut self, name: Symbol, coordinates: &mut Vec<Operand>) -> Path {
        let is_any = |names: [&str; 2]| names.map(Symbol::of).contains(&name);
        let fill = is_any(["filledpolygon", "filledcurve"]).then(|| self.operand(0.0));
        let [color, width] = [0.0, 1.0].map(|default| self.operand(default));
        let (first_coordinate, points) =
            (coordinates.len(), self.rest.len().div_ceil(2).min(MAX_POINTS));
        coordinates.extend((0..2 * points).map(|_| self.operand(0.0)));
        let is_smooth = is_any(["drawcurve", "filledcurve"]);
        Path { is_smooth, fill, color, width, first_coordinate, points }
    }

    fn text(&mut self) -> Text {
        let field = self.symbol();
        let [x, y, color] = [0.0, 0.0, 1.0].map(|default| self.operand(default));
        Text { field, place: [x, y], color, label: self.symbol() }
    }
}

impl Instruction {
    /// Adds up to [`MAX_COORDINATES`] to `coordinates`.
    pub fn parse(
        source: &DrawInstruction,
        symbols: &Symbols,
        coordinates: &mut Vec<Operand>,
    ) -> Self {
        let mut arguments = Arguments { rest: &source.arguments, symbols };
        let is_plot = source.name == Symbol::of("plot");
        let (mut is_shown, mut shows_elements) = (Operand::Constant(1.0), Operand::Constant(1.0));
        let (mut style, mut element_fields) = (STYLE_POLYGON, ["x", "y", "w"].map(Field::named));
        while let Some(flag) = arguments.flag(is_plot) {
            match (flag, is_plot) {
                ("-n", _) => is_shown = Operand::Constant(0.0),
                ("-v", _) => is_shown = arguments.operand(1.0),
                ("-vs", true) => shows_elements = arguments.operand(1.0),
                ("-c" | "curve", true) => style = STYLE_CURVE,
                ("-x", true) => arguments.replace_field(&mut element_fields[0]),
                ("-y", true) => arguments.replace_field(&mut element_fields[1]),
                ("-w", true) => arguments.replace_field(&mut element_fields[2]),
                // This and the remaining flags concern the mouse.
                ("-e", true) => _ = arguments.operand(1.0),
                _ => {}
            }
        }
        let figure = if is_plot {
            let array = arguments.symbol();
            let [color, width, x, y, spacing, style] =
                [0.0, 1.0, 1.0, 1.0, 1.0, style].map(|default| arguments.operand(default));
            let origin = [x, y];
            Figure::Plot(Plot {
                array,
                color,
                width,
                origin,
                spacing,
                style,
                shows_elements,
                element_fields,
            })
        } else if ["drawtext", "drawnumber", "drawsymbol"].map(Symbol::of).contains(&source.name) {
            Figure::Text(arguments.text())
        } else {
            Figure::Path(arguments.path(source.name, coordinates))
        };
        let switched = source.is_shown.get().map(|is_shown| Operand::Constant(is_shown.into()));
        Self { is_shown: switched.unwrap_or(is_shown), figure }
    }
}
