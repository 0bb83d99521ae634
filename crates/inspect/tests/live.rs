//! The live canvas, without a page.

use santoor_engine::{Settings, Value};
use santoor_inspect::drawing;
use santoor_inspect::live::{Gesture, LiveCanvas, Readout, Version};
use santoor_inspect::resolve_ports::resolve_ports;
use santoor_patch::layout;
use santoor_runtime::report::host_protocol::GUI;
use santoor_testkit::{Player, allocator_calls, offline};
use std::any::Any;
use std::collections::BTreeMap;
use std::path::Path;
use std::sync::Arc;

/// A drawing and its readout, beside a patch that plays.
struct Page {
    player: Player,
    version: Version,
    canvas: LiveCanvas,
    readout: Option<Box<Readout>>,
}

fn version_of(player: &Player) -> Version {
    Version::new(player.controller.patch_index().clone())
}

impl Page {
    fn of(patch: &str) -> Self {
        let settings: Settings = offline().with(|it| it.internal.is_inspectable = true);
        let player = Player::with_files(&[("main.wire", patch.as_bytes())], &settings);
        let version = version_of(&player);
        let (canvas, _) = LiveCanvas::draw(&version, &[], &mut Default::default()).unwrap();
        let readout =
            Some(Readout::new(&version, &[Arc::new(canvas.watch(&version))], None).into());
        Self { player, version, canvas, readout }
    }

    /// One turn. Returns the engine's calls of the allocator, and the SVG that has changed.
    fn read(&mut self) -> (u32, String) {
        self.player.controller.post_reader(self.readout.take().unwrap()).unwrap();
        let calls = allocator_calls(|| self.player.engine.process(&[], &mut [0.0; 256]));
        self.player.printed();
        let reader: Box<dyn Any> = self.player.controller.take_reader().unwrap();
        let (mut readout, mut svg) = (reader.downcast::<Readout>().unwrap(), String::new());
        for (node, state) in readout.take_states() {
            let is_its = |id| self.version.node_of(id) == Some(node);
            let index = self.canvas.widgets.iter().position(|it| is_its(it.place.id)).unwrap();
            svg.extend(self.canvas.follow(index, &state));
            self.canvas.widgets[index].shown();
        }
        self.readout = Some(readout);
        (calls, svg)
    }

    fn words(&mut self, widget: usize, gesture: Gesture) -> Vec<Value> {
        self.canvas.play(&self.version, self.canvas.widgets[widget].place.id, &gesture).unwrap()
    }
}

const ALL_KINDS: &str = "[hsl] @receive x\n[vsl] @log @min 1 @receive x\n[nbx] @receive x\n[tgl] @receive x\n[bng] @receive x
[hradio] @receive x\n[vu] @receive x\n[cnv] @receive sign\n[floatatom] @size 0 @receive atom\n[listbox] @receive atom
[r atom] -> {set $1} -> {0}\narray points 100000\n";

#[test]
fn reading_and_playing_do_not_allocate_and_only_changes_come_back() {
    let mut page = Page::of(ALL_KINDS);
    assert_eq!(page.read().0, 0);
    for turn in 1..20 {
        let gestures = [
            (0, Gesture::Place(0.5)),
            (4, Gesture::Click),
            (
                12,
                Gesture::Stroke {
                    ends: [[0.0, 0.1], [1.0, 0.01 * f64::from(turn)]],
                    is_start: true,
                },
            ),
        ];
        for (widget, gesture) in gestures {
            let words = page.words(widget, gesture);
            page.player.controller.send(GUI, &words).unwrap();
        }
        page.player.controller.send("atom", &[f64::from(turn).into()]).unwrap();
        page.player
            .controller
            .send("sign", &["pos".into(), f64::from(turn).into(), 5.0.into()])
            .unwrap();
        let (calls, svg) = page.read();
        assert_eq!((calls, svg.contains("points")), (0, turn > 1), "turn {turn}");
    }
    page.read();
    assert_eq!(page.read(), (0, String::new()));
    assert_eq!(page.player.diagnostics(), [""; 0]);
}

#[test]
fn no_number_in_a_message_breaks_the_drawing() {
    let mut page = Page::of(ALL_KINDS);
    let selectors = "float size vis_size pos delta color label label_pos label_font number range orientation \
        bounds width const xticks ylabel";
    for number in [0.0, -1.0, 0.5, 1e-30, 3e9, -3e9, 1e38, f64::INFINITY, f64::NAN] {
        for selector in selectors.split(' ') {
            let words =
                [selector.into(), number.into(), (-number).into(), 1.0.into(), number.into()];
            for receiver in ["x", "sign", "atom", "points"] {
                page.player.controller.send(receiver, &words).unwrap();
            }
            let svg = page.read().1 + &page.read().1;
            assert!(svg.len() < 100_000 && !svg.contains("NaN "), "{selector} {number}: {svg}");
        }
    }
}

#[test]
fn a_gesture_for_another_version_moves_no_other_control() {
    let patch = "[hsl] @max 4000 -> [print cutoff]\n";
    let mut page = Page::of(patch);
    page.read();
    let (id, stale) = (page.canvas.widgets[0].place.id, page.words(0, Gesture::Place(1.0)));
    page.player.edit_wire(&format!("[hsl] @max 1 -> [print volume]\n{patch}"));
    page.player.play(100);
    page.player.controller.send(GUI, &stale).unwrap();
    page.player.play(1);
    assert_eq!(page.player.printed(), [""; 0]);
    assert!(page.player.diagnostics().concat().contains("its box has changed"));

    let current = page.canvas.play(&version_of(&page.player), id, &Gesture::Place(1.0)).unwrap();
    page.player.controller.send(GUI, &current).unwrap();
    page.player.play(1);
    assert_eq!(page.player.printed(), ["cutoff: 4000"]);
}

#[test]
fn each_shipped_scene_is_laid_out_as_in_its_drawing() {
    let places = |svg: &str| {
        let boxes =
            svg.lines().filter_map(|line| line.strip_prefix("<g id=\"box-")?.split_once('"'));
        let own = boxes.filter(|(name, _)| !name.contains('-'));
        let place = |rest: &str| Some(rest.split_once("translate")?.1.to_owned());
        BTreeMap::from_iter(own.filter_map(|(name, rest)| Some((name.to_owned(), place(rest)?))))
    };
    let folders = Path::new(env!("CARGO_MANIFEST_DIR")).join("../../patches").read_dir().unwrap();
    let mains = folders.map(|it| it.unwrap().path().join("main.wire")).filter(|it| it.exists());
    for main in mains {
        let settings = offline().with(|it| it.internal.is_inspectable = true);
        let (_, controller) = santoor_engine::open(&main, &settings).unwrap();
        let live = LiveCanvas::draw(
            &Version::new(controller.patch_index().clone()),
            &[],
            &mut Default::default(),
        )
        .unwrap()
        .1;
        let mut document = resolve_ports(&main, &settings).unwrap().document;
        layout::arrange(&mut document);
        assert!(!places(&live).is_empty());
        assert_eq!(places(&live), places(&drawing::draw(&document, "")), "{main:?}");
    }
}

#[test]
fn lists_and_messages_keep_their_digits() {
    let mut page = Page::of("[listbox] @receive atom\n[r atom] -> {set $1 $2} -> {0}");
    page.player.controller.send("atom", &[1234.5677.into(), 16_777_217.0.into()]).unwrap();
    page.read();
    assert!(page.read().1.contains(">1234.5677 16777217<"));
    assert_eq!(page.canvas.widgets[0].shown().unwrap().text, "1234.5677 16777217");
}

#[test]
fn a_long_array_is_read_to_its_end_though_the_watches_keep_changing() {
    let mut page = Page::of("array long 1000000");
    let is_drawn = |_| {
        let (watches, old) = ([Arc::new(page.canvas.watch(&page.version))], page.readout.take());
        page.readout = Some(Readout::new(&page.version, &watches, old.map(|it| *it)).into());
        page.read().1.contains("points")
    };
    assert!((0..10).any(is_drawn));
}

#[test]
fn panels_on_panels_are_drawn_only_so_deep() {
    let (open, close) = ("sub [pd in] @graph 0 0 1 1 90 90 1 0 0 @at 0 0\n", "end\n");
    let page = Page::of(&format!("{}{}", open.repeat(40), close.repeat(40)));
    let svg = LiveCanvas::draw(&page.version, &[], &mut Default::default()).unwrap().1;
    assert_eq!(svg.matches("class=\"box graph\"").count(), 16);
}
