//! The wire view, in a real browser.

use super::browser::{Browser, pointer};
use super::graphs::{summit_of, wait_for_axes};
use super::{ENTER_KEY, run, start};
use crate::live::{Live, wait_until};
use crate::stage::Stage;
use serde_json::json;

const TWO_WIRES: &str = "a = [r /a] -> x = [f]\nb = [r /b] -> y = [f]\n";
const PLOT: &str = "#wire-signal .plot";

fn wait_for_state(page: &Browser, state: &str) {
    page.wait(&format!("all('#wire')[0]?.dataset.state == '{state}'"));
}

/// Any wire that is followed already is closed first, since its view may cover the next.
fn choose(page: &Browser, wire: &str) {
    if page.eval("all('#wire:not([hidden])').length") == 1 {
        page.press(pointer(), "#wire .close");
    }
    page.press(pointer(), &format!(".grip[data-wire=wire-{wire}]"));
}

fn follow(page: &Browser, wire: &str) {
    choose(page, wire);
    page.wait("all('#wire:not([hidden])[data-state=live]').length");
}

const MESSAGES: &str = "all('#wire-messages li span').map((it) => it.textContent)";

/// Sends a number to `/b`, and its negative to `/a`, until it shows. What comes during a reload may not.
fn send_until_shown(live: &Live, page: &Browser, number: i32) {
    wait_until(&format!("{number} shows"), || {
        live.send("/a", &[(-number).into()]);
        live.send("/b", &[number.into()]);
        (page.eval(&format!("{MESSAGES}.includes('{number}')")) == true).then_some(())
    });
    assert_eq!(page.eval(&format!("{MESSAGES}.filter((it) => it < 0)")), json!([]));
}

#[test]
fn each_tab_keeps_its_own_wire_over_edits_and_refused_saves() {
    let (stage, live, url) = start(TWO_WIRES);
    let page = Browser::open(&url);
    follow(&page, "b-0-y-0");
    page.wait_for_text("#wire h3", "r /b");
    let other = page.open_tab(&url);
    follow(&other, "a-0-x-0");
    send_until_shown(&live, &page, 1);
    other.wait(&format!("{MESSAGES}.length && {MESSAGES}.every((it) => it == '-1')"));

    let edited = format!("first = [r /a] -> [f]\nsecond = [r /a] -> [f]\n{TWO_WIRES}");
    stage.write("main.wire", &edited);
    page.wait_for_text("#wire-messages .remark", "A new version");
    send_until_shown(&live, &page, 2);

    stage.write("main.wire", format!("[r /a] -> [ocs~]\n{edited}"));
    live.hear("ocs~");
    send_until_shown(&live, &page, 3);

    stage.write("main.wire", "a = [r /a] -> x = [f]\n[r /a] -> [f]\n");
    page.wait_for_text("#wire .note", "lacks this box");
    stage.write("main.wire", TWO_WIRES);
    wait_for_state(&page, "live");
    send_until_shown(&live, &page, 4);
}

#[test]
fn a_wire_is_followed_in_one_voice_of_a_clone_in_full_screen_and_over_a_lost_connection() {
    let stage = Stage::new("");
    stage.write("voice.wire", "own = [sig~ $1] -> twice = [*~ 2] -> [outlet~]");
    stage.write("main.wire", "voices = [clone -s 440 voice 8] -> [*~ 0] -> [dac~]");
    let (_live, url) = run(&stage, "main.wire");
    let page = Browser::open(&url);
    page.double_click(pointer(), "#box-voices");
    page.wait("all('#box-own').length");
    let first = page.eval("all('.grip')[0].dataset.key");
    page.eval("all('#trail .copy')[0].select()");
    page.type_into("#trail .copy", &format!("\u{e017}\u{e003}3{ENTER_KEY}"));
    page.wait(&format!("all('.grip')[0].dataset.key != {first}"));
    page.press(pointer(), "#full-screen");
    follow(&page, "own-0-twice-0");
    page.wait_for_text("#wire-signal .value", "443");
    page.wait(
        "all('#wire').map((it) => it.getBoundingClientRect()).every((box) => \
        box.top >= innerHeight / 2 && box.bottom <= innerHeight && box.left >= 0 && box.right <= innerWidth)",
    );

    page.eval(
        "((send) => WebSocket.prototype.send = function () { WebSocket.prototype.send = send; this.close() }) \
        (WebSocket.prototype.send), 0",
    );
    page.wait_for_text("#wire .remark", "The connection was lost");
    wait_for_state(&page, "live");
}

#[test]
fn a_save_that_is_not_watched_moves_no_wire() {
    let stage = Stage::new("");
    stage.write("main.wire", TWO_WIRES);
    let (live, url) = run(&stage, "main.wire --no-watch");
    stage.write("main.wire", "b = [r /b] -> y = [f]\na = [r /a] -> x = [f]\n");
    let page = Browser::open(&url);
    follow(&page, "b-0-y-0");
    send_until_shown(&live, &page, 1);
}

#[test]
fn the_history_has_all_digits_whole_lists_and_a_count_of_a_flood() {
    let (_stage, live, url) = start(
        "say = [r /say] -> sink = [list]
        [r /flood] -> [until] -> count = [f] -> [+ 1] -> (count.1, [s /say])",
    );
    let page = Browser::open(&url);
    follow(&page, "say-0-sink-0");
    let last_is = |text: &str| page.wait(&format!("{MESSAGES}.at(-1) == {text:?}"));
    live.send("/say", &[1234.5677_f32.into(), 2_000_000_001.into(), "<b>a</b> c".into()]);
    last_is(r"1234.5677 2000000001 <b>a</b>\ c");
    page.wait("/^\\d+\\.\\d{3} s$/.test(all('#wire-messages time')[0].textContent)");
    let long = Vec::from_iter((0..1200).map(Into::into));
    live.send("/say", &long[..1000]);
    last_is(&Vec::from_iter((0..1000).map(|it| it.to_string())).join(" "));
    live.send("/say", &long);
    page.wait_for_text("#wire-messages span", "998 999 … and 200 more");

    live.send("/flood", &[5000.into()]);
    last_is("5000");
    // What is being read stays where it is.
    page.eval("all('.history')[0].scrollBy(0, -100)");
    let counted =
        "all('#wire-messages .remark').reduce((sum, it) => sum + parseInt(it.textContent), 0)";
    page.wait(&format!("{counted} + {MESSAGES}.length == 5003"));
    live.send("/say", &["later".into()]);
    page.wait_for_text("#wire .newer", "1 newer");
    last_is("5000");
    page.press(pointer(), "#wire .newer");
    last_is("later");
}

#[test]
fn a_trace_has_a_true_scale_can_be_held_and_keeps_a_short_burst() {
    let (_stage, live, url) = start(
        "[r /level] -> level = [vline~] -> twice = [*~ 2] -> sum = [+~ 1]
        [r /click] -> {3, 0 0 0.1} -> level",
    );
    let page = Browser::open(&url);
    // This wire lies inside a fused chain.
    follow(&page, "twice-0-sum-0");
    let reads = |name: &str, text: &str| {
        page.wait(&format!("all('#wire-signal .{name}')[0].textContent == '{text}'"));
    };
    let height = || page.eval(&summit_of(PLOT))[1].as_f64().unwrap();
    reads("value", "0");
    wait_for_axes(&page, PLOT, "Up: -1, 0, 1. Across: 0 ms, 5 ms, 10 ms, 15 ms, 20 ms.");
    let zero = height();
    live.send("/level", &[0.000_617_283_9_f32.into()]);
    reads("range", "0.0012345678 to 0.0012345678");
    assert!((height() - zero).abs() < 0.02);

    live.send("/click", &[]);
    reads("long-range", "0 to 6");
    page.eval(
        "all('#wire .span').map((it) => (it.value = 10000, it.dispatchEvent(new Event('change'))))",
    );
    reads("range", "0 to 6");
    wait_for_axes(&page, PLOT, "Up: 0, 5, 10. Across: -10 s, -7.5 s, -5 s, -2.5 s, now.");

    page.press(pointer(), "#wire .hold");
    live.send("/level", &[220.into()]);
    let other = page.open_tab(&url);
    follow(&other, "twice-0-sum-0");
    other.wait_for_text("#wire-signal .value", "440");
    reads("value", "0");
    page.press(pointer(), "#wire .hold");
    reads("value", "440");
    wait_for_axes(&page, PLOT, "Up: 0, 250, 500.");
}

#[test]
fn the_view_says_what_it_cannot_show() {
    let sources = String::from_iter((0..8).map(|it| format!("a{it} = [f] -> b{it} = [f]\n")));
    let (_stage, live, url) =
        start(&format!("wide = [snake~ in 3] -> gain = [*~ 1]\n[r /on] -> [switch~]\n{sources}"));
    let page = Browser::open(&url);
    choose(&page, "wide-0-gain-0");
    page.wait_for_text("#wire .note", "Its canvas is switched off. Channel 1 of 3 is shown.");
    live.send("/on", &[1.into()]);
    wait_for_state(&page, "live");

    // Each wire that this page asks for is then followed over a connection of its own, as by another page.
    page.eval(
        "(window.others = [], ((send) => WebSocket.prototype.send = function (text) {
            if (JSON.parse(text).follow && others.length < 8) {
                const other = new WebSocket(this.url);
                other.onopen = () => send.call(other, text);
                other.onmessage = ({ data }) => {
                    other.isLive ||= data.includes('\"live\"');
                    send.call(other, '{\"drawn\":true}');
                };
                others.push(other);
            }
            send.call(this, text);
        })(WebSocket.prototype.send), 0)",
    );
    (0..8).for_each(|it| follow(&page, &format!("a{it}-0-b{it}-0")));
    page.wait("others.filter((it) => it.isLive).length == 8");
    choose(&page, "wide-0-gain-0");
    page.wait_for_text("#wire .note", "The limit is 8.");
    page.eval("others[0].close()");
    wait_for_state(&page, "live");
}

#[test]
fn wires_values_and_controls_go_on_while_a_save_waits_for_its_bar() {
    let patch =
        format!("[tempo 1]\nlevel = [hsl] @receive level\nping = {{9}} -> [print]\n{TWO_WIRES}");
    let stage = Stage::new("");
    stage.write("main.wire", &patch);
    let (live, url) = run(&stage, "main.wire --reload-on bar");
    let page = Browser::open(&url);
    page.wait("all('#box-level')[0]?.ariaValueText");
    stage.write("main.wire", format!("first = [r /a] -> [f]\n{patch}"));
    page.wait_for_text("#state", "waits for its beat");
    page.wait("all('#box-first').length");
    page.press(pointer(), "#box-ping");
    assert_eq!(live.next_print(), "print: 9");
    follow(&page, "b-0-y-0");
    send_until_shown(&live, &page, 1);
    live.send("/level", &[5.into()]);
    page.wait("all('#box-level')[0].ariaValueText == 5 && all('#value-0')[0].value == 5");
    page.wait_for_text("#state", "waits for its beat");
}
