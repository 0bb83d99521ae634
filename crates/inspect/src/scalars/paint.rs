//! Turns a list of shapes into SVG.

use super::shapes::{Color, Form, Shape, Shapes};
use crate::drawing::svg::Svg;
use santoor_patch::layout::{Font, Rect};

/// No point lies further than this from the origin, and no line is wider than that.
const MAX_PIXELS: f64 = 100_000.0;
const MAX_WIDTH: f32 = 1000.0;
/// How long Pd draws a point that has an x of its own, and the trace of a single element.
const DOT_PIXELS: f64 = 2.0;
const LONE_POINT_PIXELS: f64 = 10.0;

type Point = (f64, f64);

pub struct Drawn {
    /// A fragment, in which all text is escaped.
    pub svg: String,
    /// `None` if nothing is drawn.
    pub bounds: Option<Rect>,
}

struct Painter {
    svg: Svg,
    bounds: Option<Rect>,
}

pub fn paint(shapes: &Shapes, to_pixels: &dyn Fn(f64, f64) -> Point, font: Font) -> Drawn {
    let bounded =
        |pixels: f64| if pixels.is_nan() { 0.0 } else { pixels.clamp(-MAX_PIXELS, MAX_PIXELS) };
    let place = |x: f32, y: f32| {
        let (x, y) = to_pixels(x.into(), y.into());
        (bounded(x), bounded(y))
    };
    let mut painter = Painter { svg: Svg::default(), bounds: None };
    let (mut points, mut text) = (&shapes.points[..], &shapes.text[..]);
    for &Shape { form, color, points: count } in &shapes.all {
        let own;
        (own, points) = points.split_at(count as usize);
        let mut pixels = Vec::from_iter(own.iter().map(|&[x, y]| place(x, y)));
        match form {
            Form::Path { is_smooth, fill, width } => {
                if let [(x, y)] = pixels[..] {
                    pixels.push((x + LONE_POINT_PIXELS, y));
                }
                let outline = if is_smooth && pixels.len() > 2 {
                    curve(&pixels, fill.is_some())
                } else {
                    polygon(&pixels, fill.is_some())
                };
                painter.stroke(&outline, &pixels, color, fill, width);
            }
            Form::Bars { length, width } => {
                let ends = own.iter().zip(&pixels).map(|(&[x, y], start)| {
                    length.map_or(start.0 + DOT_PIXELS, |length| place(x + length, y).0)
                });
                painter.bars(pixels.iter().copied().zip(ends), color, width);
            }
            Form::Text { bytes } => {
                let own;
                (own, text) = text.split_at(bytes as usize);
                painter.text(own, pixels[0], color, font);
            }
        }
    }
    Drawn { svg: painter.svg.0, bounds: painter.bounds }
}

impl Painter {
    fn cover(&mut self, rect: Rect) {
        self.bounds = Some(self.bounds.map_or(rect, |bounds| bounds.union(rect)));
    }

    fn stroke(
        &mut self,
        outline: &str,
        points: &[Point],
        color: Color,
        fill: Option<Color>,
        width: f32,
    ) {
        let width = width.clamp(1.0, MAX_WIDTH);
        let fill = fill.map_or("none".into(), |fill| fill.to_string());
        self.svg.path(
            outline,
            &[
                ("stroke", &color),
                ("stroke-width", &width),
                ("stroke-linejoin", &"round"),
                ("fill", &fill),
                ("fill-rule", &"evenodd"),
            ],
        );
        let reach = (width / 2.0).ceil() as i64;
        let pen = Rect::sized(2 * reach, 2 * reach).moved(-reach, -reach);
        points.iter().for_each(|&(x, y)| self.cover(pen.moved(x.round() as i64, y.round() as i64)));
    }

    /// Each hangs under its point, and reaches to an x.
    fn bars(&mut self, bars: impl Iterator<Item = (Point, f64)>, color: Color, width: f32) {
        let (mut outline, mut points) = (String::new(), Vec::new());
        for ((x, y), end) in bars {
            let y = y + f64::from(width.clamp(1.0, MAX_WIDTH)) / 2.0;
            let end = if (end - x).abs() < 1.0 { x + 1.0 } else { end };
            outline += &format!("M{}H{}", pair((x, y)), rounded(end));
            points.extend([(x, y), (end, y)]);
        }
        self.stroke(&outline, &points, color, None, width);
    }

    fn text(&mut self, text: &str, (x, y): Point, color: Color, font: Font) {
        for (row, line) in (0..).zip(text.lines()) {
            let (x, y) = (x as i64, y as i64 + row * font.height);
            self.svg.text((x, y), font, &[("fill", &color)], line);
            self.cover(
                Rect::sized(line.chars().count() as i64 * font.width, font.height).moved(x, y),
            );
        }
    }
}

fn rounded(pixels: f64) -> f64 {
    (pixels * 10.0).round() / 10.0
}

fn pair((x, y): Point) -> String {
    format!("{} {}", rounded(x), rounded(y))
}

fn polygon(points: &[Point], is_closed: bool) -> String {
    let pairs = Vec::from_iter(points.iter().copied().map(pair));
    let comes_round = points.len() > 2 && points.first() == points.last();
    format!("M{}{}", pairs.join(" "), if is_closed || comes_round { "z" } else { "" })
}

/// A quadratic spline through the middle of each side. One that does not come round starts and ends on a point.
fn curve(points: &[Point], is_closed: bool) -> String {
    let comes_round = points.first() == points.last();
    let corners = &points[usize::from(comes_round)..];
    let last = corners.len() - 1;
    let middle_after = |nth: usize| {
        let (one, other) = (corners[nth], corners[(nth + 1) % corners.len()]);
        ((one.0 + other.0) / 2.0, (one.1 + other.1) / 2.0)
    };
    let bend = |nth: usize, end: Point| format!("Q{} {}", pair(corners[nth]), pair(end));
    if is_closed || comes_round {
        let bends = String::from_iter((0..=last).map(|nth| bend(nth, middle_after(nth))));
        return format!("M{}{bends}z", pair(middle_after(last)));
    }
    let bends = String::from_iter((1..last - 1).map(|nth| bend(nth, middle_after(nth))));
    format!("M{}{bends}{}", pair(corners[0]), bend(last - 1, corners[last]))
}
