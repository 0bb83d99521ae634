//! Voices that are computed together must sound as they do one by one.

use super::voices::{cloned, perform, player, random_voices, tell};
use santoor_engine::Settings;
use santoor_exec::voice_group::Role;
use santoor_schedule::{Snapshot, compile};
use santoor_testkit::{Player, assert_same_sound, offline, patch, simd_levels};

/// The size of each voice group in the plan, with how many of its inputs come lane for lane.
fn groups(player: &Player) -> Vec<(usize, usize)> {
    let plan = compile(Snapshot::of(player.engine.world()));
    let all =
        plan.program.steps.iter().flat_map(|step| &step.across_voices).flat_map(|it| &it.groups);
    all.map(|group| {
        (group.size(), group.inputs.iter().filter(|it| it.role == Role::Interleaved).count())
    })
    .collect()
}

#[track_caller]
fn assert_sounds_as_one_by_one(
    (main, voice): (&str, &str),
    blocks: usize,
    script: impl Fn(usize, &mut Player),
) -> Vec<f32> {
    let play = |settings: Settings| {
        let player = player(main, voice, &settings);
        assert_eq!(
            groups(&player).is_empty(),
            !settings.internal.optimisations.groups_voices,
            "{voice}"
        );
        perform(player, blocks, &script)
    };
    let expected = play(offline().with(|it| it.internal.optimisations.groups_voices = false));
    for simd in simd_levels() {
        assert_same_sound(
            &play(offline().with(|it| it.internal.optimisations.simd = simd)),
            &expected,
            voice,
        );
    }
    expected
}

#[test]
fn each_voice_keeps_its_lane_though_it_has_two_boxes_of_a_kind() {
    let boxes = ["inlet", "osc~ 100", "osc~ 3", "*~", "lop~ 500", "throw~ a"];
    let voice = patch(&boxes, "1>3 2>3.1 3>4 4>5");
    let groups_of = |count| {
        let mut groups = groups(&player(&cloned(count), &voice, &offline()));
        groups.sort_unstable();
        groups
    };
    assert_eq!(groups_of(8), [(8, 0), (8, 0), (8, 1), (8, 1), (8, 2)]);
    assert_eq!(groups_of(4), []);
    let sizes = Vec::from_iter(groups_of(11).into_iter().map(|(size, _)| size));
    assert_eq!(sizes, [[5; 5], [6; 5]].concat());
}

#[test]
fn voices_that_are_redirected_or_switched_off_leave_the_rest_as_they_were() {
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

#[test]
fn a_sweep_that_is_straight_curved_or_rough_keeps_its_resonance_for_long() {
    let sweeps = [("phasor~ 2", 3), ("osc~ 5", 40), ("osc~ 300", 10), ("noise~", 5)];
    for (source, q) in sweeps {
        let filter = format!("vcf~ {q}");
        let boxes = ["phasor~ 110", source, "*~ 900", "+~ 1500", &filter, "throw~ a", "throw~ b"];
        let voice = patch(&boxes, "0>4 1>2 2>3 3>4.1 4>5 4.1>6");
        let sound = assert_sounds_as_one_by_one((&cloned(8), &voice), 400, |_, _| {});
        assert!(sound.iter().any(|sample| sample.abs() > 0.1));
    }
}

#[test]
fn modulated_oscillators_keep_their_phase_at_any_frequency() {
    for center in ["+~ 0", "+~ 0.37", "+~ 440", "+~ -9000", "+~ 23990", "+~ 70000"] {
        let voice = patch(&["osc~ $1", "*~ 50", center, "osc~", "throw~ a"], "0>1 1>2 2>3 3>4");
        let sound = assert_sounds_as_one_by_one((&cloned(8), &voice), 750, |_, _| {});
        assert!(sound.iter().any(|sample| sample.abs() > 1.0));
    }
}

#[test]
fn a_voice_follows_each_new_setting_of_its_own() {
    let messages: [(&str, &str, &[f64]); 6] = [
        ("osc~ 300", "0", &[700.0]),
        ("phasor~ 300", "0", &[700.0]),
        ("hip~ 300", "1", &[5000.0]),
        ("bp~ 300 2", "2", &[0.3]),
        ("vcf~ 3", "2", &[0.3]),
        ("biquad~ 0.5 -0.3 0.2 0.1 0.4", "0", &[-0.2, 0.1, 1.0, 0.0, 0.5]),
    ];
    for (text, inlet, numbers) in messages {
        let boxes = ["inlet", "noise~", text, "lop~ 9000", "throw~ a", "sig~ 900"];
        let feed = match text {
            "osc~ 300" | "phasor~ 300" => "",
            "vcf~ 3" => "1>2 5>2.1",
            _ => "1>2",
        };
        let voice = patch(&boxes, &format!("0>2.{inlet} 2>3 3>4 {feed}"));
        let words = Vec::from_iter(numbers.iter().map(|&number| number.into()));
        let script = |block, player: &mut Player| {
            if block == 3 {
                tell(player, 6, &words);
            }
        };
        let sound = assert_sounds_as_one_by_one((&cloned(8), &voice), 6, script);
        assert_ne!(sound, assert_sounds_as_one_by_one((&cloned(8), &voice), 6, |_, _| {}));
    }
}

#[test]
fn random_voices_that_come_and_go_sound_as_one_by_one() {
    for seed in 0..30 {
        let (main, voice, script) = random_voices(seed);
        assert_sounds_as_one_by_one((&main, &voice), 14, script);
    }
}
