//! `pause`.

use super::support::{game, perform, status};
use santoor_testkit::assert_same_sound;
use santoor_testkit::measure::*;

#[test]
fn a_pause_fades_holds_the_place_and_goes_on_from_it() {
    let mut player = game("");
    let [left, _] = perform(&mut player, "start a rise; 200.5 pause 1 20; 1000 pause 0 50", 2.1);
    assert_near(left[9624 + 480].into(), 0.2105 / 2.0, 1e-4);
    assert_eq!(peak(&left[9624 + 960..57_624]), 0.0);
    assert_eq!(left[57_624 + 4800], 0.3205);
    assert!(largest_step(during(&left, 0.0, 1.9)) < 3e-4);
    assert_eq!(status(&mut player, "ended"), ["a finished"]);
}

#[test]
fn envelopes_glides_and_releases_wait_too() {
    for start in ["start a tone; set a pitch 7 300; release a 400", "play kit 69; off kit 1"] {
        let [plain, _] = perform(&mut game(""), start, 0.4);
        let [paused, _] =
            perform(&mut game(""), &format!("{start}; 96 pause 1 8; 208 pause 0 8"), 0.6);
        assert!(peak(during(&plain, 0.12, 0.4)) > 0.1);
        let errors = plain[5760..].iter().zip(&paused[15_360..]).map(|(a, b)| a - b);
        assert!(peak(&Vec::from_iter(errors)) < 1e-3, "{start}");
    }
}

#[test]
fn one_shots_are_dropped_and_loops_wait() {
    let messages =
        "loop rise 1; pause 1 50; 10 start a rise; play flat; start b flat; 90 pause 0 0";
    let [left, _] = perform(&mut game(""), messages, 0.3);
    assert_eq!((peak(&left[..4800]), left[4800 + 4800]), (0.0, 0.1));
}

#[test]
fn a_sound_that_starts_as_the_pause_ends_is_not_faded_in() {
    let [left, _] = perform(&mut game(""), "pause 1 0; 10 pause 0 500; play blip", 0.03);
    assert_same_sound(&left[480..960], &[0.25; 480], "the blip");
}

#[test]
fn a_pause_lasts_over_a_reload_and_what_is_released_in_it_never_returns() {
    let mut player = game("");
    perform(&mut player, "start a flat; start b rise; 100 pause 1 10; 50 release b 900", 0.2);
    player.controller.reload().unwrap();
    assert_eq!(peak(&player.play(100)[0]), 0.0);
    assert_eq!(perform(&mut player, "pause 0 10", 0.1)[0][1000], 0.5);
}
