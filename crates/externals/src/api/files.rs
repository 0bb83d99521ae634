//! Finding files as Pd does, and reading and writing a binbuf's file.

use super::binbufs::{self, Binbuf};
use super::memory::copy_text;
use super::{canvases, globals};
use crate::console;
use crate::glist::Glist;
use santoor_files::{self as files, vfs};
use std::ffi::{CStr, CString, OsStr, c_char, c_int, c_uint, c_void};
use std::os::fd::IntoRawFd;
use std::os::unix::ffi::OsStrExt;
use std::path::{Path, PathBuf};

const FAILED: c_int = 1;
const NO_DESCRIPTOR: c_int = -1;

unsafe fn bytes<'a>(text: *const c_char) -> &'a [u8] {
    if text.is_null() { b"" } else { CStr::from_ptr(text).to_bytes() }
}

unsafe fn path<'a>(text: *const c_char) -> &'a Path {
    OsStr::from_bytes(bytes(text)).as_ref()
}

/// As in Pd, `~/` is the user's home.
fn join(folder: &Path, name: &Path) -> PathBuf {
    let full = if name.starts_with("~") { name.into() } else { folder.join(name) };
    full.to_str().map(|text| files::resolve(Path::new(""), text)).unwrap_or(full)
}

/// A canvas that has no external of its own does not know its declared paths, so it takes the running box's.
unsafe fn folders_of(glist: *const Glist) -> Vec<PathBuf> {
    let Some(glist) = canvases::or_current(glist) else { return folders_from(c".".as_ptr()) };
    let mut folders = glist.search_folders.borrow().clone();
    if folders.is_empty() {
        folders = folders_from(glist.folder.name);
        canvases::or_current(std::ptr::null())
            .inspect(|it| folders.extend_from_slice(&it.search_folders.borrow()));
    }
    folders
}

unsafe fn folders_from(first: *const c_char) -> Vec<PathBuf> {
    std::iter::once(path(first).into()).chain(globals::search_paths()).collect()
}

/// Defines a function that opens the first file of a name in some folders, and gives its descriptor.
/// The buffer gets the file's folder, a zero, and its name.
macro_rules! opener {
    ($name:ident($place:ident: $type:ty) => $folders:expr) => {
        pub unsafe extern "C" fn $name(
            $place: $type,
            name: *const c_char,
            extension: *const c_char,
            buffer: *mut c_char,
            found_name: *mut *mut c_char,
            size: c_uint,
        ) -> c_int {
            let name = [bytes(name), bytes(extension)].concat();
            let found = open_first(&$folders, OsStr::from_bytes(&name).as_ref(), size as usize);
            let (descriptor, path) = found.unwrap_or((NO_DESCRIPTOR, PathBuf::new()));
            *found_name = split_into(path.as_os_str().as_bytes(), buffer, size as usize);
            descriptor
        }
    };
}

opener!(canvas_open(glist: *const Glist) => folders_of(glist));
opener!(open_via_path(folder: *const c_char) => folders_from(folder));
opener!(sys_trytoopenone(folder: *const c_char) => [path(folder).into()]);

fn open_first(folders: &[PathBuf], name: &Path, size: usize) -> Option<(c_int, PathBuf)> {
    let paths = folders.iter().map(|folder| join(folder, name));
    paths
        .filter(|path| path.as_os_str().len() < size && !path.is_dir())
        .find_map(|path| Some((std::fs::File::open(&path).ok()?.into_raw_fd(), path)))
}

unsafe fn split_into(path: &[u8], buffer: *mut c_char, size: usize) -> *mut c_char {
    copy_text(path, buffer, size);
    path.iter().rposition(|byte| *byte == b'/').map_or(buffer, |slash| {
        *buffer.add(slash) = 0;
        buffer.add(slash + 1)
    })
}

/// Stops at the first folder for which `visit` gives 0. Gives how many it has visited.
pub unsafe extern "C" fn canvas_path_iterate(
    glist: *const Glist,
    visit: unsafe extern "C" fn(*const c_char, *mut c_void) -> c_int,
    data: *mut c_void,
) -> c_int {
    let folders = folders_of(glist);
    let mut texts = folders.iter().map(|it| CString::new(it.as_os_str().as_bytes()));
    let last = texts.position(|it| it.is_ok_and(|it| visit(it.as_ptr(), data) == 0));
    last.map_or(folders.len(), |at| at + 1) as c_int
}

pub unsafe extern "C" fn canvas_makefilename(
    glist: *const Glist,
    name: *const c_char,
    buffer: *mut c_char,
    size: c_int,
) {
    let full = join(path(canvases::canvas_getdir(glist).name), path(name));
    copy_text(full.as_os_str().as_bytes(), buffer, size.max(0) as usize);
}

pub unsafe extern "C" fn sys_isabsolutepath(path: *const c_char) -> c_int {
    matches!(bytes(path).first(), Some(b'/' | b'~')).into()
}

/// Only Windows has other slashes.
pub unsafe extern "C" fn sys_bashfilename(from: *const c_char, to: *mut c_char) {
    to.copy_from(from, bytes(from).len() + 1);
}

/// With `has_lines`, each line is a message.
fn read(binbuf: &mut Binbuf, file: &Path, has_lines: c_int) -> c_int {
    let text =
        files::read_text(file).map(|it| if has_lines == 0 { it } else { it.replace('\n', ";") });
    status(text.map(|text| binbuf.set_text(text.as_bytes())), "read", file)
}

fn status(result: std::io::Result<()>, action: &str, file: &Path) -> c_int {
    let report =
        |reason| console::error(format_args!("cannot {action} {}: {reason}", file.display()));
    result.map_err(report).map_or(FAILED, |()| 0)
}

fn read_first(binbuf: &mut Binbuf, folders: &[PathBuf], name: &Path, has_lines: c_int) -> c_int {
    match folders.iter().map(|folder| join(folder, name)).find(|it| vfs::is_file(it)) {
        Some(file) => read(binbuf, &file, has_lines),
        None => status(Err(std::io::ErrorKind::NotFound.into()), "read", name),
    }
}

pub unsafe extern "C" fn binbuf_read(
    binbuf: &mut Binbuf,
    name: *const c_char,
    folder: *const c_char,
    has_lines: c_int,
) -> c_int {
    read(binbuf, &join(path(folder), path(name)), has_lines)
}

pub unsafe extern "C" fn binbuf_read_via_canvas(
    binbuf: &mut Binbuf,
    name: *const c_char,
    glist: *const Glist,
    has_lines: c_int,
) -> c_int {
    read_first(binbuf, &folders_of(glist), path(name), has_lines)
}

pub unsafe extern "C" fn binbuf_read_via_path(
    binbuf: &mut Binbuf,
    name: *const c_char,
    folder: *const c_char,
    has_lines: c_int,
) -> c_int {
    read_first(binbuf, &folders_from(folder), path(name), has_lines)
}

pub unsafe extern "C" fn binbuf_write(
    binbuf: *const Binbuf,
    name: *const c_char,
    folder: *const c_char,
    has_lines: c_int,
) -> c_int {
    let text = binbufs::text_of(Binbuf::atoms(binbuf), if has_lines == 0 { b";\n" } else { b"\n" });
    let file = join(path(folder), path(name));
    status(std::fs::write(&file, text), "write", &file)
}

#[test]
fn an_opened_file_is_given_as_its_folder_and_its_name() {
    let folder = CString::new(env!("CARGO_MANIFEST_DIR")).unwrap();
    // SAFETY: the texts are C strings, and the buffer has the size that is given.
    let open = |name: &CStr, extension: &CStr| unsafe {
        let (mut buffer, mut found) = ([1; 1000], std::ptr::null_mut());
        let start = buffer.as_mut_ptr();
        let file = sys_trytoopenone(
            folder.as_ptr(),
            name.as_ptr(),
            extension.as_ptr(),
            start,
            &mut found,
            1000,
        );
        (libc::close(file) == 0).then(|| [start, found].map(|it| path(it).to_owned()))
    };
    let source = Path::new(env!("CARGO_MANIFEST_DIR")).join("src");
    assert_eq!(open(c"src/lib", c".rs"), Some([source, "lib.rs".into()]));
    assert_eq!([open(c"src", c""), open(c"missing", c".rs")], [None, None]);
}
