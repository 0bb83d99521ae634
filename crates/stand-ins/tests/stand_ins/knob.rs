//! `[knob]`, whose originals Debian lacks.

use crate::messages::{around, tell};
use santoor_testkit::Player;

const LOOKS: &str = "#ffffff #808080 #000000 1 0";

#[test]
fn each_form_starts_with_its_saved_value() {
    let silent =
        format!("knob 50 0 9 0 4 empty empty {LOOKS} 0 0 1 320 0 0 0 empty empty 0 8 0 0 0 0");
    for (text, expected) in [
        (&*format!("else/knob 50 -5 5 0 2.5 empty empty {LOOKS} 0 0 1 320 0"), &["2.5"][..]),
        (&silent, &[]),
        ("knob -size 30 -range 10 20 -load 12", &["12"]),
        ("knob 41 41 0 10 0 1 empty empty empty 0 -8 0 8 -1 -1 -1 1000 1", &["2.5"]),
        ("flatgui/knob 41 41 1 100 1 1 empty empty empty 0 -8 0 8 -1 -1 -1 2000 1", &["10"]),
        ("knob 41 41 0 10 0 0 empty empty empty 0 -8 0 8 -1 -1 -1 1000 1", &[]),
    ] {
        assert_eq!(around(text).printed(), expected, "{text}");
    }
}

#[test]
fn a_value_keeps_to_the_range_and_the_ticks() {
    for (flags, messages, expected) in [
        ("-range 10 0", "3; 12; -1; set 4; bang; range 0 2; size 9; bang", "3, 10, 0, 4, 2"),
        ("-range 0 10 -discrete -ticks 3", "2; 3; inc; inc; shift -2", "0, 5, 10, 10, 0"),
        ("-range 110 440 -log -discrete -ticks 3 -circular 1", "inc; inc; inc", "220, 440, 110"),
        ("-exp 2 -range 0 1 -discrete -ticks 3", "inc; exp -2; set 0; inc", "0.25, 0.75"),
        (
            "-circular 2 -default 7 -param pitch",
            "200; load; reset; reload",
            "pitch 200, pitch 7, pitch 200",
        ),
    ] {
        let mut player = around(&format!("knob -noloadbang {flags}"));
        assert_eq!(tell(&mut player, messages).join(", "), expected, "{flags}");
    }
}

#[test]
fn it_sends_and_receives_by_name_without_a_loop() {
    let mut player =
        Player::new(&["knob -noloadbang -receive do -send out", "r out", "print -n"], "1>2");
    assert_eq!(tell(&mut player, "5; send do; 6; send out; bang"), ["5", "6"]);
    assert_eq!(player.diagnostics(), [""; 0]);
}

#[test]
fn a_preset_recalls_it() {
    let mut player = around("knob -noloadbang -receive level");
    player.perform("level 30; 5 /santoor/preset/save one; 20 level 60;", 0.1);
    while player.controller.poll().is_some() {}
    player.perform("/santoor/preset/load one;", 0.1);
    player.printed();
    assert_eq!(tell(&mut player, "bang").last().unwrap(), "30");
}
