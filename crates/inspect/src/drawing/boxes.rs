//! Draws one box, from its own corner.

use super::controls::{self, CORNER};
use super::graph;
use super::svg::Svg;
use santoor_patch::layout::{Font, PORT_WIDTH, Rect};
use santoor_patch::wire::Control;
use santoor_patch::{Canvas, Item, ItemKind, PortInfo, Side};

const PORT_HEIGHT: i64 = 2;
const PANEL_SLACK: i64 = 4;

pub fn class(item: &Item) -> &'static str {
    match item.kind {
        ItemKind::Comment => "comment",
        ItemKind::Message => "message",
        _ if Control::like(item).is_some() => "control",
        _ if item.shown_canvas().is_some() => "graph",
        ItemKind::Subpatch(_) => "subpatch",
        _ if item.resolved.is_none() => "unknown",
        _ => "object",
    }
}

/// `None` if the port is not known.
pub fn is_signal(item: &Item, side: Side, port: usize) -> Option<bool> {
    Some(item.resolved.as_ref()?.signature.side(side).get(port)?.is_signal)
}

pub fn looks_like_signal(item: &Item) -> bool {
    item.class().is_some_and(|class| class.ends_with('~'))
}

pub fn body(svg: &mut Svg, item: &Item, font: Font) {
    let inside = item.shown_canvas();
    body_around(svg, item, font, |svg| {
        inside.inspect(|inside| panel(svg, inside, font)).is_none_or(graph::shows_text)
    });
}

/// `draw_panel` draws what shows on the box, and says whether its text does too.
pub fn body_around(
    svg: &mut Svg,
    item: &Item,
    font: Font,
    draw_panel: impl FnOnce(&mut Svg) -> bool,
) {
    let frame @ Rect { width, height, .. } = item.frame(font);
    if let Some(control) = Control::of(item) {
        return controls::control(svg, item, &control, font);
    }
    match item.kind {
        ItemKind::Comment => {}
        ItemKind::Message => {
            let side = height - 2 * CORNER;
            let outline = format!("M0 0h{width}l-{CORNER} {CORNER}v{side}l{CORNER} {CORNER}H0z");
            svg.path(&outline, &[("class", &"frame")]);
        }
        _ => svg.rect(frame, &[("class", &"frame")]),
    }
    if draw_panel(svg) {
        for (row, line) in (0..).zip(item.lines()) {
            svg.text((2, 3 + row * font.height), font, &[], &line);
        }
    }
}

/// Whether an item shows through this part of its canvas. Of a `[cnv]`, only the handle must lie inside.
pub fn is_on_panel(item: &Item, panel: Rect, font: Font) -> bool {
    let handle =
        Control::of(item).map(|control| control.number("@handle", 0).clamp(0.0, 1e4) as i64);
    let frame =
        handle.filter(|side| *side > 0).map_or(item.frame(font), |side| Rect::sized(side, side));
    // Its author may have had a smaller font, and put it right at the edge.
    let slack = PANEL_SLACK + frame.height / font.height * 2;
    let room = Rect { width: panel.width + PANEL_SLACK, height: panel.height + slack, ..panel };
    let is_corner_inside = panel.union(Rect::sized(1, 1).at(item)) == panel;
    is_corner_inside
        && item.is_placed
        && item.shows_on_panel()
        && room.union(frame.at(item)) == room
}

/// What a canvas shows on its parent.
fn panel(svg: &mut Svg, canvas: &Canvas, font: Font) {
    let Some(panel) = canvas.panel() else { return };
    graph::arrays(svg, canvas, Rect::sized(panel.width, panel.height), font);
    for item in canvas.items.iter().filter(|item| is_on_panel(item, panel, font)) {
        let (frame, class) = (item.frame(font).at(item), class(item));
        svg.open_at((frame.x - panel.x, frame.y - panel.y), &[("class", &class)]);
        body(svg, item, font);
        svg.close("g");
    }
}

pub struct DrawnPort<'a> {
    pub side: Side,
    pub rect: Rect,
    pub info: Option<&'a PortInfo>,
    /// As in Pd, a control's name takes the place of its port.
    pub is_hidden: bool,
}

pub fn drawn_ports(item: &Item, [inlets, outlets]: [usize; 2], font: Font) -> Vec<DrawnPort<'_>> {
    let (frame, control, mut ports) = (item.frame(font), Control::of(item), Vec::new());
    let rows = [
        (Side::Inlet, inlets, 0, "@receive"),
        (Side::Outlet, outlets, frame.height - PORT_HEIGHT, "@send"),
    ];
    for (side, count, y, name) in rows {
        let is_hidden = control.as_ref().is_some_and(|control| control.text(name).is_some());
        ports.extend((0..count.min(frame.width as usize)).map(|port| DrawnPort {
            side,
            rect: Rect::sized(PORT_WIDTH, PORT_HEIGHT).moved(frame.port_x(port, count), y),
            info: item.resolved.as_ref().and_then(|it| it.signature.side(side).get(port)),
            is_hidden,
        }));
    }
    ports
}

pub fn ports(svg: &mut Svg, item: &Item, counts: [usize; 2], font: Font) {
    for port in drawn_ports(item, counts, font).into_iter().filter(|it| !it.is_hidden) {
        let class = if port.info.is_some_and(|it| it.is_signal) { "port signal" } else { "port" };
        svg.rect(port.rect, &[("class", &class)]);
    }
}
