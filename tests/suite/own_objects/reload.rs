use super::classes::{expect, play, ramp, settings, tally, tell};
use santoor_testkit::Player;
use santoor_testkit::measure::assert_near;

fn counter(arguments: &str, loaded: &str) -> String {
    format!("[r /in] -> t = [tally {arguments}] -> [print n]\n[loadbang] -> {{{loaded}}} -> t")
}

#[test]
fn an_unchanged_box_sounds_on_to_the_sample() {
    let [mut edited, mut left_alone] = [0, 1].map(|_| play([ramp()], "[ramp~] -> [dac~ 1]"));
    assert_eq!(edited.play(10), left_alone.play(10));
    edited.edit_wire("[osc~ 440] -> [dac~ 2]\n[ramp~] -> [dac~ 1]");
    assert_eq!(edited.play(10)[0], left_alone.play(10)[0]);
}

#[test]
fn a_retyped_box_is_made_afresh_and_gets_its_played_settings_again() {
    let patch = |start: u32, size: u32| {
        let sizes = format!("[r /step] -> {{step $1}} -> t\n[r /size] -> [* {size}] -> u.size");
        format!("[r /in] -> (t = [tally {start}], u = [tally {start}]) -> [print n]\n{sizes}")
    };
    let mut player = play([tally()], &patch(0, 1));
    player.ask("/step", &[2.0]);
    player.ask("/size", &[3.0]);
    assert_eq!(tell(&mut player, "bang"), ["n: 2", "n: 3"]);
    player.edit_wire(&patch(100, 1));
    assert_eq!(tell(&mut player, "bang"), ["n: 102", "n: 103"]);
    expect(&player.notices(), &["lost the state of [tally 100]"]);
    player.edit_wire(&patch(100, 10));
    assert_eq!(tell(&mut player, "bang"), ["n: 104", "n: 133"]);
}

#[test]
fn a_changed_setting_of_loadbang_goes_to_the_running_object_unless_it_was_played() {
    let mut player = play([tally()], &counter("0", "step 2"));
    assert_eq!(tell(&mut player, "bang"), ["n: 2"]);
    player.edit_wire(&counter("0", "step 30"));
    assert_eq!(tell(&mut player, "bang"), ["n: 32"]);
    tell(&mut player, "step 400");
    player.edit_wire(&counter("0", "step 5"));
    assert_eq!(tell(&mut player, "bang"), ["n: 432"]);
}

#[test]
fn any_other_change_of_loadbang_takes_effect_in_a_new_object() {
    let mut player = play([tally()], &counter("0", "add 10"));
    assert_eq!(tell(&mut player, "bang"), ["n: 11"]);
    player.edit_wire(&counter("0", "add 10"));
    assert_eq!(tell(&mut player, "bang"), ["n: 12"]);
    player.edit_wire(&counter("0", "add 20"));
    assert_eq!(tell(&mut player, "bang"), ["n: 21"]);
    player.edit_wire(&counter("0", "step 5"));
    assert_eq!(tell(&mut player, "bang"), ["n: 5"]);
    player.edit_wire("[r /in] -> t = [tally 0] -> [print n]");
    assert_eq!(tell(&mut player, "bang"), ["n: 1"]);
}

#[test]
fn a_clock_goes_with_its_object() {
    let patch = |start: u32| format!("[r /in] -> [tally {start}] -> [s /n]");
    let mut player = play([tally()], &patch(0));
    player.perform("0 /in run 10;", 0.016);
    player.edit_wire(&patch(0));
    player.play(6);
    assert_eq!(player.sent(), ["480 /n 1", "960 /n 2"]);
    player.edit_wire(&patch(7));
    player.play(30);
    expect(&player.sent(), &[]);

    let patch = |start: u32| {
        format!(
            "[loadbang] -> {{run 10, stop, run 20}} -> t\n[r /in] -> t = [tally {start}] -> [s /n]"
        )
    };
    let mut player = play([tally()], &patch(0));
    tell(&mut player, "stop");
    player.edit_wire(&patch(7));
    player.play(20);
    assert_eq!(player.sent(), ["1024 /n 8"]);
}

#[test]
fn a_new_block_size_and_a_long_fade_leave_it_playing() {
    let inner = |block: u32| format!("[ramp~] -> [outlet~]\n[block~ {block}]");
    let mut settings = settings([ramp()]);
    settings.reload_fade_ms = 100;
    let files = [("main.wire", &b"[inner] -> [dac~]"[..]), ("inner.wire", &inner(64).into_bytes())];
    let mut player = Player::with_files(&files, &settings);
    player.play(150);
    player.controller.reload().unwrap();
    assert_near(player.play(150)[0][9599].into(), 0.4, 1e-6);
    player.save("inner.wire", &inner(32));
    player.controller.reload().unwrap();
    assert_near(player.play(150)[0][9599].into(), 0.2, 1e-6);
    expect(&player.diagnostics(), &[]);
}

#[test]
fn a_save_with_a_message_that_it_lacks_is_refused() {
    let mut player = play([tally()], &counter("0", "step 2"));
    player.save("main.wire", &counter("50", "stpe 2"));
    let error = player.controller.reload().unwrap_err().to_string();
    assert!(
        error.contains("no method for `stpe`") && error.contains("did you mean `step`?"),
        "{error}"
    );
    assert_eq!(tell(&mut player, "bang"), ["n: 2"]);
}
