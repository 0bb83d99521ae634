//! Which emitters sound, and what the others do meanwhile.

use super::*;
use santoor_patch::atom::value::Value;
use santoor_testkit::allocator_calls;
use santoor_testkit::measure::{assert_near, largest_step, onset};

#[test]
fn the_most_audible_sound_in_whatever_order_they_start() {
    for order in [[1, 2, 4, 8, 16], [16, 8, 4, 2, 1], [4, 16, 1, 8, 2]] {
        let script = String::from_iter(order.map(|it| format!("0 start {it} level {it} 0 0;")));
        let [_, right] = play(world("-voices 2"), &script, 0.05);
        assert!(right.iter().all(|sample| (sample - 0.75).abs() < 1e-6), "{order:?}");
    }
}

#[test]
fn priority_comes_before_level_but_not_before_silence() {
    let level = |metres: u32| {
        let script =
            format!("0 priority high 1; 0 start a tone -1 0 0; 10 start b high {metres} 0 0");
        gains(&play(world("-voices 1"), &script, 0.1))
    };
    assert_eq!(level(10).map(|gain| (gain * 100.0).round()), [0.0, 10.0]);
    assert_eq!(level(300).map(|gain| (gain * 100.0).round()), [100.0, 0.0]);
}

#[test]
fn a_virtual_emitter_keeps_its_place_and_fades_back_in() {
    let script = "0 start a rise 2 0 0; 100.5 start b level -1 0 0; 500 release b 10";
    let mut player = world("-voices 1");
    let [left, right] = player.perform(&score(script), 1.1);
    assert_eq!(onset(&left), Some(4824));
    assert!(during(&right, 0.115, 0.5).iter().all(|sample| *sample == 0.0));
    assert_near(right[28_800].into(), 0.3, 1e-6);
    assert!(largest_step(&right[..47_000]) < 0.001);
    let endings = endings(&mut player);
    assert!(
        matches!(&endings[..], [_, (48_000..=48_064, words)] if words == "a finished"),
        "{endings:?}"
    );
}

#[test]
fn what_the_listener_comes_back_to_sounds_again() {
    let starts =
        String::from_iter((0..40).map(|it| format!("0 start {it} level {} 0 0;", it * 500 + 1)));
    let visits = String::from_iter(
        (0..40).map(|it| format!("{} listener {} 0 0;", it * 300, (it * 7 % 40) * 500)),
    );
    let [_, right] = play(world("-voices 2"), &(starts + &visits), 12.0);
    (0..40).for_each(|visit| assert_near(right[visit * 14_400 + 9600].into(), 0.5, 1e-4));
}

#[test]
fn two_of_like_level_do_not_take_turns() {
    let sway = String::from_iter(
        (1..50).map(|it| format!("{} listener {} 0 0;", it * 20, 0.1 * f64::from(it).sin())),
    );
    let [left, _] = play(
        world("-voices 1"),
        &format!("0 start a level 5 0 0; 0 start b level -5 0 0; {sway}"),
        1.0,
    );
    assert_eq!(onset(&left), None);
}

#[test]
fn beyond_4096_the_least_audible_is_stolen() {
    let mut player = world("-voices 4");
    let starts = String::from_iter((0..4096).map(|it| {
        format!("{} start {it} level {} 0 0;", it / 64, if it == 77 { 150 } else { 100 })
    }));
    player.perform(&score(&starts), 0.1);
    assert_eq!(endings(&mut player), []);
    let sound = player.perform(&score("0 start near tone -1 0 0; 1 start far level 160 0 0"), 0.1);
    assert_near(gains(&sound)[0], 1.0, 1e-3);
    assert!(player.diagnostics()[0].contains("more than 4096"));
    assert_eq!(
        Vec::from_iter(endings(&mut player).into_iter().map(|it| it.1)),
        ["77 stolen", "far stolen"]
    );
}

#[test]
fn a_busy_world_ends_each_start_once_and_never_allocates() {
    for flags in ["-voices 3", "-voices 8 -layout binaural", "-voices 5 -layout 7.1"] {
        let mut player = world(flags);
        let mut state = 1_u64;
        let mut draw = |count: u64| {
            state = crate::pick::mix(state, 1);
            state % count
        };
        let (mut script, mut starts) = (String::new(), 0);
        for step in 0..6000 {
            let (ms, id, x) = (f64::from(step / 3) * 1.3, draw(60), draw(40) as f64 - 20.0);
            let message = match draw(40) {
                0..12 => format!(
                    "start {id} {} {x} 0 -9",
                    ["tone", "click", "rise", "level"][draw(4) as usize]
                ),
                12..24 => format!("move {id} {x} 0 -{}", draw(250)),
                24..28 => format!("release {id} {}", draw(30)),
                28..34 => format!(
                    "set {id} {} 0.{} {}",
                    ["gain", "pitch", "occlusion"][draw(3) as usize],
                    draw(9),
                    draw(9)
                ),
                34..37 => format!("listener {x} 0 0"),
                37 => format!("limit tone {}", draw(9)),
                _ => format!("pause {} {}", u8::from(draw(4) == 0), draw(9)),
            };
            starts += usize::from(message.starts_with("start"));
            script += &format!("{ms} {message};");
        }
        player.perform(&score(&format!("{script} 2700 pause 0 5; 2700 stop")), 0.5);
        let mut frames = vec![0.0; 2 * 115_200];
        assert_eq!(allocator_calls(|| player.engine.process(&[], &mut frames)), 0, "{flags}");
        let (peak, level) = (santoor_testkit::measure::peak(&frames), rms(&frames));
        assert!(peak < 20.0 && level > 1e-3, "{peak} and {level} with {flags}");
        assert!(frames[2 * 110_000..].iter().all(|sample| *sample == 0.0));
        player.diagnostics();
        assert_eq!(endings(&mut player).len(), starts, "{flags}");
    }
}

#[test]
fn a_move_counts_as_an_eighth_against_the_limit_on_events() {
    let taken = |message: &[Value]| {
        let settings = Settings::default().with(|it| it.max_event_rate = 1);
        let mut player = player_with(&PATCH.replace("FLAGS", ""), &settings);
        let start =
            [&["start", "a", "level"].map(Value::from)[..], &[1.0, 0.0, 0.0].map(Value::from)];
        player.controller.send("/do", &start.concat()).unwrap();
        (0..20_000).for_each(|_| player.controller.send("/do", message).unwrap());
        (0..1000).for_each(|_| drop(player.play(1)));
        player.controller.events() / 100
    };
    assert_eq!(taken(&["move".into(), "a".into(), 2.0.into(), 0.0.into(), 0.0.into()]), 163);
    assert_eq!(taken(&["set".into(), "a".into(), "gain".into(), 1.0.into()]), 20);
}
