//! The command line: a file for each subcommand, and what they share.

mod console;
mod options;
mod render;

use clap::Parser;
use console::Console;
use std::process::ExitCode;

/// Plays Pure Data patches, live or offline.
#[derive(Parser)]
#[command(name = "santoor", version)]
enum Command {
    Render(render::Render),
}

/// Runs the `santoor` command on the process's arguments.
pub fn command_line() -> ExitCode {
    let mut console = Console::new();
    let (outcome, strict) = match Command::parse() {
        Command::Render(render) => (render.execute(&mut console), render.play.strict),
    };
    if let Err(failure) = &outcome {
        console.say(failure);
    }
    ExitCode::from(u8::from(outcome.is_err() || strict && console.saw_error()))
}
