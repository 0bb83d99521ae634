//! The page's presets.

use super::browser::{Browser, pointer};
use super::start;
use crate::live::{Live, wait_until};
use crate::stage::Stage;

const PATCH: &str = "[hsl] @max 1 @receive level";

fn save(page: &Browser, name: &str) {
    page.eval(&format!("all('#preset-name')[0].value = '{name}'"));
    page.press(pointer(), "#save button");
}

fn wait_for_current(page: &Browser, name: &str, heading: &str) {
    page.wait(&format!(
        "all('#presets [aria-current=true]').map((it) => it.textContent).join() == '{name}' \
        && all('#current-preset')[0].textContent == '{heading}'"
    ));
}

#[test]
fn it_asks_before_it_overwrites_or_deletes() {
    let (stage, live, url) = start(PATCH);
    let page = Browser::open(&url);
    let saved = || std::fs::read_to_string(stage.path("presets/\u{e9}t\u{e9}.preset")).ok();
    page.wait("all('#value-0').length");
    save(&page, "\u{e9}t\u{e9}");
    let first = wait_until("it is saved", saved);
    page.wait("all('#presets li').length == 1");
    live.send("/level", &[0.75_f32.into()]);
    page.wait("all('#value-0')[0].value == 0.75");

    // This is the same name in another form.
    for answer in [".cancel", ".agree"] {
        save(&page, "e\u{301}te\u{301}");
        page.wait_for_text("#preset-question", "Overwrite it?");
        assert_eq!(saved().unwrap(), first);
        page.press(pointer(), &format!("#preset-question {answer}"));
    }
    wait_until("it is overwritten", || saved().filter(|text| text.contains("level 0.75")));

    for answer in [".cancel", ".agree"] {
        page.press(pointer(), "#presets .delete");
        page.wait_for_text("#preset-question", "Delete");
        assert!(saved().is_some());
        page.press(pointer(), &format!("#preset-question {answer}"));
    }
    page.wait("all('#presets li').length == 0 && !all('#current-preset')[0].textContent");
    assert_eq!(saved(), None);
}

#[test]
fn the_current_one_is_marked_whoever_has_chosen_it() {
    let stage = Stage::new("");
    stage.write("main.wire", PATCH);
    std::fs::create_dir(stage.path("presets")).unwrap();
    stage.write("presets/1-soft.preset", "preset 2; set level 0.1;");
    stage.write("presets/2-loud.preset", "preset 2; set level 0.9;");
    let command =
        "run main.wire --device null --panel 0 --preset ./presets/../presets/1-soft.preset";
    let live = Live::start_despite(&mut stage.command(command), true);
    let page = Browser::open(&live.hear("panel at ").replace("panel at ", ""));
    wait_for_current(&page, "1-soft", "1-soft");
    live.send("/santoor/preset/program", &[2.into()]);
    wait_for_current(&page, "2-loud", "2-loud");
    live.send("/level", &[0.5_f32.into()]);
    wait_for_current(&page, "2-loud", "2-loud, changed since");
    live.send("/santoor/preset/save", &["half".into()]);
    wait_for_current(&page, "half", "half");
    page.press(pointer(), "#presets .recall");
    wait_for_current(&page, "1-soft", "1-soft");
}

#[test]
fn their_problems_stand_by_them_each_time_and_can_be_dismissed() {
    let (stage, _live, url) = start(PATCH);
    std::fs::create_dir(stage.path("presets")).unwrap();
    stage.write("presets/old.preset", "preset 2; patch main; set gone 1;");
    let page = Browser::open(&url);
    page.wait_for_text("#cpu", "%");
    let dismiss = |text: &str| {
        page.wait_for_text("#preset-section .notice", text);
        page.press(pointer(), "#preset-section .dismiss");
        page.wait("all('.notice').length == 0");
    };
    for _ in 0..2 {
        save(&page, "../up");
        dismiss("no path");
        page.press(pointer(), "#presets .recall");
        dismiss("there is no parameter `gone`");
    }
}

#[test]
fn a_question_ends_when_another_patch_takes_over() {
    let (stage, live, url) = start(PATCH);
    stage.write("other.wire", PATCH);
    let page = Browser::open(&url);
    page.wait("all('#value-0').length");
    save(&page, "mine");
    page.press(pointer(), "#presets .delete");
    page.wait_for_text("#preset-question", "Delete");
    live.send("/santoor/load", &["other.wire".into()]);
    page.wait("all('#preset-question')[0].hidden");
    // An answer may have been on its way.
    page.eval("all('#preset-question .agree')[0].click()");
    page.wait_for_text("#preset-section .notice", "another patch is playing");
    assert!(stage.path("presets/mine.preset").exists());
}
