//! Rules that hold for every class in the registry.

use rustc_hash::FxHashSet;
use santoor_engine::classes::classes;
use santoor_patch::atom::value::Value;
use santoor_runtime::{Class, Loader};
use santoor_testkit::{Player, assert_same_sound, offline, patch, simd_levels};

/// These act on the world outside the patch, or on the patch's structure.
const WITH_SIDE_EFFECTS: &[&str] = &["write", "open", "folder", "connect", "listen", "menunew"];

fn typed_names() -> impl Iterator<Item = (&'static str, &'static Class)> {
    classes().map(|class| (class.names[0], class)).filter(|(name, _)| !name.starts_with('#'))
}

#[test]
fn names_are_unique_and_everything_is_documented() {
    let mut names = FxHashSet::default();
    for class in classes() {
        let name = class.names[0];
        assert!(class.names.iter().all(|name| names.insert(*name)), "{name} is declared twice");
        let ports = || class.inlets.iter().chain(class.outlets);
        let methods = ports().flat_map(|port| port.methods).map(|method| method.doc);
        for doc in ports().map(|port| port.doc).chain(methods).chain([class.doc]) {
            assert!(doc.ends_with('.'), "{name}: `{doc}` is no sentence");
        }
        for side in [class.inlets, class.outlets] {
            let port_names: FxHashSet<_> = side.iter().map(|port| port.name).collect();
            assert_eq!(port_names.len(), side.len(), "{name} has two ports of one name");
            assert!(
                side.is_sorted_by_key(|port| port.kind.is_hidden()),
                "{name} has a hidden port too early"
            );
        }
    }
}

#[test]
fn odd_arguments_and_messages_never_panic() {
    let arguments =
        ["", "0", "t", "-1 -1 -1", "1e+30 1e+30", "t t t", "t 1 2", "0.5 t", "2 t 1e-30 -1e+30"];
    let numbers = [0.0, 1.0, -1.0, 0.5, 3.0, 1e30, -1e30, f64::INFINITY, f64::NAN];
    let mut tails: Vec<Vec<Value>> = vec![vec![], vec!["t".into()], vec!["".into(), "t".into()]];
    for number in numbers.map(Value::from) {
        tails.extend([
            vec![number.clone()],
            vec![number.clone(); 3],
            vec!["t".into(), number.clone(), 2.0.into()],
        ]);
        tails.push(vec![1.0.into(), number]);
    }
    let stays_inside = |name: &str| !["netreceive", "udpreceive", "file mkdir"].contains(&name);
    for (name, class) in typed_names().filter(|(name, _)| stays_inside(name)) {
        let declared =
            class.inlets.iter().flat_map(|port| port.methods).map(|method| method.selector);
        let selectors: FxHashSet<_> = declared.chain(["bang", "list", "symbol"]).collect();
        let texts = arguments.map(|arguments| format!("{name} {arguments}"));
        let mut boxes = vec!["table t 11", "text define t", "r 0th", "r 1th", "r 2th"];
        let mut wires = String::new();
        for text in &texts {
            wires.extend((0..3).map(|inlet| format!("{}>{}.{inlet} ", 2 + inlet, boxes.len())));
            boxes.push(text);
        }
        let mut player = Player::new(&boxes, &wires);
        // Its loop would run for the whole budget on each large number.
        let is_too_slow = |tail: &&Vec<Value>| name == "until" && tail.first() != Some(&3.0.into());
        for selector in selectors.iter().filter(|selector| !WITH_SIDE_EFFECTS.contains(selector)) {
            for tail in tails
                .iter()
                .filter(|tail| !is_too_slow(tail))
                .filter(|_| (name, *selector) != ("until", "bang"))
            {
                for inlet in ["2th", "1th", "0th"] {
                    player
                        .controller
                        .send(inlet, &[&[(*selector).into()], &tail[..]].concat())
                        .unwrap();
                }
                player.play(1);
            }
        }
        assert_eq!(player.engine.world().status.panics.get(), 0, "in {name}");
    }
}

/// Five copies of a signal class with different inputs, and things of every kind for them to name.
fn bench_for(name: &str, class: &Class, arguments: &str) -> String {
    let mut boxes: Vec<String> = [
        "table x 67",
        "loadbang",
        "msg ; x sinesum 64 1 0.5",
        "noise~",
        "delwrite~ x 20",
        "s~ x",
        "dac~",
    ]
    .map(String::from)
    .into();
    let mut wires = String::from("1>2 3>4 3>5 ");
    for copy in 1..=5 {
        let at = boxes.len();
        let source = if copy == 3 { "sig~ 0.5".into() } else { format!("osc~ {}", 170 * copy) };
        boxes.extend([
            source,
            format!("*~ {copy}"),
            format!("{name} {arguments}"),
            "clip~ -100 100".into(),
        ]);
        wires += &format!("{at}>{0} {0}>{1} {1}>{2} {2}>6 ", at + 1, at + 2, at + 3);
        if class.inlets.len() > 1 && !name.contains("pole") {
            wires += &format!("{}>{}.1 ", at + 1, at + 2);
        }
    }
    patch(&boxes.iter().map(String::as_str).collect::<Vec<_>>(), &wires)
}

/// Arguments that a class needs to be made, or to do anything.
fn own_arguments(name: &str) -> &'static [&'static str] {
    match name {
        "expr~" => &["$v1*0.5+1", "sin($v1)"],
        "fexpr~" => &["$x1+0.5*$y1"],
        "curve~" => &["0 0 1 1"],
        _ => &[],
    }
}

fn is_made(bench: &str, name: &str) -> bool {
    let player = Player::with_files(&[("main.pd", bench.as_bytes())], &offline());
    // Arguments are left out, since a label may spell them in another way.
    let (world, start) = (player.engine.world(), format!("[{name}"));
    let mut copies = world
        .nodes()
        .filter(|node| world.host().text(node.origin.label).starts_with(&start))
        .peekable();
    copies.peek().is_some() && copies.all(|node| node.object().is_some())
}

/// Benches in which the class's boxes are made. Each class must have one, or it would pass untested.
fn signal_benches() -> impl Iterator<Item = String> {
    // That one always fails to be made.
    let signal_classes = typed_names().filter(|(name, _)| name.contains('~') && *name != "pd~");
    signal_classes.flat_map(|(name, class)| {
        let arguments = ["", "x", "0.5 0.25 0.125"].iter().chain(own_arguments(name));
        let benches = arguments.map(|arguments| bench_for(name, class, arguments));
        let made = Vec::from_iter(benches.filter(|bench| is_made(bench, name)));
        assert!(!made.is_empty(), "no [{name}] was made; add its arguments to `own_arguments`");
        made
    })
}

#[test]
fn a_box_that_fails_does_not_count_as_made() {
    assert!(is_made(&patch(&["lop~ 100"], ""), "lop~"));
    assert!(!is_made(&patch(&["lop~ 100", "lop~ word"], ""), "lop~"));
    assert!(!is_made(&patch(&["hip~"], ""), "lop~"));
}

#[test]
fn batched_agrees_with_single_on_every_instruction_set() {
    for text in signal_benches() {
        let play = |simd, batch_size| {
            let mut player = Player::with_files(
                &[("main.pd", text.as_bytes())],
                &offline().with(|it| {
                    it.internal.optimisations.simd = simd;
                    it.internal.optimisations.batch_size = batch_size;
                }),
            );
            player.play(4).concat()
        };
        let single = play(offline().internal.optimisations.simd, 1);
        simd_levels()
            .into_iter()
            .for_each(|simd| assert_same_sound(&play(simd, 16), &single, &text));
    }
}

#[test]
fn reloading_an_unchanged_patch_changes_nothing() {
    for text in signal_benches() {
        let [mut reloaded, mut untouched] =
            [(); 2].map(|()| Player::with_files(&[("main.pd", text.as_bytes())], &offline()));
        assert_eq!(reloaded.play(5), untouched.play(5));
        reloaded.controller.reload().unwrap();
        assert!(reloaded.play(3) == untouched.play(3), "{text}");
    }
}

#[test]
fn some_probe_uses_every_class_of_pd() {
    let mut used = FxHashSet::default();
    for probe in
        std::fs::read_dir(concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/probes")).unwrap()
    {
        let loader = Loader::new(Default::default());
        let main = probe.unwrap().path().join("main.pd");
        let world = santoor_engine::build(
            offline(),
            santoor_engine::classes::registry().into(),
            loader,
            &main,
        )
        .unwrap();
        used.extend(world.nodes().filter_map(|node| Some(node.object()?.class().names[0])));
    }
    let unused = santoor_engine::classes::pd_classes()
        .map(|class| class.names[0])
        .filter(|name| !used.contains(name));
    // The first always fails to be made, and only a change of patch makes the second.
    assert_eq!(Vec::from_iter(unused), ["pd~", "#fade"]);
}
