//! The functions of `[file]` that look at the disk, and those that change it.

use super::{CALL_WORK, WorkingFolder, full_path, symbol, verbosity};
use santoor_files as files;
use santoor_runtime::prelude::*;
use std::path::Path;
use std::{fs, io};

pub(super) fn report_failure(cx: &mut MessageContext, is_verbose: bool, error: &io::Error) {
    if is_verbose {
        cx.error(error);
    }
    cx.send_bang(1);
}

pub struct Query {
    function: &'static str,
    is_verbose: Cell<bool>,
}

class! {
    /// Asks about a file. `size`, `isfile` and `isdirectory` give a number, and `stat` a message for
    /// each fact. `which` looks along the search path and `glob` matches a pattern: both give a path,
    /// and 1 for a folder. `patchpath` gives a path beside the patch. `cwd` gives or moves the folder
    /// that relative paths start from.
    Query as "file stat" | "file size" | "file isfile" | "file isdirectory" | "file which" | "file glob" | "file patchpath" | "file cwd" {
        new(flags: &[Atom]);
        inlets {
            /// The question.
            path {
                /// A path, then for `which` and `patchpath` how many abstractions further out to start.
                list(path_and_level: &[Atom]) => ask,
                /// Whether to report failures as errors too.
                verbose(on: f32) => set_verbose,
            }
        }
        outlets {
            /// The answer.
            answer,
            /// A bang on failure. From `which`, the name that was not found.
            failed,
        }
    }
}

fn send_found(cx: &mut MessageContext, path: &Path) {
    cx.send_list(0, &[symbol(cx, path).into(), f32::from(path.is_dir()).into()]);
}

fn send_facts(cx: &mut MessageContext, path: &Path) -> io::Result<()> {
    let facts = fs::metadata(path)?;
    let mut say =
        |name: &str, value: f64| cx.send(0, Message::Other(cx.intern(name), &[Atom::Float(value)]));
    say("size", if facts.is_file() { facts.len() as f64 } else { 0.0 });
    say("readable", (facts.is_dir() || facts.is_file() && fs::File::open(path).is_ok()).into());
    say("writable", (!facts.permissions().readonly()).into());
    say("isfile", facts.is_file().into());
    say("isdirectory", facts.is_dir().into());
    say("issymlink", path.is_symlink().into());
    #[cfg(unix)]
    {
        use std::os::unix::fs::MetadataExt;
        say("uid", facts.uid().into());
        say("gid", facts.gid().into());
        say("permissions", (facts.mode() & 0o777).into());
    }
    let kind = if facts.is_dir() {
        "directory"
    } else if facts.is_file() {
        "file"
    } else {
        "unknown"
    };
    cx.send(0, Message::Other(cx.intern("type"), &[cx.intern(kind).into()]));
    Ok(())
}

fn send_matches(cx: &mut MessageContext, pattern: Symbol) -> io::Result<()> {
    let (text, base) = (cx.text(pattern), full_path(cx, Symbol::EMPTY));
    let escaped_base = glob::Pattern::escape(&base.to_string_lossy());
    // In Pd `**` is no more than `*`, and here it would walk the whole disk.
    let mut pattern =
        files::resolve(Path::new(&escaped_base), &text).to_string_lossy().into_owned();
    while pattern.contains("**") {
        pattern = pattern.replace("**", "*");
    }
    let options =
        glob::MatchOptions { require_literal_leading_dot: true, ..glob::MatchOptions::new() };
    let found = glob::glob_with(&pattern, options).map_err(io::Error::other)?.flatten();
    let found = Vec::from_iter(found.take_while(|_| cx.spend(CALL_WORK)));
    for path in &found {
        let shown = path.strip_prefix(&base).ok().filter(|_| !text.starts_with(['/', '~']));
        cx.send_list(
            0,
            &[symbol(cx, shown.unwrap_or(path)).into(), f32::from(path.is_dir()).into()],
        );
    }
    if found.is_empty() { Err(io::Error::other(format!("nothing matches {text}"))) } else { Ok(()) }
}

impl Query {
    fn new(cx: &mut BuildContext, flags: &[Atom]) -> Self {
        Self { function: cx.name, is_verbose: verbosity(flags) }
    }

    fn set_verbose(&self, _: &mut MessageContext, on: f32) {
        self.is_verbose.set(on != 0.0);
    }

    fn ask(&self, cx: &mut MessageContext, arguments: &[Atom]) {
        let name = arguments.first().and_then(|name| name.symbol()).unwrap_or_default();
        let level = arguments.last().and_then(|level| level.float()).unwrap_or(0.0);
        if cx.spend(CALL_WORK)
            && let Err(error) = self.answer(cx, name, level as usize)
        {
            report_failure(cx, self.is_verbose.get(), &error);
        }
    }

    fn answer(&self, cx: &mut MessageContext, name: Symbol, level: usize) -> io::Result<()> {
        let path = full_path(cx, name);
        match self.function {
            "file size" => cx.send_float(
                0,
                fs::metadata(path).map(|it| if it.is_file() { it.len() } else { 0 })? as f64,
            ),
            "file isfile" => cx.send_float(0, fs::metadata(path)?.is_file()),
            "file isdirectory" => cx.send_float(0, fs::metadata(path)?.is_dir()),
            "file stat" => send_facts(cx, &path)?,
            "file glob" => send_matches(cx, name)?,
            "file patchpath" => {
                let path = files::resolve(&cx.scope_above(level).full_folder(), &cx.text(name));
                cx.send_symbol(0, symbol(cx, &path));
            }
            "file which" => {
                let folders = if level == 0 {
                    cx.search_folders()
                } else {
                    vec![cx.scope_above(level).full_folder()]
                };
                match files::find(&folders, &cx.text(name)) {
                    Some(found) => send_found(cx, &std::path::absolute(found)?),
                    None => cx.send_symbol(1, name),
                }
            }
            _ => {
                let folder = path.join(".").canonicalize()?;
                let shown = symbol(cx, &folder);
                cx.singleton::<WorkingFolder>().0.replace(folder);
                cx.send_symbol(0, shown);
            }
        }
        Ok(())
    }
}

pub struct Change {
    function: &'static str,
    is_verbose: Cell<bool>,
}

class! {
    /// Makes a folder, or deletes, copies or moves a file. It may do so only where the patch may write.
    Change as "file mkdir" | "file delete" | "file copy" | "file move" {
        new(flags: &[Atom]);
        inlets {
            /// What to change.
            path {
                /// A path, and for `copy` and `move` where it goes.
                list(paths: &[Atom]) => change,
                /// Deletes a folder with all that is in it.
                recursive(path: Symbol) => delete_all,
                /// Whether to report failures as errors too.
                verbose(on: f32) => set_verbose,
                /// Does nothing: what is made gets the usual permissions.
                creationmode() => ignore,
            }
        }
        outlets {
            /// The paths, once it is done.
            done,
            /// A bang on failure.
            failed,
        }
    }
}

impl Change {
    fn new(cx: &mut BuildContext, flags: &[Atom]) -> Self {
        Self { function: cx.name, is_verbose: verbosity(flags) }
    }

    fn set_verbose(&self, _: &mut MessageContext, on: f32) {
        self.is_verbose.set(on != 0.0);
    }

    fn ignore(&self, _: &mut MessageContext) {}

    fn delete_all(&self, cx: &mut MessageContext, name: Symbol) {
        self.attempt(cx, &[name.into()], true);
    }

    fn change(&self, cx: &mut MessageContext, names: &[Atom]) {
        self.attempt(cx, names, false);
    }

    fn attempt(&self, cx: &mut MessageContext, names: &[Atom], is_recursive: bool) {
        if cx.world.suppresses_side_effects() || !cx.spend(CALL_WORK) {
            return;
        }
        match self.act(cx, names, is_recursive) {
            Ok(()) => cx.send_list(0, names),
            Err(error) => report_failure(cx, self.is_verbose.get(), &error),
        }
    }

    fn act(&self, cx: &NodeContext, names: &[Atom], is_recursive: bool) -> io::Result<()> {
        let path = |index: usize| {
            let name = names.get(index).and_then(|name| name.symbol());
            name.map(|name| full_path(cx, name))
                .ok_or_else(|| io::Error::other("a path is missing"))
        };
        let allowed =
            |path: &Path| cx.may_write(path).then_some(()).ok_or(io::ErrorKind::PermissionDenied);
        let first = path(0)?;
        if self.function != "file copy" {
            allowed(&first)?;
        }
        match self.function {
            "file mkdir" => fs::create_dir_all(first),
            "file delete" if first.is_symlink() || !first.is_dir() => fs::remove_file(first),
            "file delete" if is_recursive => fs::remove_dir_all(first),
            "file delete" => fs::remove_dir(first),
            _ => {
                let mut second = path(1)?;
                second.extend(first.file_name().filter(|_| second.is_dir()));
                allowed(&second)?;
                if self.function == "file move" {
                    return fs::rename(first, second);
                }
                let mut source = super::handle::open_plain(&first, fs::File::options().read(true))?;
                files::write_file(&second, |output| io::copy(&mut source, output).map(drop))
            }
        }
    }
}
