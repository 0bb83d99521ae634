//! `[abl_link~]` in logical time, where the original keeps to the wall clock.

use santoor_testkit::Player;
use santoor_testkit::measure::assert_near;

/// The time in ms and the number of all that has gone to an address.
fn heard(player: &mut Player) -> Vec<(f64, f64)> {
    let read = |line: &String| {
        let words = Vec::from_iter(line.split(' '));
        let is_ours = words[1] == "/out";
        is_ours.then(|| (words[0].parse::<f64>().unwrap() / 48.0, words[2].parse().unwrap()))
    };
    player.sent().iter().filter_map(read).collect()
}

#[test]
fn it_steps_by_itself_through_a_new_tempo_and_a_reload() {
    let mut player = Player::wire("[r /do] -> [abl_link~ 2 0 2 120] -> [s /out]");
    player.perform("/do connect 1; 1000 /do tempo 240;", 1.2);
    player.controller.reload().unwrap();
    player.perform("", 0.4);
    let steps = heard(&mut player);
    let times = [0.0, 250.0, 500.0, 750.0, 1000.0, 1125.0, 1250.0, 1375.0, 1500.0];
    assert_eq!(steps.len(), times.len(), "{steps:?}");
    for (index, ((ms, step), wanted)) in steps.into_iter().zip(times).enumerate() {
        assert_eq!(step, index as f64 % 4.0);
        assert_near(ms, wanted + 0.7, 0.8);
    }
}

#[test]
fn all_boxes_and_tempo_share_one_clock() {
    let mut player = Player::wire(
        "[r /do] -> [abl_link~ 1 0 4 90]
         other = [abl_link~ 1 0 4 200]
         other.bpm -> [print other]
         other.playing -> [print playing]
         [r /tempo] -> [tempo]",
    );
    player.perform("10 /do tempo 100; 10 /tempo 70; 10 /do play 1;", 0.05);
    assert_eq!(
        player.printed(),
        ["playing: 0", "other: 90", "other: 100", "other: 70", "playing: 1"]
    );
}

#[test]
fn in_a_session_it_finds_the_bar_and_a_reset_waits_for_it() {
    let mut player = Player::wire("[r /do] -> clock = [abl_link~ 1 0 3]\nclock.beat -> [s /out]");
    // The session is at 60 BPM, and one beat ahead.
    let times =
        (0..40).map(|tenth| format!("/santoor/link 60 {}; 100 ", 1.0 + tenth as f64 / 10.0));
    player.perform(&format!("/do connect 1; {} /do reset 0;", String::from_iter(times)), 4.1);
    let &(ms, beat) = heard(&mut player).last().unwrap();
    assert_near(beat, 1.0 + ms / 1000.0 - 6.0, 0.01);
    player.perform("/do tempo 80;", 0.01);
    assert!(player.sent().iter().any(|line| line.ends_with("/santoor/link tempo 80 0")));
}
