//! `santoor edit`: plays a patch, and serves a page that edits it.

use super::run::{Live, Mode};
use santoor_session::services::editing::FirstVersion;
use santoor_session::{Console, Error};

/// Play a patch, and edit it in the browser
#[derive(clap::Args)]
#[command(
    mut_arg("patch", |it| it.help("The .pd or .wire file to edit, which is made if it is missing")),
    mut_arg("panel", |it| it.help("Where to serve the page; a bare port means loopback [default: a free port]"))
)]
pub struct Edit {
    #[command(flatten)]
    pub live: Live,
    /// Print the page's address, and do not open a browser
    #[arg(long)]
    no_open: bool,
}

impl Edit {
    pub(super) fn execute(&self, console: &mut Console) -> Result<(), Error> {
        let first_version = &FirstVersion::prepare(&self.live.play.patch, console)?;
        let mode = Mode::Edit { first_version, opens_browser: !self.no_open };
        self.live.execute(mode, console)
    }
}
