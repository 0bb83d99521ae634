//! A problem with its place, worded for the person who wrote the patch.

use std::fmt;
use std::path::{Path, PathBuf};

/// How much a [`Diagnostic`] matters.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub enum Severity {
    /// The patch does as it says, but perhaps not as its author wants.
    Warning,
    /// A file, box, wire or message did not work.
    Error,
}

/// A problem in a patch or in a file that it uses.
#[derive(Clone, Debug, PartialEq, Eq, Hash)]
#[non_exhaustive]
pub struct Diagnostic {
    /// How much it matters.
    pub severity: Severity,
    /// The file that has the problem.
    pub file: PathBuf,
    /// The line, counted from 1, unless the problem is the whole file's.
    pub line: Option<u32>,
    /// The box that has the problem, as its author typed it.
    pub subject: Option<String>,
    /// What is wrong, and what to do about it.
    pub message: String,
}

impl Diagnostic {
    pub(crate) fn error(file: &Path, line: Option<u32>, message: impl fmt::Display) -> Self {
        let (file, message) = (file.to_owned(), message.to_string());
        Self { severity: Severity::Error, file, line, subject: None, message }
    }
}

impl fmt::Display for Diagnostic {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "{}", self.file.display())?;
        if let Some(line) = self.line {
            write!(out, ":{line}")?;
        }
        out.write_str(match self.severity {
            Severity::Warning => ": warning: ",
            Severity::Error => ": error: ",
        })?;
        if let Some(subject) = &self.subject {
            write!(out, "{subject}: ")?;
        }
        out.write_str(&self.message)
    }
}

impl std::error::Error for Diagnostic {}
