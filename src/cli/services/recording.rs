//! `--record`.

use crate::cli::Failure;
use crate::cli::session::{Desk, Part};
use santoor_host::recorder::Recorder;

impl Part for Recorder {
    fn turn(&mut self, desk: &mut Desk) {
        self.warnings(false).for_each(|line| desk.console.warn(line));
    }

    fn finish(self: Box<Self>, desk: &mut Desk) -> Result<(), Failure> {
        self.warnings(true).for_each(|line| desk.console.warn(line));
        Ok(Recorder::finish(*self)?)
    }
}
