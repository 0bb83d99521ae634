//! Where the message classes differ from Pd on purpose: mistakes and runaways get an error, and the
//! patch plays on.

use santoor_testkit::Player;

/// Asserts that the patch reports this diagnostic, and that a later event still happens.
fn assert_survives(boxes: &[&str], wires: &str, diagnostic: &str) {
    let last = boxes.len();
    let boxes = [boxes, &["delay 5", "print later"]].concat();
    let mut player = Player::new(&boxes, &format!("0>{last} {last}>{} {wires}", last + 1));
    player.play(8);
    let diagnostics = player.diagnostics();
    assert!(diagnostics.iter().any(|line| line.contains(diagnostic)), "{diagnostics:?}");
    assert_eq!(player.printed(), ["later: bang"]);
}

#[test]
fn a_message_box_that_sends_to_itself_by_name_is_cut_off() {
    assert_survives(&["loadbang", "msg ; again bang", "r again"], "0>1 2>1", "stack overflow");
}

#[test]
fn a_list_that_doubles_without_end_is_cut_off() {
    let boxes = ["loadbang", "until", "list store 1", "list prepend append", "list trim"];
    assert_survives(&boxes, "0>1 1>2 2>3 3>4 4>2", "over the limit");
}

#[test]
fn a_pipe_that_refills_while_it_is_flushed_is_cut_off() {
    let boxes = ["loadbang", "delay 1", "msg 1, flush", "pipe 10000"];
    assert_survives(&boxes, "0>1 1>2 2>3 3>3", "runaway");
}

#[test]
fn a_metro_too_fast_for_time_to_pass_is_cut_off() {
    assert_survives(&["loadbang", "delay 1", "metro 1e-30"], "0>1 1>2", "runaway");
}

#[test]
fn boxes_that_cannot_be_made_say_why() {
    assert_survives(&["loadbang", "poly 1e+09"], "", "over the limit");
    assert_survives(&["loadbang", "list reverse"], "", "no list function");
}

#[test]
fn a_message_box_finishes_the_text_it_started_with() {
    let boxes = ["loadbang", "msg 1, 2, 3", "print", "msg set 9", "t b b"];
    let mut player = Player::new(&boxes, "0>4 4.1>1 4>1 1>2 1>3 3>1");
    player.play(1);
    assert_eq!(player.printed(), ["print: 1", "print: 2", "print: 3", "print: 9"]);
}

#[test]
fn the_widest_formats_are_cut_to_the_length_that_pd_allows() {
    for format in ["%99999999999999999999d", "%.99999f", "%#.99999g", "%.99999x"] {
        let producer = format!("makefilename {format}");
        let boxes = ["loadbang", "f -3e+38", &producer, "list fromsymbol", "list length", "print"];
        let mut player = Player::new(&boxes, "0>1 1>2 2>3 3>4 4>5");
        player.play(1);
        assert_eq!(player.printed(), ["print: 999"], "{format}");
    }
}

#[test]
fn a_poly_may_shrink_itself_in_the_middle_of_a_note() {
    let boxes = ["r note", "poly 3", "sel 64", "msg resize 1", "print"];
    let mut player = Player::new(&boxes, "0>1 1.1>2 2>3 3>1 1>4");
    let voices = [60.0, 62.0, 64.0, 65.0].map(|pitch| player.ask("note", &[pitch, 1.0]).join(", "));
    assert_eq!(voices, ["print: 1", "print: 2", "print: 2, print: 3", ""]);
    assert_eq!(player.diagnostics(), [""; 0]);
}

#[test]
fn a_pointer_sets_symbols_and_any_field_after_an_element() {
    let fields =
        "msg traverse pd-main.pd, next, set parts 1 y 5 name two x 3, get parts 1 y name x";
    let boxes = [
        "struct note float x symbol name array parts part 2",
        "struct part float y",
        "r go",
        "msg add pd-main.pd name one",
        fields,
        "pointer",
        "print",
    ];
    let mut player = Player::new(&boxes, "2>3 3>0 2>4 4>5 5.1>6");
    assert_eq!(player.ask("go", &[]), ["print: 5 two 3"]);
}
