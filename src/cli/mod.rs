//! The command line: a file for each subcommand, and what they share.

mod bake;
mod check;
mod completions;
mod convert;
mod devices;
mod doc;
mod edit;
mod externals;
mod fmt;
mod input;
mod interrupt;
mod lsp;
mod options;
mod pack;
mod panel_args;
mod port_args;
mod render;
mod run;
mod scenes;
mod send;

use clap::{CommandFactory, Parser};
use santoor_session::{Console, Error};
use std::process::ExitCode;

/// Lets a script fall back on `render`.
const NO_DEVICE_STATUS: u8 = 3;

/// Plays Pure Data patches, live or offline.
#[derive(Parser)]
#[command(name = "santoor", version)]
enum Command {
    Run(Box<run::Run>),
    Edit(Box<edit::Edit>),
    Render(Box<render::Render>),
    Check(check::Check),
    Fmt(fmt::Fmt),
    Lsp(lsp::Lsp),
    Doc(doc::Doc),
    Bake(bake::Bake),
    Pack(pack::Pack),
    Demo(scenes::Demo),
    New(scenes::New),
    Send(send::Send),
    Devices(devices::Devices),
    Completions(completions::Completions),
    Convert(convert::Convert),
}

/// Runs the `santoor` command on the process's arguments. `allocated` counts the process's bytes.
pub fn command_line(allocated: fn() -> usize) -> ExitCode {
    options::ALLOCATED_BYTES.get_or_init(|| allocated);
    let mut console = Console::default();
    let (outcome, strict) = match Command::parse() {
        Command::Run(run) => (run.execute(&mut console), run.live.play.strict),
        Command::Edit(edit) => (edit.execute(&mut console), edit.live.play.strict),
        Command::Render(render) => (render.execute(&mut console), render.play.strict),
        Command::Check(check) => return check.execute(&mut console),
        Command::Fmt(fmt) => return fmt.execute(&mut console),
        Command::Lsp(lsp) => return lsp.execute(&mut console),
        Command::Bake(bake) => (bake.execute(&mut console), false),
        Command::Pack(pack) => (pack.execute(&mut console), false),
        Command::Demo(demo) => (demo.execute(&mut console), false),
        Command::New(new) => (new.execute(&mut console), false),
        Command::Send(send) => (send.execute(), false),
        Command::Devices(devices) => (devices.execute(&mut console), false),
        Command::Doc(doc) => (doc.execute(&mut console), false),
        Command::Completions(completions) => {
            (completions.execute(Command::command(), &mut console), false)
        }
        Command::Convert(convert) => (convert.execute(&mut console), false),
    };
    if let Err(error) = &outcome {
        console.say(error);
    }
    console.stop_queueing(&interrupt::is_requested);
    ExitCode::from(match outcome {
        Ok(()) => u8::from(strict && console.saw_error()),
        Err(Error::Device(error)) if error.leaves_no_output() => NO_DEVICE_STATUS,
        Err(_) => 1,
    })
}
