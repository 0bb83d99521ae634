//! The page's log, and its send field.

use super::browser::{Browser, pointer};
use super::{ENTER_KEY, start};
use crate::live::Live;
use crate::stage::Stage;
use rosc::OscType;
use std::net::UdpSocket;

const PATCH: &str = "[loadbang] -> [print loaded]
[r /count] -> [until] -> count = [f] -> next = [+ 1] -> [print line]
next -> count.1
[r /say] -> [print said]
[r /later] -> [delay 1] -> [print late]
";

/// Once the engine reports its input.
fn open(url: &str) -> Browser {
    let page = Browser::open(url);
    page.wait_for_text("#cpu", "%");
    page
}

fn fill(page: &Browser, field: &str, keys: &str) {
    page.eval(&format!("all('{field}')[0].value = ''"));
    page.type_into(field, keys);
}

#[test]
fn it_keeps_and_filters_many_lines_with_few_elements_and_a_pause_loses_none() {
    let (_stage, live, url) = start(PATCH);
    let page = open(&url);
    page.wait_for_text("#log .print", "loaded: bang");
    page.press(pointer(), "#pause");
    // Each burst is too short to be thinned, however slow the machine.
    for burst in 1..=4 {
        live.send("/count", &[749.into()]);
        // On a busy machine, warnings of late blocks may be among them.
        let waiting =
            r"all('#log-count')[0].textContent.replace(/,(?=\d)/g, '').match(/(\d+) waiting/)?.[1]";
        page.wait(&format!("{waiting} >= {}", 750 * burst));
    }
    assert_eq!(page.eval("all('#log .print').length"), 1);
    page.press(pointer(), "#pause");
    page.wait_for_text("#log .print", "line: 2996");
    assert_eq!(page.eval("all('#log li').length < 20"), true);

    page.eval("all('#log')[0].scrollTop = 0");
    page.wait_for_text("#log li", "loaded: bang");
    page.type_into("#filter", "LINE: 17");
    page.wait_for_text("#log-count", "111 of 3,0");
    page.wait_for_text("#log li:last-child", "line: 1799");
}

#[test]
fn a_page_that_opens_late_is_told_what_it_has_missed() {
    let (_stage, live, url) = start(PATCH);
    live.send("/nobody", &[]);
    live.send("/count", &[3000.into()]);
    while live.next_print() != "line: 3000" {}
    let page = open(&url);
    page.wait_for_text("#log .print", "line: 3000");
    page.press(pointer(), "#log-problems");
    page.wait_for_text("#log .warning", "nothing receives /nobody");
    page.wait_for_text("#log .gap", "lines left out: 200");
}

#[test]
fn a_line_has_the_time_of_its_event() {
    let (_stage, live, url) = start(PATCH);
    let page = open(&url);
    page.press(pointer(), "#clear");
    live.send("/later", &[]);
    page.wait_for_text("#log .print", "late: bang");
    // They differ by logical time, though they arrive together.
    let ms =
        "all('#log :is(.in, .print) time').slice(-2).map((it) => Number(it.textContent.slice(-3)))";
    assert_eq!(
        page.eval(&format!("[{ms}].map(([sent, late]) => (late - sent + 1000) % 1000)[0]")),
        1
    );
}

#[test]
fn repeat_sends_the_very_message() {
    let socket = UdpSocket::bind("127.0.0.1:0").unwrap();
    socket.set_read_timeout(Some(crate::live::TIMEOUT)).unwrap();
    let stage = Stage::new("");
    stage.write("main.wire", "[r /in] -> [s /out]\n[r /many] -> [list length] -> [s /out]");
    let address = socket.local_addr().unwrap();
    let command = format!("run main.wire --device null --panel 0 --osc-out {address}");
    let live = Live::start_despite(&mut stage.command(&command), true);
    let page = open(&live.hear("panel at ").replace("panel at ", ""));
    let echo = || {
        let mut packet = vec![0; 1 << 16];
        let length = socket.recv(&mut packet).unwrap();
        packet[..length].to_vec()
    };
    let counting = |count| Vec::from_iter((0..count).map(OscType::Int));
    let odd = vec![1234.5677_f32.into(), "7".into(), 7.into(), "".into(), "a b".into()];
    for (address, words, text) in [
        ("/in", odd, r#"/in 1234.5677 \7 7 "" a\ b"#),
        ("/in", vec![0.123_456_789_012_f64.into(), "NaN".into()], r"/in 0.123456789012 \NaN"),
        ("/in", counting(200), " 198 199"),
        ("/many", counting(12_000), "… (12000 values)"),
    ] {
        page.press(pointer(), "#clear");
        live.send(address, &words);
        let first = echo();
        page.wait_for_text("#log .in", text);
        page.press(pointer(), "#log .in .repeat");
        assert_eq!(echo(), first, "{text}");
        page.wait("all('#log .out').length == 2");
        page.wait("new Set(all('#log .in .text').map((it) => it.textContent)).size == 1");
    }
}

#[test]
fn the_send_field_warns_as_a_score_does() {
    let (_stage, live, url) = start(PATCH);
    // The terminal tells of it only once.
    live.send("/nobody", &[]);
    live.hear("nothing receives /nobody");
    let page = open(&url);
    for (line, warning) in [
        ("/nobody 1", "nothing receives /nobody"),
        ("/say 0,5", "write decimals with a point"),
        ("100 /say 1", "is a wait"),
        ("60", "nothing was sent"),
        ("/nobody 1", "nothing receives /nobody"),
        ("/santoor/prest", "nothing in this host answers"),
        ("/santoor/prest", "nothing in this host answers"),
        ("/count some", "no method"),
        ("/count some", "no method"),
        ("/santoor/preset/load missing", "cannot open the preset"),
    ] {
        fill(&page, "#typed", &format!("{line}{ENTER_KEY}"));
        page.wait_for_text("#sending .notice", warning);
        page.press(pointer(), "#sending .dismiss");
        page.wait("all('#sending .notice').length == 0");
    }
}

#[test]
fn markup_stays_text_in_the_log_and_in_all_names() {
    const MARKUP: &str = "<img/src=x/onerror=alert(1)><i>slanted</i>";
    let (_stage, live, url) = start(&format!("{PATCH}[tgl] @receive on @label {{{MARKUP}}}"));
    let page = open(&url);
    live.send("/say", &[MARKUP.into()]);
    live.send("/santoor/preset/save", &[MARKUP.into()]);
    fill(&page, "#typed", &format!("/{MARKUP}{ENTER_KEY}"));
    for place in ["#log .in", "#log .print", ".parameter label", "#presets", "#sending .notice"] {
        page.wait_for_text(place, MARKUP);
    }
    assert_eq!(
        page.eval(
            "all('#controls, #preset-section, #traffic').some((it) => it.querySelector('img, i'))"
        ),
        false
    );
}
