//! With the worker running freely. The tests give it time between blocks, and wait for no fixed time.

use super::music::{files, sounds};
use super::support::*;
use santoor_engine::Settings;
use santoor_testkit::measure::largest_step;
use santoor_testkit::{Player, allocator_calls, offline};
use std::time::Duration;

fn send(player: &mut Player, messages: &str) {
    for message in messages.split(',') {
        let value = |word: &str| word.parse::<f64>().map_or_else(|_| word.into(), Into::into);
        player
            .controller
            .send("/do", &Vec::from_iter(message.split_whitespace().map(value)))
            .unwrap();
    }
}

/// Plays in callbacks of 512 frames, with a rest after each. Gives the left channel and the calls of the allocator.
fn play(player: &mut Player, callbacks: usize, rest_ms: u64) -> (Vec<f32>, u32) {
    let (mut sound, mut calls) = (vec![0.0; 1024 * callbacks], 0);
    for buffer in sound.chunks_mut(1024) {
        calls += allocator_calls(|| player.engine.process(&[], buffer));
        std::thread::sleep(Duration::from_millis(rest_ms));
    }
    (sound.into_iter().step_by(2).collect(), calls)
}

/// A busy machine may starve the worker, which is reported. Then the take is made again, more slowly.
fn take_in_time(mut take: impl FnMut(u64) -> Player) {
    let is_late =
        |mut player: Player| reports(&mut player).iter().any(|line| line.ends_with("late"));
    assert!(![1, 4, 16, 64].into_iter().all(|rest_ms| is_late(take(rest_ms))));
}

#[test]
fn a_stream_is_exact_and_does_not_allocate() {
    let [a, b] = [noise(1, 40_000), noise(2, 20_000)];
    let mut result = None;
    take_in_time(|rest_ms| {
        let mut player =
            player_with(STREAM, &[("a", mono(&a)), ("b", mono(&b))], &Settings::default());
        send(&mut player, "open b, play");
        play(&mut player, 60, rest_ms);
        send(&mut player, "open a");
        while !reports(&mut player).last().is_some_and(|line| line.ends_with("ready")) {
            play(&mut player, 1, 1);
        }
        let (mut sound, mut calls) = (Vec::new(), 0);
        // Each change comes some 50 ms before the end.
        for (messages, callbacks) in [("play", 73), ("loop 1", 78), ("queue b, loop 0", 50)] {
            send(&mut player, messages);
            let part = play(&mut player, callbacks, rest_ms);
            sound.extend(part.0);
            calls += part.1;
        }
        result = Some((sound, calls));
        player
    });
    let (sound, calls) = result.unwrap();
    assert_is(&sound[DECLICK..], &[&a[DECLICK..], &a, &b].concat());
    assert_eq!(calls, 0);
}

#[test]
fn music_changes_on_its_sample_and_does_not_allocate() {
    let statements = "segment a; stem x a; cue 1 hit; segment b; stem x b; segment c; stem y c; state A a; state B b
        stinger s c; rule * -> * at once; rule B -> A at bar via c";
    let take = |settings: &Settings, rest_ms| {
        let mut player = player_with(MUSIC, &files(statements), settings);
        let steps = [
            "state A",
            "state B, stinger s",
            "state A, layer x 0.5 100",
            "pause 1 10",
            "pause 0 10",
        ];
        let parts = steps.map(|messages| {
            send(&mut player, messages);
            play(&mut player, 40, rest_ms)
        });
        let calls: u32 = parts[1..].iter().map(|part| part.1).sum();
        (player, parts.map(|part| part.0).concat(), calls)
    };
    let (_, expected, calls) = take(&offline(), 0);
    assert_starts_with(&expected, &sounds()[0][..20_480]);
    let mut result = None;
    take_in_time(|rest_ms| {
        let (player, sound, calls) = take(&Settings::default(), rest_ms);
        result = Some((sound, calls));
        player
    });
    assert!(result == Some((expected, 0)) && calls == 0);
}

#[test]
fn a_stream_that_runs_dry_says_so_and_keeps_time_with_no_click() {
    let file = tone(50.0, 48_000, 0..960);
    // So many stems at such a rate are far slower to compute than to play with no rest.
    let files = [("a", mono(&file)), ("slow", crate::tests::wav(&[1e-9; 15_360], 768_000, 1))];
    let mut player = player_with(STREAM, &files, &Settings::default());
    send(&mut player, &format!("open a{}, loop 1, play", " slow".repeat(8)));
    while play(&mut player, 1, 1).0[511] == 0.0 {}
    let (sound, _) = play(&mut player, 150, 0);
    assert!(largest_step(&sound) < 0.01, "{}", largest_step(&sound));
    let sent = reports(&mut player);
    assert!(sent.iter().any(|line| line.ends_with("late")), "{sent:?}");
    let wraps = sent.iter().filter_map(|line| line.strip_suffix(" wrap")?.parse::<usize>().ok());
    assert!(Vec::from_iter(wraps).is_sorted_by(|one, next| next - one == 960));
}
