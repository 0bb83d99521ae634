//! A block that is late, as on a busy machine, still does a little work, and no more.

use santoor_engine::Settings;
use santoor_runtime::user::{arguments::Arguments, class::Class, context::Context, object::Object};
use santoor_testkit::Player;
use std::time::Duration;

/// `go` takes more work than lies between two checks of the deadline, and `echo` less.
const PATCH: &str = "
    [r stall] -> [stall]
    [r go] -> order = [t b b]
    order.1 -> {40} -> [until] -> f = [f] -> [+ 1] -> f.1
    order.0 -> [s /done]
    [r echo] -> [s /done]
    [osc~ 440] -> [dac~]
";

/// Holds the audio thread up for longer than a block lasts.
struct Stall;

impl Object for Stall {
    fn message(&mut self, _inlet: usize, _selector: &str, _words: Arguments, _cx: &mut Context) {
        std::thread::sleep(Duration::from_millis(3));
    }
}

fn live(reload_fade_ms: u32) -> Player {
    let stall = Class::new("stall", "Waits.", |_| Ok(Stall))
        .inlet("input", "Drives it.")
        .message("bang", "Waits.");
    let settings = Settings::default().with(|it| {
        (it.classes, it.reload_fade_ms, it.reports_notices) = (vec![stall], reload_fade_ms, true);
    });
    Player::with_files(&[("main.wire", PATCH.as_bytes())], &settings)
}

/// Sends `count` bangs in one late block, and returns how many are answered in it.
fn answered_when_late(player: &mut Player, receiver: &str, count: usize) -> usize {
    player.controller.send("stall", &[]).unwrap();
    (0..count).for_each(|_| player.controller.send(receiver, &[]).unwrap());
    player.play(1);
    player.sent().iter().filter(|line| line.ends_with("/done")).count()
}

#[test]
fn a_light_patch_keeps_its_time_through_a_reload_a_long_fade_and_a_restart() {
    let changes = [(20, "/santoor/reload"), (400, "/santoor/reload"), (20, "/santoor/restart")];
    for (fade_ms, request) in changes {
        let mut player = live(fade_ms);
        player.save("main.wire", &PATCH.replace("440", "660"));
        for block in 0..4 {
            if block == 1 {
                player.controller.request(request, &[]);
            }
            let done = answered_when_late(&mut player, "go", 1);
            assert_eq!(done, 1, "block {block} of {request} in {fade_ms} ms");
        }
        assert_eq!(player.notices().len(), 1, "{request} did not take place");
    }
}

#[test]
fn a_burst_of_events_gives_way_to_the_sound_while_two_versions_play() {
    let mut player = live(400);
    player.edit_wire(&PATCH.replace("440", "660"));
    player.play(10);
    assert!(player.engine.world().is_crossfading());
    let done = answered_when_late(&mut player, "echo", 2000);
    assert!((1..1000).contains(&done), "{done}");
}
