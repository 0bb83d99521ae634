//! The page is current, or says that it is not.

use super::browser::{Browser, pointer};
use super::{run, start};
use crate::live::wait_until;
use crate::stage::Stage;
use nix::sys::signal::Signal;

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
    page.eval("(() => { seen = [Number(all('#box-shown')[0].ariaValueText)]; for (const end = Date.now() + 3000; Date.now() < end; ); })()");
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
    let port = url.trim_end_matches('/').rsplit(':').next().unwrap();
    let (live, _) = run(&stage, &format!("main.wire --panel {port}"));
    page.wait_for_text("#state", "playing");
    wait_until("a click is played", || {
        page.press(pointer(), "#box-ping");
        live.print_so_far().inspect(|line| assert_eq!(line, "print: ping"))
    });
}
