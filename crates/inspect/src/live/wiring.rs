//! The wires of a drawn canvas. They follow a box that a message moves or resizes.

use super::scene::Scene;
use crate::drawing::svg::{Attributes, Svg};
use crate::drawing::wires::{self, Obstacles};
use crate::drawing::{boxes, key};
use santoor_engine::listing::BoxId;
use santoor_patch::layout::Rect;
use santoor_patch::wire::Control;
use santoor_patch::{Item, Side};

const MAX_TITLE_LETTERS: usize = 32;

struct DrawnWire {
    ends: [usize; 4],
    /// What the ids of its elements end in.
    name: String,
    /// Its ends by ids that last over an edit.
    key: String,
    title: String,
    class: &'static str,
    is_made: bool,
    outline: String,
}

#[derive(Default)]
pub struct Wiring {
    wires: Vec<DrawnWire>,
    frames: Vec<Rect>,
    counts: Vec<[usize; 2]>,
}

/// Names a wire to a page.
pub fn wire_key([from, to]: [BoxId; 2], [outlet, inlet]: [usize; 2]) -> String {
    format!("{from} {outlet} {to} {inlet}")
}

/// A control's text is a long row of settings.
pub fn title_of(item: &Item) -> String {
    let label = item.label();
    if let Some(control) = Control::of(item) {
        let name = ["@label", "@receive", "@send"].iter().find_map(|name| control.text(name));
        let class = label.split([' ', ']']).next().unwrap_or_default();
        return format!("{class}{}]", name.map(|name| format!(" {name}")).unwrap_or_default());
    }
    match label.char_indices().nth(MAX_TITLE_LETTERS) {
        Some((end, _)) => format!("{}…{}", &label[..end], label.chars().next_back().unwrap_or(' ')),
        None => label,
    }
}

fn outline(
    ends: [usize; 4],
    frames: &[Rect],
    counts: &[[usize; 2]],
    obstacles: &Obstacles,
) -> String {
    let [start, end] = wires::ends_of(ends, frames, counts);
    wires::outline(start, end, obstacles)
}

impl DrawnWire {
    /// A wire is too thin to hit, so a wide one lies under it.
    fn draw_grip(&self, svg: &mut Svg) {
        let (grip, wire) =
            if self.is_made { ("grip", "wire") } else { ("missing-grip", "missing") };
        let [id, target] = [grip, wire].map(|kind| format!("{kind}-{}", self.name));
        let class = format!("{grip} {}", self.class);
        svg.path(
            &self.outline,
            &[
                ("id", &id),
                ("class", &class),
                ("data-wire", &target),
                ("data-key", &self.key),
                ("aria-label", &self.title),
            ],
        );
    }

    fn draw(&self, svg: &mut Svg) {
        let (id, class) = if self.is_made { ("wire", "") } else { ("missing", " missing") };
        let (id, class) = (format!("{id}-{}", self.name), format!("wire {}{class}", self.class));
        let key = if self.is_made { "" } else { &self.key };
        let own: Attributes = &[("id", &id), ("class", &class), ("data-key", &key)];
        svg.path(&self.outline, &own[..own.len() - usize::from(self.is_made)]);
    }
}

impl Wiring {
    pub fn of(Scene { canvas, font, boxes: shown, made_wires, .. }: &Scene) -> Self {
        let (items, counts) = (&canvas.items, canvas.port_counts());
        let frames = Vec::from_iter(items.iter().map(|item| item.frame(*font).at(item)));
        let obstacles = Obstacles::new(&frames);
        let titles = Vec::from_iter(items.iter().map(title_of));
        let end = |at: usize, port: usize, count: usize| {
            if count > 1 { format!("{}.{port}", titles[at]) } else { titles[at].clone() }
        };
        let drawn = |(nth, ends @ [from, outlet, to, inlet]): (usize, [usize; 4])| {
            let is_signal = boxes::is_signal(&items[from], Side::Outlet, outlet)
                .unwrap_or_else(|| boxes::looks_like_signal(&items[from]));
            DrawnWire {
                ends,
                name: format!("{}-{outlet}-{}-{inlet}", key(canvas, from), key(canvas, to)),
                key: wire_key([shown[from].id, shown[to].id], [outlet, inlet]),
                title: format!(
                    "{} → {}",
                    end(from, outlet, counts[from][1]),
                    end(to, inlet, counts[to][0])
                ),
                class: if is_signal { "signal" } else { "message" },
                is_made: nth < *made_wires,
                outline: outline(ends, &frames, &counts, &obstacles),
            }
        };
        let wires =
            canvas.wires.iter().filter_map(|wire| wire.ends()).enumerate().map(drawn).collect();
        Self { wires, frames, counts }
    }

    pub fn draw_grips(&self, svg: &mut Svg) {
        self.wires.iter().for_each(|wire| wire.draw_grip(svg));
    }

    pub fn draw_wires(&self, svg: &mut Svg) {
        self.wires.iter().for_each(|wire| wire.draw(svg));
    }

    /// Returns the SVG of the elements that this changes. Their wires become straight.
    pub fn move_box(&mut self, index: usize, frame: Rect) -> String {
        let mut svg = Svg::default();
        if std::mem::replace(&mut self.frames[index], frame) != frame {
            for wire in self
                .wires
                .iter_mut()
                .filter(|it| it.is_made && [it.ends[0], it.ends[2]].contains(&index))
            {
                wire.outline = outline(wire.ends, &self.frames, &self.counts, &Obstacles::new(&[]));
                wire.draw_grip(&mut svg);
                wire.draw(&mut svg);
            }
        }
        svg.0
    }
}
