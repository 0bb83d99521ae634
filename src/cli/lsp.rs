//! `santoor lsp`: serves a text editor.

use santoor_session::Console;
use std::path::PathBuf;
use std::process::ExitCode;

/// Serve a text editor with diagnostics, completion and renaming, by the Language Server Protocol
#[derive(clap::Args)]
pub struct Lsp {
    /// A folder to search for abstractions and files; may be repeated
    #[arg(long = "path", value_name = "DIR")]
    paths: Vec<PathBuf>,
    /// Use standard input and output, as it always does; some editors pass this
    #[arg(long)]
    stdio: bool,
}

impl Lsp {
    pub fn execute(&self, console: &mut Console) -> ExitCode {
        match santoor_lsp::serve(&self.paths) {
            Ok(is_orderly) => ExitCode::from(u8::from(!is_orderly)),
            Err(error) => {
                console.say(format_args!("cannot write to the editor: {error}"));
                ExitCode::FAILURE
            }
        }
    }
}
