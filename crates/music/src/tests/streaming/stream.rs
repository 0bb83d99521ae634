//! The messages of `[stream~]`.

use super::support::*;
use crate::tests::{looped_wav, wav};
use santoor_testkit::measure::{assert_near, largest_step, peak};
use santoor_testkit::offline;

#[test]
fn a_file_is_copied_exactly_from_the_sample_of_its_play() {
    let frames = noise(1, 2 * 100_000);
    let mut player = streamer(&[("a.wav", wav(&frames, 48_000, 2))]);
    let sound = perform(&mut player, "10 open a.wav; 10.5 play", 2.2);
    for (side, sound) in sound.iter().enumerate() {
        assert_is(
            sound,
            &mix(&[(504, &Vec::from_iter(frames[side..].iter().step_by(2).copied()))]),
        );
    }
    assert_eq!(reports(&mut player), ["480 ready", "100504 done"]);
    assert_starts_with(&perform(&mut player, "0 play", 0.1)[0], &[frames[0], frames[2]]);
}

#[test]
fn stems_of_unlike_rates_and_lengths_stay_locked_through_a_loop() {
    let stems = [(48_000, 300.0), (44_100, 1100.0), (22_050, 5000.0), (96_000, 15_000.0)];
    let file = |(rate, hz): (u32, f64)| wav(&tone(hz, rate, 0..rate as usize / 2), rate, 1);
    let mut files = Vec::from_iter(["a", "b", "c", "d"].into_iter().zip(stems.map(file)));
    files.push(("e", mono(&noise(1, 100))));
    let mut player = streamer(&files);
    let [sound, _] = perform(&mut player, "0 open a b c d e, loop 100 400, play", 3.0);
    let tones = stems.map(|(_, hz)| tone(hz, 48_000, 200..sound.len()));
    assert_within(&sound[200..], &mix(&tones.each_ref().map(|tone| (0, &tone[..]))), 1e-4);
    assert_eq!(reports(&mut player)[..3], ["0 ready", "19200 wrap", "33600 wrap"]);
}

#[test]
fn what_lies_above_the_engines_range_is_removed() {
    let mut player = streamer(&[("a", wav(&tone(26_000.0, 96_000, 0..20_000), 96_000, 1))]);
    assert!(peak(&perform(&mut player, "0 open a, play", 0.2)[0][200..9000]) < 1e-5);
}

#[test]
fn a_loop_takes_the_files_points_or_the_whole_or_those_given() {
    let file = noise(2, 30_000);
    let files = [("own", looped_wav(&file, 60, [1000, 20_999, 0])), ("plain", mono(&file))];
    for (messages, looped) in [
        ("open own, loop 1", 1000..21_000),
        ("loop 1, open plain", 0..30_000),
        ("open own, loop 10 600", 480..28_800),
        ("open own, loop 10 10.0625", 480..483),
        ("open own, loop 10 10.001", 480..481),
    ] {
        let mut player = streamer(&files);
        let [sound, _] = perform(&mut player, &format!("0 {messages}, play"), 2.0);
        let passes = file[looped.clone()].iter().cycle();
        let expected = file[..looped.end].iter().chain(passes).take(sound.len());
        assert_starts_with(&sound, &Vec::from_iter(expected.copied()));
        let wraps = [looped.end, looped.end + looped.len()].map(|frame| format!("{frame} wrap"));
        assert_eq!(reports(&mut player)[1..3], wraps);
    }
}

#[test]
fn a_resampled_loop_has_no_seam_and_does_not_drift() {
    // Neither length is a whole number of the engine's frames.
    for (frames, cycles) in [(10_000, 100.0), (7, 1.0)] {
        let hz = 44_100.0 * cycles / frames as f64;
        let mut player = streamer(&[("a", wav(&tone(hz, 44_100, 0..frames), 44_100, 1))]);
        let [sound, _] = perform(&mut player, "0 open a, loop 1, play", 2.0);
        assert_within(&sound[100..], &tone(hz, 48_000, 100..sound.len()), 1e-4);
    }
}

#[test]
fn a_change_on_the_last_sample_takes_effect() {
    let [a, b] = [noise(1, 48_000), noise(2, 5000)];
    let files = [("a", mono(&a)), ("b", mono(&b))];
    let play = |steps: &str| {
        let mut player = streamer(&files);
        let [sound, _] = perform(&mut player, &format!("0 open a, play; {steps}"), 2.2);
        (sound, reports(&mut player).split_off(1))
    };
    let (sound, sent) = play("999.98 queue b");
    assert_is(&sound, &[&a[..], &b].concat());
    assert_eq!(sent, ["48000 next", "53000 done"]);
    let (sound, sent) = play("100 queue b; 999.98 loop 1; 1999.98 loop 0");
    assert_is(&sound, &[&a[..], &a, &b].concat());
    assert_eq!(sent, ["48000 wrap", "96000 next", "101000 done"]);
    // A loop that lies behind the playhead begins at the end.
    let (sound, _) = play("500 loop 100 200; 1150 loop 0");
    assert_is(&sound, &[&a[..], &a[4800..9600], &a[4800..]].concat());
}

#[test]
fn status_may_steer_the_stream() {
    let [a, b] = [noise(1, 1000), noise(2, 700)];
    let patch = format!(
        "{STREAM}player.status -> what = [route done wrap]\nwhat.done -> {{loop 1, queue b}} -> player
        what.wrap -> {{loop 0}} -> player"
    );
    let mut player = player_with(&patch, &[("a", mono(&a)), ("b", mono(&b))], &offline());
    assert_starts_with(
        &perform(&mut player, "0 open a, play", 0.1)[0],
        &[&a[..], &b, &b, &b].concat(),
    );
}

#[test]
fn queued_files_join_at_any_rates() {
    let part = |rate, frames| wav(&tone(441.0, rate, frames), rate, 1);
    let silence = mono(&[0.0; 10]);
    let files =
        [("a", part(44_100, 0..10_001)), ("b", part(44_100, 10_001..14_700)), ("s", silence)];
    let mut player = streamer(&[&files[..], &[("c", mono(&noise(1, 999)))]].concat());
    let [sound, _] = perform(&mut player, "0 open a, queue s b, queue c, play", 0.5);
    assert_within(&sound[100..], &tone(441.0, 48_000, 100..15_900), 1e-4);
    assert_is(&sound[16_100..], &noise(1, 999)[100..]);
    assert_eq!(reports(&mut player), ["0 ready", "10885 next", "16000 next", "16999 done"]);
}

#[test]
fn a_seek_lands_on_its_sample() {
    let file = noise(3, 200_000);
    let mut player = streamer(&[("a", mono(&file))]);
    let [sound, _] =
        perform(&mut player, "0 open a, seek 2000, play; 100.25 seek 500; 200 seek 9000", 0.3);
    assert_starts_with(&sound[DECLICK..], &file[96_000 + DECLICK..96_000 + 4812]);
    assert_starts_with(&sound[4812 + DECLICK..], &file[24_000 + DECLICK..24_000 + 9600 - 4812]);
    assert_is(&sound[9600 + DECLICK..], &[]);
    assert_eq!(reports(&mut player), ["0 ready", "9600 done"]);
}

#[test]
fn no_message_clicks() {
    let ramp = Vec::from_iter((0..96_000).map(|frame| frame as f32 / 96_000.0));
    let mut player = streamer(&[("a", mono(&ramp))]);
    let steps = "0 open a, seek 900, play; 50 seek 1800; 100 gain 0 0.2 0; 150 gain 0 1 0; 160 pause 1 0;
        200 seek 1000; 220 pause 0 0; 250 play; 300 seek 1500; 301 seek 500; 350 open a; 400 seek 999, play; 450 stop 0";
    let [sound, _] = perform(&mut player, steps, 0.5);
    assert!(peak(&sound) > 0.9 && largest_step(&sound) < 0.006, "{}", largest_step(&sound));
}

#[test]
fn gain_stop_and_pause_take_their_times() {
    let mut player = streamer(&[("a", mono(&[0.5; 48_000])), ("b", mono(&[0.25; 48_000]))]);
    let [sound, _] =
        perform(&mut player, "0 open a b, play, gain 1 0 0; 100 gain 1 1 100; 300 stop 200", 0.6);
    for (frame, level) in
        [(0, 0.5), (4800, 0.5), (7200, 0.625), (14_400, 0.75), (19_200, 0.375), (24_000, 0.0)]
    {
        assert_near(sound[frame].into(), level, 1e-6);
    }

    let file = noise(1, 20_000);
    let mut player = streamer(&[("a", mono(&file))]);
    let [sound, _] = perform(&mut player, "0 open a, play; 100 pause 1 50; 300 pause 0 10", 0.6);
    assert_eq!((sound[6000], peak(&sound[7200..14_400])), (file[6000] / 2.0, 0.0));
    assert_is(&sound[14_880..], &file[7680..]);
    assert_eq!(reports(&mut player), ["0 ready", "27200 done"]);
}

#[test]
fn markers_are_sent_at_their_times_in_each_pass() {
    let points = [(1, 22_050), (2, 0), (7, 4410), (3, 44_100)];
    let fields =
        points.iter().flat_map(|&(id, frame)| [id, 0, u32::from_le_bytes(*b"data"), 0, 0, frame]);
    let points = Vec::from_iter([100, 4].into_iter().chain(fields).flat_map(u32::to_le_bytes));
    let labels = b"LIST\x34\0\0\0adtllabl\x09\0\0\0\x01\0\0\0drop\0\0labl\x07\0\0\0\x02\0\0\0in\0\0labl\x06\0\0\0\x03\0\0\0z\0";
    let file =
        with_chunks(wav(&[0.1; 44_100], 44_100, 1), &[b"cue ", &points[..], labels].concat());
    let mut player = streamer(&[("a", file)]);
    perform(&mut player, "0 open a, play, loop 100 600; 1000 loop 0", 2.0);
    let first = ["0 ready", "0 marker in", "4800 marker 7", "24000 marker drop"];
    let second =
        ["28800 wrap", "28800 marker 7", "48000 marker drop", "72000 marker z", "72000 done"];
    assert_eq!(reports(&mut player), [&first[..], &second].concat());
}

#[test]
fn it_plays_alike_under_any_block_size() {
    let file = noise(1, 9000);
    let play = |block: &str| {
        let inner = format!("[r /do] -> [stream~] -> [outlet~]\n[block~ {block}]");
        let files = [
            ("a", mono(&file)),
            ("slow", mono(&tone(100.0, 48_000, 0..9000))),
            ("inner.wire", inner.into()),
        ];
        let name = if block.contains(' ') { "slow" } else { "a" };
        let mut player = player_with("[inner] -> [dac~]", &files, &offline());
        let [sound, _] = perform(&mut player, &format!("10.5 open {name}, play"), 0.3);
        assert_eq!(player.diagnostics(), [""; 0]);
        sound
    };
    for block in ["1", "16"] {
        assert_is(&play(block), &mix(&[(504, &file)]));
    }
    let late = play("1024");
    assert_is(&late[late.iter().position(|sample| *sample != 0.0).unwrap()..], &file);
    for block in ["64 1 4", "32 1 0.5"] {
        assert_within(&play(block)[510..], &tone(100.0, 48_000, 6..8990), 0.005);
    }
}

#[test]
fn it_plays_on_through_a_reload_and_takes_the_authors_changes() {
    let [a, b] = [noise(1, 48_000), noise(2, 48_000)];
    let patch = |messages: &str| format!("{STREAM}[loadbang] -> {{{messages}}} -> player");
    let mut player =
        player_with(&patch("open a, play"), &[("a", mono(&a)), ("b", mono(&b))], &offline());
    let [before, _] = player.play(100);
    player.edit_wire(&(patch("open a, play") + "\n[f]"));
    assert_starts_with(&[before, player.play(100)[0].clone()].concat(), &a[..12_800]);
    player.edit_wire(&patch("open a, gain 0 0.5 0, loop 1, play"));
    let halved = Vec::from_iter(a.iter().chain(&a).map(|sample| sample / 2.0));
    assert_starts_with(&player.play(800)[0][3000..], &halved[15_800..60_000]);
    assert_eq!(reports(&mut player), ["0 ready", "48000 wrap"]);
    player.edit_wire(&patch("open b, play"));
    assert_starts_with(&player.play(100)[0][3000..], &b[3000..6000]);
}

#[test]
fn a_panic_stops_it() {
    let mut player = streamer(&[("a", mono(&[0.5; 48_000]))]);
    let [sound, _] = player.perform("0 /do open a; 0 /do play; 100 /santoor/panic;", 0.3);
    assert_eq!((sound[4000], peak(&sound[7000..])), (0.5, 0.0));
}

#[test]
fn a_wrong_message_is_named() {
    for (messages, error) in [
        ("play", "send `open FILE` first"),
        ("open", "1 to 32 files"),
        (&format!("open {}", "a ".repeat(33)), "1 to 32 files"),
        ("open a, loop 5 5", "B after A"),
        ("open a, loop 500 600", "starts after the file's end at 100.0 ms"),
        ("loop 0 600, open a", "ends with the file"),
        ("open a, seek -1", "a time must be"),
        ("open a, gain 1 1 0", "there is no stem 1"),
        ("gain 0.5 1 0", "whole number"),
        (&format!("open a{}", ", queue a".repeat(9)), "the queue is full"),
    ] {
        let mut player = streamer(&[("a", mono(&[0.5; 4800]))]);
        perform(&mut player, &format!("0 {messages}"), 0.01);
        let diagnostics = player.diagnostics();
        assert!(
            matches!(&diagnostics[..], [only] if only.contains(error) && only.contains("main.wire:1")),
            "{diagnostics:?}"
        );
    }
}
