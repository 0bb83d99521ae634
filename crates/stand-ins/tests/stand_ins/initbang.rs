//! `[initbang]` in a reload, in a box that a message makes, and without end.

use crate::messages::tell;
use santoor_testkit::{Player, offline, patch};

const CONSTANT: &[u8] = include_bytes!("../../../../tests/stand-ins/initbang/constant.pd");

fn with_part(main: &str, part: &[u8]) -> Player {
    Player::with_files(&[("main.pd", main.as_bytes()), ("part.pd", part)], &offline())
}

#[test]
fn the_ports_are_there_for_a_message_that_wires_them() {
    let main = patch(&["r do", "print -n"], "");
    let mut player = with_part(&main, CONSTANT);
    let edits = ["obj 0 0 part 7", "connect 0 0 2 0", "connect 2 0 1 0"];
    player.perform(&edits.map(|edit| format!("pd-main.pd {edit};")).concat(), 0.01);
    assert_eq!(player.printed(), ["inner: bang"]);
    assert_eq!(tell(&mut player, "bang"), ["7"]);
}

#[test]
fn a_reload_makes_the_ports_again() {
    let mut player = with_part(&patch(&["r do", "part 7", "print -n"], "0>1 1>2"), CONSTANT);
    player.edit(&["r do", "part 8", "print -n"], "0>1 1>2");
    player.play(64);
    assert_eq!(tell(&mut player, "3").last().unwrap(), "3");
    assert_eq!(player.diagnostics(), [""; 0]);
}

#[test]
fn a_reload_writes_no_file() {
    let part = patch(&["initbang", "msg write made.txt", "text define"], "0>1 1>2");
    let mut player = with_part(&patch(&["part"], ""), part.as_bytes());
    let made = player.folder.path().join("made.txt");
    std::fs::remove_file(&made).unwrap();
    player.edit(&["part", "osc~"], "");
    assert!(!made.exists());
}

#[test]
fn an_abstraction_may_clear_itself() {
    let rebuild = "msg ; pd-part.pd obj 0 0 f; pd-part.pd clear";
    let part = patch(&["initbang", rebuild, "route a b", "print"], "0>1 2.1>3");
    assert_eq!(with_part(&patch(&["part"], ""), part.as_bytes()).diagnostics(), [""; 0]);
}

#[test]
fn an_endless_chain_is_cut_off() {
    let part = patch(&["initbang", "msg ; pd-main.pd obj 0 0 part"], "0>1");
    let said = with_part(&patch(&["part"], ""), part.as_bytes()).diagnostics();
    assert!(matches!(&said[..], [only] if only.contains("beyond the limit")), "{said:?}");
}
