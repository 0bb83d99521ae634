//! What `[stream~]` and `[music~]` report when they are interrupted, paused or given a wrong name.

use super::music::{conductor, sounds};
use super::support::*;
use crate::tests::words;
use santoor_testkit::offline;

const CUED: &str = "segment a; stem x a; cue 0 top; segment b; stem x b; cue 0 other
    state A a; state B b";

#[test]
fn a_file_that_plays_ends_with_one_stopped_or_one_done() {
    for (steps, expected) in [
        ("0 play; 10 open a, play", &["480 stopped", "480 ready", "5280 done"][..]),
        ("0 play; 10 stop 50; 20 stop; 30 open a", &["480 stopped", "1440 ready"]),
        ("0 play; 10 pause 1 0; 50 stop", &["2400 stopped"]),
        ("0 play; 10 stop -1, open; 20 seek 50", &["3360 done"]),
        ("0 play; 150 stop, open a", &["4800 done", "7200 ready"]),
        ("10 stop; 20 open a", &["960 ready"]),
    ] {
        let mut player = streamer(&[("a", mono(&[0.5; 4800]))]);
        perform(&mut player, &format!("0 open a; {steps}"), 0.3);
        assert_eq!(player.diagnostics().len(), if steps.contains("-1") { 2 } else { 0 });
        assert_eq!(reports(&mut player)[1..], *expected, "{steps}");
    }
}

#[test]
fn stopped_comes_while_the_patch_still_knows_the_old_file() {
    let patch = "[r /say] -> line = [list] -> {open $1, play} -> radio = [stream~] => [dac~]
        line -> said = [list].1
        radio.status -> over = [route done stopped]
        (over.done, over.stopped) -> said -> [s /said]";
    let files = ["a", "b", "c"].map(|name| (name, mono(&[0.5; 4800])));
    let mut player = player_with(patch, &files, &offline());
    let score = "/say a; 50 /say b; /say c; 200 /say a; 50 /santoor/panic; 2 /santoor/panic;";
    player.perform(score, 0.6);
    assert_eq!(words(&player.sent()), ["a", "b", "c", "a"]);
}

#[test]
fn paused_music_reports_only_what_is_heard_and_when() {
    let [a, b, ..] = sounds();
    let play = |steps: &str| {
        let mut player = conductor(&format!("{CUED}; rule * -> * at once"));
        let [sound, _] = perform(&mut player, steps, 0.4);
        (sound, reports(&mut player))
    };
    let (sound, sent) = play("0 pause 1 0; 50 state B; 100 state A; 200 pause 0 0");
    assert_is(&sound[..9600], &[]);
    assert_starts_with(&sound[9600 + DECLICK..], &a[DECLICK..9000]);
    assert_eq!(sent, ["9600 state A", "9600 segment a", "9600 cue top"]);

    let paused = "0 state A; 50 pause 1 0; 100 state B; 110 state A";
    let (sound, sent) = play(&format!("{paused}; 200 pause 0 0"));
    assert_starts_with(&sound[9600 + DECLICK..], &a[2400 + 2 * DECLICK..9000]);
    assert_eq!(sent, ["0 state A", "0 segment a", "0 cue top"]);
    let (sound, sent) = play(&format!("{paused}; 120 state B; 200 pause 0 0"));
    assert_starts_with(&sound[9600 + DECLICK..], &b[DECLICK..9000]);
    assert_eq!(sent[3..], ["9600 state B", "9600 segment b", "9600 cue other"]);
}

#[test]
fn a_change_at_a_cue_on_the_first_beat_begins_no_new_pass() {
    let [a, b, ..] = sounds();
    for when in ["cue", "cue top", "end"] {
        let mut player = conductor(&format!("{CUED}; rule A -> B at {when}"));
        let [sound, _] = perform(&mut player, "0 state A; 300 state B", 1.1);
        assert_starts_with(&sound, &[&a[..], &b[..9600]].concat());
        let expected = ["38400 state B", "38400 segment b", "38400 cue other"];
        assert_eq!(reports(&mut player)[3..], expected, "{when}");
    }
}

#[test]
fn a_number_as_a_name_is_shown_in_full_and_may_come_as_a_string() {
    let mut player =
        conductor("segment a; stem x a; state 16777217 a; state 16777216 a; state 007 a");
    player.controller.send("/do", &["state".into(), "007".into()]).unwrap();
    perform(&mut player, "10 state 16777218", 0.1);
    let diagnostics = player.diagnostics();
    let error = "no state 16777218; the file has 16777217 16777216 7";
    assert!(matches!(&diagnostics[..], [only] if only.contains(error)), "{diagnostics:?}");
    assert_eq!(words(&player.sent()), ["state 7", "segment a"]);
}
