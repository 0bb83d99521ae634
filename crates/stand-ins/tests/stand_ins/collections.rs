//! The files of `[coll]` and `[seq]`, and contents that are shared or saved in the patch.

use crate::messages::{around, tell};
use santoor_testkit::{Player, offline, patch};
use std::fs;

fn with_file(text: &str, name: &str, contents: &[u8]) -> Player {
    let main = patch(&["r do", text, "print -n"], "0>1 1>2");
    Player::with_files(&[("main.pd", main.as_bytes()), (name, contents)], &offline())
}

#[test]
fn a_collection_comes_back_from_its_file() {
    let mut player = around("coll");
    tell(&mut player, "1234567 a 2; store x 3; nstore 4 y z; write kept.txt; clear");
    let text = fs::read_to_string(player.folder.path().join("kept.txt")).unwrap();
    assert_eq!(text, "1234567, a 2;\nx, 3;\n4 y, z;\n");
    assert_eq!(tell(&mut player, "readagain; 1234567; x; y"), ["a 2", "3", "symbol z"]);
}

#[test]
fn a_bad_line_is_named_and_the_rest_is_read() {
    let mut player = with_file("coll a.txt", "a.txt", b"\xEF\xBB\xBF1, 5;\r\n2 6;\r\n3,\t7");
    let said = player.diagnostics();
    assert!(matches!(&said[..], [only] if only.contains("line 2 of a.txt")), "{said:?}");
    assert_eq!(tell(&mut player, "dump"), ["5", "7"]);
}

#[test]
fn the_first_no_break_space_of_a_file_is_named() {
    let mut player = with_file("coll a.txt", "a.txt", "1, 5;\n2, 6\u{a0}7;\n3,\u{a0}8;".as_bytes());
    let said = player.diagnostics();
    let names_it = |it: &str| it.contains("line 2 of a.txt") && it.contains("no-break space");
    assert!(matches!(&said[..], [only] if names_it(only)), "{said:?}");
    assert_eq!(tell(&mut player, "dump").len(), 3);
}

#[test]
fn a_long_collection_fills_within_one_event() {
    let boxes = ["r do", "until", "counter", "pack", "coll", "r ask", "print -n"];
    let mut player = Player::new(&boxes, "0>1 1>2 2>3 3>4 5>4 4.1>6");
    player.ask("do", &[50_000.0]);
    assert_eq!(player.ask("ask", &[49_999.0]), ["49999"]);
}

#[test]
fn shared_contents_outlive_the_box_that_held_them() {
    let main = "#N canvas 0 0 9 9 12; #N canvas 0 0 9 9 first 0; #X obj 0 0 coll both; #C 1 kept; #C restore;
        #X restore 0 0 pd first; #X obj 0 0 r do; #X obj 0 0 coll both; #X obj 0 0 print -n;
        #X connect 1 0 2 0; #X connect 2 0 3 0;";
    let mut player = Player::with_files(&[("main.pd", main.as_bytes())], &offline());
    player.perform("pd-first clear;", 0.01);
    assert_eq!(tell(&mut player, "1"), ["symbol kept"]);
}

#[test]
fn another_class_leaves_the_records_of_an_external_alone() {
    let main = "#N canvas 0 0 9 9 12; #X obj 0 0 text define t; #C 1 lost; #C restore;
        #X obj 0 0 r do; #X obj 0 0 text size t; #X obj 0 0 print -n; #X connect 1 0 2 0; #X connect 2 0 3 0;";
    let mut player = Player::with_files(&[("main.pd", main.as_bytes())], &offline());
    let said = player.diagnostics();
    assert!(matches!(&said[..], [only] if only.contains("`#C` record")), "{said:?}");
    assert_eq!(tell(&mut player, "bang"), ["0"]);
}

#[test]
fn a_sequence_comes_back_from_each_kind_of_file() {
    for name in ["out.mid", "out.txt", "out"] {
        let boxes = ["r do", "seq in.txt", "sel 144", "timer", "print -n", "sel 128"];
        let main = patch(&boxes, "0>1 1>2 2>3 2.1>5 5>3.1 3>4");
        let files = [("main.pd", main.as_bytes()), ("in.txt", b"5 144 60 1; 305 128 60 0;")];
        let mut player = Player::with_files(&files, &offline());
        player.perform(&format!("do write {name}; do clear; do read {name}; do bang;"), 0.5);
        assert_eq!(
            (player.printed(), player.diagnostics()),
            (vec!["300".into()], vec![]),
            "{name}"
        );
    }
}

#[test]
fn a_midi_file_loops_after_its_last_rest() {
    // 96 ticks to a beat of 250 ms: a program change, and the end half a beat later.
    let file = b"MThd\0\0\0\x06\0\0\0\x01\0\x60MTrk\0\0\0\x0E\0\xFF\x51\x03\x03\xD0\x90\0\xC0\x05\x30\xFF\x2F\0";
    let boxes = ["r do", "seq loop.mid", "sel 192", "timer", "print -n", "t b"];
    let main = patch(&boxes, "0>1 1>2 2>3.1 3>4 1.1>5 5>1");
    let mut player =
        Player::with_files(&[("main.pd", main.as_bytes()), ("loop.mid", file)], &offline());
    player.perform("do bang;", 0.3);
    assert_eq!(player.printed(), ["0", "125", "250"]);
}

#[test]
fn a_text_that_is_no_sequence_is_refused_by_its_line() {
    let said = with_file("seq a.txt", "a.txt", b"0 144 60 1;\n9 note;").diagnostics();
    assert!(matches!(&said[..], [only] if only.contains("line 2 is not")), "{said:?}");
    let said = with_file("seq a.txt", "a.txt", b"0 144 60 1\n9 128 60 0\n").diagnostics();
    assert!(matches!(&said[..], [only] if only.contains("end with a semicolon")), "{said:?}");
}

#[test]
fn neither_writes_outside_the_sandbox() {
    for text in ["coll", "seq"] {
        let mut player = around(text);
        tell(&mut player, "write /santoor-no-such-folder/a.txt");
        let said = player.diagnostics();
        assert!(matches!(&said[..], [only] if only.contains("--allow-write")), "{said:?}");
    }
}
