//! Writes to standard output and error, around a progress bar or a status line. Any call may block.

use indicatif::{ProgressBar, ProgressStyle};
use std::io::{self, IsTerminal, Write};

#[derive(Clone, Copy, PartialEq)]
pub enum Stream {
    Output,
    Error,
}

/// Failures to write are ignored: a reader such as `head` that leaves must not stop the sound.
#[derive(Default)]
pub struct Terminal {
    progress: Option<ProgressBar>,
}

impl Terminal {
    /// Takes whole lines only, so that nothing is left in a buffer to block the process's exit.
    pub fn write(&self, stream: Stream, lines: &str) {
        let write = || match stream {
            Stream::Output => drop(io::stdout().write_all(lines.as_bytes())),
            Stream::Error => drop(io::stderr().write_all(lines.as_bytes())),
        };
        match &self.progress {
            Some(bar) => bar.suspend(write),
            None => write(),
        }
    }

    /// Removes the bar or the status line.
    pub fn clear(&mut self) {
        self.progress.take().inspect(|bar| bar.finish_and_clear());
    }

    /// Draws a bar, if standard error is a terminal.
    pub fn start_progress(&mut self, total: u64) {
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left").ok();
        let style = style.filter(|_| io::stderr().is_terminal());
        self.progress = style.map(|style| ProgressBar::new(total).with_style(style));
    }

    pub fn advance(&self, steps: u64) {
        self.progress.iter().for_each(|bar| bar.inc(steps));
    }

    /// Keeps a line at the foot of standard error, if that is a terminal.
    pub fn set_status(&mut self, line: String) {
        if self.progress.is_none() && io::stderr().is_terminal() {
            let style = ProgressStyle::with_template("{wide_msg}").ok();
            self.progress = style.map(|style| ProgressBar::no_length().with_style(style));
        }
        if let Some(bar) = &self.progress {
            bar.set_message(line);
        }
    }
}
