//! Voices that are computed abreast must sound as they do one by one.

use super::plan::Plan;
use crate::Settings;
use crate::dsp::crew::Role;
use crate::engine::testing::{Player, assert_same_sound, offline, patch, simd_levels};
use crate::runtime::Watch;

fn player(main: &str, voice: &str, settings: &Settings) -> Player {
    Player::with_files(&[("main.pd", main.as_bytes()), ("voice.pd", voice.as_bytes())], settings)
}

fn cloned(count: usize) -> String {
    let clone = format!("clone -s 1 voice {count}");
    patch(&["r to", &clone, "catch~ a", "catch~ b", "dac~"], "0>1 2>4 3>4.1")
}

/// The size of each crew in the plan, with how many of its inputs come lane for lane.
fn crews(player: &Player) -> Vec<(usize, usize)> {
    let plan = Plan::new(player.engine.world());
    let all = plan.program.steps.iter().flat_map(|step| &step.abreast).flat_map(|it| &it.crews);
    all.map(|crew| (crew.size(), crew.inputs.iter().filter(|it| it.role == Role::Handed).count()))
        .collect()
}

/// `script` is called before each block, with its number.
#[track_caller]
fn assert_sounds_as_one_by_one(
    (main, voice): (&str, &str),
    blocks: usize,
    script: impl Fn(usize, &mut Player),
) -> Vec<f32> {
    let play = |settings: Settings| {
        let mut player = player(main, voice, &settings);
        assert_eq!(crews(&player).is_empty(), !settings.forms_crews, "{voice}");
        let play_block = |block| {
            script(block, &mut player);
            player.play(1).concat()
        };
        Vec::from_iter((0..blocks).flat_map(play_block))
    };
    let expected = play(Settings { forms_crews: false, ..offline() });
    for simd in simd_levels() {
        assert_same_sound(&play(Settings { simd, ..offline() }), &expected, voice);
    }
    expected
}

fn tell(player: &mut Player, voice: usize, words: &[crate::Value]) {
    player.controller.send("to", &[&[(voice as f64).into()], words].concat()).unwrap();
}

#[test]
fn each_voice_keeps_its_lane_though_it_has_two_boxes_of_a_kind() {
    let boxes = ["inlet", "osc~ 100", "osc~ 3", "*~", "lop~ 500", "throw~ a"];
    let voice = patch(&boxes, "1>3 2>3.1 3>4 4>5");
    let crews_of = |count| {
        let mut crews = crews(&player(&cloned(count), &voice, &offline()));
        crews.sort_unstable();
        crews
    };
    assert_eq!(crews_of(8), [(8, 0), (8, 0), (8, 1), (8, 1), (8, 2)]);
    assert_eq!(crews_of(4), []);
    let sizes = Vec::from_iter(crews_of(11).into_iter().map(|(size, _)| size));
    assert_eq!(sizes, [[5; 5], [6; 5]].concat());
}

#[test]
fn voices_that_are_steered_or_switched_off_leave_the_rest_as_they_were() {
    let boxes =
        ["inlet", "route on", "switch~", "loadbang", "f 1", "noise~", "bp~ 900 3", "throw~ a"];
    let voice = patch(&boxes, "0>1 1>2 3>4 4>2 5>6 6>7 1.1>7");
    let script = |block, player: &mut Player| match block {
        2 => tell(player, 3, &["set".into(), "b".into()]),
        4 | 6 => tell(player, 9, &["on".into(), f64::from(block == 6).into()]),
        8 => (1..=6).for_each(|voice| tell(player, voice, &["set".into(), "b".into()])),
        _ => {}
    };
    let sound = assert_sounds_as_one_by_one((&cloned(12), &voice), 12, script);
    assert!(sound[sound.len() - 128..].iter().all(|&sample| sample != 0.0));
}

#[test]
fn a_signal_may_only_pass_through_a_switched_voice() {
    let voice = patch(&["inlet~", "outlet~", "loadbang", "f 1", "switch~"], "0>1 2>3 3>4");
    let (mut boxes, mut wires) = (vec!["dac~"], String::new());
    for _ in 0..6 {
        let first = boxes.len();
        boxes.extend(["noise~", "voice", "lop~ 900"]);
        wires += &format!(" {first}>{0} {0}>{1} {1}>0", first + 1, first + 2);
    }
    let sound = assert_sounds_as_one_by_one((&patch(&boxes, &wires), &voice), 4, |_, _| {});
    assert!(sound.iter().any(|sample| sample.abs() > 0.1));
}

#[test]
fn swept_filters_may_be_narrow_high_or_alone_in_moving() {
    let boxes = ["inlet", "vline~", "phasor~ 110", "vcf~ 20", "throw~ a", "throw~ b"];
    let voice = patch(&boxes, "0>1 2>3 1>3.1 3>4 3.1>5");
    for (moving, hz) in [(1, 3000.0), (2, 3000.0), (3, 3000.0), (16, 150.0), (16, 23_000.0)] {
        let script = |block, player: &mut Player| match block {
            0 => (1..=16).for_each(|voice| tell(player, voice, &[(60.0 * voice as f64).into()])),
            2 => (0..moving).for_each(|it| tell(player, 16 - it, &[hz.into(), 7.0.into()])),
            _ => {}
        };
        let sound = assert_sounds_as_one_by_one((&cloned(16), &voice), 10, script);
        assert!(sound.iter().any(|sample| sample.abs() > 0.1));
    }
}

/// Each takes the signal before it. One with no number takes an earlier one too.
const BOXES: &[&str] = &[
    "*~",
    "+~",
    "-~",
    "max~",
    "*~ 0.5",
    "+~ 0.1",
    "clip~ -0.3 0.3",
    "cos~ 0",
    "abs~ 0",
    "lop~ 900",
    "hip~ 200",
    "bp~ 700 2",
    "biquad~ 0.5 -0.3 0.2 0.1 0.4",
    "rzero~ 0.5",
    "osc~ 0",
    "vcf~ 2",
];

/// Its message goes to an envelope, which is the first signal.
fn random_voice(random: &mut fastrand::Rng) -> String {
    let mut boxes = vec!["inlet", "vline~", "noise~", "phasor~ $1", "osc~ 441", "r~ shared"];
    boxes.extend(["lop~ 3000", "*~"]);
    let (mut wires, mut signals) = (String::from("0>1 2>6 6>7 1>7.1"), vec![1, 2, 3, 4, 5, 6, 7]);
    for _ in 0..random.usize(1..9) {
        let (text, last) = (BOXES[random.usize(..BOXES.len())], boxes.len() - 1);
        let other = signals[random.usize(..signals.len())];
        let mut scale = |source: usize, inlet: usize| {
            let first = boxes.len();
            boxes.extend(["*~ 300", "+~ 2000"]);
            format!(" {source}>{first} {first}>{0} {0}>{1}.{inlet}", first + 1, first + 2)
        };
        wires += &match text {
            "osc~ 0" => scale(last, 0),
            "vcf~ 2" => scale(other, 1) + &format!(" {last}>{}", last + 3),
            _ if text.contains(' ') => format!(" {last}>{}", last + 1),
            _ => format!(" {last}>{0} {other}>{0}.1", last + 1),
        };
        signals.push(boxes.len());
        boxes.push(text);
    }
    let (last, other) = (boxes.len() - 1, signals[random.usize(..signals.len())]);
    let gain = ["*~ 0.5", "*~"][random.usize(..2)];
    boxes.extend([gain, "throw~ a", ["throw~ b", "outlet~"][random.usize(..2)]]);
    wires += &format!(" {last}>{0} {0}>{1} {other}>{2}", last + 1, last + 2, last + 3);
    if gain == "*~" {
        wires += &format!(" 1>{}.1", last + 1);
    }
    patch(&boxes, &wires)
}

#[test]
fn random_voices_that_come_and_go_sound_as_one_by_one() {
    for seed in 0..30 {
        let mut random = fastrand::Rng::with_seed(seed);
        let (voice, count) = (random_voice(&mut random), random.usize(5..20));
        let clone = format!("clone -s 1 voice {count}");
        let main = ["r to", &clone, "catch~ a", "catch~ b", "dac~", "osc~ 50", "s~ shared"];
        let outlet = if voice.contains("outlet~") { "1>4.1" } else { "" };
        let main = patch(&main, &format!("0>1 2>4 3>4.1 5>6 {outlet}"));
        let script = |block: usize, player: &mut Player| {
            let mut random = fastrand::Rng::with_seed(seed << 8 | block as u64);
            let share = [0.0, 0.1, 0.9][random.usize(..3)];
            for voice in 1..=count {
                let (target, ms) = (random.u8(..2), [0.0, 2.0, 9.0][random.usize(..3)]);
                if random.f32() < share {
                    tell(player, voice, &[f64::from(target).into(), ms.into()]);
                }
            }
        };
        assert_sounds_as_one_by_one((&main, &voice), 14, script);
    }
}

#[test]
fn a_wire_inside_a_crew_can_be_watched_with_no_change_to_the_sound() {
    let boxes = ["inlet", "noise~", "lop~ 900", "*~ 2", "+~ 1", "hip~ 20", "throw~ a"];
    let voice = patch(&boxes, "1>2 2>3 3>4 4>5 5>6");
    let main = patch(&[&["voice"; 6][..], &["catch~ a", "dac~"]].concat(), "6>7");
    let watch = |index: usize, forms_crews| {
        let settings = Settings { is_inspectable: true, forms_crews, ..offline() };
        let mut player = player(&main, &voice, &settings);
        let watch =
            Watch { route: vec![4, index, 0], signal: Vec::with_capacity(192), ..Watch::default() };
        let mut watch = Some(Box::new(watch));
        player.engine.world().swap_watch(&mut watch);
        let sound = player.play(3);
        player.engine.world().swap_watch(&mut watch);
        (sound, watch.unwrap().signal)
    };
    for (index, text) in boxes.iter().enumerate().take(6).skip(1) {
        let (sound, signal) = watch(index, true);
        assert_eq!(sound, player(&main, &voice, &offline()).play(3));
        assert!(signal.len() == 192 && signal[100] != 0.0);
        assert_same_sound(&signal, &watch(index, false).1, text);
    }
}
