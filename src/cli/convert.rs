//! `santoor convert`: from one format to the other, or to a drawing.

use super::externals::ExternalsArgs;
use santoor_engine::Settings;
use santoor_files as files;
use santoor_inspect::drawing;
use santoor_inspect::resolve_ports::{ResolvedPatch, resolve_ports, spell_out_fields};
use santoor_patch::{Diagnostic, Format, Severity, layout, pd, wire};
use santoor_session::{Console, Error};
use std::io::Write;
use std::path::{Path, PathBuf};

/// Convert a patch between .pd and .wire, or draw it as .svg
#[derive(clap::Args)]
pub struct Convert {
    /// The .pd or .wire file to read
    patch: PathBuf,
    /// The file to write; its extension, .pd, .wire or .svg, decides the format
    #[arg(short, long, value_name = "FILE", value_parser = output)]
    output: PathBuf,
    /// A folder to search for abstractions; may be repeated
    #[arg(long = "path", value_name = "DIR")]
    paths: Vec<PathBuf>,
    #[command(flatten)]
    externals: ExternalsArgs,
}

fn output(text: &str) -> Result<PathBuf, &'static str> {
    let file = Path::new(text);
    let is_drawing =
        file.extension().is_some_and(|extension| extension.eq_ignore_ascii_case("svg"));
    (is_drawing || Format::of(file).is_some())
        .then(|| file.into())
        .ok_or("expected a name that ends in .pd, .wire or .svg")
}

impl Convert {
    pub fn execute(&self, console: &mut Console) -> Result<(), Error> {
        let (patch, output) = (&self.patch, &self.output);
        let error_for = |message: &str| Error::from(Diagnostic::error(output, None, message));
        if patch.canonicalize().is_ok_and(|patch| output.canonicalize().ok() == Some(patch)) {
            return Err(error_for("this is the patch itself; give the output another name"));
        }
        let settings = Settings::default().with(|it| {
            it.search_paths = self.paths.clone();
            self.externals.apply(it);
        });
        let ResolvedPatch { mut document, diagnostics, only_wire, posted } =
            resolve_ports(patch, &settings)?;
        posted.iter().for_each(|line| console.say(line));
        diagnostics.iter().for_each(|diagnostic| console.say(diagnostic));
        if diagnostics.iter().any(|diagnostic| diagnostic.severity == Severity::Error) {
            return Err(error_for("not written, since it would lack those wires"));
        }
        let text = match Format::of(output) {
            Some(Format::Wire) => {
                if Format::of(patch) != Some(Format::Wire) {
                    layout::forget(&mut document.root);
                }
                wire::write(&document)
            }
            Some(Format::Pd) => {
                for file in only_wire {
                    let file = file.display();
                    console.warn(format_args!("Pd cannot load {file}; convert that to .pd too"));
                }
                spell_out_fields(&mut document.root);
                layout::arrange(&mut document);
                pd::write(&document)
            }
            None => {
                layout::arrange(&mut document);
                drawing::draw(&document, &patch.file_name().unwrap_or_default().to_string_lossy())
            }
        };
        if let Some(line) = text.lines().position(|line| line.contains(char::REPLACEMENT_CHARACTER))
        {
            let (patch, output, line) = (patch.display(), output.display(), line + 1);
            console.warn(format_args!(
                "{patch} is not all UTF-8, so letters are lost, first at {output}:{line}; save it as UTF-8"
            ));
        }
        files::write_file(output, |file| file.write_all(text.as_bytes()))
            .map_err(|error| error_for(&format!("cannot write it: {error}")))
    }
}
