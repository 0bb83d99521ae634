//! Edits that change the sound. None may make a step between two samples that is over 1.5 times
//! the largest in either version played undisturbed.

use santoor_testkit::measure::largest_step;
use santoor_testkit::{Player, assert_same_sound, offline, patch};

type Version<'a> = (&'a [&'a str], &'a str);

const BLOCKS: usize = 100;

/// The left channel, edited there and back at several places in its cycle.
#[track_caller]
fn assert_no_click(first: Version, second: Version) {
    let settled = |(boxes, wires): Version| {
        let late = patch(&["inlet~", "outlet~", "block~ 2048"], "0>1");
        let main = patch(boxes, wires);
        let files = [("main.pd", main.as_bytes()), ("late.pd", late.as_bytes())];
        let mut player = Player::with_files(&files, &offline());
        player.play(BLOCKS);
        let [left, _] = player.play(BLOCKS);
        assert_eq!(player.diagnostics(), [""; 0]);
        (player, left)
    };
    let ((_, other), (mut player, mut sound)) = (settled(second), settled(first));
    assert!(sound != other, "the edit changes nothing");
    let allowed = 1.5 * largest_step(&sound).max(largest_step(&other));
    for (round, (boxes, wires)) in [second, first].repeat(3).into_iter().enumerate() {
        player.edit(boxes, wires);
        sound.append(&mut player.play(BLOCKS + round)[0]);
        let step = largest_step(&sound);
        assert!(step <= allowed, "a step of {step}, over {allowed}, in edit {round} to {boxes:?}");
    }
}

#[track_caller]
fn assert_retyping_does_not_click(boxes: &[&str], wires: &str, text: &str) {
    let edited = boxes.iter().map(|old| if old.ends_with('?') { text } else { old });
    let first = boxes.iter().map(|old| old.trim_end_matches('?'));
    assert_no_click((&Vec::from_iter(first), wires), (&Vec::from_iter(edited), wires));
}

#[test]
fn a_changed_number_or_class_does_not_click() {
    for (old, new) in [
        ("*~ 0.2?", "*~ -0.9"),
        ("+~ 0?", "+~ 0.5"),
        ("clip~ -1 1?", "clip~ 0 1"),
        ("lop~ 50?", "hip~ 50"),
        ("expr~ $v1*0.1?", "expr~ $v1*0.8"),
    ] {
        let boxes = ["osc~ 61", old, "lop~ 3000", "dac~"];
        assert_retyping_does_not_click(&boxes, "0>1 1>2 2>3", new);
    }
    let by_message = ["osc~ 61", "*~", "dac~", "loadbang", "msg 0.1?", "line~"];
    assert_retyping_does_not_click(&by_message, "0>1 1>2 3>4 4>5 5>1.1", "msg 0.9");
    let array = ["tabosc4~ t", "dac~", "table t", "loadbang", "msg ; t sinesum 64 1?", "sig~ 61"];
    assert_retyping_does_not_click(&array, "0>1 3>4 5>0", "msg ; t sinesum 64 0 -1");
    assert_retyping_does_not_click(&["osc~ 61", "dac~ 1?"], "0>1", "dac~ 2");
}

#[test]
fn a_changed_wire_or_a_removed_box_does_not_click() {
    let boxes = ["osc~ 61", "osc~ 97", "dac~", "throw~ mix", "catch~ mix", "s~ bus", "r~ bus"];
    for (first, second) in
        [("0>2", "1>2"), ("0>2", "0>2 1>2"), ("0>2", ""), ("0>3 4>5 6>2", "1>3 4>5 6>2")]
    {
        assert_no_click((&boxes, first), (&boxes, second));
    }
    assert_no_click((&["dac~", "osc~ 61"], "1>0"), (&["dac~"], ""));
    let thrown = ["catch~ mix", "dac~", "osc~ 61", "throw~ mix"];
    assert_no_click((&thrown, "0>1 2>3"), (&thrown[..3], "0>1"));
}

#[test]
fn an_edit_does_not_click_in_its_echo_or_behind_a_larger_block() {
    let echo = |edited: usize, text: &'static str| {
        let mut boxes = ["osc~ 61", "*~ 0.2", "delwrite~ d 50", "delread~ d 45", "dac~"];
        boxes[edited] = text;
        boxes
    };
    let wires = "0>1 1>2 3>4";
    for edited in [echo(1, "*~ -0.9"), echo(3, "delread~ d 30"), echo(2, "delwrite~ d 35")] {
        assert_no_click((&echo(0, "osc~ 61"), wires), (&edited, wires));
    }
    let late = ["osc~ 61", "*~ 0.2?", "late", "dac~"];
    assert_retyping_does_not_click(&late, "0>1 1>2 2>3", "*~ -0.9");
}

#[test]
fn a_longer_delay_line_keeps_its_tail() {
    let boxes = |line| ["osc~ 61", line, "delread~ d 45", "dac~"];
    let [mut edited, mut untouched] =
        [(); 2].map(|()| Player::new(&boxes("delwrite~ d 50"), "0>1 2>3"));
    assert_eq!(edited.play(BLOCKS), untouched.play(BLOCKS));
    edited.edit(&boxes("delwrite~ d 500"), "0>1 2>3");
    // From the end of the fade, which is 15 blocks long, to its echo.
    let [sound, expected] = [edited, untouched].map(|mut player| player.play(33)[0].split_off(960));
    assert_same_sound(&sound, &expected, "the tail");
}

#[test]
fn what_an_edit_does_not_reach_goes_on_exactly() {
    let boxes = |gain| ["osc~ 61", gain, "noise~", "delwrite~ d 9", "delread~ d 5", "dac~"];
    let wires = "0>1 1>5 2>3 4>5.1";
    let [mut edited, mut untouched] = [(); 2].map(|()| Player::new(&boxes("*~ 0.2"), wires));
    assert_eq!(edited.play(BLOCKS), untouched.play(BLOCKS));
    edited.edit(&boxes("*~ 0.4"), wires);
    let ([left, right], [quieter, expected]) = (edited.play(BLOCKS), untouched.play(BLOCKS));
    assert!(right == expected);
    let doubled = Vec::from_iter(quieter.iter().map(|sample| 2.0 * sample));
    assert_same_sound(&left[960..], &doubled[960..], "the edited channel");
}
