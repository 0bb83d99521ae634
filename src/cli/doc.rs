//! `santoor doc`: the object reference, in the terminal.

use santoor_inspect::{reference, unknown_objects};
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
        let words = Vec::from_iter(typed.trim_matches(['[', ']']).split_whitespace());
        let text = match words.first() {
            None => reference::text::list(),
            Some(name) => reference::text::describe(&words).ok_or_else(|| {
                let (message, fix) = unknown_objects::explain(name, &[]);
                let fix = fix.unwrap_or_else(|| "`santoor doc` lists the objects".into());
                Error::Host(format!("{message}; {fix}"))
            })?,
        };
        console.show([Report::Print(text.trim_end().into())]);
        Ok(())
    }
}
