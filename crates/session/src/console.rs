//! Sends what a patch prints to standard output, and all else to standard error.

use crate::output_queue::OutputQueue;
use crate::terminal::{Stream, Terminal};
use santoor_engine::{Controller, Engine};
use santoor_host::rate_limited_counter::RateLimitedCounter;
use santoor_patch::{Diagnostic, Severity};
use santoor_runtime::report::Report;
use santoor_runtime::report::host_protocol::LINE_TIME;
use std::fmt::Display;
use std::io::{self, IsTerminal};

/// Stands between a live run and its readers.
struct Queues {
    errors: OutputQueue,
    /// `None` if both streams have one reader, who must get their lines in order.
    output: Option<OutputQueue>,
}

/// It waits for its readers and loses nothing, except while it is [queueing](Console::start_queueing).
#[derive(Default)]
pub struct Console {
    terminal: Terminal,
    queues: Option<Queues>,
    dropped_output: RateLimitedCounter,
    dropped_errors: RateLimitedCounter,
    saw_error: bool,
    /// Set while a page shows them. Each of its edits would add a line, and repeat the warnings.
    pub(crate) hides_diagnostics: bool,
    /// If set, it gets a copy of each printed line and diagnostic, for the panel.
    pub copies: Option<Vec<Report>>,
    /// While there are `copies`: all lines, events and warnings of the host in their order, for the panel's log.
    pub transcript: Vec<Report>,
}

/// Whether standard output and error are, as after `2>&1`.
#[cfg(not(windows))]
fn are_one_file() -> bool {
    use same_file::Handle;
    Handle::stdout().is_ok_and(|output| Handle::stderr().ok() == Some(output))
}

/// Here a pipe need not have a file's number, so the handles are compared.
#[cfg(windows)]
#[allow(unsafe_code)]
fn are_one_file() -> bool {
    use std::os::windows::io::{AsRawHandle, RawHandle};
    // SAFETY: this is its signature, and it only looks the handles up.
    #[link(name = "kernelbase", kind = "raw-dylib")]
    unsafe extern "system" {
        safe fn CompareObjectHandles(one: RawHandle, other: RawHandle) -> i32;
    }
    CompareObjectHandles(io::stdout().as_raw_handle(), io::stderr().as_raw_handle()) != 0
}

impl Console {
    pub fn saw_error(&self) -> bool {
        self.saw_error
    }

    /// From now on nothing waits for a reader. Lines that find no room are dropped, and counted.
    pub fn start_queueing(&mut self) {
        // A console on Windows has no identity to compare.
        let is_shared = io::stdout().is_terminal() && io::stderr().is_terminal() || are_one_file();
        let output = (!is_shared).then(OutputQueue::start);
        self.queues = Some(Queues { errors: OutputQueue::start(), output });
    }

    /// Writes what is queued, unless a reader has stalled. Once it `is_urgent`, a slow one is left too.
    pub fn stop_queueing(&mut self, is_urgent: &dyn Fn() -> bool) {
        if let Some(output) = self.queues.as_mut().and_then(|queues| queues.output.take()) {
            self.dropped_output.add(output.close(is_urgent));
        }
        if let Some(Queues { errors, .. }) = self.queues.take() {
            self.drop_warnings(true).iter().for_each(|line| errors.push_last(line));
            errors.close(is_urgent);
        }
    }

    fn drop_warnings(&self, closing: bool) -> Vec<String> {
        let counters = [(&self.dropped_output, "output"), (&self.dropped_errors, "error")];
        let warning = |(counter, name): (&RateLimitedCounter, _)| {
            let count = counter.take_report(closing)?;
            Some(format!(
                "warning: lines dropped from standard {name}: {count}; its reader does not keep up\n"
            ))
        };
        counters.into_iter().filter_map(warning).collect()
    }

    /// Tells of dropped lines, as soon as that warning will not be dropped too.
    pub fn warn_of_drops(&self) {
        if self.queues.as_ref().is_some_and(|queues| queues.errors.has_room(Stream::Error)) {
            self.drop_warnings(false).iter().for_each(|line| self.write(Stream::Error, line));
        }
    }

    fn write(&self, stream: Stream, lines: &str) {
        match (&self.queues, stream) {
            _ if lines.is_empty() => {}
            (None, _) => self.terminal.write(stream, lines),
            (Some(Queues { errors, output }), Stream::Output) => {
                self.dropped_output.add(output.as_ref().unwrap_or(errors).push(stream, lines))
            }
            (Some(queues), Stream::Error) => {
                self.dropped_errors.add(queues.errors.push(stream, lines))
            }
        }
    }

    /// Takes the place of any progress bar.
    pub fn say(&mut self, line: impl Display) {
        self.terminal.clear();
        self.write(Stream::Error, &format!("{line}\n"));
    }

    pub fn warn(&mut self, warning: impl Display) {
        self.say(format_args!("warning: {warning}"));
        if self.copies.is_some() {
            let warning = Diagnostic::new(Severity::Warning, "".as_ref(), None, warning);
            self.transcript.push(Report::Problem(warning));
        }
    }

    /// Returns the reports that are not lines.
    pub fn show(&mut self, reports: impl IntoIterator<Item = Report>) -> Vec<Report> {
        let is_line = |report: &Report| {
            matches!(report, Report::Print(_) | Report::Problem(_) | Report::Notice(_))
        };
        let is_time = |it: &Report| matches!(it, Report::Received(it) if it.receiver == LINE_TIME);
        let reports = reports.into_iter().inspect(|report| {
            if self.copies.is_some() && !matches!(report, Report::Array { .. }) {
                self.transcript.push(report.clone());
            }
        });
        let (lines, others): (Vec<_>, _) = reports.filter(|it| !is_time(it)).partition(is_line);
        self.copies.iter_mut().for_each(|copies| copies.extend_from_slice(&lines));
        let mut printed = String::new();
        for line in lines {
            self.saw_error |=
                matches!(&line, Report::Problem(it) if it.severity == Severity::Error);
            if self.hides_diagnostics && !matches!(line, Report::Print(_)) {
                continue;
            }
            if let Report::Problem(diagnostic) = line {
                self.write(Stream::Output, &std::mem::take(&mut printed));
                self.write(Stream::Error, &format!("{diagnostic}\n"));
            } else if let Report::Print(line) = line {
                printed.extend([&*line, "\n"]);
            } else if let Report::Notice(line) = line {
                self.write(Stream::Output, &std::mem::take(&mut printed));
                self.say(line);
            }
        }
        self.write(Stream::Output, &printed);
        others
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
        self.terminal.start_progress(total);
    }

    pub fn advance(&self, steps: u64) {
        self.terminal.advance(steps);
    }

    /// Keeps a line at the foot of standard error, if that is a terminal.
    pub fn set_status(&mut self, line: String) {
        match &self.queues {
            Some(queues) => queues.errors.set_status(line),
            None => self.terminal.set_status(line),
        }
    }
}
