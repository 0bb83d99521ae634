//! `santoor doc`: the object reference, in the terminal.

use crate::inspect::doc;
use santoor_engine::Settings;
use santoor_inspect::reference;
use santoor_runtime::report::Report;
use santoor_session::{Console, Error};

/// Show an object's arguments, ports and messages, or list the objects
#[derive(clap::Args)]
pub struct Doc {
    /// Such as `osc~` or `list split`
    #[arg(allow_hyphen_values = true)]
    object: Vec<String>,
}

impl Doc {
    pub fn execute(&self, console: &mut Console) -> Result<(), Error> {
        let typed = self.object.join(" ");
        let text = if typed.trim_matches(['[', ']', ' ']).is_empty() {
            reference::text::list()
        } else {
            doc(&typed, &Settings::default()).map_err(|error| Error::Host(error.to_string()))?
        };
        console.show([Report::Print(text.trim_end().into())]);
        Ok(())
    }
}
