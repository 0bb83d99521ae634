//! `santoor completions`: the script with which a shell completes commands and options.

use super::{Command, Console, Failure};
use clap::CommandFactory;
use clap_complete::Shell;
use santoor_runtime::report::Report;

/// Write a shell's completion script to standard output
#[derive(clap::Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn execute(&self, console: &mut Console) -> Result<(), Failure> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut Command::command(), "santoor", &mut script);
        console.show([Report::Print(String::from_utf8_lossy(&script).into())]);
        Ok(())
    }
}
