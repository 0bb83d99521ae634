//! A box that shows a value or can be played: how it is drawn, what it shows, and what a gesture sends to it.

use super::array::LiveArray;
use super::state::{BoxState, BoxValue};
use super::version::Place;
use super::{ports, style};
use crate::drawing::boxes;
use crate::drawing::controls::METER_MARKS;
use crate::drawing::svg::{Attributes, Svg};
use santoor_messages::ParameterRange;
use santoor_patch::atom::value::Value;
use santoor_patch::atom::{Word, number};
use santoor_patch::layout::{Font, Rect};
use santoor_patch::lexer::Lexer;
use santoor_patch::wire::Control;
use santoor_patch::{Item, ItemKind};

const NOT_READ: &str = "this box cannot be moved until santoor has computed some sound";

/// What a hand does to a box.
pub enum Gesture {
    Click,
    /// Moves a slider to this share of its length, or chooses this cell.
    Place(f64),
    /// Drags a number up by this many steps, from where it is or from where the drag has got to.
    Drag {
        steps: f64,
        is_start: bool,
    },
    Type(String),
    /// From one place in a graph to another, as shares of its size.
    Stroke {
        ends: [[f64; 2]; 2],
        is_start: bool,
    },
}

/// What a page needs to show a value.
#[derive(Clone, PartialEq)]
pub struct Shown {
    /// A slider's share, a radio's cell, 1 for on, a meter's peak, or a count of presses.
    pub place: f64,
    pub text: String,
    /// A meter's RMS, as a share of its scale.
    pub level: Option<f64>,
}

/// Where a box is drawn.
#[derive(Clone, Copy)]
pub enum Container {
    /// With this many inlets and outlets.
    Canvas([usize; 2]),
    /// In this part of its canvas, which shows on the parent.
    Panel(Rect),
}

pub struct Widget {
    pub place: Place,
    pub kind: &'static str,
    /// The id of its element.
    pub name: String,
    pub written: Item,
    /// As messages have changed it.
    pub styled: Option<Item>,
    pub font: Font,
    pub container: Container,
    pub array: Option<LiveArray>,
    pub is_automatic: bool,
    pub state: BoxState,
    /// A drag goes on from here, since the state lags behind it.
    pub dragged_to: Option<f64>,
}

/// `None` for a box that neither shows nor takes anything. `class` is what the box has really become.
pub fn kind_of(item: &Item, class: Option<&str>) -> Option<&'static str> {
    Some(match (&item.kind, class?) {
        (ItemKind::Message, _) => "message",
        (ItemKind::NumberBox, _) => "number",
        (ItemKind::SymbolBox | ItemKind::ListBox, _) => "text",
        (ItemKind::Array, _) => "array",
        _ if Control::like(item).is_none() => return None,
        (_, "nbx") => "number",
        (_, "hsl" | "knob") => "slider",
        (_, "tgl") => "toggle",
        (_, "bng") => "bang",
        (_, "hradio") => "radio",
        (_, "vu") => "meter",
        (_, "cnv") => "rectangle",
        _ => return None,
    })
}

fn meter_share(decibels: f32) -> f64 {
    let share =
        |(nth, pair): (usize, &[f32])| nth as f32 + (decibels - pair[0]) / (pair[1] - pair[0]);
    let steps = METER_MARKS.windows(2).enumerate().find(|(_, pair)| decibels < pair[1]).map(share);
    f64::from(steps.map_or(1.0, |steps| steps.max(0.0) / (METER_MARKS.len() - 1) as f32))
}

fn within(range: ParameterRange, value: f64) -> f64 {
    range.ends().map_or(value, |(low, high)| value.max(low.min(high)).min(low.max(high)))
}

impl Widget {
    pub fn item(&self) -> &Item {
        self.styled.as_ref().unwrap_or(&self.written)
    }

    /// True if it must be drawn again.
    pub fn follow(&mut self, state: &BoxState) -> bool {
        state.clone_into(&mut self.state);
        if let Some(array) = &mut self.array {
            array.follow(state);
            return true;
        }
        let styled = style::restyled(&self.written, state, self.is_automatic);
        let has_changed = styled.as_ref().unwrap_or(&self.written) != self.item();
        self.styled = styled;
        has_changed
    }

    pub fn draw(&self, svg: &mut Svg) {
        let (item, font) = (self.item(), self.font);
        let own: Attributes =
            &[("id", &self.name), ("data-id", &self.place.id), ("data-kind", &self.kind)];
        if let Some(array) = &self.array {
            svg.open("g", own);
            array.draw(svg, item, font, &self.state);
            return svg.close("g");
        }
        let (frame, control) = (item.frame(font).at(item), Control::of(item));
        let (x, y) =
            if let Container::Panel(panel) = self.container { (panel.x, panel.y) } else { (0, 0) };
        let names =
            ["@label", "@receive", "@send"].iter().find_map(|name| control.as_ref()?.text(name));
        let title = names
            .unwrap_or_else(|| if control.is_some() { self.kind.into() } else { item.label() });
        let jumps = control.is_some_and(|it| it.axis().is_some() && it.number("@steady", 0) == 0.0);
        let (class, size) =
            (format!("box {}", boxes::class(item)), format!("{} {}", frame.width, frame.height));
        let more: Attributes = &[
            ("class", &class),
            ("aria-label", &title),
            ("data-size", &size),
            ("data-jumps", &jumps),
            ("data-line", &item.span.line),
        ];
        svg.open_at((frame.x - x, frame.y - y), &[own, more].concat());
        match self.container {
            Container::Canvas(counts) => {
                boxes::body(svg, item, font);
                ports::draw(svg, item, counts, font);
            }
            Container::Panel(panel) if boxes::is_on_panel(item, panel, font) => {
                boxes::body(svg, item, font)
            }
            Container::Panel(_) => {}
        }
        svg.close("g");
    }

    pub fn shown(&self) -> Option<Shown> {
        let (value, mut level) = (&self.state.value, None);
        let place = match *value {
            BoxValue::Number(value, ParameterRange::Choice(count)) => {
                f64::from((value as u8).min(count - 1))
            }
            BoxValue::Number(_, ParameterRange::Open) => 0.0,
            BoxValue::Number(value, range) if self.kind != "number" => range.fraction_of(value),
            BoxValue::Press(count) => (count % 1000) as f64,
            BoxValue::Levels([rms, peak]) => {
                level = Some(meter_share(rms));
                meter_share(peak)
            }
            BoxValue::Number(..) | BoxValue::Words(_) if self.kind != "message" => 0.0,
            _ => return None,
        };
        Some(Shown { place, text: style::text_of(value), level })
    }

    fn typed(&self, text: &str, range: Option<ParameterRange>) -> Result<Vec<Value>, String> {
        let value = |word: Word| {
            word.number().map_or_else(
                || word.symbol().map_or(word.to_string(), String::from).as_str().into(),
                Value::from,
            )
        };
        match self.written.kind {
            ItemKind::SymbolBox => Ok(vec!["type".into(), text.into()]),
            ItemKind::ListBox => Ok(std::iter::once("type".into())
                .chain(Lexer::new(text).map(|it| value(it.0)))
                .collect()),
            _ => {
                let number =
                    number::parse(text.trim().trim_start_matches('+')).filter(|it| it.is_finite());
                let number = number
                    .ok_or_else(|| format!("`{text}` is no number; write it as in 0.5 or -3"))?;
                // As in Pd, the limits of a plain number box hold only for the mouse.
                let range =
                    range.filter(|_| !self.written.is_atom_box()).unwrap_or(ParameterRange::Open);
                Ok(vec!["move".into(), within(range, number::as_loaded(number)).into()])
            }
        }
    }

    /// Where a drag of this many steps takes a number.
    fn dragged(&self, from: f64, steps: f64, range: ParameterRange) -> f64 {
        let value = match range {
            _ if steps == 0.0 => from,
            ParameterRange::Logarithmic(low, high) => {
                let height =
                    Control::of(self.item()).map_or(0.0, |it| it.number("@steps", 0)).max(10.0);
                within(range, from) * (high / low).powf(steps / height)
            }
            // Sums of hundredths would gather stray digits.
            _ => ((from + steps) * 1e4).round() / 1e4,
        };
        within(range, value)
    }

    /// The words that follow the box's route.
    pub fn action(&mut self, gesture: &Gesture) -> Result<Vec<Value>, String> {
        let number = if let BoxValue::Number(value, range) = self.state.value {
            Some((value, range))
        } else {
            None
        };
        let moved = |value: f64| Ok(vec!["move".into(), number::as_loaded(value).into()]);
        match (gesture, number, &self.array) {
            (Gesture::Click, ..) => Ok(vec!["click".into()]),
            (Gesture::Type(text), ..) => self.typed(text, number.map(|it| it.1)),
            (Gesture::Place(cell), ..) if self.kind == "radio" => moved(cell.floor()),
            (Gesture::Place(_), Some((value, ParameterRange::Open)), _) => moved(value),
            (Gesture::Place(share), Some((_, range)), _) => {
                let value = range.at(share.clamp(0.0, 1.0));
                moved(if value.abs() < 1e-10 { 0.0 } else { value })
            }
            (&Gesture::Drag { steps, is_start }, Some((value, range)), _) => {
                let from = self.dragged_to.filter(|_| !is_start).unwrap_or(value);
                moved(*self.dragged_to.insert(self.dragged(from, steps, range)))
            }
            (Gesture::Stroke { .. }, ..) if self.state.setting_number("edit", 0) == Some(0.0) => {
                Err("the patch has locked this array with `edit 0`".into())
            }
            (Gesture::Stroke { ends, .. }, _, Some(array)) => {
                let [from, to] = ends.map(|end| array.point_at(&self.state, end));
                let points = from.zip(to).ok_or(NOT_READ)?;
                Ok(std::iter::once("draw".into())
                    .chain([points.0, points.1].concat().into_iter().map(Value::from))
                    .collect())
            }
            _ => Err(NOT_READ.into()),
        }
    }
}
