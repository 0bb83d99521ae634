//! `santoor fmt`: tidies the spacing of `.wire` files in place.

use santoor_files as files;
use santoor_patch::lexer::line_starts;
use santoor_patch::{Diagnostic, Format};
use santoor_session::Console;
use std::io::Write;
use std::path::{Path, PathBuf};
use std::process::ExitCode;

/// Tidy the spacing of .wire files in place
#[derive(clap::Args)]
pub struct Fmt {
    /// The .wire files to tidy; a .pd file is left as it is
    #[arg(required = true, value_name = "FILE")]
    files: Vec<PathBuf>,
    /// Change nothing: name the files that are not tidy, and exit with 1 if there are any
    #[arg(long)]
    check: bool,
}

impl Fmt {
    pub fn execute(&self, console: &mut Console) -> ExitCode {
        let mut has_failed = false;
        for file in &self.files {
            let errors = self.tidy(file, console).err().unwrap_or_default();
            has_failed |= !errors.is_empty();
            errors.iter().for_each(|error| console.say(error));
        }
        ExitCode::from(u8::from(has_failed))
    }

    fn tidy(&self, file: &Path, console: &mut Console) -> Result<(), Vec<Diagnostic>> {
        let error = |line, message: &str| vec![Diagnostic::error(file, line, message)];
        if file.is_dir() {
            return Err(error(None, "this is a folder; name the .wire files in it"));
        }
        let bytes = files::read_bytes(file)
            .map_err(|reason| error(None, &format!("cannot open it: {reason}")))?;
        match Format::of(file) {
            Some(Format::Wire) => {}
            Some(Format::Pd) => {
                let file = file.display();
                console.warn(format_args!("{file} is left as it is, since Pd lays out a .pd file"));
                return Ok(());
            }
            None => return Err(error(None, "expected a name that ends in .wire")),
        }
        let text = santoor_platform::encoding::decode(bytes.clone());
        let tidy = santoor_syntax::format(&text).map_err(|errors| {
            Vec::from_iter(errors.iter().map(|error| Diagnostic::quoting(file, &text, error)))
        })?;
        if tidy == text {
            return Ok(());
        }
        if self.check {
            let same = text.bytes().zip(tidy.bytes()).take_while(|(old, new)| old == new).count();
            let line = 1 + line_starts(&text, same).count() as u32;
            return Err(error(Some(line), "its spacing is not tidy; run `santoor fmt` on it"));
        }
        files::write_file(file, |out| out.write_all(&santoor_syntax::encode_like(&bytes, &tidy)))
            .map_err(|reason| error(None, &format!("cannot write it: {reason}")))
    }
}
