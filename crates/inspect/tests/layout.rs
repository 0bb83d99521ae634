//! Where boxes, comments and wires end up, measured with geometry of its own.

use santoor_inspect::drawing::wires::{Obstacles, outline};
use santoor_inspect::resolve_ports::resolve_ports;
use santoor_patch::layout::{self, Font, PORT_WIDTH, Rect};
use santoor_patch::{Canvas, Item, ItemKind, Side, Wire, wire};
use santoor_testkit::{Player, offline};
use std::path::{Path, PathBuf};

type Point = (f64, f64);

/// Half the width of a signal wire.
const WIRE_RADIUS: f64 = 1.2;
const PORT_HEIGHT: i64 = 2;

/// A point for about each pixel of a path of lines and quadratic curves.
fn trace(path: &str) -> Vec<Point> {
    let mut points = Vec::<Point>::new();
    for command in path.split(['M', 'L', 'Q']).skip(1) {
        let numbers = Vec::from_iter(command.split(' ').map(|number| number.parse().unwrap()));
        let given = Vec::from_iter(numbers.chunks(2).map(|pair: &[f64]| (pair[0], pair[1])));
        let (control, end) = (given[0], given[given.len() - 1]);
        let start = points.last().copied().unwrap_or(end);
        let control = if given.len() == 1 { between(start, end, 0.5) } else { control };
        let steps = 4 + (end.0 - start.0).hypot(end.1 - start.1) as u32;
        points.extend((1..=steps).map(|step| {
            let share = f64::from(step) / f64::from(steps);
            between(between(start, control, share), between(control, end, share), share)
        }));
    }
    points
}

fn between(from: Point, to: Point, share: f64) -> Point {
    (from.0 + (to.0 - from.0) * share, from.1 + (to.1 - from.1) * share)
}

fn touches(points: &[Point], rect: Rect) -> bool {
    let is_within = |at: f64, low: i64, high: i64| {
        at > low as f64 - WIRE_RADIUS && at < high as f64 + WIRE_RADIUS
    };
    points
        .iter()
        .any(|&(x, y)| is_within(x, rect.x, rect.right()) && is_within(y, rect.y, rect.bottom()))
}

fn gap(one: Rect, other: Rect) -> i64 {
    let across = (one.x - other.right()).max(other.x - one.right());
    across.max(one.y - other.bottom()).max(other.y - one.bottom())
}

/// How many wires touch something that they do not end at.
#[derive(Debug, Default, PartialEq)]
struct Touches {
    ports: usize,
    boxes: usize,
    comments: usize,
}

#[derive(Debug, Default)]
struct Survey {
    wires: usize,
    bent: usize,
    /// As Pd draws the wires, and as santoor does.
    straight: Touches,
    routed: Touches,
    overlaps: usize,
    /// From each comment to its box.
    gaps: Vec<i64>,
}

impl Survey {
    fn of(file: &Path) -> Self {
        let mut document = resolve_ports(file, &offline()).unwrap().document;
        layout::arrange(&mut document);
        let mut survey = Self::default();
        survey.add_canvas(&document.root, Font::of(&document));
        survey
    }

    fn of_text(text: &str) -> Self {
        Self::of(&Player::wire(text).folder.path().join("main.wire"))
    }

    fn add_canvas(&mut self, canvas: &Canvas, font: Font) {
        let (items, counts) = (&canvas.items, canvas.port_counts());
        let frames = Vec::from_iter(items.iter().map(|item| item.frame(font).at(item)));
        let obstacles = Obstacles::new(&frames);
        let port = |index: usize, side: usize, nth: usize| {
            let frame = frames[index];
            let y = [frame.y, frame.bottom() - PORT_HEIGHT][side];
            Rect::sized(PORT_WIDTH, PORT_HEIGHT).moved(frame.port_x(nth, counts[index][side]), y)
        };
        for [source, outlet, target, inlet] in canvas.wires.iter().filter_map(Wire::ends) {
            let from = (port(source, 1, outlet).x + PORT_WIDTH / 2, frames[source].bottom());
            let to = (port(target, 0, inlet).x + PORT_WIDTH / 2, frames[target].y);
            let straight = format!("M{} {}L{} {}", from.0, from.1, to.0, to.1);
            let routed = outline(from, to, &obstacles);
            (self.wires, self.bent) = (self.wires + 1, self.bent + usize::from(routed != straight));
            for (path, count) in [(straight, &mut self.straight), (routed, &mut self.routed)] {
                let points = trace(&path);
                let dots = points.iter().map(|&(x, y)| Rect::default().moved(x as i64, y as i64));
                let reach = dots.reduce(Rect::union).unwrap();
                let others = (0..items.len()).filter(|&index| {
                    index != source && index != target && gap(reach, frames[index]) < 4
                });
                let (comments, boxes): (Vec<_>, Vec<_>) = others
                    .filter(|&index| touches(&points, frames[index]))
                    .partition(|&index| items[index].kind == ItemKind::Comment);
                let touches_a_port = |&index: &usize| {
                    (0..2).any(|side| {
                        (0..counts[index][side]).any(|nth| touches(&points, port(index, side, nth)))
                    })
                };
                count.ports += usize::from(boxes.iter().any(touches_a_port));
                count.boxes += usize::from(!boxes.is_empty());
                count.comments += usize::from(!comments.is_empty());
            }
        }
        for (index, item) in items.iter().enumerate().filter(|(_, item)| item.has_place()) {
            let covered = |item: &Item| item.extent(font).at(item);
            self.gaps
                .extend(item.subject.map(|subject| gap(frames[index], covered(&items[subject]))));
            self.overlaps += frames[..index]
                .iter()
                .filter(|it| it.width > 0 && gap(frames[index], **it) < 0)
                .count();
            item.inside().inspect(|inside| self.add_canvas(inside, font));
        }
    }
}

fn wire_files(path: &Path) -> Vec<PathBuf> {
    match path.read_dir() {
        Ok(entries) => entries.flat_map(|entry| wire_files(&entry.unwrap().path())).collect(),
        Err(_) => Vec::from_iter(path.extension().filter(|it| *it == "wire").map(|_| path.into())),
    }
}

#[test]
fn shipped_patches_have_clear_wires_and_comments_by_their_boxes() {
    let root = Path::new(env!("CARGO_MANIFEST_DIR")).join("../..");
    let (mut wires, mut bent, mut comments, mut touching) = (0, 0, 0, 0);
    for file in ["patches", "abstractions"].iter().flat_map(|it| wire_files(&root.join(it))) {
        let survey = Survey::of(&file);
        let is_clear = survey.straight.ports == 0 && survey.routed == Touches::default();
        let is_near = survey.gaps.iter().all(|gap| (0..=8).contains(gap));
        assert!(is_clear && is_near && survey.overlaps == 0, "{}: {survey:?}", file.display());
        (wires, bent, comments) =
            (wires + survey.wires, bent + survey.bent, comments + survey.gaps.len());
        touching += survey.straight.boxes;
    }
    println!("of {wires} wires, {touching} would touch a box if they were straight");
    assert!(wires > 2000 && comments > 100 && bent * 20 < wires, "{bent} of {wires} are bent");
}

#[test]
fn a_comment_belongs_to_the_box_of_its_line_or_else_of_the_next_statement() {
    let text = "# heading\n\n# more heading\n\n# a\na = [f] -> b = [f]\nc = [f] # c
        # b\nb -> c\nc -> a # c\n# d\n\na -> d = [f] -> # d\n  e = [f] # e\n# s\nsub s\nend\n# ending";
    let items = wire::read(text).unwrap().root.items;
    let comments = items.iter().filter(|item| item.kind == ItemKind::Comment);
    let subjects = comments.map(|item| item.subject.and_then(|index| items[index].name.as_deref()));
    let names = Vec::from_iter(subjects.map(|name| name.unwrap_or("-")));
    assert_eq!(names.join(" "), "- - a c b c d d e s -");
    assert!(Survey::of_text(text).gaps.iter().all(|gap| (0..=8).contains(gap)));
}

#[test]
fn wires_between_boxes_that_have_places_bend_only_where_they_must() {
    let survey = Survey::of_text(
        "a = [t b b] @at 100 0 -> b = [f] @at 100 40 -> c = [f] @at 100 80 -> d = [f] @at 100 120
        a -> (c, d)\nd -> a",
    );
    assert_eq!((survey.wires, survey.bent, survey.straight.ports), (6, 3, 3));
    assert_eq!(survey.routed, Touches::default());

    // A wire with no way out is drawn all the same, and one on a backdrop takes no notice of that.
    let walls = [(0, 0, 100, 10), (0, 90, 100, 10), (0, 0, 10, 100), (90, 0, 10, 100)];
    let walls = walls.map(|(x, y, width, height)| Rect { x, y, width, height });
    for frames in [&walls[..], &[Rect::sized(500, 500)], &[]] {
        assert_eq!(outline((50, 50), (50, 200), &Obstacles::new(frames)), "M50 50L50 200");
    }
}

#[test]
fn a_group_too_large_to_search_has_no_box_on_another_and_clear_wires() {
    let voice = |nth| {
        format!(
            "# voice {nth}\n[r v{nth}] -> t{nth} = [t f f] -> [mtof] -> [+] -> sum{}\nt{nth}.1 -> sum{0}.1\n",
            nth / 4
        )
    };
    let sum = |nth| format!("sum{nth} = [+] -> sum{}\n", nth / 2);
    let text = String::from_iter((0..400).map(voice).chain((0..100).map(sum)));
    let survey = Survey::of_text(&text);
    assert_eq!(
        (survey.overlaps, survey.gaps.len(), survey.routed.ports),
        (0, 400, 0),
        "{:?}",
        survey.routed
    );
}

#[test]
fn a_box_is_as_wide_as_pd_shows_its_numbers_unless_that_loses_digits() {
    let document = wire::read("[clip 1e-20 12345678 0.001]").unwrap();
    assert_eq!(document.root.items[0].lines(), ["clip 1e-20 12345678 0.001"]);
}

#[test]
fn a_moved_box_leaves_the_others_in_place_and_one_that_it_covers_gives_way() {
    let places = |attribute: &str| {
        let text = format!(
            "[inlet] -> [f] -> [+ 1] -> [outlet]\n[inlet] -> [print]\n# Far\n[mtof]{attribute} -> [print]\n"
        );
        let player = Player::wire(&text);
        let mut document =
            resolve_ports(&player.folder.path().join("main.wire"), &offline()).unwrap().document;
        layout::arrange(&mut document);
        assert_eq!(document.root.ports(Side::Inlet), [0, 4]);
        assert_eq!(Survey::of_text(&text).overlaps, 0, "{text}");
        Vec::from_iter(document.root.items.iter().map(|it| (it.position.x, it.position.y)))
    };
    let (automatic, moved) = (places(""), places(" @at 500 400"));
    assert_eq!((&moved[..6], moved[7], moved[8]), (&automatic[..6], (500, 400), automatic[8]));
    assert_eq!(moved[6].1 - moved[7].1, automatic[6].1 - automatic[7].1);
    for (x, y) in automatic {
        assert_eq!(places(&format!(" @at {x} {y}"))[7], (x, y));
    }
}

#[test]
fn a_cache_changes_no_place() {
    let mut cache = layout::Cache::default();
    for file in wire_files(&Path::new(env!("CARGO_MANIFEST_DIR")).join("../../patches/polysynth")) {
        let read = || resolve_ports(&file, &offline()).unwrap().document;
        let mut fresh = read();
        layout::arrange(&mut fresh);
        for mut again in [read(), read()] {
            layout::arrange_again(&mut again, &mut cache);
            assert!(again == fresh, "{}", file.display());
        }
    }
}
