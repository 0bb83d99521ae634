//! Sends what a patch prints to standard output, and all else to standard error.

use crate::{Controller, Engine, Report, Severity};
use std::fmt::Display;
use std::io::{self, BufWriter, Stdout, Write};

/// Failures to write are ignored: a reader such as `head` that leaves must not stop the sound.
pub struct Console {
    printed: BufWriter<Stdout>,
    saw_error: bool,
}

impl Console {
    pub fn new() -> Self {
        Self { printed: BufWriter::new(io::stdout()), saw_error: false }
    }

    pub fn saw_error(&self) -> bool {
        self.saw_error
    }

    pub fn say(&mut self, line: impl Display) {
        let _ = self.printed.flush();
        let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
    }

    /// Shows the reports that have reached the controller.
    pub fn relay(&mut self, controller: &mut Controller) {
        while let Some(report) = controller.poll() {
            match report {
                Report::Print(line) => drop(writeln!(self.printed, "{line}")),
                Report::Problem(problem) => {
                    self.saw_error |= problem.severity == Severity::Error;
                    self.say(problem);
                }
            }
        }
    }

    /// Also shows those that the engine still holds.
    pub fn relay_all(&mut self, engine: &mut Engine, controller: &mut Controller) {
        loop {
            let more = engine.flush_reports();
            self.relay(controller);
            if !more {
                break;
            }
        }
    }
}
