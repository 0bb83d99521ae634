//! Choosing and playing a patch in the browser.

use super::host::{self, Message};
use super::*;
use crate::live::wait_until;
use crate::panel::agent;
use crate::panel::browser::Browser;
use std::process::Command;

const END_KEY: &str = "\u{e010}";
const LOG_VARIABLE: &str = "SANTOOR_TEST_LOG";

/// The plug-in says the panel's address on standard error, so the test runs again with that in a file.
#[test]
fn the_user_chooses_a_patch_and_plays_it_in_the_browser() {
    let Some(log) = std::env::var_os(LOG_VARIABLE) else {
        let stage = stage_with(LEVELS);
        stage.write("<b>.wire", format!("{LEVELS}[adc~]"));
        let mut again = Command::new(std::env::current_exe().unwrap());
        again.args(["--exact", std::thread::current().name().unwrap(), "--nocapture"]);
        again.env("SANTOOR_PANEL", "1").env(LOG_VARIABLE, stage.path("log"));
        let output =
            again.stderr(std::fs::File::create(stage.path("log")).unwrap()).output().unwrap();
        let printed = String::from_utf8_lossy(&output.stdout);
        return assert!(
            printed.contains(" 1 passed"),
            "{}",
            std::fs::read_to_string(stage.path("log")).unwrap()
        );
    };
    let (log, mut host) = (Path::new(&log), Host::new(&host::entry(&host::library()), INSTRUMENT));
    host.activate(RATE);
    let url = || {
        Some(
            std::fs::read_to_string(log)
                .unwrap()
                .split_once("panel at ")?
                .1
                .split_once('\n')?
                .0
                .to_owned(),
        )
    };
    play_until(&mut host, |_| url().is_some());
    let url = url().unwrap();
    let refusal = agent().get(url.split_once('?').unwrap().0).call();
    assert!(!refusal.is_ok_and(|answer| answer.status().is_success()), "it needs the token");

    let page = Browser::open(&url);
    page.wait("all('#picker-details')[0].open");
    let choose = |path: &Path| {
        page.eval("all('#path')[0].value = ''");
        page.type_into("#path", &format!("\"{}\"\u{e007}", path.display()));
    };
    choose(&log.with_file_name("missing.wire"));
    page.wait_for_text("#picker-problem", "missing.wire");
    page.wait_for_text("#entries .patch", "<b>.wire");
    page.press("mouse", "#entries .patch");
    page.wait_for_text("#log .warning", "[adc~] is silent in an instrument");
    choose(&log.with_file_name("main.wire"));
    page.wait_for_text("#name", "main.wire");
    page.wait("all('#diagnostics .notice').length == 0 && all('#drawing svg').length == 1");
    page.wait("all('#parameter-0')[0].value == 250");
    play_until(&mut host, |host| levels(host) == [0.25, 0.1]);
    assert!(host.instance.access_handler(|it| it.has_new_names.get() && it.is_dirty.get()));

    // The host plays on meanwhile.
    let started = host.frame();
    let page = std::thread::scope(|scope| {
        let typist = scope.spawn(move || {
            page.type_into("#parameter-0", END_KEY);
            page
        });
        play_until(&mut host, |host| host.heard.len() == 3);
        typist.join().unwrap()
    });
    let heard = Vec::from_iter(host.heard.iter().map(|it| it.1.clone()));
    assert_eq!(
        heard,
        [Message::Gesture(0, true), Message::Value(0, 1.0), Message::Gesture(0, false)]
    );
    assert_eq!((host.output[2 * started], levels(&mut host)), (0.25, [1.0, 0.1]));

    // Now it does not.
    page.type_into("#parameter-1", END_KEY);
    wait_until("the host has the value", || (host.text("pitch") == "10000").then_some(()));
    assert_eq!(levels(&mut restored(INSTRUMENT, &host.save())), [1.0, 10.0]);

    // The page stays with the instance through another engine.
    host.activate(44_100.0);
    host.play(100, &[(0, Message::Value(0, 0.5))]);
    play_until(&mut host, |_| page.eval("all('#parameter-0')[0].value") == "500");
}
