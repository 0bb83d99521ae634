//! The command line: a file for each subcommand, and what they share.

mod bake;
mod check;
mod completions;
mod console;
mod convert;
mod devices;
mod doc;
mod input;
mod interrupt;
mod options;
mod render;
mod run;
mod scenes;
mod send;
mod services;
mod session;

use clap::Parser;
use console::Console;
use santoor_host::device::Refusal;
use santoor_patch::Diagnostic;
use std::process::ExitCode;
use std::sync::OnceLock;

/// Lets a script fall back on `render`.
const NO_DEVICE_STATUS: u8 = 3;

/// Plays Pure Data patches, live or offline.
#[derive(Parser)]
#[command(name = "santoor", version)]
enum Command {
    Run(Box<run::Run>),
    Render(Box<render::Render>),
    Check(check::Check),
    Doc(doc::Doc),
    Bake(bake::Bake),
    Demo(scenes::Demo),
    New(scenes::New),
    Send(send::Send),
    Devices(devices::Devices),
    Completions(completions::Completions),
    Convert(convert::Convert),
}

/// Why a command could not do its job.
#[derive(Debug, thiserror::Error)]
enum Failure {
    #[error(transparent)]
    File(#[from] Diagnostic),
    #[error("error: {0}")]
    Device(#[from] Refusal),
    #[error("error: {0}")]
    Host(String),
    /// How many mistakes `check` has found.
    #[error("{0}")]
    Found(String),
}

static MEMORY_GAUGE: OnceLock<fn() -> usize> = OnceLock::new();

/// Runs the `santoor` command on the process's arguments. `allocated` counts the process's bytes.
pub fn command_line(allocated: fn() -> usize) -> ExitCode {
    MEMORY_GAUGE.get_or_init(|| allocated);
    let mut console = Console::new();
    let (outcome, strict) = match Command::parse() {
        Command::Run(run) => (run.execute(&mut console), run.play.strict),
        Command::Render(render) => (render.execute(&mut console), render.play.strict),
        Command::Check(check) => (check.execute(&mut console), false),
        Command::Bake(bake) => (bake.execute(&mut console), false),
        Command::Demo(demo) => (demo.execute(&mut console), false),
        Command::New(new) => (new.execute(&mut console), false),
        Command::Send(send) => (send.execute(), false),
        Command::Devices(devices) => (devices.execute(&mut console), false),
        Command::Doc(doc) => (doc.execute(&mut console), false),
        Command::Completions(completions) => (completions.execute(&mut console), false),
        Command::Convert(convert) => (convert.execute(&mut console), false),
    };
    if let Err(failure) = &outcome {
        console.say(failure);
    }
    ExitCode::from(match outcome {
        Ok(()) => u8::from(strict && console.saw_error()),
        Err(Failure::Device(Refusal::NoDevice(_))) => NO_DEVICE_STATUS,
        Err(_) => 1,
    })
}
