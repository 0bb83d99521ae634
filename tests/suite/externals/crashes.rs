//! The command names an external that crashes, and then dies of the signal.

use super::compile;
use crate::stage::Stage;
use nix::sys::signal::Signal::{self, *};
use std::os::unix::process::ExitStatusExt;
use std::process::Command;

const RENDER: &str = "render main.wire --externals --seconds 0.1";

fn stage() -> Stage {
    let stage = Stage::new("");
    compile(&stage.path("crash.pd_linux"), &["crash.c"]);
    stage
}

#[track_caller]
fn expect_crash(command: &mut Command, signal: Signal, phrases: &[&str]) {
    let output = command.output().unwrap();
    let said = String::from_utf8_lossy(&output.stderr);
    assert_eq!(output.status.signal(), Some(signal as i32), "{said}");
    assert!(phrases.iter().all(|phrase| said.contains(phrase)), "{said}");
}

#[test]
fn a_crash_in_a_method_names_the_box_and_the_signal() {
    let stage = stage();
    let raised = [SIGBUS, SIGFPE, SIGILL].map(|it| (format!("raise {}", it as i32), it));
    for (message, signal) in
        [("null".into(), SIGSEGV), ("abort".into(), SIGABRT)].into_iter().chain(raised)
    {
        stage.write("main.wire", format!("[crash]\n[loadbang] -> {{{message}}} -> [crash 0]"));
        let line = format!("main.wire:2: [crash 0]: this external has crashed ({signal})\n");
        expect_crash(&mut stage.command(RENDER), signal, &[&line]);
    }
}

#[test]
fn a_stack_overflow_is_still_reported_and_names_the_box_live_too() {
    let stage = stage();
    stage.write("main.wire", "[loadbang] -> [delay 1] -> {recurse} -> [crash]");
    expect_crash(&mut stage.command(RENDER), SIGABRT, &["[crash]", "has overflowed its stack"]);
    let live = "run main.wire --externals --device null --osc-in off";
    expect_crash(&mut stage.command(live), SIGSEGV, &["main.wire:1: [crash]"]);
}

#[test]
fn a_crash_in_a_destructor_or_a_setup_function_is_named() {
    let stage = stage();
    stage.write("main.wire", "[crash 1]");
    expect_crash(&mut stage.command(RENDER), SIGSEGV, &["main.wire:1: [crash 1]"]);
    expect_crash(stage.command(RENDER).env("CRASH_IN_SETUP", "1"), SIGABRT, &["crash.pd_linux"]);
}
