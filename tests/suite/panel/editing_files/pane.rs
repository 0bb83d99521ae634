//! The text beside the canvas, in a browser.

use super::{PATCH, edit, expect_print, read, save_elsewhere};
use crate::live::{Live, wait_until};
use crate::panel::browser::{Browser, pointer};
use crate::stage::Stage;

const CONTROL_KEY: &str = "\u{e009}";
const TAB_KEY: &str = "\u{e004}";
const FIELD: &str = "all('#source-text')[0]";

fn open() -> (Stage, Live, String, Browser) {
    let stage = Stage::new("");
    stage.write("main.wire", PATCH);
    let (live, url) = edit(&stage, "main.wire");
    let page = Browser::open(&url);
    page.wait(&format!("{FIELD}?.value"));
    (stage, live, url, page)
}

fn type_after(page: &Browser, word: &str, letters: &str) {
    page.eval(&format!(
        "[{FIELD}].map((it) => (it.focus(), it.selectionStart = it.selectionEnd = it.value.indexOf({word:?}) + {}))",
        word.len()
    ));
    letters.chars().for_each(|letter| page.hit(&letter.to_string()));
}

fn hit_with_control(page: &Browser, key: &str) {
    page.key_down(CONTROL_KEY);
    page.hit(key);
    page.key_up(CONTROL_KEY);
}

#[track_caller]
fn wait_for_file(stage: &Stage, text: &str) {
    wait_until(text, || (read(stage, "main.wire") == text).then_some(()));
}

#[test]
fn typing_is_heard_marked_and_undone_and_a_save_from_elsewhere_leaves_the_caret() {
    let (stage, live, _, page) = open();
    type_after(&page, "{one", "s");
    expect_print(&live, "a: ones");
    page.wait("all('.box.at-caret').length == 3");
    type_after(&page, "[osc", "x");
    page.wait_for_text("#source-rows .error", "oscx");
    hit_with_control(&page, "z");
    let typed = PATCH.replace("one", "ones");
    wait_for_file(&stage, &typed);
    page.wait_for_text("#source-state", "Saved");

    let comment =
        |nth: usize| format!("#\t{}\n", "a-long/word -> \u{65e5}\u{672c}  ".repeat(nth % 9));
    let comments = String::from_iter((0..60).map(comment));
    save_elsewhere(&stage, "main.wire", &(comments + &typed.replace("print b", "print c")));
    page.wait_for_text("#source-rows", "print c");
    assert_eq!(page.eval(&format!("{FIELD}.value.substr({FIELD}.selectionStart, 5)")), "~ 440");
    // The coloured rows wrap as the field does.
    page.wait(&format!("{FIELD}.scrollHeight == all('#source-rows')[0].offsetHeight"));

    type_after(&page, "0.1]", " -> [phaso");
    page.wait("all('#source-completions:not([hidden]) b')[0]?.textContent == 'phasor~'");
    page.hit(TAB_KEY);
    page.hit("]");
    wait_until("it is completed", || read(&stage, "main.wire").find("0.1] -> [phasor~] =>"));
}

#[test]
fn text_that_could_not_be_written_outlasts_santoor_and_the_page() {
    let (stage, mut live, url, page) = open();
    let writable = stage.path("main.wire").metadata().unwrap().permissions();
    let mut read_only = writable.clone();
    read_only.set_readonly(true);
    std::fs::set_permissions(stage.path("main.wire"), read_only).unwrap();
    type_after(&page, "{one", "s");
    hit_with_control(&page, "s");
    page.wait_for_text("#source-state.problem", "read-only");
    live.process.0.kill().unwrap();
    page.wait_for_text("#source-state.problem", "not connected");
    page.visit("about:blank");

    std::fs::set_permissions(stage.path("main.wire"), writable).unwrap();
    stage.write("main.wire", PATCH.replace("440", "220"));
    let (_live, next_url) = edit(&stage, "main.wire");
    assert_eq!(next_url, url);
    page.visit(&url);
    page.wait_for_text("#source-notices .added", "{ones}");
    page.press(pointer(), "#source-notices .accept");
    wait_for_file(&stage, &PATCH.replace("440", "220").replace("one", "ones"));
    page.wait("!all('#source-notices .notice').length");
}
