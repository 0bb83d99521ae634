//! The receiver named `pd`.

use crate::prelude::*;

/// What a search folder counts as against the limit on lists.
const ATOMS_PER_FOLDER: usize = 1 << 12;

pub struct Host;

class! {
    /// The receiver named `pd`, which stands for the engine. Sound is on from the start.
    Host as "#pd" {
        new();
        inlets {
            /// Messages to `pd`.
            name: Hidden {
                /// Turns the computing of sound on or off. Clocks run either way.
                dsp(on: f32) => dsp,
                /// Asks for the behaviour of an older Pd, such as 0.45.
                compatibility(version: f32) => set_compatibility,
                /// Opens another patch, which plays beside this one.
                open(file: Symbol, folder: Symbol) => open,
                /// Searches another folder for the boxes that are made from now on.
                add-to-path(folder: Symbol) => add_to_path,
                /// Is refused: only the host ends the sound.
                quit() => refuse,
                /// Is refused too.
                exit() => refuse,
                /// Is refused too.
                verifyquit() => refuse,
                /// Makes an empty patch, to be filled by messages to `pd-FILE`.
                menunew(file: Symbol, folder: Symbol = Symbol::EMPTY) => make_patch,
                /// Does nothing, as in libpd.
                fast-forward() => ignore,
                /// Concerns Pd's editor, and does nothing.
                perf() => ignore,
                /// Does nothing either.
                set-tracing() => ignore,
                /// Only changes the colours of Pd's windows.
                colors() => ignore,
                /// Only starts or stops Pd's windows.
                vis() => ignore,
                /// Only closes windows in Pd.
                close-subwindows() => ignore,
                /// Only renews the list of devices in Pd's settings.
                rescan-audio() => ignore,
            }
        }
    }
}

fn path_of(cx: &NodeContext, file: Symbol, folder: Symbol) -> std::path::PathBuf {
    santoor_files::resolve(cx.scope().folder(), &cx.text(folder)).join(cx.text(file).as_str())
}

/// Pd's dialogs start a text with `+`, and spell some characters with another.
fn decoded(text: &str) -> String {
    let Some(mut rest) = text.strip_prefix('+').map(str::chars) else { return text.into() };
    let spelled = |code| match code {
        '_' => ' ',
        'c' => ',',
        's' => ';',
        'd' => '$',
        other => other,
    };
    std::iter::from_fn(|| {
        rest.next().and_then(|it| if it == '+' { rest.next().map(spelled) } else { Some(it) })
    })
    .collect()
}

impl Host {
    fn new(cx: &mut BuildContext) -> Self {
        cx.bind(cx.intern("pd"), 0);
        Self
    }

    fn dsp(&self, cx: &mut MessageContext, on: f32) {
        cx.world.set_dsp(on as i32 != 0);
    }

    fn set_compatibility(&self, cx: &mut MessageContext, version: f32) {
        cx.world.status.compatibility.set((0.5 + 100.0 * version) as u32);
        cx.world.wake_counters.count_all();
    }

    fn open(&self, cx: &mut MessageContext, file: Symbol, folder: Symbol) {
        let path = path_of(cx, file, folder);
        if let Err(error) = cx.open_patch(&path) {
            cx.error(format_args!("cannot open {}: {error}", path.display()));
        }
    }

    fn make_patch(&self, cx: &mut MessageContext, file: Symbol, folder: Symbol) {
        cx.world.loader.provide(&path_of(cx, file, folder), Default::default());
        self.open(cx, file, folder);
    }

    fn add_to_path(&self, cx: &mut MessageContext, folder: Symbol) {
        let folder = santoor_files::resolve(cx.scope().folder(), &decoded(&cx.text(folder)));
        let mut added = cx.world.loader.added_folders.borrow_mut();
        if !added.contains(&folder) && cx.may_hold(added.len() * ATOMS_PER_FOLDER) {
            added.push(folder);
        }
    }

    fn ignore(&self, _: &mut MessageContext) {}

    fn refuse(&self, cx: &mut MessageContext) {
        cx.warn("a patch cannot end the program, and plays on; use --seconds");
    }
}
