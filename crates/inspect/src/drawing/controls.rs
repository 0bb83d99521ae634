//! Draws sliders, toggles, number boxes and the other controls, as they stand when the patch has loaded.

use super::svg::Svg;
use santoor_patch::atom::{Word, number};
use santoor_patch::layout::{Font, Rect};
use santoor_patch::wire::Control;
use santoor_patch::{Item, ItemKind};

/// The cut corners of message and atom boxes.
pub const CORNER: i64 = 4;

/// Pd saves `#rrggbb`. Old files have six bits a channel in a negative number.
fn color(word: &Word) -> Option<String> {
    let bits = match *word {
        Word::Number(packed) if packed < 0.0 => {
            let packed = (-1.0 - packed) as u32;
            (packed & 0x3f000) << 6 | (packed & 0xfc0) << 4 | (packed & 0x3f) << 2
        }
        _ => u32::from_str_radix(word.symbol()?.strip_prefix('#')?, 16).ok()?,
    };
    Some(format!("#{:06x}", bits & 0xff_ffff))
}

pub fn control(svg: &mut Svg, item: &Item, control: &Control, font: Font) {
    let colors = control.get("@colors");
    let pick = |word: Option<&Word>, default: &str| word.and_then(color).unwrap_or(default.into());
    let (back, front) = (pick(colors.first(), "#fcfcfc"), pick(colors.get(1), "#000000"));
    if item.is_atom_box() {
        atom(svg, item, font.for_atom(control), item.frame(font));
    } else {
        widget(svg, item, control, item.frame(font), [&back, &front]);
    }
    if let Some(label) = item.caption(font) {
        let fill = pick(colors.last(), "#000000");
        svg.text(
            (label.rect.x, label.rect.y),
            label.font,
            &[("class", &"label"), ("fill", &fill)],
            &label.text,
        );
    }
}

fn atom(svg: &mut Svg, item: &Item, font: Font, Rect { width, height, .. }: Rect) {
    let lower = if item.kind == ItemKind::ListBox { CORNER } else { 0 };
    let (top, side) = (width - CORNER, height - lower);
    let outline = format!("M0 0h{top}l{CORNER} {CORNER}V{side}l-{lower} {lower}H0z");
    svg.path(&outline, &[("class", &"frame")]);
    if item.kind == ItemKind::NumberBox {
        svg.text((2, 3), font, &[("class", &"value")], "0");
    }
}

fn widget(svg: &mut Svg, item: &Item, control: &Control, frame: Rect, [back, front]: [&str; 2]) {
    let (class, Rect { width, height, .. }) = (item.class().unwrap_or_default(), frame);
    let outline =
        |svg: &mut Svg, path: &str| svg.path(path, &[("fill", &back), ("stroke", &"#222")]);
    let mark = |svg: &mut Svg, path: &str, thickness: i64| {
        svg.path(path, &[("class", &"value"), ("stroke", &front), ("stroke-width", &thickness)]);
    };
    match class {
        "cnv" | "my_canvas" => return svg.rect(frame, &[("fill", &back)]),
        "nbx" | "my_numbox" => {
            let (top, half) = (width - CORNER, height / 2);
            outline(
                svg,
                &format!("M0 0h{top}l{CORNER} {CORNER}V{height}H0zl{half} {half}L0 {height}"),
            );
            let (font, value) = (Font::for_control(control), number::show(control.start()));
            let corner = (half + 2, (height - font.height) / 2 + 1);
            return svg.text(
                corner,
                font,
                &[("class", &"value"), ("fill", &front)],
                &value.to_string(),
            );
        }
        _ => outline(svg, &format!("M0 0h{width}v{height}H0z")),
    }
    match (class, control.axis().zip(control.share())) {
        (_, Some((0, share))) => {
            let x = 2 + (share * (width - 4) as f64) as i64;
            mark(svg, &format!("M{x} 1V{}", height - 1), 3);
        }
        (_, Some((_, share))) => {
            let y = height - 2 - (share * (height - 4) as f64) as i64;
            mark(svg, &format!("M1 {y}H{}", width - 1), 3);
        }
        ("bng", _) => {
            let (middle, radius) = (width as f64 / 2.0, (width as f64 / 2.0 - 1.5).max(0.5));
            let (fill, stroke) = ("none", "#222");
            svg.shape(
                "circle",
                &[
                    ("cx", &middle),
                    ("cy", &middle),
                    ("r", &radius),
                    ("fill", &fill),
                    ("stroke", &stroke),
                ],
            );
        }
        ("tgl" | "toggle", _) if control.start() != 0.0 => {
            let far = width - 3;
            mark(svg, &format!("M3 3L{far} {far}M3 {far}L{far} 3"), 1 + width / 30);
        }
        ("hradio" | "vradio", _) => {
            let cell = width.min(height);
            let at = |nth: i64| if class == "hradio" { (nth * cell, 0) } else { (0, nth * cell) };
            let cells = (0..control.buttons()).map(at);
            outline(
                svg,
                &String::from_iter(cells.map(|(x, y)| format!("M{x} {y}h{cell}v{cell}h-{cell}z"))),
            );
            let (x, y) = at((control.start() as i64).clamp(0, control.buttons() - 1));
            let inset = cell / 4;
            let dot = Rect::sized(cell - 2 * inset, cell - 2 * inset).moved(x + inset, y + inset);
            svg.rect(dot, &[("class", &"value"), ("fill", &front)]);
        }
        ("vu", _) if control.number("@scale", 0) != 0.0 => {
            const MARKS: [&str; 6] = ["+12", "+2", "-2", "-12", "-30", "-99"];
            let font = Font { width: 5, height: 10 };
            for (nth, text) in (0..).zip(MARKS) {
                svg.text((width + 4, (height - font.height) * nth / 5), font, &[], text);
            }
        }
        _ => {}
    }
}
