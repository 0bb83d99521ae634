//! When a save takes effect, and how long it fades.

use santoor_engine::ReloadOn;
use santoor_testkit::measure::{assert_near, largest_step, onset};
use santoor_testkit::{Player, allocator_calls, assert_same_sound, offline};

fn player(text: &str, on: ReloadOn, fade_ms: u32) -> Player {
    let settings = offline().with(|it| (it.reload_on, it.reload_fade_ms) = (on, fade_ms));
    Player::with_files(&[("main.wire", text.as_bytes())], &settings)
}

#[test]
fn new_metronomes_and_steps_start_on_the_beat_or_the_bar() {
    // A beat is 22,153.8 frames, so none falls on the edge of a block.
    let text = "clock = [tempo 130]\ngo = [tgl] @receive /go";
    let beat = 48_000.0 * 60.0 / 130.0;
    let edited = format!(
        "{text}\n[loadbang] -> [metro 1 130 permin] -> [s /free]\ngo -> [metro 1 130 permin] -> [s /switched]
        clock -> [t b] -> pattern = [steps] -> [s /step]\n[loadbang] -> {{7 8 9}} -> pattern.pattern"
    );
    for (on, first) in [(ReloadOn::Beat, 2.0), (ReloadOn::Bar, 4.0)] {
        let mut player = player(text, on, 20);
        player.perform("/go 1;", 0.6);
        player.edit_wire(&edited);
        player.play(2400);
        let events = player.events();
        // The first tick of the free one is a part of the silent loadbang.
        for (receiver, first) in [("/free", first + 1.0), ("/switched", first), ("/step", first)] {
            let ticks = Vec::from_iter(events.iter().filter(|it| it.receiver == receiver));
            assert!(ticks.len() > 2, "{receiver}");
            for (count, tick) in ticks.iter().enumerate() {
                assert_near(tick.frame as f64, (first + count as f64) * beat, 1.0);
            }
        }
        assert_eq!(events.iter().find(|it| it.receiver == "/step").unwrap().message, [7.0.into()]);
    }
}

#[test]
fn a_save_waits_for_the_bar_unless_the_clock_is_stopped() {
    for (score, frame) in [("", 96_000), ("/clock stop;", 4800)] {
        let mut player = player("[r /clock] -> [tempo 120]\n[sig~ 0] -> [dac~]", ReloadOn::Bar, 0);
        let mut sound = player.perform(score, 0.1)[0].clone();
        player.edit_wire("[r /clock] -> [tempo 120]\n[sig~ 1] -> [dac~]");
        sound.append(&mut player.play(1500)[0]);
        assert_near(onset(&sound).unwrap() as f64, frame.into(), 64.0);
    }
}

#[test]
fn a_long_fade_plays_both_versions_and_leaves_the_rest_as_it_was() {
    let text = "[r /gain] -> [sig~ 1] -> [*~ 1] -> [dac~ 1]
        [loadbang] -> [metro 31] -> [envelope~ 3 20] -> amp = [*~].1
        [osc~ 441] -> amp -> [lop~ 900] -> [delwrite~ d 50]
        [delread~ d 45] => [echo~ 0.1 0.5] -> [dac~ 2]";
    let [mut edited, mut untouched] = [(); 2].map(|()| player(text, ReloadOn::Now, 400));
    assert_eq!(edited.play(200), untouched.play(200));
    edited.edit_wire(&text.replace("*~ 1]", "*~ 3]"));
    let mut first = [0.0; 128];
    assert_eq!(allocator_calls(|| edited.engine.process(&[], &mut first)), 0);
    untouched.play(1);
    let ([left, right], [_, expected]) =
        (edited.perform("300 /gain 0.5;", 0.6), untouched.play(450));
    assert_same_sound(&right, &expected, "the other channel");
    assert!(largest_step(&left[..14_000]) < 0.001);
    assert_near(left[9600 - 64].into(), 2.0, 0.001);
    // Both versions have heard the message.
    assert_near(left[15_000].into(), 1.39, 0.02);
    assert_eq!(left[20_000], 1.5);
}

#[test]
fn a_long_fade_leaves_no_click_in_an_echo() {
    let text = "[osc~ 101] -> [*~ 0.5] -> [delwrite~ d 1000]\n[delread~ d 803] -> [dac~]";
    let mut player = player(text, ReloadOn::Now, 500);
    let own = largest_step(&player.play(1500)[0][48_000..]);
    player.edit_wire(&text.replace("0.5", "0.1"));
    assert!(largest_step(&player.play(900)[0]) <= 1.01 * own);
}

#[test]
fn saves_during_a_long_fade_keep_the_level() {
    let mut player = player("[sig~ 0.5] -> [dac~]", ReloadOn::Now, 2000);
    for blocks in [75, 75, 75, 10, 10, 10, 300, 75, 2000] {
        player.controller.reload().unwrap();
        player.play(blocks)[0].iter().for_each(|&level| assert_near(level.into(), 0.5, 1e-3));
    }
}

#[test]
fn the_last_of_many_saves_within_a_bar_is_the_one_that_plays() {
    let mut player = player("[sig~ 0] -> [dac~]", ReloadOn::Bar, 20);
    player.play(10);
    for level in 1..=12 {
        player.save("main.wire", &format!("[sig~ {level}] -> [dac~]"));
        player.controller.send("/santoor/reload", &[]).unwrap();
    }
    for _ in 0..2 {
        player.play(1600);
        assert_eq!(player.diagnostics(), [""; 0]);
    }
    assert_eq!(player.play(1)[0][0], 12.0);
}
