//! Going into a patch and around it, and its errors.

use super::browser::{Browser, pointer};
use super::{ENTER_KEY, PATCH, run, start};
use crate::stage::Stage;

const VOICE: &str = "in = [inlet] -> held = [floatatom] -> shown = [print $1]\n";
const MAIN: &str =
    "sub rooms\n# The kitchen\n[r /voice] -> voices = [clone voice 3]\nend\nlone = [voice lone]\n";

fn stage() -> Stage {
    let stage = Stage::new("");
    stage.write("voice.wire", VOICE);
    stage.write("main.wire", MAIN);
    stage
}

#[test]
fn a_page_goes_into_a_subpatch_and_one_voice_of_a_clone_and_stays_there_over_an_edit() {
    let stage = stage();
    let (live, url) = run(&stage, "main.wire");
    let page = Browser::open(&url);
    live.send("/voice", &[2, 60].map(Into::into));
    assert_eq!(live.next_print(), "2: 60");
    page.double_click(pointer(), "#box-rooms");
    page.double_click(pointer(), "#box-voices");
    page.wait("all('#box-held')[0]?.ariaValueText == '0'");
    page.eval("all('#trail .copy')[0].select()");
    page.type_into("#trail .copy", &format!("\u{e017}\u{e003}2{ENTER_KEY}"));
    page.wait("all('#box-held')[0].ariaValueText == '60'");

    stage.write("main.wire", format!("sub first\nend\n{MAIN}"));
    stage.write("voice.wire", format!("added = [bng]\n{VOICE}"));
    page.wait("all('#box-added').length && all('#box-held')[0].ariaValueText == '60'");
    page.press(pointer(), "#box-held");
    page.type_into("#entry", &format!("61{ENTER_KEY}"));
    assert_eq!(live.next_print(), "2: 61");

    page.reload();
    page.wait("all('#box-held')[0]?.ariaValueText == '61'");
    page.press(pointer(), "#back");
    page.wait("all('#box-voices').length");
    page.eval("history.back()");
    page.wait("all('#box-held').length");
    page.press(pointer(), "#trail button");
    page.wait("all('#box-lone').length && all('#back')[0].disabled");
}

#[test]
fn search_reaches_every_canvas_and_the_view_zooms_fits_and_fills_the_screen() {
    let stage = stage();
    stage.write("main.wire", format!("{MAIN}{}", "[osc~] -> [*~] -> [dac~]\n".repeat(300)));
    let (_live, url) = run(&stage, "main.wire");
    let page = Browser::open(&url);
    let is_whole = "all('#drawing').every((it) => it.scrollWidth <= it.clientWidth && it.scrollHeight <= it.clientHeight)";
    page.wait(&format!("all('#box-lone').length && !{is_whole}"));
    page.press(pointer(), "#fit");
    page.wait(is_whole);
    page.press(pointer(), "#zoom-in");
    page.wait(&format!("!{is_whole}"));

    page.type_into("#search", "KITCHEN");
    page.wait_for_text("#hits small", "main.wire:2");
    page.press(pointer(), "#hits button");
    page.wait_for_text("#drawing .found", "The kitchen");
    page.wait_for_text("#trail", "rooms");
    page.type_into("#search", "?");
    page.wait_for_text("#hits", "No box");

    page.press(pointer(), "#full-screen");
    page.wait("all('#patch')[0].offsetHeight == innerHeight && all('#patch')[0].offsetWidth >= document.body.clientWidth");
    page.press(pointer(), "#full-screen");
    page.wait("all('#patch')[0].offsetHeight < innerHeight");
}

#[test]
fn all_errors_of_a_save_are_listed_and_marked_while_the_rest_plays_on() {
    let stage = stage();
    let main = format!("{MAIN}ping = {{5}} -> lone\n");
    stage.write("main.wire", &main);
    let (live, url) = run(&stage, "main.wire --no-watch");
    let page = Browser::open(&url);
    page.wait("all('#box-ping').length");
    stage.write("voice.wire", format!("{VOICE}wrong = [mtfo]\n"));
    stage
        .write("main.wire", format!("[ocs~ 1] -> [dac~]\ntone = [osc~] -> pitch = [mtof]\n{main}"));
    // What has not been loaded is not drawn.
    page.reload();
    page.wait("all('#box-ping').length && !all('#box-tone').length");

    live.send("/santoor/reload", &[]);
    page.wait_for_text("#state", "last good version");
    for text in [
        "3 errors",
        "main.wire:1: error: [ocs~ 1]",
        "main.wire:2: error: cannot make the wire",
        "voice.wire:2: error: [mtfo]",
    ] {
        page.wait_for_text("#diagnostics li", text);
    }
    let marked = |class: &str| format!("all('#drawing .{class}').map((it) => it.id).join()");
    page.wait(&format!("{} == 'box-0,missing-tone-0-pitch-0'", marked("failed")));
    page.wait(&format!("{} == 'box-rooms,box-lone'", marked("holds-error")));
    page.press(pointer(), "#box-ping");
    assert_eq!(live.next_print(), "lone: 5");

    page.eval("all('#diagnostics li').find((it) => it.textContent.includes('mtfo')).querySelector('.show').click()");
    page.wait(&format!("{} == 'box-wrong' && all('#box-wrong.found').length", marked("failed")));
    page.press(pointer(), "#diagnostics .dismiss");
    page.wait("all('#diagnostics .notice').length == 2");

    stage.write("voice.wire", VOICE);
    stage.write("main.wire", &main);
    live.send("/santoor/reload", &[]);
    page.wait("all('#diagnostics .notice, #drawing .failed, #box-wrong').length == 0");
}

#[test]
fn a_save_that_cannot_be_read_leaves_the_playing_version_drawn() {
    let (stage, _live, url) = start(PATCH);
    let page = Browser::open(&url);
    page.wait_for_text("#drawing text", "sig~ 1");
    stage.write("main.wire", PATCH.replace("sig~ 1", "osc~ 220"));
    page.wait_for_text("#drawing text", "osc~ 220");
    stage.write("main.wire", format!("{PATCH}foo -> [print]\nbar -> [print]\n"));
    page.wait_for_text("#diagnostics li", "2 errors");
    page.wait_for_text("#diagnostics .error", "main.wire:9: error");
    page.wait_for_text("#drawing text", "osc~ 220");
}

#[test]
fn markup_in_a_patch_stays_text() {
    const MARKUP: &str = "<img/src=x/onerror=alert(1)><b>bold</b>";
    let boxes = format!(
        "{{{MARKUP}}}\n[tgl] @label {{{MARKUP}}}\n[{MARKUP}]\nsub s = [pd {MARKUP}]\n[cnv] @receive sign\n[symbolatom] @size 60 @receive word\nend\n"
    );
    let (_stage, live, url) = start(&boxes);
    let page = Browser::open(&url);
    page.type_into("#search", "bold");
    for place in ["#drawing .message", "#drawing .label", "#diagnostics li", "#hits span"] {
        page.wait_for_text(place, MARKUP);
    }
    page.hit("\u{e00c}");
    page.double_click(pointer(), "#box-s");
    page.wait_for_text("#trail", "<img");
    live.send("/sign", &["label".into(), MARKUP.into()]);
    live.send("/word", &["symbol".into(), MARKUP.into()]);
    page.wait_for_text("#drawing .label", MARKUP);
    page.wait_for_text("#drawing .value", MARKUP);
    assert_eq!(
        page.eval(
            "all('img, image').length + all('b').filter((it) => it.textContent == 'bold').length"
        ),
        0
    );
}

#[test]
fn values_in_a_large_drawing_are_current_when_they_come_into_view() {
    let far = "far = [floatatom] @receive far @at 4000 4000\n";
    let (_stage, live, url) = start(&format!("{}{far}", "[floatatom]\n".repeat(400)));
    let page = Browser::open(&url);
    live.send("/far", &[440.into()]);
    page.wait("all('#box-far')[0]?.ariaValueText == '440'");
    page.type_into("#search", "far");
    page.press(pointer(), "#hits button");
    page.wait(
        "all('#drawing text').some((text) => {
            const [box, mark] = [all('#box-far .frame')[0], text].map((it) => it.getBoundingClientRect());
            return text.textContent == '440' && mark.x > box.x && mark.right < box.right && Math.abs(mark.y - box.y) < 12;
        })",
    );
}
