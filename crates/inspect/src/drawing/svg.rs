//! The few SVG elements that a drawing is made of. All text from a patch passes through [`escaped`].

use santoor_patch::layout::{Font, Rect};
use std::fmt::Display;

/// The advance of a letter in the usual monospace fonts, as a share of their size.
const LETTER_WIDTH: f64 = 0.602;

#[derive(Default)]
pub struct Svg(pub String);

/// XML cannot hold most control characters, even as references.
fn escaped(text: &str) -> String {
    let is_barred = |letter: char| letter.is_control() || matches!(letter, '\u{fffe}' | '\u{ffff}');
    html_escape::encode_double_quoted_attribute(&text.replace(is_barred, " ")).into_owned()
}

pub type Attributes<'a> = &'a [(&'a str, &'a dyn Display)];

impl Svg {
    fn tag(&mut self, name: &str, attributes: Attributes, more: Attributes, end: &str) {
        self.0.extend(["<", name]);
        for (name, value) in attributes.iter().chain(more) {
            self.0.extend([" ", name, "=\"", &escaped(&value.to_string()), "\""]);
        }
        self.0.push_str(end);
    }

    pub fn open(&mut self, name: &str, attributes: Attributes) {
        self.tag(name, attributes, &[], ">\n");
    }

    pub fn close(&mut self, name: &str) {
        self.0.extend(["</", name, ">\n"]);
    }

    pub fn shape(&mut self, name: &str, attributes: Attributes) {
        self.tag(name, attributes, &[], "/>\n");
    }

    pub fn leaf(&mut self, name: &str, attributes: Attributes, text: &str) {
        self.tag(name, attributes, &[], ">");
        self.0.push_str(&escaped(text));
        self.close(name);
    }

    /// Opens a group that is moved by this much.
    pub fn open_at(&mut self, (x, y): (i64, i64), attributes: Attributes) {
        self.tag("g", attributes, &[("transform", &format!("translate({x} {y})"))], ">\n");
    }

    pub fn rect(&mut self, Rect { x, y, width, height }: Rect, more: Attributes) {
        self.tag(
            "rect",
            &[("x", &x), ("y", &y), ("width", &width), ("height", &height)],
            more,
            "/>\n",
        );
    }

    pub fn path(&mut self, outline: &str, more: Attributes) {
        self.tag("path", more, &[("d", &outline)], "/>\n");
    }

    /// One line, from its top left corner.
    pub fn text(&mut self, (x, top): (i64, i64), font: Font, more: Attributes, text: &str) {
        let size = format!("{:.1}", font.width as f64 / LETTER_WIDTH);
        let y = top + font.height * 3 / 4;
        let place: Attributes = &[("x", &x), ("y", &y), ("font-size", &size)];
        self.leaf("text", &[place, more].concat(), text);
    }
}
