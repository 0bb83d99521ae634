//! `--profile`.

use crate::error::Error;
use crate::service::{Desk, Part};
use santoor_inspect::profile::Profile;
use santoor_runtime::TelemetryRequest;

impl Part for Profile {
    fn turn(&mut self, desk: &mut Desk) {
        desk.wish.get_or_insert_default();
    }

    fn see(&mut self, watch: &TelemetryRequest, desk: &mut Desk) {
        self.add(desk.controller.patch_index(), watch);
    }

    fn finish(self: Box<Self>, desk: &mut Desk) -> Result<(), Error> {
        desk.console.say(self);
        Ok(())
    }
}
