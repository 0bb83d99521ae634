//! The controls on the box of `[output~]`.

use crate::presets::{Host, folder, read};
use santoor_messages::{control_of, parameters};
use santoor_runtime::prelude::*;

const PATCH: &str = "[osc~ 750] -> out = [output~]\n[r /do] -> out";
const NAMES: [&str; 3] = ["fader", "percent", "muted"];

fn control<'a>(host: &'a Host, name: &str) -> NodeContext<'a> {
    let world = host.engine.world();
    let node = world.nodes().find(|node| node.name == Some(Symbol::of(name))).unwrap();
    NodeContext { world, node }
}

fn shown(host: &Host) -> [f64; 3] {
    NAMES.map(|name| control(host, name)).map(|cx| control_of(cx).unwrap().get(&cx))
}

fn move_to(host: &Host, name: &str, value: f64) {
    let cx = control(host, name);
    cx.world.begin_call();
    cx.world.cascade(cx.node, || cx.node.receive(cx.world, 0, Message::Float(value)));
}

fn gain(host: &mut Host) -> f32 {
    assert!(host.ask("").is_empty());
    let mut sound = [0.0; 1280];
    host.engine.process(&[], &mut sound);
    (sound.into_iter().fold(0.0, f32::max) * 100.0).round() / 100.0
}

#[test]
fn they_set_the_gain_and_follow_each_other_and_the_messages() {
    let folder = folder(&[("main.wire", PATCH)]);
    let mut host = Host::new(&folder, "main.wire");
    assert_eq!((shown(&host), gain(&mut host)), ([0.0; 3], 0.0));
    move_to(&host, "fader", 0.5);
    assert_eq!((shown(&host), gain(&mut host)), ([0.5, 25.0, 0.0], 0.25));
    move_to(&host, "percent", 400.0);
    assert_eq!((shown(&host), gain(&mut host)), ([1.0, 100.0, 0.0], 1.0));
    host.ask("/do level 0.0625; /do mute 3");
    assert_eq!((shown(&host), gain(&mut host)), ([0.25, 6.25, 1.0], 0.0));
    move_to(&host, "muted", 0.0);
    assert_eq!((shown(&host), gain(&mut host)), ([0.25, 6.25, 0.0], 0.06));
}

#[test]
fn they_are_no_parameters_and_no_part_of_a_preset() {
    let folder = folder(&[("main.wire", PATCH)]);
    let mut host = Host::new(&folder, "main.wire");
    host.ask("/do level 0.5; /santoor/preset/save loud");
    assert_eq!(parameters(host.engine.world()).count(), 0);
    assert!(!read(&folder, "presets/loud.preset").lines().any(|line| line.starts_with("set ")));
}
