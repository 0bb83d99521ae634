//! Starting, changing, pausing and ending emitters.

use super::*;
use santoor_testkit::measure::{assert_near, largest_step, onset, peak};

fn ended(flags: &str, script: &str, seconds: f64) -> Vec<String> {
    let mut player = world(flags);
    player.perform(&score(script), seconds);
    endings(&mut player).into_iter().map(|(_, words)| words).collect()
}

#[test]
fn start_set_and_release_act_on_their_samples() {
    let [_, right] = heard(
        "10.5 start a level 1 0 0 -gain 0.5; 20.25 set a gain 1 10; 40.125 release a 20",
        0.1,
    );
    assert_eq!(onset(&right), Some(504));
    for (frame, wanted) in [
        (504, 0.25),
        (972, 0.25),
        (1212, 0.375),
        (1452, 0.5),
        (1926, 0.5),
        (2406, 0.25),
        (2886, 0.0),
    ] {
        assert_near(right[frame].into(), wanted, 1e-5);
    }
    let [_, right] = heard("0 start a rise 1 0 0 -offset 250", 0.01);
    assert_near(right[0].into(), 0.25, 1e-6);
}

#[test]
fn no_change_of_level_is_sudden() {
    for message in [
        "set a gain 0 0",
        "set a occlusion 1 0",
        "release a 0",
        "pause 1 0",
        "stop 0",
        "start a click 99 0 0",
    ] {
        let [_, right] = heard(&format!("0 start a level 1 0 0; 20 {message}"), 0.1);
        assert!(right[900] == 0.5 && right[4000] < 0.13, "{message}");
        assert!(largest_step(&right[900..]) < 0.013, "{message}");
    }
}

#[test]
fn each_start_ends_once() {
    let cases = [
        ("0 start a rise 1 0 0 -offset 950", &["a finished"][..]),
        ("0 start a rise 999 0 0 -offset 950", &["a finished"]),
        ("0 start a rise 1 0 0 -offset 5000", &["a finished"]),
        ("0 start a tone 1 0 0; 10 release a 20; 15 release a 500", &["a released"]),
        ("0 start a tone 999 0 0; 10 release a 20", &["a released"]),
        ("0 start a tone 1 0 0; 10 start a click 1 0 0", &["a released", "a finished"]),
        (
            "0 limit tone 2; 0 start 1 tone 1 0 0; 1 start 2 tone 1 0 0; 2 start 3 tone 9 0 0",
            &["1 stolen"],
        ),
        ("0 start a tone 1 0 0; 0 start b high 1 0 0; 10 stop 5 high", &["b released"]),
        ("0 start a tone 1 0 0; 10 pause 1 10; 50 release a 1000", &["a released"]),
    ];
    for (script, wanted) in cases {
        assert_eq!(ended("", script, 0.1), wanted, "{script}");
    }
    let mut player = world("");
    player.perform("0 /do start a tone 1 0 0; 10 /santoor/panic;", 0.2);
    assert_eq!(endings(&mut player).len(), 1);
    assert_eq!(peak(&player.play(4)[1]), 0.0);
}

#[test]
fn ids_are_compared_with_all_their_digits() {
    let sound = heard(
        "0 start 16777216 tone -1 0 0; 0 start 16777217 tone 1 0 0; 10 release 16777217 5",
        0.1,
    );
    assert_eq!(gains(&sound).map(f64::round), [1.0, 0.0]);
}

#[test]
fn a_pause_holds_the_place_drops_one_shots_and_lets_loops_wait() {
    let script = "0 start a rise 1 0 0; 100 pause 1 10; 200 start b click -1 0 0; 200 start c level -1 0 0; 500.5 pause 0 10";
    let mut player = world("");
    let [left, right] = player.perform(&score(script), 0.7);
    assert_eq!(peak(during(&right, 0.11, 0.5)), 0.0);
    assert_near(right[28_800].into(), 0.11 + 0.0995, 1e-6);
    assert_eq!(onset(&left), Some(24_025));
    assert!(left[28_800] == 0.5 && largest_step(&left).max(largest_step(&right)) < 0.002);
    assert_eq!(endings(&mut player), [(9664, "b stolen".into())]);
}

#[test]
fn vary_is_seeded_and_keeps_within_its_bounds() {
    let starts = String::from_iter((0..40).map(|it| {
        format!("{0} start {it} level 1 0 0; {1} release {it} 5;", it * 20, it * 20 + 10)
    }));
    let [first, second] = [(); 2].map(|()| heard(&format!("0 vary level 0 6; {starts}"), 0.8));
    assert_eq!(first, second);
    let levels = || first[1].iter().skip(100).step_by(960).map(|level| 2.0 * level);
    assert!(levels().all(|level| (0.5..2.0).contains(&level)));
    assert!(levels().any(|level| level < 0.6) && levels().any(|level| level > 1.6));
}

#[test]
fn a_lazy_bank_plays_only_once_it_is_loaded() {
    let mut player = world("-lazy");
    assert_eq!(total(gains(&player.perform(&score("0 start a tone 1 0 0"), 0.1))), 0.0);
    assert!(player.diagnostics().concat().contains("load"));
    let sound = player.perform(&score("0 load tone; 0 start a tone 1 0 0; 10 unload tone"), 0.1);
    assert_near(total(gains(&sound)), 1.0, 1e-3);
    assert_eq!(player.diagnostics(), [""; 0]);
    assert_eq!(peak(&player.perform(&score("0 start b tone -1 0 0"), 0.01)[0]), 0.0);
}

#[test]
fn emitters_play_on_through_a_reload() {
    for layout in ["stereo", "binaural"] {
        for edit in ["", "-voices 7"] {
            let [mut reloaded, mut untouched] =
                [(); 2].map(|()| world(&format!("-layout {layout}")));
            let script = score(
                "0 listener 1 0 0; 0 rolloff rise 2 50; 0 start a rise 5 0 0; 0 start b tone 0 3 0",
            );
            assert_eq!(reloaded.perform(&script, 0.1), untouched.perform(&script, 0.1));
            reloaded.edit_wire(
                &(PATCH.replace("FLAGS", &format!("-layout {layout} {edit}")) + "\n[f]"),
            );
            let [sound, wanted] = [&mut reloaded, &mut untouched]
                .map(|it| it.perform(&score("50 release b 10"), 0.1));
            // The engine fades over a box that has been retyped.
            let start = if edit.is_empty() { 0 } else { 2000 };
            santoor_testkit::assert_same_sound(&sound[1][start..], &wanted[1][start..], edit);
            assert!(largest_step(&sound[1]) < 1.1 * largest_step(&wanted[1]));
            assert_eq!(endings(&mut reloaded), endings(&mut untouched));
        }
    }
}

#[test]
fn an_edit_of_what_loadbang_starts_is_heard_beside_the_games_sounds() {
    let patch = |x: i32| {
        format!(
            "{}\n[loadbang] -> {{loop tone 1, start wind tone {x} 0 0}} -> world",
            PATCH.replace("FLAGS", "")
        )
    };
    let mut player = player_with(&patch(-1), &offline());
    player.perform(&score("0 start a tone 2 0 0"), 0.1);
    player.edit_wire(&patch(-4));
    let [left, right] = gains(&player.play(150));
    assert_near(left, 0.25, 1e-3);
    assert_near(right, 0.5, 1e-3);
}
