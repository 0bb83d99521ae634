//! Carries out `#include` and `#define`, and hands on the headers and opcodes that result.

use super::paths::Finder;
use super::report::{Place, Report, quote};
use super::tokens::{Token, is_in_name, tokens};
use crate::text::read_text;
use crate::vfs;
use rustc_hash::FxHashMap;
use std::collections::BTreeSet;
use std::ops::ControlFlow;
use std::path::{Path, PathBuf};
use std::rc::Rc;

const MAX_DEPTH: usize = 32;
const MAX_WATCHED_INCLUDES: usize = 4096;
const MAX_DEFINITIONS: usize = 10_000;
const MAX_VARIABLE_BYTES: usize = 128;
const MAX_VALUE_BYTES: usize = 4096;
/// Of all the text, with each file and variable counted as often as it is used.
const MAX_BYTES: usize = 64 << 20;
/// What looking for a file counts as, so that empty files cannot be included without end.
const INCLUDE_BYTES: usize = 1024;

/// Names are in lower case.
pub enum Item<'a> {
    Header(&'a str),
    Opcode(&'a str, &'a str),
}

pub type Sink<'a> = dyn FnMut(Item, &Place, &mut Report) -> ControlFlow<()> + 'a;

pub struct Preprocessor<'a> {
    /// That of the main file, where every path starts.
    folder: &'a Path,
    finder: &'a mut Finder,
    /// Gets the path of each file to include.
    include_paths: &'a mut BTreeSet<PathBuf>,
    report: &'a mut Report,
    sink: &'a mut Sink<'a>,
    definitions: FxHashMap<String, String>,
    /// By their real paths.
    texts: FxHashMap<PathBuf, Rc<str>>,
    open: Vec<PathBuf>,
    bytes: usize,
}

impl<'a> Preprocessor<'a> {
    /// Returns the files that it read, by their real paths.
    pub fn run(
        path: &'a Path,
        finder: &'a mut Finder,
        include_paths: &'a mut BTreeSet<PathBuf>,
        report: &'a mut Report,
        sink: &'a mut Sink<'a>,
    ) -> FxHashMap<PathBuf, Rc<str>> {
        let folder = path.parent().unwrap_or(path);
        let (definitions, texts, open, bytes) = Default::default();
        let mut this =
            Self { folder, finder, include_paths, report, sink, definitions, texts, open, bytes };
        let _ = this.read(path, &Place { file: path.into(), line: 1 });
        this.texts
    }

    fn spend(&mut self, bytes: usize, place: &Place) -> ControlFlow<()> {
        self.bytes += bytes;
        if self.bytes <= MAX_BYTES {
            return ControlFlow::Continue(());
        }
        let reason =
            format_args!("the instrument's text is over the limit of {} MiB", MAX_BYTES >> 20);
        self.report.give_up(place, reason);
        ControlFlow::Break(())
    }

    fn open(&mut self, path: &Path) -> std::io::Result<Rc<str>> {
        let real = vfs::real_path(path)?;
        if self.open.contains(&real) {
            return Err(std::io::Error::other("it includes itself"));
        }
        if self.open.len() == MAX_DEPTH {
            return Err(std::io::Error::other(format!("it is over {MAX_DEPTH} includes deep")));
        }
        let text = match self.texts.get(&real) {
            Some(text) => text.clone(),
            None => read_text(path)?.into(),
        };
        self.texts.insert(real.clone(), text.clone());
        self.open.push(real);
        Ok(text)
    }

    fn read(&mut self, path: &Path, from: &Place) -> ControlFlow<()> {
        match self.open(path) {
            Ok(text) => {
                self.spend(text.len(), from)?;
                let file = Rc::<Path>::from(path);
                for (line, token) in tokens(&text) {
                    self.take(token, &Place { file: file.clone(), line })?;
                }
                self.open.pop();
            }
            Err(error) => {
                // The attempt may have read as much as a text may hold.
                let tried = vfs::version(path).map_or(0, |version| version.bytes);
                let name = path.file_name().unwrap_or_default().display();
                self.report.error(from, format_args!("cannot read `{name}`: {error}"));
                self.spend(tried.min(MAX_BYTES as u64 / 4) as usize, from)?;
            }
        }
        ControlFlow::Continue(())
    }

    /// Of two variables whose names begin alike, the longer is meant. Unknown ones stay as they are.
    fn substitute(&mut self, mut text: &str, place: &Place) -> ControlFlow<(), String> {
        let mut result = String::new();
        while let Some(start) = text.find('$').filter(|_| result.len() <= MAX_VALUE_BYTES) {
            let (before, rest) = text.split_at(start);
            let letters = rest[1..].chars().take_while(|&it| it != '$' && is_in_name(it));
            let mut names = (2..letters.take(MAX_VARIABLE_BYTES).count() + 2).map(|it| &rest[..it]);
            let name = names.rfind(|name| self.definitions.contains_key(*name)).unwrap_or("$");
            result.extend([before, self.definitions.get(name).map_or(name, String::as_str)]);
            text = &rest[name.len()..];
        }
        self.spend(result.len(), place)?;
        result += text;
        result.truncate(result.floor_char_boundary(MAX_VALUE_BYTES));
        ControlFlow::Continue(result)
    }

    fn take(&mut self, token: Token, place: &Place) -> ControlFlow<()> {
        match token {
            Token::Header(name) => {
                let name = self.substitute(name, place)?.to_ascii_lowercase();
                (self.sink)(Item::Header(&name), place, self.report)?;
            }
            Token::Opcode(name, value) => {
                let name = self.substitute(name, place)?.to_ascii_lowercase();
                let value = self.substitute(value, place)?;
                (self.sink)(Item::Opcode(&name, &value), place, self.report)?;
            }
            Token::Definition(name, _) if !name.starts_with('$') || name.len() == 1 => {
                let message = format_args!("write `#define $NAME VALUE`, with the dollar sign");
                self.report.error(place, message);
            }
            Token::Definition(name, value) => {
                let value = self.substitute(value, place)?;
                self.definitions.insert(name.into(), value);
                if self.definitions.len() > MAX_DEFINITIONS {
                    self.report
                        .give_up(place, format_args!("it has over {MAX_DEFINITIONS} variables"));
                    return ControlFlow::Break(());
                }
            }
            Token::Include(name) => {
                let name = self.substitute(name, place)?;
                self.spend(INCLUDE_BYTES, place)?;
                let found = self.finder.find(self.folder, &name);
                if self.include_paths.len() < MAX_WATCHED_INCLUDES {
                    let written = || self.folder.join(name.replace('\\', "/"));
                    self.include_paths.insert(found.clone().unwrap_or_else(written));
                }
                match found {
                    Some(path) => self.read(&path, place)?,
                    None => {
                        let message = format!("cannot find `{}` to include it", quote(&name));
                        self.report.error(place, message);
                    }
                }
            }
            Token::Variable(name) => {
                for (_, token) in tokens(&self.substitute(name, place)?) {
                    match token {
                        Token::Variable(name) => self.take(Token::Stray(name), place)?,
                        token => self.take(token, place)?,
                    }
                }
            }
            Token::Stray(words) => {
                let message = format!("`{}` is no header or opcode, and is left out", quote(words));
                self.report.error(place, message);
            }
        }
        ControlFlow::Continue(())
    }
}
