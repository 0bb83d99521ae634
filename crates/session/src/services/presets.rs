//! Saves and recalls the files in the folder `presets` beside the patch.

use crate::service::{Service, SessionContext};
use santoor_files as files;
use santoor_host::midi::PROGRAM;
use santoor_patch::Diagnostic;
use santoor_patch::atom::value::Value;
use santoor_patch::preset::{self, Preset};
use santoor_runtime::report::host_protocol::{LEARNED, PARAMETER, PRESET_VALUES};
use santoor_runtime::report::{Event, Report};
use std::io::Write;
use std::path::{Path, PathBuf};

const LOAD: &str = "/santoor/preset/load";
const EXTENSION: &str = "preset";
const MAX_NAME_LETTERS: usize = 64;

pub struct Presets {
    folder: PathBuf,
    glide_ms: f64,
}

/// The messages that recall a file.
pub fn read(
    file: &Path,
    glide_ms: f64,
    cx: &mut SessionContext,
) -> Result<Vec<(&'static str, Vec<Value>)>, Diagnostic> {
    let text = files::read_text(file).map_err(|error| {
        Diagnostic::error(file, None, format_args!("cannot open the preset: {error}"))
    })?;
    let located = |error: santoor_patch::SyntaxError| {
        Diagnostic::error(file, Some(error.span.line), error.message)
    };
    let (Preset { values, controllers }, errors) = preset::read(&text).map_err(located)?;
    cx.console.show(errors.into_iter().map(located).map(Report::Problem));
    let words =
        |name, numbers: [f64; 2]| vec![Value::Symbol(name), numbers[0].into(), numbers[1].into()];
    let values =
        values.into_iter().map(|(name, value)| (PARAMETER, words(name, [value, glide_ms])));
    Ok(values
        .chain(
            controllers.into_iter().map(|(name, source)| ("/santoor/learn", words(name, source))),
        )
        .collect())
}

impl Presets {
    pub fn new(patch: &Path, glide_ms: f64) -> Self {
        Self { folder: patch.with_file_name("presets"), glide_ms }
    }

    /// In alphabetical order.
    pub fn names(&self) -> Vec<String> {
        let files =
            self.folder.read_dir().into_iter().flatten().flatten().map(|entry| entry.path());
        let presets = files.filter(|file| file.extension() == Some(EXTENSION.as_ref()));
        let mut names =
            Vec::from_iter(presets.filter_map(|file| Some(file.file_stem()?.to_str()?.to_owned())));
        names.sort();
        names
    }

    /// The name may come from the network, so it must not lead out of the folder.
    fn file(&self, name: &str) -> Result<PathBuf, Diagnostic> {
        let name = name.strip_suffix(".preset").unwrap_or(name);
        let is_plain =
            name.chars().all(|letter| letter.is_alphanumeric() || " -_".contains(letter));
        if !is_plain || !(1..=MAX_NAME_LETTERS).contains(&name.chars().count()) {
            let message = format!(
                "a preset's name is 1 to {MAX_NAME_LETTERS} letters, digits, spaces, - and _"
            );
            return Err(Diagnostic::error(&self.folder, None, message));
        }
        Ok(self.folder.join(name).with_added_extension(EXTENSION))
    }

    fn load(
        &self,
        name: &str,
        glide_ms: Option<f64>,
        request: &Event,
        cx: &mut SessionContext,
    ) -> Result<(), Diagnostic> {
        for (address, words) in read(&self.file(name)?, glide_ms.unwrap_or(self.glide_ms), cx)? {
            cx.sender.send_at(request.frame, address, &words);
        }
        Ok(())
    }

    fn save(&self, name: &str, words: &[Value], cx: &mut SessionContext) -> Result<(), Diagnostic> {
        let (file, mut preset, mut seen) =
            (self.file(name)?, Preset::default(), rustc_hash::FxHashSet::default());
        for [name, value, number, channel] in
            words.as_chunks().0.iter().filter(|row| seen.insert(row[0].to_string()))
        {
            preset.values.extend(
                value
                    .as_number()
                    .filter(|value| value.is_finite())
                    .map(|value| (name.to_string(), value)),
            );
            let source = number.as_number().zip(channel.as_number());
            preset.controllers.extend(source.map(|source| (name.to_string(), source.into())));
        }
        std::fs::create_dir_all(&self.folder)
            .and_then(|()| files::write_file(&file, |output| write!(output, "{preset}")))
            .map_err(|error| {
                Diagnostic::error(&file, None, format_args!("cannot save the preset: {error}"))
            })?;
        cx.console.say(format_args!("saved {}", file.display()));
        Ok(())
    }
}

impl Service for Presets {
    fn on_request(&mut self, request: &Event, cx: &mut SessionContext) -> bool {
        let outcome = match (&*request.receiver, &request.message[..]) {
            (PRESET_VALUES, [name, words @ ..]) => self.save(&name.to_string(), words, cx),
            (LOAD, [name, glide @ ..]) => {
                self.load(&name.to_string(), glide.first().and_then(Value::as_number), request, cx)
            }
            (PROGRAM, [Value::Number(program)]) => {
                let number = |name: &str| {
                    name.split(|letter: char| !letter.is_ascii_digit()).next()?.parse().ok()
                };
                let name = self.names().into_iter().find(|name| number(name) == Some(*program));
                name.map_or(Ok(()), |name| self.load(&name, None, request, cx))
            }
            (LEARNED, [name, number, channel]) => {
                cx.console
                    .say(format_args!("`{name}` follows controller {number} on channel {channel}"));
                Ok(())
            }
            _ => return false,
        };
        cx.console.show(outcome.err().map(Report::Problem));
        true
    }
}
