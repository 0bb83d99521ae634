//! Sends what a patch prints to standard output, and all else to standard error.

use indicatif::{ProgressBar, ProgressStyle};
use santoor_engine::{Controller, Engine};
use santoor_patch::Severity;
use santoor_runtime::report::Report;
use std::fmt::Display;
use std::io::{self, BufWriter, IsTerminal, Stdout, Write};

/// Failures to write are ignored: a reader such as `head` that leaves must not stop the sound.
pub struct Console {
    printed: BufWriter<Stdout>,
    saw_error: bool,
    progress: Option<ProgressBar>,
    /// If set, it gets a copy of each printed line and diagnostic, for the panel.
    pub copies: Option<Vec<Report>>,
}

impl Default for Console {
    fn default() -> Self {
        Self {
            printed: BufWriter::new(io::stdout()),
            saw_error: false,
            progress: None,
            copies: None,
        }
    }
}

impl Console {
    pub fn saw_error(&self) -> bool {
        self.saw_error
    }

    pub fn flush(&mut self) {
        let _ = self.printed.flush();
    }

    /// Takes the place of any progress bar.
    pub fn say(&mut self, line: impl Display) {
        if let Some(bar) = self.progress.take() {
            bar.finish_and_clear();
        }
        self.flush();
        let _ = io::stderr().write_all(format!("{line}\n").as_bytes());
    }

    pub fn warn(&mut self, warning: impl Display) {
        self.say(format_args!("warning: {warning}"));
    }

    /// Returns the reports that are not lines.
    pub fn show(&mut self, reports: impl IntoIterator<Item = Report>) -> Vec<Report> {
        let is_line = |report: &Report| matches!(report, Report::Print(_) | Report::Problem(_));
        let (lines, others): (Vec<_>, _) = reports.into_iter().partition(is_line);
        match self.progress.take_if(|_| !lines.is_empty()) {
            Some(bar) => {
                bar.suspend(|| {
                    self.show_lines(lines);
                    self.flush();
                });
                self.progress = Some(bar);
            }
            None => self.show_lines(lines),
        }
        others
    }

    fn show_lines(&mut self, lines: Vec<Report>) {
        self.copies.iter_mut().for_each(|copies| copies.extend_from_slice(&lines));
        for line in lines {
            if let Report::Problem(diagnostic) = line {
                self.saw_error |= diagnostic.severity == Severity::Error;
                self.say(diagnostic);
            } else if let Report::Print(line) = line {
                drop(writeln!(self.printed, "{line}"));
            }
        }
    }

    /// Like [`Console::show`] for every report so far, even if they are more than the engine's
    /// queue holds.
    pub fn show_all(&mut self, engine: &mut Engine, controller: &mut Controller) -> Vec<Report> {
        let (mut others, mut more) = (Vec::new(), true);
        while more {
            more = engine.flush_reports();
            others.extend(self.show(std::iter::from_fn(|| controller.poll())));
        }
        others
    }

    /// Draws a bar, if standard error is a terminal.
    pub fn start_progress(&mut self, total: u64) {
        let style = ProgressStyle::with_template("{wide_bar} {percent:>3}%, {eta} left").ok();
        let style = style.filter(|_| io::stderr().is_terminal());
        self.flush();
        self.progress = style.map(|style| ProgressBar::new(total).with_style(style));
    }

    /// Keeps a line at the foot of standard error, if that is a terminal.
    pub fn set_status(&mut self, line: String) {
        if self.progress.is_none() && io::stderr().is_terminal() {
            let style = ProgressStyle::with_template("{wide_msg}").ok();
            self.progress = style.map(|style| ProgressBar::no_length().with_style(style));
        }
        self.progress.iter().for_each(|bar| bar.set_message(line.clone()));
    }

    pub fn advance(&self, steps: u64) {
        if let Some(bar) = &self.progress {
            bar.inc(steps);
        }
    }
}
