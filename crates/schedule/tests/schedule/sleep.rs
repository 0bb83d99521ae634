//! Boxes that sleep must sound as if they had run.

use super::voices::{cloned, perform, player, random_voices, tell};
use santoor_patch::atom::value::Value;
use santoor_testkit::{Player, assert_same_sound, offline, patch};

#[track_caller]
fn assert_sounds_as_awake(
    (main, voice): (&str, &str),
    blocks: usize,
    script: impl Fn(usize, &mut Player),
) -> Vec<f32> {
    let play = |skips_idle| {
        perform(
            player(
                main,
                voice,
                &offline().with(|it| it.internal.optimisations.skips_idle = skips_idle),
            ),
            blocks,
            &script,
        )
    };
    let expected = play(false);
    assert_same_sound(&play(true), &expected, voice);
    expected
}

fn words(text: &str) -> Vec<Value> {
    let value = |word: &str| word.parse::<f64>().map_or(word.into(), Value::from);
    text.split_whitespace().map(value).collect()
}

/// The voices are at rest by then.
const LATE: usize = 40;

/// `event` must be heard, and just as it is without sleep.
#[track_caller]
fn assert_wakes((main, voice): (&str, &str), event: impl Fn(&mut Player)) {
    let script = |block, player: &mut Player| {
        if block == LATE {
            event(player);
        }
    };
    let sound = assert_sounds_as_awake((main, voice), LATE + 20, script);
    let (before, after) = sound.split_at(128 * LATE);
    let rest = &before[before.len() - 128..];
    assert!(rest[..64].iter().all(|&sample| sample == rest[0]), "no rest in {voice}");
    assert!(after.chunks(128).any(|block| block != rest), "no change in {voice}");
}

#[test]
fn a_message_to_any_inlet_wakes_a_box() {
    let cases = [
        ("lop~ 4000", 0, "clear"),
        ("hip~ 4000", 0, "clear"),
        ("hip~ 0", 1, "500"),
        ("bp~ 4000 1", 0, "clear"),
        ("bp~ 4000 1", 1, "500"),
        ("bp~ 4000 1", 2, "3"),
        ("biquad~ 0 0 1 0 0", 0, "0 0 0.5 0 0"),
        ("biquad~ 0.5 0 1 0 0", 0, "set 5 5"),
        ("*~ 2", 1, "3"),
        ("clip~ 0 1", 2, "0.1"),
        ("throw~ b", 0, "set a"),
    ];
    for (text, inlet, message) in cases {
        let onward = if text == "throw~ b" { "" } else { "2>3" };
        let wires = format!("0>2.{inlet} 1>2 {onward}");
        let voice = patch(&["inlet", "sig~ 0.5", text, "throw~ a"], &wires);
        assert_wakes((&cloned(6), &voice), |player| tell(player, 5, &words(message)));
    }
}

#[test]
fn a_ramp_starts_on_time_however_long_it_has_waited() {
    let cases = [("line~", "1"), ("line~", "1 9"), ("vline~", "1"), ("vline~", "1 3 11.7")];
    for (text, message) in cases {
        let voice = patch(&["inlet", text, "lop~ 900", "*~ 2", "throw~ a"], "0>1 1>2 2>3 3>4");
        assert_wakes((&cloned(20), &voice), |player| {
            tell(player, 2, &words(message));
            tell(player, 19, &words(&message.replace("11.7", "19")));
        });
    }
}

#[test]
fn a_ramp_that_waits_in_a_canvas_of_another_rate_starts_on_time() {
    for block in ["block~ 64 1 2", "block~ 64 2", "block~ 64 1 0.25"] {
        let lines = ["vline~"; 4];
        let boxes = [&["inlet", "outlet~", block][..], &lines].concat();
        let voice = patch(&boxes, "0>3 3>1 4>1 5>1 6>1");
        let main = patch(&["r to", "clone -s 1 voice 1", "dac~"], "0>1 1>2");
        assert_wakes((&main, &voice), |player| tell(player, 1, &words("1 3 11.7")));
    }
}

#[test]
fn a_ramp_that_waits_in_small_blocks_inside_a_large_one_starts_on_time() {
    let boxes = [&["r to", "outlet~", "block~ 64"][..], &["vline~"; 4]].concat();
    let files = [
        ("main.pd", patch(&["outer", "dac~"], "0>1")),
        ("outer.pd", patch(&["block~ 1024", "inner", "outlet~"], "1>2")),
        ("inner.pd", patch(&boxes, "0>3 3>1 4>1 5>1 6>1")),
    ];
    let files = files.each_ref().map(|(name, text)| (*name, text.as_bytes()));
    let mut player = Player::with_files(&files, &offline());
    player.controller.send("to", &words("1 50 100")).unwrap();
    let [sound, _] = player.play(130);
    assert!((sound[4800 + 240] - 0.1).abs() < 0.001, "{}", sound[4800 + 240]);
}

#[test]
fn a_reader_at_rest_hears_its_array_change() {
    let voice = patch(
        &["inlet", "sig~ 3", "tabread4~ one", "throw~ a", "tabread4~ three"],
        "0>2 1>2 2>3 1>4 4>3",
    );
    let boxes = ["r to", "clone -s 1 voice 6", "catch~ a", "dac~", "table one 64", "table two 64"];
    let writers = ["r write", "sig~ 0.5", "tabwrite~ one", "r put", "tabwrite one"];
    let main = patch(&[&boxes[..], &writers].concat(), "0>1 2>3 6>8 7>8 9>10");
    let events = [
        &[("one", "const 1")][..],
        &[("put", "0.5 3")],
        &[("write", "bang")],
        &[("one", "resize 100"), ("one", "3 1")],
        &[("two", "const 1"), ("to", "4 set two")],
        &[("pd-main.pd", "obj 0 0 table three 8"), ("three", "const 1")],
    ];
    for messages in events {
        assert_wakes((&main, &voice), |player| {
            for (receiver, message) in messages {
                player.controller.send(receiver, &words(message)).unwrap();
            }
        });
    }
}

#[test]
fn a_voice_that_is_switched_on_again_gives_its_constant_again() {
    let boxes = ["inlet", "switch~", "loadbang", "f 1", "sig~ 2", "*~ 3", "lop~ 9000", "throw~ a"];
    let voice = patch(&boxes, "0>1 2>3 3>1 4>5 5>6 6>7");
    let script = |block, player: &mut Player| match block {
        10 | 14 => tell(player, 3, &[f64::from(block == 14).into()]),
        _ => {}
    };
    let sound = assert_sounds_as_awake((&cloned(6), &voice), 20, script);
    assert_eq!([9, 13, 19].map(|block| sound[128 * block].round()), [36.0, 30.0, 36.0]);
}

#[test]
fn a_ramp_that_waits_starts_after_a_reload() {
    let voice = patch(&["inlet", "vline~", "throw~ a"], "0>1 1>2");
    let script = |block, player: &mut Player| match block {
        0 => tell(player, 3, &words("1 0 40")),
        9 => player.controller.reload().unwrap(),
        _ => {}
    };
    let sound = assert_sounds_as_awake((&cloned(6), &voice), 35, script);
    assert_eq!([28, 33].map(|block| sound[128 * block]), [0.0, 1.0]);
}

#[test]
fn random_voices_that_come_and_go_sound_as_awake() {
    for seed in 100..130 {
        let (main, voice, script) = random_voices(seed);
        assert_sounds_as_awake((&main, &voice), 90, |block, player| {
            if block % 15 == 0 {
                script(block, player);
            }
        });
    }
}
