//! `santoor completions`: the script with which a shell completes commands and options.

use santoor_session::{Console, Error};

use clap_complete::Shell;
use santoor_runtime::report::Report;

/// Write a shell's completion script to standard output
#[derive(clap::Args)]
pub struct Completions {
    shell: Shell,
}

impl Completions {
    pub fn execute(&self, mut command: clap::Command, console: &mut Console) -> Result<(), Error> {
        let mut script = Vec::new();
        clap_complete::generate(self.shell, &mut command, "santoor", &mut script);
        console.show([Report::Print(String::from_utf8_lossy(&script).into())]);
        Ok(())
    }
}
