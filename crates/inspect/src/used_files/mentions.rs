//! Words that may be the name of a file, though no box is known to get them. Such a name may pass through
//! `[route]` or `[list]`, or stand in a timeline.

use super::folders::{self, Pattern};
use super::inventory::{Inventory, Role};
use santoor_files::{self as files, sound};
use santoor_patch::Format;
use santoor_patch::atom::Word;
use santoor_patch::lexer::Lexer;
use std::collections::BTreeSet;
use std::path::{Path, PathBuf};

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub enum Name {
    File(String),
    /// It follows the word `folder`.
    Folder(String),
    /// It follows `obj X Y`, which makes a box.
    Object(String),
    Files(Pattern),
    Folders(Pattern),
}

#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
pub struct Mention {
    pub file: PathBuf,
    pub line: u32,
    pub name: Name,
    pub folders: Vec<PathBuf>,
}

#[derive(Default)]
pub struct Mentions {
    waiting: BTreeSet<Mention>,
    missing: Vec<Mention>,
    /// Where a name may be looked for, besides where it stands: the folders of the boxes that may get any name.
    pub reader_folders: BTreeSet<Vec<PathBuf>>,
    /// Whether one of those boxes needs every sample as it is.
    pub needs_exact_sounds: bool,
    /// Names that are known to be read or written, and need no guess.
    pub known: BTreeSet<String>,
}

fn has_extension(name: &str) -> bool {
    let is_plain = |ending: &str| {
        ending.chars().all(char::is_alphanumeric) && ending.contains(char::is_alphabetic)
    };
    name.rsplit_once('.').is_some_and(|(_, ending)| is_plain(ending))
}

/// What the last word of a message's start may name.
fn name_at_end(words: &[Word]) -> Option<Name> {
    let is = |word: &Word, text| word.symbol() == Some(text);
    Some(match words {
        [.., obj, _, _, Word::Symbol(name)] if is(obj, "obj") => Name::Object(name.clone()),
        [.., key, Word::Symbol(name)] if is(key, "folder") => Name::Folder(name.clone()),
        [.., key, Word::DollarSymbol(name)] if is(key, "folder") => {
            Name::Folders(Some(Pattern::with_dollars(name)).filter(|it| !it.is_open())?)
        }
        [.., key, Word::Symbol(name), Word::Symbol(folder)]
            if is(key, "open") && Format::of(name.as_ref()).is_some() =>
        {
            Name::File(format!("{folder}/{name}"))
        }
        [.., key, Word::Symbol(name)]
            if name.contains('%') && (is(key, "makefilename") || is(key, "set")) =>
        {
            Name::Files(Some(Pattern::with_percents(name)).filter(|it| has_extension(it.ending()))?)
        }
        [.., Word::Symbol(name)] if has_extension(name) => Name::File(name.clone()),
        [.., Word::DollarSymbol(name)] if has_extension(name) => {
            Name::Files(Pattern::with_dollars(name))
        }
        _ => return None,
    })
}

impl Mentions {
    /// Takes the words of a box, or of a line of text.
    pub fn add(
        &mut self,
        words: &[Word],
        file: &Path,
        line: u32,
        folders: impl Fn() -> Vec<PathBuf>,
    ) {
        for message in words.split(|word| matches!(word, Word::Semicolon | Word::Comma)) {
            let is_write = |word: &Word| word.symbol() == Some("write");
            let read = message.iter().position(is_write).unwrap_or(message.len());
            for name in (1..=read).filter_map(|end| name_at_end(&message[..end])) {
                self.waiting.insert(Mention { file: file.into(), line, name, folders: folders() });
            }
        }
    }

    fn role_of(&self, path: &Path) -> Role {
        match Role::of(path) {
            Role::Sound if self.needs_exact_sounds => Role::ExactSound,
            role => role,
        }
    }

    /// Adds a file, or all that is under a folder.
    pub fn include(&self, path: &Path, inventory: &mut Inventory) {
        let files = match path.is_dir() {
            true => folders::walk(path, folders::MAX_DEPTH, &mut inventory.diagnostics),
            false => vec![path.into()],
        };
        inventory.add_instruments(&files);
        files.iter().for_each(|file| self.add_file(file, &[], inventory));
    }

    /// A use that is known says more than a guess.
    fn add_file(&self, path: &Path, folders: &[PathBuf], inventory: &mut Inventory) {
        if !inventory.files.contains_key(path) && !files::pack::is_pack(path) {
            inventory.add_file(path, self.role_of(path), folders);
        }
    }

    /// Follows all mentions, up to a patch that has yet to be built. It gives that, and folders for it to search.
    pub fn next_patch(&mut self, inventory: &mut Inventory) -> Option<(PathBuf, Vec<PathBuf>)> {
        loop {
            if let Some((file, folders)) = inventory.unread.pop() {
                if Format::of(&file).is_none() {
                    self.read_text(&file, &folders);
                } else if !inventory.patches.contains(&file) {
                    return Some((file, folders));
                }
            } else {
                let mention = self.waiting.pop_first()?;
                self.follow(mention, inventory);
            }
        }
    }

    fn read_text(&mut self, file: &Path, folders: &[PathBuf]) {
        let text = files::read_text(file).unwrap_or_default();
        let folders = || [folders, &[file.with_file_name("")]].concat();
        let words = Vec::from_iter(Lexer::new(&text));
        for line in words.chunk_by(|one, next| one.1.line == next.1.line) {
            let is_comment = |word: &Word| word.symbol().is_some_and(|it| it.starts_with('#'));
            let words = line.iter().map(|(word, _)| word.clone()).take_while(|it| !is_comment(it));
            self.add(&Vec::from_iter(words), file, line[0].1.line, folders);
        }
    }

    fn follow(&mut self, mention: Mention, inventory: &mut Inventory) {
        let Mention { file, line, name, folders } = &mention;
        let searches = || std::iter::once(folders).chain(&self.reader_folders);
        match name {
            Name::File(name)
            | Name::Folder(name)
            | Name::Files(Pattern { written: name, .. })
            | Name::Folders(Pattern { written: name, .. })
                if self.known.contains(name) && inventory.patches.contains(file) => {}
            Name::File(name) => {
                let found = Vec::from_iter(searches().filter_map(|it| files::find_file(it, name)));
                found.iter().for_each(|path| self.add_file(path, folders, inventory));
                if found.is_empty() {
                    self.missing.push(mention);
                }
            }
            Name::Folder(name) => {
                let found = searches().filter_map(|folders| files::find(folders, name));
                found.for_each(|path| inventory.add_banks(&path));
            }
            Name::Object(name) => {
                if let Some(path) = files::find_abstraction(folders, name, file)
                    && inventory.insert(&path, Role::Text)
                {
                    inventory.unread.push((path, folders.clone()));
                }
            }
            Name::Files(pattern) | Name::Folders(pattern) => {
                let (is_folder, mut found) = (matches!(name, Name::Folders(_)), BTreeSet::new());
                for folder in BTreeSet::from_iter(searches().flatten()) {
                    found.extend(pattern.matches(folder, is_folder, &mut inventory.diagnostics));
                }
                for path in &found {
                    match is_folder {
                        true => inventory.add_banks(path),
                        false => self.add_file(path, folders, inventory),
                    }
                }
                if !found.is_empty() {
                    inventory.warn(file, *line, describe_matches(pattern, found.len()));
                }
            }
        }
    }

    /// Only for the names of sounds and patches that no file in the inventory, and no error, accounts for.
    pub fn warn_of_missing(self, inventory: &mut Inventory) {
        let names = inventory.files.keys().filter_map(|path| path.file_name());
        let names = BTreeSet::from_iter(names.map(|name| name.to_owned()));
        let errors = Vec::from_iter(inventory.diagnostics.iter().map(|it| it.to_string())).concat();
        for Mention { file, line, name, .. } in self.missing {
            let Name::File(name) = name else { continue };
            let path = Path::new(&name);
            if (sound::has_extension(path)
                || Format::of(path).is_some() && !name.starts_with("pd-"))
                && !path.file_name().is_some_and(|name| names.contains(name))
                && !errors.contains(&name)
            {
                inventory.warn(&file, line, format_args!("there is no file {name} to pack"));
            }
        }
    }
}

pub fn describe_matches(pattern: &Pattern, count: usize) -> String {
    let packed = match count {
        _ if pattern.is_open() => "so the file is not known".into(),
        0 => "and nothing fits it".into(),
        1 => "so the one match is packed".into(),
        _ => format!("so all {count} matches are packed"),
    };
    let name = &pattern.written;
    format!("the name {name} is made while the patch plays, {packed}; add others with --include")
}
