//! Draws sliders, toggles, number boxes and the other controls, as they stand when the patch has loaded.
//!
//! The part that shows a value has the class `value`. If it moves, `data-travel` says how far for a value of 1.
//! Its outline is relative, so that its first point moves all of it. A browser draws that faster than a transform.

use super::svg::{Attributes, Svg};
use santoor_patch::atom::{Word, number};
use santoor_patch::layout::{Font, Rect};
use santoor_patch::wire::Control;
use santoor_patch::{Item, ItemKind};

/// The cut corners of message and atom boxes.
pub const CORNER: i64 = 4;

/// The colours that old patches give by number.
const PALETTE: [u32; 30] = [
    0xfcfcfc, 0xa0a0a0, 0x404040, 0xfce0e0, 0xfce0c0, 0xfcfcc8, 0xd8fcd8, 0xd8fcfc, 0xdce4fc,
    0xf8d8fc, 0xe0e0e0, 0x7c7c7c, 0x202020, 0xfc2828, 0xfcac44, 0xe8e828, 0x14e814, 0x28f4f4,
    0x3c50fc, 0xf430f0, 0xbcbcbc, 0x606060, 0x000000, 0x8c0808, 0x583000, 0x782814, 0x285014,
    0x004450, 0x001488, 0x580050,
];
/// The scale of a level meter, in equal steps from its foot.
pub const METER_MARKS: [f32; 11] =
    [-99.0, -50.0, -30.0, -20.0, -12.0, -6.0, -2.0, 0.0, 2.0, 6.0, 12.0];

/// Pd saves `#rrggbb`. Old files have six bits a channel in a negative number.
fn color(word: &Word) -> Option<String> {
    let bits = match *word {
        Word::Number(packed) if packed < 0.0 => {
            let packed = (-1.0 - packed) as u32;
            (packed & 0x3f000) << 6 | (packed & 0xfc0) << 4 | (packed & 0x3f) << 2
        }
        Word::Number(index) => PALETTE[index as usize % PALETTE.len()],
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
    let value = if item.kind == ItemKind::NumberBox { "0" } else { "" };
    let letters = width / font.width;
    svg.text((2, 2), font, &[("class", &"value"), ("data-letters", &letters)], value);
}

fn moving(svg: &mut Svg, outline: &str, (x, y): (i64, i64), place: f64, more: Attributes) {
    let (travel, start) = (format!("{x} {y}"), [x, y].map(|length| length as f64 * place + 0.0));
    let own: Attributes = &[("class", &"value"), ("data-travel", &travel)];
    svg.path(&format!("M{:.1} {:.1}{outline}", start[0], start[1]), &[own, more].concat());
}

fn number_box(
    svg: &mut Svg,
    control: &Control,
    Rect { width, height, .. }: Rect,
    [back, front]: [&str; 2],
) {
    let (top, half) = (width - CORNER, height / 2);
    let outline = format!("M0 0h{top}l{CORNER} {CORNER}V{height}H0zl{half} {half}L0 {height}");
    svg.path(&outline, &[("class", &"body"), ("fill", &back), ("stroke", &"#222")]);
    let (font, value) = (Font::for_control(control), number::show(control.start()));
    let letters = (width - half - 3) / font.width.max(1);
    svg.text(
        (half + 2, (height - font.height) / 2 + 1),
        font,
        &[("class", &"value"), ("fill", &front), ("data-letters", &letters)],
        &value.to_string(),
    );
}

fn radio(svg: &mut Svg, control: &Control, cell: i64, (x, y): (i64, i64), front: &str) {
    let lines = (1..control.buttons()).map(|nth| format!("M{} {}l{y} {x}", nth * x, nth * y));
    svg.path(&String::from_iter(lines), &[("stroke", &"#222")]);
    let (inset, chosen) = (cell / 4, (control.start() as i64).clamp(0, control.buttons() - 1));
    let side = cell - 2 * inset;
    let dot = format!("m{inset} {inset}h{side}v{side}h-{side}z");
    moving(svg, &dot, (x, y), chosen as f64, &[("fill", &front)]);
}

fn meter(svg: &mut Svg, control: &Control, Rect { width, height, .. }: Rect) {
    let bar = format!("M{} {height}v-{height}", width as f64 / 2.0);
    let (class, thickness, unlit) = ("level", width / 2, "0 1");
    svg.path(
        &bar,
        &[
            ("class", &class),
            ("stroke", &"#14e814"),
            ("stroke-width", &thickness),
            ("pathLength", &1),
            ("stroke-dasharray", &unlit),
        ],
    );
    let peak = format!("m1 {}h{}", height - 1, width - 2);
    moving(svg, &peak, (0, 2 - height), 0.0, &[("stroke", &"#e8e828"), ("stroke-width", &2)]);
    let font = Font { width: 5, height: 10 };
    for (nth, mark) in (0..).zip(METER_MARKS).filter(|_| control.number("@scale", 0) != 0.0) {
        let text = if mark == 0.0 { "0".into() } else { format!("{mark:+}") };
        svg.text((width + 4, height - height * nth / 10 - font.height / 2), font, &[], &text);
    }
}

fn widget(svg: &mut Svg, item: &Item, control: &Control, frame: Rect, [back, front]: [&str; 2]) {
    let (class, Rect { width, height, .. }) = (item.class().unwrap_or_default(), frame);
    match class {
        "cnv" | "my_canvas" => return svg.rect(frame, &[("fill", &back)]),
        "nbx" | "my_numbox" => return number_box(svg, control, frame, [back, front]),
        _ => svg.rect(frame, &[("class", &"body"), ("fill", &back), ("stroke", &"#222")]),
    }
    let knob: Attributes = &[("stroke", &front), ("stroke-width", &3)];
    match (class, control.axis().zip(control.share())) {
        (_, Some((0, share))) => {
            moving(svg, &format!("m2 1v{}", height - 2), (width - 4, 0), share, knob)
        }
        (_, Some((_, share))) => {
            moving(svg, &format!("m1 {}h{}", height - 2, width - 2), (0, 4 - height), share, knob)
        }
        ("bng", _) => {
            let (middle, radius) = (width as f64 / 2.0, (width as f64 / 2.0 - 1.5).max(0.5));
            let place: Attributes = &[("cx", &middle), ("cy", &middle), ("r", &radius)];
            let look: Attributes =
                &[("class", &"value"), ("fill", &front), ("fill-opacity", &0), ("stroke", &"#222")];
            svg.shape("circle", &[place, look].concat());
        }
        ("tgl" | "toggle", _) => {
            let (side, thickness, opacity) =
                (width - 6, 1 + width / 30, u8::from(control.start() != 0.0));
            let cross = format!("M3 3l{side} {side}m{} 0l{side} {}", -side, -side);
            svg.path(
                &cross,
                &[
                    ("class", &"value"),
                    ("stroke", &front),
                    ("stroke-width", &thickness),
                    ("opacity", &opacity),
                ],
            );
        }
        ("hradio", _) => radio(svg, control, height, (height, 0), front),
        ("vradio", _) => radio(svg, control, width, (0, width), front),
        ("vu", _) => meter(svg, control, frame),
        _ => {}
    }
}
