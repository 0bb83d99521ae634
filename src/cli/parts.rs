//! Has the device, the recorder and the OSC port tell their troubles.

use super::Failure;
use super::session::{Desk, Part};
use crate::host::osc::Listener;
use crate::host::playback::Status;
use crate::host::recorder::Recorder;
use std::sync::Arc;

impl Part for Listener {
    fn turn(&mut self, desk: &mut Desk) {
        self.warning(false).into_iter().for_each(|line| desk.console.warn(line));
    }

    fn finish(self: Box<Self>, desk: &mut Desk) -> Result<(), Failure> {
        self.warning(true).into_iter().for_each(|line| desk.console.warn(line));
        Ok(())
    }
}

fn tell_troubles(status: &Status, desk: &mut Desk, closing: bool) {
    let dropped = desk.link.dropped.news(closing).map(|count| {
        format!("messages dropped: {count}; they come faster than the patch takes them")
    });
    status.warning(closing).into_iter().chain(dropped).for_each(|line| desk.console.warn(line));
}

impl Part for Arc<Status> {
    fn turn(&mut self, desk: &mut Desk) {
        tell_troubles(self, desk, false);
    }

    fn finish(self: Box<Self>, desk: &mut Desk) -> Result<(), Failure> {
        tell_troubles(&self, desk, true);
        Ok(())
    }
}

impl Part for Recorder {
    fn turn(&mut self, desk: &mut Desk) {
        self.warnings(false).for_each(|line| desk.console.warn(line));
    }

    fn finish(self: Box<Self>, desk: &mut Desk) -> Result<(), Failure> {
        self.warnings(true).for_each(|line| desk.console.warn(line));
        Ok(Recorder::finish(*self)?)
    }
}
