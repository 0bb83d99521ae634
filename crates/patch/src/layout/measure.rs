//! How much room Pd gives to each kind of box, in its pixels.

use crate::atom::{Word, Words, number};
use crate::wire::Control;
use crate::{Canvas, Document, Item, ItemKind, Wire};

pub const PORT_WIDTH: i64 = 7;
/// Where Pd breaks the text of a box that has no width of its own.
const DEFAULT_LETTERS: usize = 60;
const MAX_PIXELS: f64 = 10_000.0;
const MAX_PORTS: usize = 1 << 16;

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Rect {
    pub x: i64,
    pub y: i64,
    pub width: i64,
    pub height: i64,
}

impl Rect {
    pub fn sized(width: i64, height: i64) -> Self {
        Self { x: 0, y: 0, width, height }
    }

    pub fn right(self) -> i64 {
        self.x + self.width
    }

    pub fn bottom(self) -> i64 {
        self.y + self.height
    }

    pub fn moved(self, x: i64, y: i64) -> Self {
        Self { x: self.x + x, y: self.y + y, ..self }
    }

    /// From the corner of an item to the corner of its canvas.
    pub fn at(self, item: &Item) -> Self {
        self.moved(item.position.x.into(), item.position.y.into())
    }

    pub fn union(self, other: Self) -> Self {
        let (x, y) = (self.x.min(other.x), self.y.min(other.y));
        let (right, bottom) = (self.right().max(other.right()), self.bottom().max(other.bottom()));
        Self { x, y, width: right - x, height: bottom - y }
    }

    /// The left edge of one of `count` ports.
    pub fn port_x(self, port: usize, count: usize) -> i64 {
        let last = count.max(2) - 1;
        self.x + (self.width - PORT_WIDTH).max(0) * port.min(last) as i64 / last as i64
    }
}

/// The cell of one letter.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Font {
    pub width: i64,
    pub height: i64,
}

/// The caption of a control.
pub struct Label {
    pub text: String,
    pub font: Font,
    pub rect: Rect,
}

fn pixels(value: f64) -> i64 {
    value.clamp(-MAX_PIXELS, MAX_PIXELS) as i64
}

/// Pd shows `1e-20` so, and not with all its zeros.
fn shortened(word: &Word) -> Word {
    let short = word.number().map(|value| number::show(value).to_string());
    match short.filter(|short| short.contains('e') && number::parse(short) == word.number()) {
        // This kind of word is shown as it is.
        Some(short) => Word::DollarSymbol(short),
        None => word.clone(),
    }
}

impl Font {
    pub const DEFAULT_POINTS: f64 = 12.0;

    /// Boxes have one of six sizes.
    fn for_boxes(points: f64) -> Self {
        let (width, height) = match points as i32 {
            ..10 => (5, 11),
            10..12 => (6, 13),
            12..16 => (7, 15),
            16..24 => (10, 19),
            24..36 => (14, 29),
            36.. => (22, 44),
        };
        Self { width, height }
    }

    /// Controls have any size.
    pub fn for_control(control: &Control) -> Self {
        let points = control.number("@font", 1).clamp(4.0, 200.0);
        Self { width: (points * 0.6).round() as i64, height: (points * 1.2).round() as i64 }
    }

    pub fn of(document: &Document) -> Self {
        let points = document.root.window.get(4).and_then(Word::number);
        Self::for_boxes(points.unwrap_or(Self::DEFAULT_POINTS))
    }

    /// An atom box may have a size of its own.
    pub fn for_atom(self, control: &Control) -> Self {
        let points = control.number("@font", 0);
        if points > 0.0 { Self::for_boxes(points) } else { self }
    }

    fn atom_frame(self, letters: i64) -> Rect {
        Rect::sized(letters * self.width + 2, self.height + 3)
    }

    fn frame(self, letters: usize, lines: usize) -> Rect {
        Rect::sized(letters as i64 * self.width + 4, lines as i64 * self.height + 5)
    }
}

impl Canvas {
    /// The part that shows on its parent.
    pub fn panel(&self) -> Option<Rect> {
        let graph = self.graph.as_ref()?;
        let [width, height, is_shown, x, y] = [4, 5, 6, 7, 8]
            .map(|index| pixels(graph.get(index).and_then(Word::number).unwrap_or(0.0)));
        (is_shown != 0).then_some(Rect { x, y, width: width.max(1), height: height.max(1) })
    }

    /// How many inlets and outlets each item has. An unknown object has those that are wired.
    pub fn port_counts(&self) -> Vec<[usize; 2]> {
        let known = |item: &Item| {
            let signature = item.resolved.as_ref().map(|resolved| &resolved.signature);
            signature.map_or([0, 0], |signature| [signature.inlets.len(), signature.outlets.len()])
        };
        let mut counts = Vec::from_iter(self.items.iter().map(known));
        for [from, outlet, to, inlet] in self.wires.iter().filter_map(Wire::ends) {
            counts[from][1] = counts[from][1].max(outlet.min(MAX_PORTS) + 1);
            counts[to][0] = counts[to][0].max(inlet.min(MAX_PORTS) + 1);
        }
        counts
    }
}

impl Item {
    /// The canvas that shows in place of this box.
    pub fn shown_canvas(&self) -> Option<&Canvas> {
        let abstraction = || Some(&self.resolved.as_ref()?.abstraction.as_ref()?.root);
        self.inside().or_else(abstraction).filter(|canvas| canvas.panel().is_some())
    }

    /// Whether it shows through a panel that it stands in.
    pub fn shows_on_panel(&self) -> bool {
        self.kind == ItemKind::Comment
            || Control::like(self).is_some()
            || self.shown_canvas().is_some()
    }

    /// Its text, broken after each semicolon and at its width.
    pub fn lines(&self) -> Vec<String> {
        let width = self.width.filter(|&width| width > 0);
        let width = width.map_or(DEFAULT_LETTERS, |width| width as usize);
        let mut lines = Vec::new();
        for words in self.words.split_inclusive(|word| *word == Word::Semicolon) {
            let numbered = Words(&Vec::from_iter(words.iter().map(shortened))).to_string();
            let mut text = self.with_field_names(&numbered);
            if self.kind == ItemKind::Comment {
                let escaped = std::mem::take(&mut text);
                crate::lexer::unescape_into(&escaped, &mut text);
            }
            let letters = Vec::from_iter(text.chars());
            let mut rest = &letters[..];
            while rest.len() > width {
                let space = rest[..=width].iter().rposition(|&letter| letter == ' ');
                let (line, after) = rest.split_at(space.unwrap_or(width));
                lines.push(String::from_iter(line));
                rest = &after[usize::from(space.is_some())..];
            }
            lines.push(String::from_iter(rest));
        }
        lines
    }

    /// Its outline, from its own corner.
    pub fn frame(&self, font: Font) -> Rect {
        if let Some(panel) = self.shown_canvas().and_then(Canvas::panel) {
            return Rect::sized(panel.width, panel.height);
        }
        if let Some(control) = Control::of(self) {
            return self.control_frame(&control, font);
        }
        if !self.has_place() {
            return Rect::default();
        }
        let lines = self.lines();
        let longest = lines.iter().map(|line| line.chars().count()).max().unwrap_or(0);
        let letters = match self.width {
            _ if self.kind == ItemKind::Comment => longest,
            Some(width @ 1..) => width.min(1000) as usize,
            _ => longest.max(3),
        };
        let frame = font.frame(letters, lines.len().max(1));
        let flag = if self.kind == ItemKind::Message { 4 } else { 0 };
        Rect { width: frame.width + flag, ..frame }
    }

    fn control_frame(&self, control: &Control, font: Font) -> Rect {
        let [first, second] = [0, 1].map(|nth| pixels(control.number("@size", nth)).max(1));
        let row = first * control.buttons();
        match self.class() {
            None if control.number("@size", 0) < 1.0 => font.for_atom(control).atom_frame(3),
            None => font.for_atom(control).atom_frame(first),
            Some("bng" | "tgl" | "toggle") => Rect::sized(first, first),
            Some("hradio") => Rect::sized(row, first),
            Some("vradio") => Rect::sized(first, row),
            Some("nbx" | "my_numbox") => {
                let digit = Font::for_control(control).height * 3 / 4;
                Rect::sized(first * digit + second / 2 + 4, second)
            }
            Some(_) => Rect::sized(first, second),
        }
    }

    pub fn caption(&self, font: Font) -> Option<Label> {
        let control = Control::of(self)?;
        let text = control.text("@label")?;
        let is_atom = self.is_atom_box();
        let own = if is_atom { font.for_atom(&control) } else { Font::for_control(&control) };
        let (frame, width) = (self.frame(font), text.chars().count() as i64 * own.width);
        let (x, y) = match [0, 1].map(|nth| pixels(control.number("@label_at", nth))) {
            [x, y] if !is_atom => (x, y - own.height / 2),
            [0, _] => (-width - 3, 2),
            [1, _] => (frame.width + 2, 2),
            [2, _] => (-1, -own.height - 1),
            _ => (-1, frame.height + 3),
        };
        Some(Label { text, font: own, rect: Rect { x, y, width, height: own.height } })
    }

    /// All that it covers, from its own corner.
    pub fn extent(&self, font: Font) -> Rect {
        const METER_SCALE_PIXELS: i64 = 30;
        let mut frame = self.frame(font);
        if self.class() == Some("vu") {
            frame.width += METER_SCALE_PIXELS;
        }
        // The names of a graph's arrays stand above it.
        let inside =
            self.inside().filter(|it| it.panel().is_some()).map_or(&[][..], |it| &it.items);
        let names = inside.iter().filter(|it| it.kind == ItemKind::Array).count() as i64;
        frame = frame.union(Rect::default().moved(0, -names * font.height));
        self.caption(font).map_or(frame, |label| frame.union(label.rect))
    }

    /// Arrays and scalars are drawn by their graph's scale instead.
    pub fn has_place(&self) -> bool {
        !matches!(self.kind, ItemKind::Array | ItemKind::Scalar)
    }
}
