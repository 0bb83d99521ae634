//! Editing on the canvas, by mouse, finger and keyboard.

use super::browser::{Browser, is_phone, pointer};
use super::editing_files::save_elsewhere;
use super::{ENTER_KEY, edit};
use crate::live::{Live, wait_until};
use crate::stage::Stage;
use santoor_testkit::measure::{assert_near, peak, pitch};

const CTRL: char = '\u{e009}';
const SHIFT: &str = "\u{e008}";
const TAB: char = '\u{e004}';
const ESCAPE: &str = "\u{e00c}";
const RIGHT: char = '\u{e014}';
const DELETE: &str = "\u{e017}";

struct Editing {
    page: Browser,
    live: Live,
    stage: Stage,
    file: &'static str,
}

impl Editing {
    fn open(file: &'static str, text: &str) -> Self {
        let stage = Stage::new("");
        stage.write(file, text);
        let (live, url) = edit(&stage, &format!("{file} --record out.wav"));
        let page = Browser::open(&url);
        page.wait("all('#drawing.editing svg').length");
        Self { page, live, stage, file }
    }

    fn text(&self) -> String {
        std::fs::read_to_string(self.stage.path(self.file)).unwrap()
    }

    /// Until the page has drawn all that it has asked for.
    fn settle(&self) {
        self.page.wait("!all('.edit-pending').length");
    }

    #[track_caller]
    fn expect(&self, phrase: &str) {
        wait_until(phrase, || self.text().contains(phrase).then_some(()));
        self.settle();
    }

    /// The selector of the last box whose text starts so.
    fn find(&self, text: &str) -> String {
        self.settle();
        let script = format!(
            "all('svg > .box').findLast((it) => it.textContent.trim().startsWith({text:?}))?.id"
        );
        wait_until(text, || Some(format!("#{}", self.page.eval(&script).as_str()?)))
    }

    fn select(&self, selector: &str) {
        self.page.hit(ESCAPE);
        self.page.press(pointer(), selector);
        self.page.wait(&format!("all('{selector}.selected').length"));
    }

    fn command(&self, menu: &str, title: &str) {
        self.page.press(pointer(), menu);
        self.page.press(pointer(), &format!("[data-command='{title}']"));
    }

    fn put(&self, keys: &str) {
        self.page.chord(&format!("{CTRL}1"));
        self.page.type_keys(&format!("{keys}{ENTER_KEY}"));
    }

    /// santoor gets nothing of what the page sends meanwhile, as if it were slow.
    fn ahead_of_santoor(&self, work: impl FnOnce()) {
        self.settle();
        self.page.eval("(window.sendNow = WebSocket.prototype.send, window.held = [], WebSocket.prototype.send = function (text) { text.includes('drawn') ? sendNow.call(this, text) : held.push([this, text]) }, 0)");
        work();
        self.page.eval("(WebSocket.prototype.send = sendNow, held.forEach(([socket, text]) => socket.send(text)), 0)");
        self.settle();
    }

    fn places(&self) -> serde_json::Value {
        self.page.eval("Object.fromEntries(all('svg > .box').map((it) => [it.id, it.getAttribute('transform')]))")
    }
}

fn builds_a_sounding_patch(file: &'static str) -> String {
    let editing = Editing::open(file, "");
    let page = &editing.page;
    page.press_at(pointer(), "#drawing", [0.3, 0.1]);
    page.chord(&format!("{CTRL}1"));
    page.type_keys("osc");
    page.wait_for_text("#completions li:first-child", "osc~");
    page.type_keys(&TAB.to_string());
    page.wait_for_text("#reference", "frequency");
    page.type_keys(&format!("330{ENTER_KEY}"));
    // This one is wired to the last, which santoor may not have drawn yet.
    editing.put("*~ 0.25");
    editing.find("*~");
    page.hit(ESCAPE);
    page.press_at(pointer(), "#drawing", [0.3, 0.5]);
    editing.command("#put", "Object");
    page.type_keys(&format!("dac~{ENTER_KEY}"));
    for inlet in [":nth-last-child(2)", ":last-child"] {
        editing.select(&editing.find("*~"));
        let (from, to) = (editing.find("*~"), editing.find("dac~"));
        page.drag_onto(pointer(), &format!("{from} .outlet"), &format!("{to} .inlet{inlet}"));
    }
    page.wait("all('#drawing .wire.signal').length == 3");
    let heard = || editing.stage.path("out.wav").metadata().unwrap().len();
    page.wait("all('#meters .meter output').filter((it) => Math.abs(it.textContent.replace('−', '-') - -12) < 0.2).length >= 2");
    let so_far = heard();
    wait_until("more is recorded", || (heard() > so_far + 200_000).then_some(()));

    let text = editing.text();
    editing.live.stop();
    let sound = editing.stage.sound("out.wav");
    for channel in 0..2 {
        let last = Vec::from_iter(
            sound[sound.len() - 40_000..][..20_000].iter().skip(channel).step_by(2).copied(),
        );
        assert_near(peak(&last).into(), 0.25, 0.01);
        assert_near(
            pitch(&last, editing.stage.wav("out.wav").spec().sample_rate.into()),
            64.02,
            0.05,
        );
    }
    text
}

#[test]
fn a_sounding_wire_patch_is_built_from_an_empty_file_and_has_no_coordinates() {
    let text = builds_a_sounding_patch("main.wire");
    assert!(text.contains("[osc~ 330] ->") && !text.contains('@'), "{text}");
}

#[test]
fn a_sounding_pd_patch_is_built_from_an_empty_file() {
    let text = builds_a_sounding_patch("main.pd");
    assert!(
        text.ends_with("#X connect 0 0 1 0;\n#X connect 1 0 2 0;\n#X connect 1 0 2 1;\n"),
        "{text}"
    );
}

const CHAIN: &str = "# Doubles\nin = [r /in]   ->   twice = [* 2] -> out = [print out]\n\nspare = [mtof]  # unused\n";

#[test]
fn a_move_changes_one_box_and_undo_gives_the_same_bytes() {
    let editing = Editing::open("main.wire", CHAIN);
    let (page, mut before) = (&editing.page, editing.places());
    editing.select("#box-twice");
    page.drag(pointer(), "#box-twice", [0.5, 0.5], [120, 150]);
    editing.expect("twice = [* 2] @at ");
    assert_eq!(editing.text().matches('@').count(), 1);
    let after = editing.places();
    assert_ne!(after["box-twice"], before["box-twice"]);
    before["box-twice"] = after["box-twice"].clone();
    assert_eq!(after, before);

    editing.command("#change", "Back to automatic place");
    editing.expect(CHAIN);
    page.press(pointer(), "#undo");
    editing.expect("@at");
    page.press(pointer(), "#drawing");
    page.chord(&format!("{CTRL}z"));
    editing.expect(CHAIN);
    page.chord(&format!("{CTRL}{SHIFT}z"));
    editing.expect("@at");
}

#[test]
fn boxes_are_retyped_duplicated_pasted_wrapped_and_deleted_while_they_play() {
    let editing = Editing::open("main.wire", CHAIN);
    let page = &editing.page;
    let answer_is = |wanted: &str| {
        editing.live.send("/in", &[5.into()]);
        assert_eq!(editing.live.next_print(), wanted);
    };
    editing.select("#box-twice");
    page.hit(ENTER_KEY);
    page.wait("all('#box-text')[0]?.value == '* 2'");
    page.type_keys(&format!("* 3{ENTER_KEY}"));
    editing.expect(&CHAIN.replace("* 2", "* 3"));
    answer_is("out: 15");

    editing.select("#box-twice");
    editing.command("#change", "Wrap in a subpatch");
    page.type_keys(&format!("triple{ENTER_KEY}"));
    editing.expect("sub triple");
    answer_is("out: 15");
    page.double_click(pointer(), "#box-triple");
    editing.select("#box-twice");
    page.chord(&format!("{CTRL}c"));
    page.chord(&format!("{CTRL}v"));
    page.chord(&format!("{CTRL}d"));
    wait_until("two copies", || (editing.text().matches("[* 3]").count() == 3).then_some(()));
    page.hit(DELETE);
    wait_until("one copy", || (editing.text().matches("[* 3]").count() == 2).then_some(()));

    page.press(pointer(), "#back");
    page.wait("all('#box-triple').length");
    page.press(pointer(), "#grip-triple-0-out-0");
    page.hit(DELETE);
    page.wait("all('#drawing .wire').length == 1");
    if !is_phone() {
        let [width, height]: [f64; 2] = serde_json::from_value(
            page.eval("all('#drawing').flatMap((it) => [it.clientWidth, it.clientHeight])"),
        )
        .unwrap();
        page.drag(
            "mouse",
            "#drawing",
            [0.95, 0.9],
            [width * -0.95, height * -0.9].map(|it| it as i32),
        );
        page.hit(DELETE);
        page.wait("!all('#empty-hint')[0].hidden");
    }
}

#[test]
fn a_control_gets_its_properties_and_plays_only_outside_edit_mode() {
    let editing = Editing::open("main.wire", "switch = [tgl] -> [print on]\n");
    let page = &editing.page;
    editing.select("#box-switch");
    editing.command("#change", "Properties");
    page.wait("all('#properties[open]').length");
    page.eval("all('#property-on')[0].value = ''");
    page.type_into("#property-on", &format!("much{ENTER_KEY}"));
    page.wait_for_text("#properties .problem", "on");
    page.eval("all('#property-on')[0].value = ''");
    page.type_into("#property-on", "7");
    page.type_into("#property-label", &format!("<b>big</b> one{ENTER_KEY}"));
    editing.expect("@on 7");
    page.wait_for_text("#box-switch .label", "<b>big</b> one");
    page.chord(&format!("{CTRL}e"));
    page.press(pointer(), "#box-switch .body");
    assert_eq!(editing.live.next_print(), "on: 7");
}

#[test]
fn a_mistake_is_shown_while_the_last_good_version_plays_and_editing_goes_on() {
    let editing = Editing::open("main.wire", CHAIN);
    let page = &editing.page;
    page.press_at(pointer(), "#drawing", [0.9, 0.9]);
    editing.put("no_such_thing");
    page.wait("all('#drawing .failed').length && all('#play-anyway').length");
    page.hit(ESCAPE);
    editing.put("pd inner");
    page.double_click(pointer(), &editing.find("pd inner"));
    page.wait_for_text("#trail", "inner");
    editing.put("r /in");
    editing.put("print inner");
    editing.expect("[r /in] -> [print inner]");
    page.wait_for_text("#trail", "inner");
    editing.live.send("/in", &[1.into()]);
    assert_eq!(editing.live.next_print(), "out: 2");

    page.press(pointer(), "#play-anyway");
    page.wait("all('#state')[0].textContent == 'playing'");
    editing.live.send("/in", &[2.into()]);
    let mut printed = [editing.live.next_print(), editing.live.next_print()];
    printed.sort();
    assert_eq!(printed, ["inner: 2", "out: 4"]);
}

#[test]
fn a_retyped_box_loses_the_wires_to_ports_that_it_lacks_with_a_note_and_no_error() {
    let text = "[r /in] -> split = [moses 3] -> [print low]\nsplit.1 -> [print high]\n";
    let editing = Editing::open("main.wire", text);
    let page = &editing.page;
    editing.select("#box-split");
    page.press(pointer(), "#box-split");
    page.type_keys(&format!("+ 1{ENTER_KEY}"));
    page.wait_for_text("#edit-notices", "is removed");
    editing.live.send("/in", &[5.into()]);
    assert_eq!(editing.live.next_print(), "low: 6");
    page.wait_for_text("#log", "low: 6");
    assert_eq!(page.eval("all('#diagnostics .notice, #log .error').length"), 0);
    page.press(pointer(), "#undo");
    editing.expect(text);
}

#[test]
fn keys_that_come_before_the_last_edit_is_drawn_keep_their_order_and_their_boxes() {
    let editing = Editing::open("main.wire", "a = [+ 1]\nb = [+ 2]\n");
    let page = &editing.page;
    let with_ctrl = |keys: &str| keys.chars().for_each(|key| page.chord(&format!("{CTRL}{key}")));
    editing.select("#box-a");
    editing.ahead_of_santoor(|| {
        with_ctrl("ddz");
        page.press(pointer(), "#box-b");
        with_ctrl("xzz");
    });
    assert_eq!(editing.text(), "a = [+ 1]\nb = [+ 2]\n");

    editing.select("#box-a");
    editing.ahead_of_santoor(|| {
        with_ctrl("d");
        page.type_keys(&format!("{ENTER_KEY}+ 3{ENTER_KEY}{RIGHT}"));
    });
    editing.expect("a = [+ 1]\nb = [+ 2]\na_2 = [+ 3] @at ");

    editing.ahead_of_santoor(|| {
        with_ctrl("d");
        page.press(pointer(), "#box-b");
        page.hit(DELETE);
        editing.put("abs");
        page.hit(ESCAPE);
        editing.put("sqrt");
    });
    let text = editing.text();
    assert!(text.matches("[+ 3]").count() == 2 && !text.contains("[+ 2]"), "{text}");
    assert!(text.ends_with("\n[abs]\n[sqrt]\n"), "{text}");

    editing.ahead_of_santoor(|| {
        with_ctrl("1");
        page.type_keys(&format!("phaso{TAB}5"));
    });
    page.wait("all('#box-text')[0].value == 'phasor~ 5'");
}

#[test]
fn a_save_to_a_box_that_is_being_typed_is_told_of() {
    let editing = Editing::open("main.wire", CHAIN);
    let page = &editing.page;
    editing.select("#box-twice");
    page.type_keys(&format!("{ENTER_KEY}* 3"));
    editing.settle();
    save_elsewhere(&editing.stage, "main.wire", &CHAIN.replace("* 2", "* 7"));
    page.wait_for_text("#box-twice", "* 7");

    page.type_keys(&format!("0{ENTER_KEY}"));
    editing.expect("[* 30]");
    page.wait_for_text("#edit-notices", "`* 7`");
}
