//! The wires of a drawn canvas. They follow a box that a message moves or resizes.

use super::scene::Scene;
use crate::drawing::svg::Svg;
use crate::drawing::wires::{self, Obstacles};
use crate::drawing::{boxes, key};
use santoor_engine::listing::BoxId;
use santoor_patch::layout::{PORT_WIDTH, Rect};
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
}

#[derive(Default)]
pub struct Wiring {
    wires: Vec<DrawnWire>,
    frames: Vec<Rect>,
    counts: Vec<[usize; 2]>,
    obstacles: Option<Obstacles>,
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

impl Wiring {
    pub fn of(Scene { canvas, font, boxes: shown, made_wires, .. }: &Scene) -> Self {
        let (items, counts) = (&canvas.items, canvas.port_counts());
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
            }
        };
        let wires =
            canvas.wires.iter().filter_map(|wire| wire.ends()).enumerate().map(drawn).collect();
        let frames = Vec::from_iter(items.iter().map(|item| item.frame(*font).at(item)));
        let obstacles = Some(Obstacles::new(&frames));
        Self { wires, frames, counts, obstacles }
    }

    fn outline(&self, wire: &DrawnWire) -> String {
        let ([from, outlet, to, inlet], Self { frames, counts, .. }) = (wire.ends, self);
        let start =
            (frames[from].port_x(outlet, counts[from][1]) + PORT_WIDTH / 2, frames[from].bottom());
        let end = (frames[to].port_x(inlet, counts[to][0]) + PORT_WIDTH / 2, frames[to].y);
        self.obstacles
            .as_ref()
            .map(|obstacles| wires::outline(start, end, obstacles))
            .unwrap_or_default()
    }

    /// A wire is too thin to hit, so a wide one lies under it.
    fn draw_grip(&self, svg: &mut Svg, wire: &DrawnWire) {
        let (id, target, class) = (
            format!("grip-{}", wire.name),
            format!("wire-{}", wire.name),
            format!("grip {}", wire.class),
        );
        svg.path(
            &self.outline(wire),
            &[
                ("id", &id),
                ("class", &class),
                ("data-wire", &target),
                ("data-key", &wire.key),
                ("aria-label", &wire.title),
            ],
        );
    }

    fn draw_wire(&self, svg: &mut Svg, wire: &DrawnWire) {
        let (id, class) = if wire.is_made { ("wire", "") } else { ("missing", " missing") };
        let (id, class) = (format!("{id}-{}", wire.name), format!("wire {}{class}", wire.class));
        let key = if wire.is_made { "" } else { &wire.key };
        let own: &[(&str, &dyn std::fmt::Display)] =
            &[("id", &id), ("class", &class), ("data-key", &key)];
        svg.path(&self.outline(wire), &own[..own.len() - usize::from(wire.is_made)]);
    }

    pub fn draw_grips(&self, svg: &mut Svg) {
        self.wires.iter().filter(|it| it.is_made).for_each(|wire| self.draw_grip(svg, wire));
    }

    pub fn draw_wires(&self, svg: &mut Svg) {
        self.wires.iter().for_each(|wire| self.draw_wire(svg, wire));
    }

    /// Returns the SVG of each element that this changes.
    pub fn move_box(&mut self, index: usize, frame: Rect) -> Vec<String> {
        if std::mem::replace(&mut self.frames[index], frame) == frame {
            return Vec::new();
        }
        let mut elements = Vec::new();
        for wire in
            self.wires.iter().filter(|it| it.is_made && [it.ends[0], it.ends[2]].contains(&index))
        {
            for draw in [Self::draw_grip, Self::draw_wire] {
                let mut svg = Svg::default();
                draw(self, &mut svg, wire);
                elements.push(svg.0);
            }
        }
        elements
    }
}
