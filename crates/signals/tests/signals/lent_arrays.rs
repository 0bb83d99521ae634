//! Boxes that share an array with an external, which reads and writes its own copy at any time.

use fastrand::Rng;
use santoor_patch::atom::Symbol;
use santoor_patch::atom::value::Value;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::shared::mirror::Words;
use santoor_runtime::shared::table::{Points, Table};
use santoor_testkit::{Player, offline, patch};
use std::sync::Arc;

/// Each takes the messages to the receiver of its number. The first ones make sound, and the rest print.
const USERS: [&str; 15] = [
    "tabosc4~ a",
    "tabplay~ a",
    "tabreceive~ a",
    "tabread~ a",
    "tabread4~ a",
    "tabread a",
    "tabread4 a",
    "array get a 0 5",
    "array sum a 0 40",
    "array size a",
    "expr a[$f1]",
    "expr a[$f1] = $f1 / 7",
    "tabwrite a",
    "array set a",
    "tabwrite~ a",
];
const SOUNDING: usize = 5;
const PRINTING: usize = 12;

fn player(length: usize, block: usize, exact: bool) -> Player {
    let table = format!("table a {length}");
    let receivers = Vec::from_iter((0..USERS.len()).map(|at| format!("r {at}-in")));
    let mut boxes = Vec::from_iter(USERS.into_iter().chain(receivers.iter().map(String::as_str)));
    let block = format!("block~ {block}");
    // From number 30 on.
    boxes.extend(["outlet~", "print", "r index", "line~", "r onset", "noise~", "r place", &table]);
    boxes.extend(["tabsend~ none", "r send", "table none", &block]);
    let mut wires = String::from("32>33 33>3 33>4 34>4.1 35>14 35>38 39>38 36>12.1 36>13.1");
    for at in 0..USERS.len() {
        wires += &format!(" {}>{at}", at + USERS.len());
        if at < PRINTING {
            wires += &format!(" {at}>{}", if at < SOUNDING { 30 } else { 31 });
        }
    }
    let (main, users) = (patch(&["users", "dac~"], "0>1"), patch(&boxes, &wires));
    let files = [("main.pd", main.as_bytes()), ("users.pd", users.as_bytes())];
    Player::with_files(&files, &offline().with(|it| it.exact = exact))
}

fn with_points<T>(player: &Player, work: impl FnOnce(&NodeContext, &Points) -> T) -> T {
    let host = player.engine.world().host();
    work(&host, &host.find::<Table>(Symbol::of("a")).unwrap().1.samples)
}

fn random_message(random: &mut Rng, length: usize) -> (String, Vec<Value>) {
    let mut place =
        || Value::Number(((random.f64() * 1.2 - 0.1) * length as f64 * 4.0).round() / 4.0);
    let (first, second) = (place(), place());
    match random.usize(..USERS.len() + 6) {
        0 => ("0-in".into(), vec![[0.01, -3.0, 440.0, 1e7][random.usize(..4)].into()]),
        2 => ("send".into(), vec!["set".into(), ["a", "none"][random.usize(..2)].into()]),
        3 => ("index".into(), vec![first, [0.0, 2.0, 500.0][random.usize(..3)].into()]),
        4 => ("onset".into(), vec![if random.bool() { first } else { 0.0.into() }]),
        9 => ("9-in".into(), vec!["bang".into()]),
        13 => ("13-in".into(), vec![first, second]),
        14 => ("14-in".into(), vec!["start".into(), first]),
        15 if random.usize(..8) == 0 => ("a".into(), vec!["const".into(), 0.5.into()]),
        15.. => ("place".into(), vec![first]),
        other => (format!("{other}-in"), vec![first]),
    }
}

/// The model is the same patch, with plain edits in the place of the external's.
#[test]
fn any_order_of_an_external_and_boxes_acts_as_on_one_copy() {
    for seed in 0..24 {
        let mut random = Rng::with_seed(seed);
        let mut length = [64, 4096, 65_536][seed as usize % 3] + 3;
        let (block, exact) = ([64, 1, 256, 64][seed as usize / 6], seed % 6 == 4);
        let [mut shared, mut model] = [(); 2].map(|()| player(length, block, exact));
        let mut words = Arc::<Words>::default();
        for step in 0..60 {
            if random.usize(..3) > 0 {
                with_points(&shared, |cx, points| points.lend_words(cx, &mut words));
                with_points(&model, |cx, points| {
                    let mut samples = points.edit(cx);
                    assert!(
                        words.iter().map(|it| it.get()).eq(samples.iter().copied()),
                        "{seed}: {step}"
                    );
                    for (word, sample) in words.iter().zip(&mut *samples) {
                        *sample = random.f32();
                        word.set(*sample);
                    }
                });
            }
            let mut messages =
                Vec::from_iter((0..random.usize(..6)).map(|_| random_message(&mut random, length)));
            if random.usize(..25) == 0 {
                length = (length - 3) / 2 + 3;
                messages.push(("9-in".into(), vec![(length as f64).into()]));
            }
            let blocks = random.usize(1..5);
            let [got, wanted] = [&mut shared, &mut model].map(|player| {
                messages
                    .iter()
                    .for_each(|(to, message)| player.controller.send(to, message).unwrap());
                (player.play(blocks), player.printed())
            });
            assert_eq!(got, wanted, "{seed}: {step}");
        }
        let [got, wanted] =
            [&shared, &model].map(|it| with_points(it, |cx, points| points.read(cx).clone()));
        assert!(got == wanted && shared.diagnostics().is_empty(), "{seed}");
    }
}

#[test]
fn boxes_fetch_only_what_they_use_of_a_long_array() {
    const LENGTH: usize = (1 << 17) + 3;
    let (mut player, mut words) = (player(LENGTH, 64, false), Arc::<Words>::default());
    with_points(&player, |cx, points| points.lend_words(cx, &mut words));
    words.iter().for_each(|word| word.set(1.0));
    let mut random = Rng::with_seed(1);
    let messages = std::iter::repeat_with(|| random_message(&mut random, LENGTH));
    for (to, message) in messages.filter(|(to, _)| to != "a" && to != "0-in").take(100) {
        player.controller.send(&to, &message).unwrap();
        player.play(1);
    }
    let fetched = with_points(&player, |cx, points| {
        points.read_range(cx, 0, 0).iter().filter(|it| **it != 0.0).count()
    });
    assert!((100..LENGTH / 4).contains(&fetched), "{fetched}");
}

#[test]
fn a_reader_that_sleeps_wakes_when_an_external_writes() {
    let mut player = Player::new(&["table a 100", "sig~ 50", "tabread4~ a", "dac~"], "1>2 2>3");
    let mut words = Arc::<Words>::default();
    for value in [0.25, 0.5] {
        player.play(100);
        with_points(&player, |cx, points| points.lend_words(cx, &mut words));
        words[50].set(value);
        assert_eq!(player.play(1)[0], [value; 64]);
    }
}
