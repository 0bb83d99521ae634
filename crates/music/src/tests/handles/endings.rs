//! One `ended` for each `start`.

use super::support::{game, game_with, perform, status};
use santoor_engine::Settings;
use santoor_testkit::measure::peak;
use santoor_testkit::{allocations, allocator_calls};

#[test]
fn each_way_to_end_has_its_reason() {
    for (flags, messages, expected) in [
        ("", "start a blip; 20 set a gain 0 5; release a 5", "a finished"),
        ("", "start a flat; 5 release a 5; release a 2", "a released"),
        ("", "start a blip; 5 release a 500", "a released"),
        ("", "start a flat; 5 start a blip", "a released, a finished"),
        ("", "start a flat; start a flat; start a blip", "a released, a released, a finished"),
        ("", "start a flat; 5 release a 900; 5 start a blip", "a released, a finished"),
        ("-voices 1", "steal none; start a flat; 5 start a blip", "a released, a finished"),
        ("-voices 1", "start a flat; 5 start b blip", "a stolen, b finished"),
        ("-voices 1", "start a flat; start b flat; play blip", "a stolen, b stolen"),
        ("-voices 1", "steal none; start a blip; start b blip", "b stolen, a finished"),
        ("-voices 1", "priority blip 1; start a blip; start b flat", "b stolen, a finished"),
        ("", "limit flat 1; start a flat; 5 start b flat", "a stolen"),
        ("", "start a flat; start b rise; 5 stop 5 rise; 20 stop 0", "b released, a released"),
        ("", "start a flat; 5 off flat", "a released"),
        ("", "start a flat -offset 1000; start b flat -offset 1e8", "a finished, b finished"),
        ("", "reverse 1; start a flat -offset 5000", "a finished"),
        ("", "start a kit -note 60; 50 release a 5", "a released"),
        ("", "start a kit -note 60 -offset 950", "a finished"),
        ("", "start a kit -note 60; 5 start a kit -note 60; 5 off kit", "a released, a released"),
        ("", "start a kit -note 20", "a finished"),
        ("", "start a kit -note 62; 5 start b kit -note 62", "a stolen"),
        ("", "pause 1 0; start a blip; start b kit -note 60", "a stolen, b stolen"),
        ("", "start a flat; 5 pause 1 5; 20 release a 900", "a released"),
        ("", "pause 1 0; start a kit -note 69; 20 stop", "a released"),
    ] {
        let mut player = game(flags);
        perform(&mut player, messages, 0.2);
        assert_eq!(status(&mut player, "ended").join(", "), expected, "{messages}");
        assert_eq!(player.diagnostics(), [""; 0]);
    }
}

#[test]
fn a_storm_of_messages_loses_and_doubles_none() {
    let banks = ["flat", "blip", "tone", "kit", "kit -note 60", "kit -note 62", "kit -note 69"];
    let (mut starts, mut messages) =
        ([1; 12], Vec::from_iter((0..12).map(|id| format!("start {id} blip"))));
    messages.push("loop tone 1; limit flat 2".into());
    for turn in 0..4000 {
        let draw =
            |count: usize, salt: u64| (crate::pick::mix(turn, salt << 32) >> 8) as usize % count;
        let (id, wait) = (draw(12, 1), draw(3, 2) as f32 * 0.4);
        let message = match draw(40, 3) {
            0 => format!("{wait} pause {} 3", draw(3, 4) / 2),
            1 => ["stop 2", "off kit", "off flat", "play flat"][draw(4, 4)].into(),
            2..8 => format!("{wait} release {id} {}", ["", "0", "30"][draw(3, 4)]),
            8..20 => format!("{wait} set {id} {} 0.5 7", ["gain", "pitch", "pan"][draw(3, 4)]),
            _ => format!("{wait} start {id} {}", banks[draw(7, 4)]),
        };
        starts[id] += usize::from(message.contains("start"));
        messages.push(message);
    }
    let mut player = game("-voices 5");
    perform(&mut player, &(messages.join(";") + "; stop"), 2.0);
    let mut ends = [0; 12];
    for line in status(&mut player, "ended") {
        ends[line.split(' ').next().unwrap().parse::<usize>().unwrap()] += 1;
    }
    assert_eq!((ends, player.diagnostics()), (starts, vec![]));
}

#[test]
fn more_starts_in_one_block_than_the_queue_holds_all_end() {
    let mut player = game("-voices 2");
    player.edit_wire(
        "[r /do] -> [until] -> {start 1 flat} -> player = [sampler~ s -voices 2] => [dac~]
        player.status -> [route ended] -> [t b] -> count = [f] -> next = [+ 1] -> count.1
        next -> [s /count]",
    );
    player.perform("50 /do 3000;", 0.1);
    assert_eq!(status(&mut player, "").last().unwrap(), "2999");
}

#[test]
fn a_patch_may_answer_every_end_with_a_start() {
    let mut player = game("");
    player.edit_wire(
        "[r /do] -> again = {start 1 kit -note 20} -> player = [sampler~ s] => [dac~]
        player.status -> ended = [route ended] -> again
        ended -> [s /ended]",
    );
    player.perform("/do bang;", 0.1);
    assert_eq!(status(&mut player, "1 finished").len(), 74);
}

#[test]
fn a_panic_ends_all_and_a_reload_none() {
    let mut player = game("");
    perform(
        &mut player,
        "loop flat 1; start a flat; start b flat; start c kit -note 69 -gain 0",
        0.1,
    );
    player.controller.reload().unwrap();
    assert_eq!(player.play(50)[0][3000], 1.0);
    player.edit_wire(
        "[r /do] -> player = [sampler~ s -voices 9] => [dac~]\nplayer.status -> [s /status]",
    );
    assert_eq!(perform(&mut player, "50 release a 5", 0.1)[0][4000], 0.5);
    assert_eq!(status(&mut player, "ended"), ["a released"]);
    assert_eq!(peak(&player.perform("/santoor/panic;", 0.1)[0][2400..]), 0.0);
    assert_eq!(status(&mut player, "ended"), ["b released", "c released"]);
}

#[test]
fn ever_new_symbols_keep_their_text_and_take_no_more_memory() {
    let mut player = game("-voices 4");
    player.controller.send("/do", &["loop".into(), "tone".into(), 1.0.into()]).unwrap();
    player.controller.send("/do", &["priority".into(), "tone".into(), 1.0.into()]).unwrap();
    player.controller.send("/do", &["start".into(), "engine".into(), "tone".into()]).unwrap();
    let mut start_many = |round: usize| {
        for batch in 0..400 {
            for nth in 0..100 {
                let id = format!("shot-{round}-{batch}-{nth}");
                player
                    .controller
                    .send("/do", &["start".into(), id.as_str().into(), "flat".into()])
                    .unwrap();
            }
            player.play(2);
            assert!(status(&mut player, "ended").iter().all(|line| line.starts_with("shot-")));
        }
    };
    (0..3).for_each(&mut start_many);
    let grown = allocations(|| (3..9).for_each(&mut start_many)).net_bytes;
    assert!(grown < 2_000_000, "{grown}");
    perform(&mut player, "stop 0 tone", 0.01);
    assert_eq!(status(&mut player, "ended"), ["engine released"]);
}

#[test]
fn nothing_allocates_on_the_audio_thread() {
    let (mut player, mut sound) = (game_with("-voices 3", &Settings::default()), vec![0.0; 1024]);
    perform(
        &mut player,
        "vary flat 1 1; start 0 flat; set 0 gain 1 0; release 0 1; pause 0 0",
        0.1,
    );
    for id in 1..200 {
        let bank = ["flat", "kit", "blip"][id % 3];
        let lines = format!(
            "start {id} {bank} -pitch 3;set {id} pan 1 9;release {} 30;pause {} 5",
            id / 2,
            id % 9 / 8
        );
        for line in lines.split(';') {
            let word = |word: &str| word.parse::<f64>().map_or(word.into(), Into::into);
            player.controller.send("/do", &Vec::from_iter(line.split(' ').map(word))).unwrap();
        }
        assert_eq!(allocator_calls(|| player.engine.process(&[], &mut sound)), 0);
    }
    assert!(status(&mut player, "ended").len() > 190);
}
