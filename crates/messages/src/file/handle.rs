//! Reading and writing a file byte by byte.

use super::common::{CALL_WORK, full_path, open_regular, report_failure, verbosity};
use crate::fudi::{byte, push_bytes};
use santoor_platform::fs::{File, OpenMode};
use santoor_runtime::prelude::*;
use std::io::{self, Read, Seek, SeekFrom, Write};

/// What a read, write or seek counts as, so that an endless loop of them is cut off within a minute.
const TRANSFER_WORK: usize = 50;

/// The open file, and whether it is open for writing.
type Slot = StateCell<Option<(File, bool)>>;

pub struct FileDefine {
    slot: Slot,
}

class! {
    /// Lets the `[file handle]` boxes of this name share one open file.
    FileDefine as "file define" {
        new(name: Symbol = Symbol::EMPTY);
        inlets {
            /// Its name, which takes no messages.
            name: Hidden {}
        }
        hooks { shared: slot }
    }
}

impl FileDefine {
    fn new(cx: &mut BuildContext, name: Symbol) -> Self {
        cx.bind(name, 0);
        Self { slot: Slot::default() }
    }
}

pub struct FileHandle {
    own: Slot,
    name: Cell<Symbol>,
    is_verbose: Cell<bool>,
}

class! {
    /// Reads and writes a file as lists of bytes. An argument names a `[file define]` to share.
    FileHandle as "file handle" | "file" {
        new(flags_and_name: &[Atom]);
        inlets {
            /// What to do.
            control {
                /// Opens a file to read, or with `w` to write, `a` to append, or `c` to start afresh.
                open(path: Symbol, mode: Option<Symbol>) => open,
                /// Reads this many bytes, or writes these.
                list(count_or_bytes: &[Atom]) => transfer,
                /// Moves from the `start`, the `end` or the `current` place, and reports where it is.
                seek(offset: Option<f32>, from: Option<Symbol>) => seek,
                /// Closes the file.
                close() => close,
                /// Whether to report failures as errors too.
                verbose(on: f32) => set_verbose,
                /// Does nothing: what is made gets the usual permissions.
                creationmode() => ignore,
            }
            /// Which file to share.
            shared {
                /// The name of a `[file define]`.
                symbol(name: Symbol) => name.set,
            }
        }
        outlets {
            /// What was read.
            bytes,
            /// `seek PLACE`, or a bang on failure and at the end, after which the file is closed.
            news,
        }
        hooks { retire: close }
    }
}

fn not_open() -> io::Error {
    io::Error::other("no file is open")
}

impl FileHandle {
    fn new(cx: &mut BuildContext, arguments: &[Atom]) -> Self {
        let last = arguments.last().and_then(|last| last.symbol());
        let name = last.filter(|&name| !cx.text(name).starts_with('-')).unwrap_or_default();
        Self { own: Slot::default(), name: name.into(), is_verbose: verbosity(arguments) }
    }

    fn slot<'a>(&'a self, cx: &NodeContext<'a>) -> &'a Slot {
        cx.find::<Slot>(self.name.get()).map_or(&self.own, |(_, slot)| slot)
    }

    fn set_verbose(&self, _: &mut MessageContext, on: f32) {
        self.is_verbose.set(on != 0.0);
    }

    fn ignore(&self, _: &mut MessageContext) {}

    fn close(&self, cx: &NodeContext) {
        self.replace(cx, None);
    }

    fn replace(&self, cx: &NodeContext, file: Option<(File, bool)>) {
        let old = std::mem::replace(&mut *self.slot(cx).edit(cx), file);
        if old.is_some() {
            cx.world.offload(|| drop(old));
        }
    }

    fn fail(&self, cx: &mut MessageContext, error: &io::Error) {
        self.close(cx);
        report_failure(cx, self.is_verbose.get(), error);
    }

    fn open(&self, cx: &mut MessageContext, name: Symbol, mode: Option<Symbol>) {
        let (path, mode) = (full_path(cx, name), cx.text(mode.unwrap_or_default()));
        let mode = match mode.chars().next() {
            Some('w') => OpenMode::Overwrite,
            Some('a') => OpenMode::Append,
            Some('c') => OpenMode::Truncate,
            _ => OpenMode::Read,
        };
        let writes = mode != OpenMode::Read;
        if !cx.spend(CALL_WORK) || writes && cx.world.suppresses_side_effects() {
            return;
        }
        let opened = match writes && !cx.may_write(&path) {
            true => Err(io::ErrorKind::PermissionDenied.into()),
            false => cx.world.offload(|| open_regular(&path, mode)),
        };
        match opened {
            Ok(file) => self.replace(cx, Some((file, writes))),
            Err(error) => self.fail(cx, &error),
        }
    }

    fn transfer(&self, cx: &mut MessageContext, atoms: &[Atom]) {
        let count = atoms.first().and_then(|count| count.float()).unwrap_or(0.0) as usize;
        if !cx.spend(TRANSFER_WORK) {
            return;
        }
        let mut list = cx.list();
        let result = match (&mut *self.slot(cx).edit(cx), &mut *list) {
            (Some((file, true)), _) => {
                cx.world.offload(|| file.write_all(&Vec::from_iter(atoms.iter().map(byte))))
            }
            (Some((file, false)), list) if cx.may_hold(count) => cx.world.offload(|| {
                let mut read = Vec::new();
                let result = file.take(count as u64).read_to_end(&mut read);
                push_bytes(list, &read);
                if result? == 0 { Err(io::ErrorKind::UnexpectedEof.into()) } else { Ok(()) }
            }),
            _ => Err(not_open()),
        };
        match result {
            Ok(()) if list.is_empty() => {}
            Ok(()) => cx.send_list(0, &list),
            Err(error) => self.fail(cx, &error),
        }
    }

    fn seek(&self, cx: &mut MessageContext, offset: Option<f32>, from: Option<Symbol>) {
        let place = match (
            offset.map(|offset| offset as i64),
            cx.text(from.unwrap_or_default()).as_str(),
        ) {
            (None, _) => SeekFrom::Current(0),
            (Some(offset), "end") => SeekFrom::End(offset),
            (Some(offset), "cur" | "current" | "relative") => SeekFrom::Current(offset),
            (Some(offset), _) => SeekFrom::Start(offset.max(0) as u64),
        };
        let reached = self.slot(cx).edit(cx).as_mut().and_then(|(file, _)| {
            cx.spend(TRANSFER_WORK).then(|| cx.world.offload(|| file.seek(place).ok()))?
        });
        let reached = Atom::Float(reached.map_or(-1.0, |place| place as f64));
        cx.send(1, Message::Other(cx.intern("seek"), &[reached]));
    }
}
