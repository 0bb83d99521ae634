//! The page's list of parameters.

use super::browser::{Browser, is_phone, pointer};
use super::{ENTER_KEY, start};
use std::fmt::Write;

const BACKSPACE_KEY: &str = "\u{e003}";
const RIGHT_KEY: &str = "\u{e014}";
const END_KEY: &str = "\u{e010}";

const PATCH: &str = "[hsl] @max 1 @init 0.5 @receive level @label Main level -> [print level]
[nbx] @receive count -> [print count]
[hradio] @count 4 @receive mode -> [print mode]
[tgl] @receive mute @label Mute -> [print mute]
[r /mark] -> [print mark]
";

fn wait_for_value(page: &Browser, index: usize, digits: &str) {
    page.wait(&format!("all('#value-{index}')[0]?.value === '{digits}'"));
}

/// As a user does who has clicked into the field.
fn type_value(page: &Browser, index: usize, keys: &str) {
    page.press(pointer(), &format!("#value-{index}"));
    for key in keys.chars().map(String::from) {
        page.key_down(&key);
        page.key_up(&key);
    }
}

#[test]
fn parameters_stand_under_their_labels() {
    let (stage, _live, url) = start(PATCH);
    let page = Browser::open(&url);
    stage.write("voice.wire", "[hsl] @receive gain$1 @label Voice $1 gain");
    let others = "[voice 3]\n[bng] @receive go @label Go\n[hradio] @receive wave @label Wave
[nbx] @receive size\n[nbx] @receive size @label Size";
    stage.write("main.wire", format!("{PATCH}{others}"));
    page.wait(
        "all('.parameter label').map((it) => it.firstChild.textContent).sort().join() == \
        'Go,Main level,Mute,Size,Voice 3 gain,Wave,count,mode'",
    );
}

#[test]
fn a_field_shows_all_digits_stays_current_and_sends_only_what_is_typed() {
    let (_stage, live, url) = start(PATCH);
    assert_eq!(live.next_print(), "level: 0.5");
    let page = Browser::open(&url);
    page.press(pointer(), "#value-1");
    live.send("/count", &[12345.67_f32.into()]);
    wait_for_value(&page, 1, "12345.67");
    assert_eq!(live.next_print(), "count: 12345.7");

    // What is being typed is left alone, and replaces the value that came while the field had the focus.
    page.key_down("4");
    page.key_up("4");
    live.send("/count", &[9.into()]);
    live.send("/level", &[0.25_f32.into()]);
    wait_for_value(&page, 0, "0.25");
    page.key_down(ENTER_KEY);
    page.key_up(ENTER_KEY);
    assert_eq!([(); 3].map(|()| live.next_print()), ["count: 9", "level: 0.25", "count: 4"]);

    type_value(&page, 0, &format!("{BACKSPACE_KEY}{ENTER_KEY}"));
    wait_for_value(&page, 0, "0.25");
    type_value(&page, 1, &format!("1,5{ENTER_KEY}"));
    page.wait_for_text(".parameter:has(#value-1) .notice", "no number");
    type_value(&page, 2, &format!("2{ENTER_KEY}"));
    type_value(&page, 0, &format!("7{ENTER_KEY}"));
    assert_eq!([(); 2].map(|()| live.next_print()), ["mode: 2", "level: 1"]);
    page.wait_for_text(".parameter:has(#value-0) .notice", "1 was sent");
}

#[test]
fn controls_follow_the_messages_that_change_their_ranges() {
    let (_stage, live, url) = start(PATCH);
    assert_eq!(live.next_print(), "level: 0.5");
    let page = Browser::open(&url);
    page.wait("all('#parameter-2 input').length == 4");
    live.send("/mode", &["number".into(), 6.into()]);
    live.send("/mute", &["nonzero".into(), 5.into()]);
    live.send("/level", &["range".into(), 0.into(), 2.into()]);
    page.wait("all('#parameter-2 input').length == 6 && all('#parameter-0')[0].value == 250");
    page.press(pointer(), "#parameter-2 :last-child");
    page.press(pointer(), "#parameter-3");
    assert_eq!([(); 2].map(|()| live.next_print()), ["mode: 5", "mute: 5"]);
    live.send("/level", &["range".into(), 0.125_f32.into(), 2.into()]);
    live.send("/level", &["log".into()]);
    page.wait("all('#parameter-0')[0].value == 500");

    // WebDriver cannot keep a finger down between its calls.
    if is_phone() {
        return;
    }
    page.drag_with_a_stop("#parameter-0", [0.2, 0.5], [0.8, 0.5], || {
        live.send("/level", &["lin".into()]);
        live.send("/level", &["range".into(), 0.into(), 1000.into()]);
        live.send("/mode", &["number".into(), 2.into()]);
        page.wait("all('#parameter-2 input').length == 2");
    });
    page.wait("Math.abs(all('#value-0')[0].value - 800) < 40");
}

#[test]
fn a_finger_moves_a_slider_only_by_going_sideways() {
    let (_stage, live, url) = start(PATCH);
    assert_eq!(live.next_print(), "level: 0.5");
    let page = Browser::open(&url);
    wait_for_value(&page, 0, "0.5");
    page.press_at("touch", "#parameter-0", [0.95, 0.5]);
    page.drag("touch", "#parameter-0", [0.95, 0.5], [-6, if is_phone() { -70 } else { 70 }]);
    page.type_into("#typed", &format!("/mark{ENTER_KEY}"));
    assert_eq!(live.next_print(), "mark: bang");

    // It goes from where it was, not from where the finger is.
    page.drag("touch", "#parameter-0", [0.95, 0.5], [-90, 0]);
    page.wait("all('#value-0')[0].value < 0.45 && all('#value-0')[0].value > 0.1");
    // The tests' phone turns a mouse into a finger.
    if !is_phone() {
        page.press("mouse", "#parameter-0");
        page.wait("Math.abs(all('#value-0')[0].value - 0.5) < 0.01");
    }
}

#[test]
fn among_many_parameters_only_the_rows_that_change_are_touched() {
    let mut patch = String::new();
    (0..2000).for_each(|index| writeln!(patch, "[hsl] @receive p{index}").unwrap());
    let (_stage, live, url) = start(&patch);
    let page = Browser::open(&url);
    wait_for_value(&page, 1999, "0");
    page.eval(
        "(window.touched = new Set(), new MutationObserver((changes) => changes.forEach((it) => touched.add(it.target.id)))\
        .observe(all('#parameters')[0], { subtree: true, attributes: true, childList: true }), 0)",
    );
    live.send("/p1500", &[64.into()]);
    wait_for_value(&page, 1500, "64");
    assert_eq!(page.eval("[...touched].join()"), "parameter-1500");
}

#[test]
fn the_keyboard_moves_each_kind_of_control() {
    let (_stage, live, url) = start(&format!("{PATCH}[bng] @receive fire -> [print fire]"));
    assert_eq!(live.next_print(), "level: 0.5");
    let page = Browser::open(&url);
    for (control, key, printed) in [
        ("#parameter-0", RIGHT_KEY, "level: 0.501"),
        ("#parameter-0", END_KEY, "level: 1"),
        ("#parameter-2 :checked", RIGHT_KEY, "mode: 1"),
        ("#parameter-3", " ", "mute: 1"),
        ("#parameter-4", ENTER_KEY, "fire: bang"),
    ] {
        page.type_into(control, key);
        assert_eq!(live.next_print(), printed);
    }
}

#[test]
fn a_problem_of_midi_learn_stands_by_its_parameter() {
    let (_stage, live, url) = start(PATCH);
    let page = Browser::open(&url);
    live.send("/santoor/learn", &["level".into(), 74.into(), 1.into()]);
    page.wait_for_text(".learn", "CC 74");
    page.press(pointer(), ".parameter:has(#value-1) .learn");
    page.wait("all('.learn')[1].ariaPressed == 'true'");
    live.send("/santoor/midi", &[1, 0xb0, 74, 0].map(Into::into));
    page.wait_for_text("#log .midi-in", "176 74 0");
    wait_for_value(&page, 0, "0");
    page.wait_for_text(".parameter:has(#value-1) .notice", "moves `level` too");
    page.press(pointer(), ".parameter .dismiss");
    page.wait("all('#parameters .notice').length == 0");
}
