//! Events into and out of the engine, and their times.

use santoor_engine::Settings;
use santoor_testkit::{Player, patch};

fn live(boxes: &[&str], wires: &str) -> Player {
    Player::with_files(&[("main.pd", patch(boxes, wires).as_bytes())], &Settings::default())
}

#[test]
fn timed_messages_sound_at_their_frames_in_any_order_of_sending() {
    let mut player = Player::new(&["r level", "vline~", "dac~"], "0>1 1>2");
    let frames = [0, 1, 63, 64, 65, 127, 12_000, 24_000];
    for (level, frame) in frames.into_iter().enumerate().rev() {
        player.controller.send_at(frame, "/level", &[(level as f64 + 1.0).into()]).unwrap();
    }
    let [sound, _] = player.play(400);
    let first_with = |level: usize| sound.iter().position(|&sample| sample == level as f32 + 1.0);
    assert_eq!(std::array::from_fn(|level| first_with(level).unwrap() as u64), frames);
    assert_eq!(player.controller.frame(), 400 * 64);
}

#[test]
fn events_cues_and_clocks_of_one_block_run_in_time_order() {
    let boxes = ["r say", "print", "loadbang", "delay 0.5", "msg 3"];
    let mut player = Player::new(&boxes, "0>1 2>3 3>4 4>1");
    let score = player.folder.path().join("score.txt");
    std::fs::write(&score, "0.3 say 2; 0.7 say 5;").unwrap();
    player.controller.play_score(score).unwrap();
    for (frame, number) in [(60, 6.0), (30, 4.0), (5, 1.0), (60, 7.0)] {
        player.controller.send_at(frame, "say", &[number.into()]).unwrap();
    }
    player.controller.send("say", &[0.0.into()]).unwrap();
    player.play(1);
    player.controller.send_at(3, "say", &[8.0.into()]).unwrap();
    player.play(1);
    assert_eq!(player.printed(), Vec::from_iter((0..=8).map(|number| format!("print: {number}"))));
}

#[test]
fn a_flood_is_spread_over_blocks_and_then_refused() {
    let mut player = live(&["r /in", "s /out"], "0>1");
    let taken = (0..40_000).take_while(|_| player.controller.send("/in", &[]).is_ok()).count();
    assert_eq!(taken, 32_768);
    // A burst may take the messages longer than a block, but it stays in its own logical time.
    let mut events = Vec::new();
    while events.last().is_none_or(|event: &santoor_runtime::report::Event| event.frame < 4 * 64) {
        player.play(1);
        events.extend(player.events());
    }
    let count = |frames: std::ops::Range<u64>| {
        events.iter().filter(|event| frames.contains(&event.frame)).count()
    };
    assert_eq!(count(0..64), 2048);
    assert!((199..=201).contains(&count(64..4 * 64)));
    assert!(player.controller.send("/in", &[]).is_ok());
}

#[test]
fn a_send_to_an_address_leaves_with_its_frame() {
    let boxes =
        ["loadbang", "delay 2", "msg ; /a 1 x; /b go 2; /c symbol y; /d bang", "r /a", "print"];
    let mut player = Player::new(&boxes, "0>1 1>2 3>4");
    player.controller.send_at(100, "/a", &[]).unwrap();
    player.controller.send_at(101, "/santoor/ask", &[5.0.into()]).unwrap();
    player.play(2);
    let events = player.events();
    let sent = events.iter().map(|event| (event.frame, &*event.receiver, event.message.clone()));
    assert_eq!(
        Vec::from_iter(sent),
        [
            (96, "/a", vec![1.0.into(), "x".into()]),
            (96, "/b", vec!["go".into(), 2.0.into()]),
            (96, "/c", vec!["y".into()]),
            (96, "/d", vec![]),
            (101, "/santoor/ask", vec![5.0.into()]),
        ]
    );
    assert_eq!(player.printed(), ["print: 1 x", "print: bang"]);
    assert_eq!(player.diagnostics(), [""; 0]);
}

#[test]
fn a_pattern_reaches_each_name_that_fits_longest_first() {
    let boxes =
        ["r v2/gain", "print two", "r /v1/gain", "print one", "r v1", "print bus", "r v12/gain"];
    let mut player = Player::new(&boxes, "0>1 2>3 4>5 6>5");
    player.controller.send("/v[0-9]/gain", &[0.5.into()]).unwrap();
    player.controller.send("/w*", &[]).unwrap();
    player.play(1);
    assert_eq!(player.printed(), ["one: 0.5", "two: 0.5", "bus: gain 0.5"]);
    assert!(player.diagnostics()[0].contains("no receiver matches the pattern /w*"));
}

#[test]
fn every_part_of_a_very_deep_address_goes_in_front_of_the_arguments() {
    let mut player = Player::new(&["r a", "s /out"], "0>1");
    let address = format!("/a{}", String::from_iter((0..100).map(|part| format!("/{part}"))));
    player.controller.send(&address, &[100.0.into()]).unwrap();
    player.play(1);
    assert_eq!(player.events()[0].message, Vec::from_iter((0..=100).map(|n| f64::from(n).into())));
}
