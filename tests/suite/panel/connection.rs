//! The page is current, or says that it is not.

use super::browser::{Browser, pointer};
use super::{run, start};
use crate::live::wait_until;
use crate::stage::Stage;
use nix::sys::signal::Signal;

fn port_of(url: &str) -> &str {
    url.trim_end_matches('/').rsplit(':').next().unwrap()
}

#[test]
fn a_busy_page_skips_frames_and_then_shows_the_present() {
    let patch = "[loadbang] -> run = [metro 5] -> count = [f] -> [+ 1] -> count.1
count -> shown = [floatatom] @size 8\n[r /stop] -> {0} -> run\n[r /stop] -> {-1} -> shown\n";
    let (_stage, live, url) = start(patch);
    let page = Browser::open(&url);
    page.wait("all('#box-shown')[0]?.ariaValueText > 0");
    page.eval(
        "(window.seen = [], new MutationObserver(() => seen.push(Number(all('#box-shown')[0].ariaValueText)))
            .observe(all('#box-shown')[0], { attributeFilter: ['aria-valuetext'] }), 0)",
    );
    page.eval("(() => { seen.splice(0, Infinity, Number(all('#box-shown')[0].ariaValueText)); for (const end = Date.now() + 3000; Date.now() < end; ); })()");
    page.wait("seen.length > 4");
    live.send("/stop", &[]);
    page.wait("seen.at(-1) == -1");
    // The count goes on by 600 meanwhile. A page that got every frame would see it rise in small steps.
    let seen: Vec<f64> = serde_json::from_value(page.eval("seen.slice(0, 4)")).unwrap();
    assert!(seen[3] - seen[0] > 200.0, "{seen:?}");
}

#[test]
fn a_frozen_or_lost_connection_is_shown_and_turns_the_controls_off() {
    let stage = Stage::new("");
    stage
        .write("main.wire", "sub inner\nping = {ping} -> [print]\npong = {pong} -> [print]\nend\n");
    let (mut live, url) = run(&stage, "main.wire");
    let page = Browser::open(&url);
    page.double_click(pointer(), "#box-inner");
    page.wait("all('#box-ping').length");
    let is_off = "all('main')[0].inert && all('#banner')[0].offsetHeight > 0";

    live.process.signal(Signal::SIGSTOP);
    page.wait(is_off);
    page.press(pointer(), "#box-ping");
    live.process.signal(Signal::SIGCONT);
    page.wait("!all('main')[0].inert && all('#banner')[0].hidden");
    wait_until("a click is played", || {
        page.press(pointer(), "#box-pong");
        live.print_so_far().inspect(|line| assert_eq!(line, "print: pong"))
    });

    live.stop();
    page.wait_for_text("#banner", "Not connected");
    page.wait(is_off);
    let (live, _) = run(&stage, &format!("main.wire --panel {}", port_of(&url)));
    page.wait_for_text("#state", "playing");
    wait_until("a click is played", || {
        page.press(pointer(), "#box-ping");
        live.print_so_far().inspect(|line| assert_eq!(line, "print: ping"))
    });
}

#[test]
fn a_flood_of_values_leaves_room_for_arrays_messages_and_the_log() {
    let flood = format!(
        "[loadbang] -> [metro 10] -> [random 1e6] -> [s $0-x]\n{}",
        "[floatatom] @receive $0-x\n".repeat(1500)
    );
    let rest = "array steps 4\n[r /go] -> go = {set new; steps const 1; said hello} -> text = {old}\n[r said] -> [print]\n";
    let (_stage, live, url) = start(&format!("{rest}{flood}"));
    let page = Browser::open(&url);
    page.wait("all('#drawing .points').length && all('[data-kind=number]').every((it) => it.ariaValueText)");
    live.send("/go", &[]);
    page.wait_for_text("#box-text", "new");
    page.wait("all('#drawing .points')[0].getAttribute('d') == 'M0 0H200'");
    page.eval("all('#log')[0].scrollIntoView()");
    page.wait_for_text("#log", "print: hello");
}

#[test]
fn another_patch_on_the_same_port_opens_at_its_top() {
    let stage = Stage::new("");
    stage.write("one.wire", "sub one\ninside = [f]\nend\n");
    stage.write("other.wire", "sub other\nend\n");
    let (live, url) = run(&stage, "one.wire");
    let page = Browser::open(&url);
    page.double_click(pointer(), "#box-one");
    page.wait("all('#box-inside').length");
    live.stop();
    let _live = run(&stage, &format!("other.wire --panel {}", port_of(&url)));
    page.wait("all('#box-other').length");
}
