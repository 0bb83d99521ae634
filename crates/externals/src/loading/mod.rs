//! Turns the name in a box, or that of a library, into loaded code.

mod binary;
mod search;

use crate::abi::{CAtom, CMethod};
use crate::api::canvases;
use crate::boundary::send_by_name;
use crate::boxes;
use crate::frame::{self, Frame, Phase};
use crate::library::{self, Library, LoaderFunction};
use crate::lock::Locked;
use crate::patch_state::{self, PatchState};
use crate::{console, crash, host, symbols};
use santoor_files as files;
use santoor_patch::atom::Word;
use santoor_runtime::prelude::*;
use santoor_runtime::{Externals, NewObject, Precedence};
use std::collections::BTreeMap;
use std::ffi::{CStr, c_char, c_int, c_void};
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};
use std::ptr::null;
use std::sync::Arc;

/// Those of Pd's own externals for which santoor has only a substitute.
const SUBSTITUTES: [&str; 4] = ["bonk~", "fiddle~", "pique", "sigmund~"];

/// What the process has set up, by its real path and the last part of its name.
static SET_UP: Locked<BTreeMap<(PathBuf, String), Library>> = Locked::new(BTreeMap::new());

pub struct Loader;

impl Externals for Loader {
    fn standard_folders(&self) -> Vec<PathBuf> {
        search::standard_folders()
    }

    fn load_library(&self, cx: &NodeContext, name: &str) -> Result<(), String> {
        let missing = || {
            format!("cannot find the library `{name}`; install it, or add its folder with --path")
        };
        load(cx, name, Wanted::Library)?.then_some(()).ok_or_else(missing)
    }

    fn create(
        &self,
        cx: &mut BuildContext,
        name: &str,
        arguments: &[Atom],
        typed: &[Word],
    ) -> Option<NewObject> {
        let constructor = if cx.world.settings.externals {
            find_constructor(cx, name).transpose()?
        } else if cx.world.settings.libraries.is_empty() {
            Ok(patch_state::compiled_in(Symbol::of(name))?)
        } else {
            // A libpd host has loaded these itself.
            Ok(PatchState::of(cx).constructor(Symbol::of(name))?)
        };
        let patch = PatchState::of(cx);
        patch.substitute.take();
        let made = constructor.and_then(|constructor| {
            boxes::libraries_instance(cx, patch)?;
            boxes::make(cx, constructor, name, arguments, typed)
        });
        let Some(text) = patch.substitute.take().filter(|_| made.is_err()) else {
            return Some(made);
        };
        let instance = patch.libraries.get()?;
        let frame = Frame { cx: **cx, patch, instance, phase: Phase::Constructor };
        let words = std::iter::once(CAtom::of_symbol(text.selector)).chain(text.atoms);
        // SAFETY: a stored message holds no pointer.
        let atoms = frame.enter(|| Vec::from_iter(words.map(|it| unsafe { frame.atom(&it) })));
        cx.object(&atoms, typed)
    }

    fn send_to_canvas(&self, cx: &NodeContext, message: Message) -> bool {
        canvases::call_added_method(cx, message)
    }

    fn find(&self, cx: &NodeContext, name: &str) -> Option<PathBuf> {
        let folders = [cx.search_folders(), search::standard_folders()].concat();
        let scopes = cx.enclosing().filter_map(|canvas| canvas.scope.as_ref());
        let declared = scopes.flat_map(|scope| scope.libraries.borrow().clone());
        let names = Vec::from_iter(std::iter::once(name.to_owned()).chain(declared));
        let find =
            |name: &String| folders.iter().find_map(|folder| search::binary_in(folder, name));
        cx.world.offload(|| names.iter().find_map(find))
    }
}

#[derive(Clone, Copy, PartialEq)]
enum Wanted {
    Library,
    /// An abstraction in an earlier folder comes first.
    Class,
}

fn find_constructor(cx: &NodeContext, name: &str) -> Result<Option<CMethod>, String> {
    let (patch, symbol, own) =
        (PatchState::of(cx), Symbol::of(name), cx.world.registry.precedence(name));
    if patch.constructor(symbol).is_none()
        && (own != Some(Precedence::Class) || SUBSTITUTES.contains(&name))
    {
        match load(cx, name, Wanted::Class) {
            Err(reason) if own.is_some() => {
                cx.warn(format_args!("{reason}; santoor's own `{name}` plays instead"))
            }
            Err(reason) => return Err(reason),
            Ok(true) if own.is_none() && patch.constructor(symbol).is_none() => {
                return Err(format!(
                    "the library `{name}` has been loaded, but has no object of that name"
                ));
            }
            Ok(_) => {}
        }
    }
    Ok(patch.constructor(symbol))
}

/// False if no folder has it. As in Pd, each folder is tried with every loader before the next, and at last the
/// loaders are tried with no folder.
fn load(cx: &NodeContext, name: &str, wanted: Wanted) -> Result<bool, String> {
    let (patch, query) = (PatchState::of(cx), (cx.search_folders(), name.to_owned()));
    if patch.loaded.borrow().contains(name) {
        return Ok(true);
    }
    if wanted == Wanted::Class && patch.missed.borrow().contains(&query) {
        return Ok(false);
    }
    let (user, mut failure) = (&cx.scope().file, None);
    for folder in query.0.iter().map(|it| Some(it.as_path())).chain([None]) {
        let binary = folder
            .and_then(|folder| cx.world.offload(|| search::binary_in(folder, name)))
            .map(|file| from_binary(cx, &file, name));
        let binary = binary
            .and_then(|loaded| loaded.map_err(|reason| _ = failure.get_or_insert(reason)).ok());
        let by_loader =
            || patch.loaders().into_iter().find_map(|loader| from_loader(cx, loader, folder, name));
        patch.setup_error.take();
        if let Some(library) = binary.or_else(by_loader) {
            patch.add_library(&library);
            let declaration = |folder: &String| ["-path", folder].map(|it| Word::Symbol(it.into()));
            library.folders.iter().for_each(|folder| cx.declare(declaration(folder).into()));
            let own = library
                .constructors
                .iter()
                .rfind(|it| it.selector.text() == search::last_part(name));
            own.inspect(|constructor| patch.add_constructor(symbols::intern(name), **constructor));
            patch.loaded.borrow_mut().insert(name.into());
            return Ok(true);
        }
        failure = failure.or(patch.setup_error.take());
        let abstraction = || files::find_abstraction(&[folder?.into()], name, user);
        if wanted == Wanted::Class && cx.world.offload(abstraction).is_some() {
            failure.take().inspect(|reason| cx.warn(reason));
            break;
        }
    }
    if failure.is_none() {
        patch.missed.borrow_mut().insert(query);
    }
    failure.map_or(Ok(false), Err)
}

fn key(path: &Path, name: &str) -> (PathBuf, String) {
    (path.canonicalize().unwrap_or(path.into()), search::last_part(name).into())
}

fn from_binary(cx: &NodeContext, file: &Path, name: &str) -> Result<Library, String> {
    let opened = cx.world.offload(|| {
        let setup = binary::open(file, search::last_part(name))?;
        Ok::<_, String>((setup, key(file, name), binary::may_walk_canvases(file)))
    });
    let (setup, key, may_walk) =
        opened.map_err(|reason| format!("cannot load {}: {reason}", file.display()))?;
    let folder = std::path::absolute(file.parent().unwrap_or(file).join(".")).unwrap_or_default();
    let made = set_up_once(cx, key, || {
        let outer =
            library::FOLDER.with(|it| it.replace(symbols::intern(folder.as_os_str().as_bytes())));
        // SAFETY: the user has allowed this binary to run.
        unsafe { setup() };
        library::FOLDER.with(|it| *it = outer);
        true
    });
    made.map(|library| Library { may_walk, ..library }).ok_or_else(|| "the patch is full".into())
}

fn from_loader(
    cx: &NodeContext,
    loader: LoaderFunction,
    folder: Option<&Path>,
    name: &str,
) -> Option<Library> {
    let folder = folder.map(|it| std::path::absolute(it.join("."))).transpose().ok()?;
    let in_c = |it: &PathBuf| symbols::intern(it.as_os_str().as_bytes()).name;
    let (name_in_c, folder_in_c) = (symbols::intern(name), folder.as_ref().map_or(null(), in_c));
    // SAFETY: its library has registered it as a loader.
    set_up_once(cx, (folder.unwrap_or_default(), name.into()), || unsafe {
        loader(canvases::canvas_getcurrent(), name_in_c.name, folder_in_c) != 0
    })
}

/// `None` if `set_up` finds nothing.
fn set_up_once(
    cx: &NodeContext,
    key: (PathBuf, String),
    set_up: impl FnOnce() -> bool,
) -> Option<Library> {
    let patch = PatchState::of(cx);
    let instance: &Arc<_> = boxes::libraries_instance(cx, patch).ok()?;
    Frame { cx: *cx, patch, instance, phase: Phase::Setup }.enter(|| {
        let known = SET_UP.with(|all| all.get(&key).cloned());
        for (name, message) in known.iter().flat_map(|library| &library.messages) {
            let frame = Frame { cx: *cx, patch, instance, phase: Phase::Method };
            // SAFETY: a stored message holds no pointer.
            frame.enter(|| unsafe { send_by_name(name, message.selector, &message.atoms) });
        }
        known.or_else(|| {
            let mut is_found = false;
            let glist = canvases::glist_of(cx, patch);
            let declared = glist.declared_paths().len();
            let mut library =
                crash::attribute_to(&format!("{} in {}", key.1, key.0.display()), || {
                    library::record(|| is_found = canvases::with_current(&glist, set_up))
                });
            library.folders.extend(glist.declared_paths().into_iter().skip(declared));
            is_found.then(|| {
                SET_UP.with(|all| all.insert(key, library.clone()));
                library
            })
        })
    })
}

/// For an external that loads another, or for a libpd host. 0 if that fails.
pub unsafe extern "C" fn sys_load_lib(_canvas: *mut c_void, name: *const c_char) -> c_int {
    let name = CStr::from_ptr(name).to_string_lossy();
    let loaded =
        frame::with(|frame| Loader.load_library(&frame.cx, &name).map_err(console::error).is_ok());
    loaded.or_else(|| Some(host::caller()?.load_library(&name))).unwrap_or(false).into()
}
