//! MIDI files in a `[timeline]`. A beat is 96 ticks, and 24,000 frames.

use santoor_testkit::{Player, offline};

/// 60 sounds for the first beat, and 64 from beat 2 to 4 on channel 2.
const BAR: &[u8] = b"\0\x90\x3c\x64\x60\x3c\0\x60\x91\x40\x50\x81\x40\x40\0\0\xff\x2f\0";

/// What is sent, each after its beat.
fn played(track: &[u8], flags: &str, score: &str, seconds: f64) -> Vec<String> {
    let file =
        [b"MThd\0\0\0\x06\0\0\0\x01\0\x60MTrk\0\0\0", &[track.len() as u8][..], track].concat();
    let patch = format!(
        "[r /do] -> line = [timeline clip.mid {flags}] -> [s /out]\nline.status -> [s /out]"
    );
    let mut player =
        Player::with_files(&[("main.wire", patch.as_bytes()), ("clip.mid", &file)], &offline());
    player.perform(score, seconds);
    assert_eq!(player.diagnostics(), [""; 0]);
    let in_beats = |line: &String| {
        let (frame, message) = line.split_once(" /out ").unwrap();
        format!("{} {}", frame.parse::<f64>().unwrap() / 24_000.0, message.replace("note ", ""))
    };
    player.sent().iter().map(in_beats).collect()
}

fn wraps(track: &[u8], flags: &str, score: &str) -> Vec<String> {
    played(track, flags, score, 4.1).into_iter().filter(|line| line.ends_with("wrap")).collect()
}

#[test]
fn an_automatic_loop_ends_where_the_track_does() {
    let bar = ["0 60 100 1", "1 60 0 1", "2 64 80 2", "4 64 0 2", "4 wrap", "4 60 100 1"];
    for flags in ["", "-ms"] {
        assert_eq!(played(BAR, flags, "/do loop auto, start;", 2.1), bar);
        let with_rest = b"\0\x90\x3c\x64\x60\x3c\0\x81\x70\xff\x2f\0";
        assert_eq!(wraps(with_rest, flags, "/do loop auto, start;"), ["3.5 wrap", "7 wrap"]);
    }
    let half_beat = b"\0\x90\x3c\x64\x30\x3c\0\0\xff\x2f\0";
    assert_eq!(wraps(half_beat, "", "/do loop auto, start;")[..2], ["0.5 wrap", "1 wrap"]);
    assert_eq!(wraps(BAR, "", "/do loop auto 6, start;"), ["6 wrap"]);
    assert_eq!(wraps(BAR, "", "/do loop auto, add a 4 later, start;"), ["5 wrap"]);
    assert_eq!(wraps(BAR, "", "/do loop auto, add a 3 within, start;"), ["4 wrap", "8 wrap"]);
    let last_hit = b"\0\x99\x24\x64\x82\x20\x26\x64\0\xff\x2f\0";
    for flags in ["", "-ms"] {
        assert_eq!(wraps(last_hit, flags, "/do loop auto, start;"), ["4 wrap", "8 wrap"]);
    }
}

#[test]
fn a_loop_a_stop_and_a_new_start_release_the_notes_that_are_on() {
    let after = |score: &str| played(BAR, "", score, 1.6).split_off(3);
    assert_eq!(after("/do loop 0 3, start;"), ["3 64 0 2", "3 wrap", "3 60 100 1"]);
    assert_eq!(after("/do start; 1250 /do stop, stop;"), ["2.5 64 0 2"]);
    assert_eq!(after("/do start; 1250 /do start;"), ["2.5 64 0 2", "2.5 60 100 1"]);
    assert_eq!(after("/do start; 1250 /do clear;"), ["2.5 64 0 2", "2.5 done"]);
    assert_eq!(after("/do start; 1250 /do read clip.mid;"), ["2.5 64 0 2"]);
}

#[test]
fn only_notes_of_the_file_are_released_and_as_often_as_they_were_struck() {
    let twice = b"\0\x90\x3c\x64\0\x3c\x50\x83\0\x3c\0\0\x3c\0\0\xff\x2f\0";
    let sent = played(twice, "", "/do add a 0 note 70 100 1, start; 500 /do stop;", 3.0);
    assert_eq!(sent, ["0 60 100 1", "0 60 80 1", "0 70 100 1", "1 60 0 1", "1 60 0 1"]);
}

#[test]
fn all_notes_off_ends_the_notes_of_its_channel() {
    let track = b"\0\x90\x3c\x64\0\x91\x40\x64\x60\xb0\x7b\0\x60\x81\x40\0\0\xff\x2f\0";
    let sent = played(track, "", "/do start;", 1.1);
    assert_eq!(sent, ["0 60 100 1", "0 64 100 2", "1 60 0 1", "2 64 0 2", "2 done"]);
}

#[test]
fn a_pause_ends_the_held_notes_and_starts_them_again() {
    let paused = "/do start; 250 /do pause 1 20; 1000 /do pause 0";
    let expected = ["0 60 100 1", "0.5 60 0 1", "2.5 60 100 1", "3 60 0 1", "4 64 80 2"];
    assert_eq!(played(BAR, "", &format!("{paused};"), 2.1), expected);
    assert_eq!(played(BAR, "-ms", &format!("{paused};"), 2.1), expected);
    let stopped = "/do start; 250 /do pause 1; /do stop; 250 /do pause 0;";
    assert_eq!(played(BAR, "", stopped, 2.1), expected[..2]);
}
