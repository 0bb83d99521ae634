//! The ports of a live box, each with what a page needs to wire it.

use crate::drawing::boxes::{self, DrawnPort};
use crate::drawing::svg::{Attributes, Svg};
use santoor_patch::Item;
use santoor_patch::layout::Font;

pub fn draw(svg: &mut Svg, item: &Item, counts: [usize; 2], font: Font) {
    for DrawnPort { side, rect, info, is_hidden } in boxes::drawn_ports(item, counts, font) {
        let signal = if info.is_some_and(|it| it.is_signal) { " signal" } else { "" };
        let class = format!("port {side}{signal}{}", if is_hidden { " hidden" } else { "" });
        let name = info.and_then(|it| it.name.as_deref()).unwrap_or_default();
        let own: Attributes = &[("class", &class), ("data-name", &name)];
        svg.rect(rect, &own[..own.len() - usize::from(name.is_empty())]);
    }
}
