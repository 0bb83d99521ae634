//! What the scheduler makes of whole patches.

use super::voices::player;
use num_complex::Complex32;
use proptest::prelude::*;
use proptest::test_runner::RngSeed;
use santoor_schedule::{Snapshot, compile};
use santoor_testkit::{Player, assert_same_sound, offline, patch, simd_levels};
use std::collections::BTreeSet;

/// The number of nodes in each kernel call of the patch's own block size.
fn batch_sizes(player: &Player) -> Vec<usize> {
    compile(Snapshot::of(player.engine.world()))
        .program
        .steps
        .iter()
        .map(|step| step.gates.len())
        .collect()
}

fn with_voice(main: &[&str], wires: &str, voice: &str) -> Player {
    Player::with_files(
        &[("main.pd", patch(main, wires).as_bytes()), ("voice.pd", voice.as_bytes())],
        &offline(),
    )
}

fn voice() -> String {
    patch(&["osc~ 100", "lop~ 500", "throw~ bus"], "0>1 1>2")
}

#[test]
fn clones_abstractions_and_pasted_voices_batch_alike() {
    let cloned = with_voice(&["clone voice 3", "catch~ bus"], "", &voice());
    let copied = with_voice(&["voice", "voice", "voice", "catch~ bus"], "", &voice());
    let boxes = [["osc~ 100", "lop~ 500", "throw~ bus"]; 3].concat();
    let pasted = Player::new(&[&boxes[..], &["catch~ bus"]].concat(), "0>1 1>2 3>4 4>5 6>7 7>8");
    for player in [cloned, copied, pasted] {
        assert_eq!(batch_sizes(&player), [1, 3, 3, 3]);
    }
}

#[test]
fn one_group_of_voices_ends_before_the_next_starts_so_buffers_are_reused() {
    let buffers = |count: usize| {
        let player = with_voice(&[&format!("clone voice {count}"), "catch~ bus"], "", &voice());
        assert!(batch_sizes(&player)[1..].iter().all(|&size| size == 16));
        let steps = compile(Snapshot::of(player.engine.world())).program.steps;
        let outputs = steps
            .iter()
            .flat_map(|step| (0..step.nodes.len()).flat_map(|node| step.wiring.slots_of(node).1));
        BTreeSet::from_iter(outputs.map(|slot| slot.buffer)).len()
    };
    assert_eq!(buffers(16), buffers(320));
}

#[test]
fn switched_voices_still_batch_and_are_silent_while_off() {
    let voice = patch(&["inlet", "switch~", "sig~ $1", "outlet~"], "0>1 2>3");
    let mut player = with_voice(&["r on", "clone -s 1 voice 4", "dac~"], "0>1 1>2", &voice);
    assert_eq!(batch_sizes(&player)[0], 4);
    assert_eq!(player.play(1)[0][0], 0.0);
    for number in [1.0, 4.0] {
        player.controller.send("on", &[number.into(), 1.0.into()]).unwrap();
    }
    assert_eq!(player.play(1)[0][0], 5.0);
}

#[test]
fn a_signal_passes_through_a_switched_canvas_at_any_block_size() {
    for frames in [16, 256] {
        let (block, switch) = (format!("block~ {frames}"), format!("switch~ {frames}"));
        let gate = patch(&["inlet~", "outlet~", "loadbang", "f 1", &switch], "0>1 2>3 3>4");
        let play = |middle| {
            let main = patch(&["noise~", "voice", "dac~"], "0>1 1>2");
            let voice = patch(&["inlet~", middle, "outlet~", &block], "0>1 1>2");
            let files = [("main.pd", &main), ("voice.pd", &voice), ("gate.pd", &gate)];
            Player::with_files(&files.map(|(name, text)| (name, text.as_bytes())), &offline())
                .play(8)
        };
        let sound = play("gate");
        assert!(sound[0].iter().any(|sample| sample.abs() > 0.5));
        assert_eq!(sound, play("+~ 0"), "{frames}");
    }
}

#[test]
fn boxes_at_different_depths_share_a_call_unless_one_feeds_the_other() {
    let boxes = ["noise~", "lop~ 100", "hip~ 100", "lop~ 200", "dac~"];
    assert_eq!(batch_sizes(&Player::new(&boxes, "0>1 0>2 2>3 1>4 3>4.1")), [1, 1, 2, 1]);
    assert_eq!(batch_sizes(&Player::new(&boxes, "0>1 1>2 2>3 1>4 3>4.1")), [1; 5]);
}

#[test]
fn throws_in_one_batch_reach_the_buses_that_they_are_redirected_to() {
    let voice = patch(&["inlet", "sig~ $1", "throw~ a"], "0>2 1>2");
    let main = ["r to", "clone -s 1 voice 4", "catch~ a", "catch~ b", "dac~"];
    let mut player = with_voice(&main, "0>1 2>4 3>4.1", &voice);
    for (number, bus) in [(2.0, "b"), (3.0, "")] {
        player.controller.send("to", &[number.into(), "set".into(), bus.into()]).unwrap();
    }
    assert_eq!(player.play(3).map(|channel| channel[191]), [5.0, 2.0]);
}

#[test]
fn a_signal_loop_is_named_and_silences_only_itself() {
    let mut player = Player::new(&["+~", "*~ 0.5", "sig~ 0.25", "dac~"], "0>1 1>0 1>3 2>3 2>0.1");
    assert_eq!(player.play(1)[0], [0.25; 64]);
    let diagnostics = player.diagnostics();
    assert!(
        diagnostics.len() == 1
            && diagnostics[0].contains("main.pd:2: error: [+~]: it is in a signal loop"),
        "{diagnostics:?}"
    );
}

#[test]
fn a_long_chain_needs_no_deep_stack() {
    let boxes = [&["sig~ 0"][..], &["+~ 1"; 20_000], &["dac~"]].concat();
    let wires: String = (1..boxes.len()).map(|to| format!("{}>{to} ", to - 1)).collect();
    assert_eq!(Player::new(&boxes, &wires).play(1)[0][0], 20_000.0);
}

#[test]
fn running_ahead_in_blocks_of_one_sample_changes_no_bit() {
    // A `[send~]` may not run ahead, and so holds its whole canvas to one sample at a time.
    let play = |delay: &str, tap: &str, brake: &str| {
        let (reader, tap) = (format!("delread~ line {delay}"), format!("delread~ line {tap}"));
        let filters = ["lop~ 5000", "rzero~ 0.3", "hip~ 50", "*~ 0.7", "+~"];
        let ends = ["delwrite~ line 2", "inlet~", "outlet~", "block~ 1", brake];
        let boxes = [&[&*tap, &reader][..], &filters, &ends].concat();
        let string = patch(&boxes, "1>2 2>3 3>4 4>5 5>6 8>6.1 6>7 6>9 0>9");
        with_voice(&["noise~", "voice", "dac~"], "0>1 1>2", &string).play(12).concat()
    };
    for delay in ["0", "0.04", "0.07", "0.15", "0.33", "1", "5"] {
        for tap in ["0", "0.5", "1.9", "5"] {
            let sound = play(delay, tap, "f");
            assert!(sound.iter().any(|sample| sample.abs() > 0.5));
            assert_eq!(sound, play(delay, tap, "s~ brake"), "delays {delay} and {tap}");
        }
    }
}

#[test]
fn a_swept_filter_sounds_the_same_among_resting_and_moving_ones() {
    let play = |(count, audible): (usize, usize), moving: usize, simd| {
        let (mut boxes, mut wires) = (vec!["noise~", "osc~ 90", "dac~"], String::new());
        for voice in 0..count {
            let (first, turn) = (boxes.len(), (voice + count - audible) % count);
            boxes.extend([if turn < moving { "*~ 700" } else { "*~ 0" }, "+~ 1500", "vcf~ 3"]);
            let (sum, filter) = (first + 1, first + 2);
            wires += &format!(" 1>{first} {first}>{sum} {sum}>{filter}.1 0>{filter}");
            if let Some(channel) = [0, count - 1].iter().position(|&it| it == turn) {
                wires += &format!(" {filter}>2.{channel}");
            }
        }
        let text = patch(&boxes, &wires);
        let settings = offline().with(|it| {
            it.internal.optimisations.simd = simd;
            it.internal.optimisations.groups_voices = false;
        });
        Player::with_files(&[("main.pd", text.as_bytes())], &settings).play(4)
    };
    for simd in simd_levels() {
        for place @ (count, _) in [(16, 0), (16, 15), (9, 8), (9, 3)] {
            let among_moving = play(place, count - 1, simd);
            assert_ne!(among_moving[0], among_moving[1]);
            for moving in [1, 4] {
                assert_eq!(play(place, moving, simd), among_moving, "{moving} move, {place:?}");
            }
        }
    }
}

#[test]
fn poles_and_zeros_follow_their_formulas_on_every_instruction_set() {
    type Formula = fn([Complex32; 4]) -> Complex32;
    let formulas: [(&str, Formula); 3] = [
        ("pole~", |[a, x, _, y]| x + a * y),
        ("zero~", |[a, x, last, _]| x - a * last),
        ("zero_rev~", |[a, x, last, _]| last - a * x.conj()),
    ];
    let [real, imaginary] = Player::new(&["noise~", "osc~ 700", "dac~"], "0>2 1>2.1").play(6);
    let kinds = [("r", 0.0, "0>3 3>2"), ("c", 1.0, "0>3 1>3.1 3>2 3.1>2.1")];
    for ((name, formula), (kind, width, wires)) in
        formulas.into_iter().flat_map(|formula| kinds.map(|kind| (formula, kind)))
    {
        for (re, im) in [(0.0, 0.0), (-0.5, 0.7), (0.998, 0.01), (1.0, 0.0)] {
            let (a, mut last, mut y) =
                (Complex32::new(re, im * width), Complex32::ZERO, Complex32::ZERO);
            let expected = Vec::from_iter(real.iter().zip(&imaginary).map(|(&re, im)| {
                let x = Complex32::new(re, im * width);
                y = formula([a, x, std::mem::replace(&mut last, x), y]);
                y
            }));
            let expected =
                Vec::from_iter(expected.iter().map(|y| y.re).chain(expected.iter().map(|y| y.im)));
            let filter = format!(
                "{kind}{name} {re} {}",
                if width > 0.0 { im.to_string() } else { String::new() }
            );
            let text = patch(&["noise~", "osc~ 700", "dac~", &filter], wires);
            for simd in simd_levels() {
                let settings = offline().with(|it| it.internal.optimisations.simd = simd);
                let sound = Player::with_files(&[("main.pd", text.as_bytes())], &settings).play(6);
                assert_same_sound(&sound.concat(), &expected, &filter);
            }
        }
    }
}

#[test]
fn a_cosine_keeps_its_sign_at_zero_where_a_box_makes_much_of_that() {
    // Every fourth sample is exactly at zero, since an eighth of the rate is a whole step of phase.
    for curve in ["sqrt~", "pow~ 0.5", "expr~ $v1 > 0", "fexpr~ $x1 > 0"] {
        let [sound, _] = Player::new(&["osc~ 6000", "*~ 2", curve, "dac~"], "0>1 1>2 2>3").play(2);
        assert!(sound[0] >= 1.0, "{curve}");
        assert!(sound.iter().skip(2).step_by(4).all(|&sample| sample == 0.0), "{curve}: {sound:?}");
    }
}

#[test]
fn arithmetic_on_a_spectrum_keeps_every_bin_that_is_read() {
    // `[ifft~]` reads the upper half too, and so has all of it computed.
    let boxes = ["inlet~", "rfft~", "+~ 3", "*~ 0.5", "rifft~", "outlet~", "block~ 512"];
    let play = |bystander| {
        let spectral =
            patch(&[&boxes[..], &[bystander]].concat(), "0>1 1>2 2>4 1.1>3 3>4.1 4>5 2>7 3>7");
        with_voice(&["noise~", "voice", "dac~"], "0>1 1>2", &spectral).play(24).concat()
    };
    let sound = play("rifft~");
    assert!(sound.iter().any(|sample| sample.abs() > 100.0));
    assert_eq!(sound, play("ifft~"));
}

/// Sources, then boxes that take a signal. Many meet in the same bus, delay line or array.
const BOXES: &[&str] = &[
    "osc~ 300",
    "noise~",
    "phasor~ 77",
    "sig~ 0.5",
    "r~ a",
    "catch~ b",
    "delread~ c 0",
    "tabreceive~ t",
    "*~",
    "+~",
    "*~ 0.5",
    "clip~ -0.3 0.3",
    "lop~ 900",
    "hip~ 200",
    "bp~ 700 2",
    "s~ a",
    "throw~ b",
    "delwrite~ c 9",
    "tabsend~ t",
    "dac~",
];
const SOURCES: usize = 8;

proptest! {
    #![proptest_config(ProptestConfig { cases: 60, rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..Default::default() })]

    #[test]
    fn batching_and_instruction_set_do_not_change_the_sound(
        picks in prop::collection::vec((0..BOXES.len(), any::<prop::sample::Index>(), any::<prop::sample::Index>()), 10..70),
    ) {
        let mut boxes = vec!["table t 64", "noise~"];
        let (mut with_output, mut wires) = (vec![1], String::new());
        for (kind, left, right) in picks {
            let (index, text) = (boxes.len(), BOXES[kind]);
            boxes.push(text);
            if kind >= SOURCES {
                wires += &format!("{}>{index} ", left.get(&with_output));
            }
            if matches!(text, "*~" | "+~" | "dac~") {
                wires += &format!("{}>{index}.1 ", right.get(&with_output));
            }
            if kind < BOXES.len() - 5 {
                with_output.push(index);
            }
        }
        let text = patch(&boxes, &wires);
        let play = |simd, batch_size| {
            Player::with_files(&[("main.pd", text.as_bytes())], &offline().with(|it| { it.internal.optimisations.simd = simd; it.internal.optimisations.batch_size = batch_size; })).play(4).concat()
        };
        let single = play(offline().internal.optimisations.simd, 1);
        for simd in simd_levels() {
            assert_same_sound(&play(simd, 16), &single, &text);
        }
    }
}

/// Blocks under 64 frames are filtered sample by sample.
#[test]
fn a_lone_filter_whose_pole_moves_sounds_as_sample_by_sample() {
    let cases = [
        ("lop~", "*~ 2000", "+~ 2001", "4>5.1"),
        ("vcf~ 8", "*~ 2000", "+~ 2500", "4>5.1 5.1>6"),
        ("rpole~", "*~ 0.6", "+~ 0.39", "4>5.1"),
        ("cpole~", "*~ 0.3", "+~ 0.35", "1>5.1 4>5.2 3>5.3 5.1>6"),
    ];
    for (filter, scale, shift, wires) in cases {
        let play = |block, simd| {
            let boxes = ["inlet~", "noise~", block, scale, shift, filter, "outlet~"];
            let voice = patch(&boxes, &format!("0>3 3>4 1>5 5>6 {wires}"));
            let main = patch(&["osc~ 7", "voice", "dac~"], "0>1 1>2");
            player(&main, &voice, &offline().with(|it| it.internal.optimisations.simd = simd))
                .play(150)[0]
                .clone()
        };
        for simd in simd_levels() {
            let expected = play("block~ 32", simd);
            assert!(expected.iter().any(|sample| sample.abs() > 0.1), "{filter}");
            assert_same_sound(&play("block~ 64", simd), &expected, filter);
        }
    }
}

#[test]
fn a_spectrum_whose_upper_half_is_skipped_gives_the_same_sound() {
    let boxes = ["block~ 256", "noise~", "rfft~", "+~ 1", "*~ 2", "rifft~", "outlet~", "env~"];
    let play = |more| {
        let voice = patch(&boxes, &format!("1>2 2>3 2.1>4 3>5 4>5.1 5>6 {more}"));
        player(&patch(&["voice", "dac~"], "0>1"), &voice, &offline()).play(12)
    };
    assert_eq!(play(""), play("3>7 4>7"));
    assert!(play("")[0].iter().any(|sample| sample.abs() > 100.0));
}

#[test]
fn a_narrow_swept_filter_rings_as_sample_by_sample_at_any_rate() {
    for (sample_rate, q, copies) in
        [(48_000, 680, 1), (48_000, 440, 1), (48_000, 440, 3), (96_000, 440, 3)]
    {
        let play = |block| {
            let filter = format!("vcf~ {q}");
            let boxes = [block, "osc~ 7003", "sig~ 7000", &filter, "outlet~"];
            let (voice, clone) = (patch(&boxes, "1>3 2>3.1 3>4"), format!("clone voice {copies}"));
            let settings = offline().with(|it| it.sample_rate = sample_rate);
            player(&patch(&[&clone, "dac~"], "0>1"), &voice, &settings).play(100)[0].clone()
        };
        assert_same_sound(&play("block~ 64"), &play("block~ 32"), &format!("{q} at {sample_rate}"));
    }
}
