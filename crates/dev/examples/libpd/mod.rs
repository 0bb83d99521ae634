//! Asks real Pd what a patch prints and plays. It needs libpd: Debian's `libpd0`, or the library
//! that `LIBPD` names. `docs/testing.md` says which version.

#![allow(dead_code, reason = "each example uses a part")]
#![expect(unsafe_code, reason = "only libpd's C interface tells [print] from Pd's own remarks")]

use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
pub use santoor_testkit::answer;
use santoor_testkit::answer::{Answer, CHANNELS, RATE};
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::mem::ManuallyDrop;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs};

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Text = *const c_char;

/// Pd's random seeds belong to the process, so the program runs itself for each patch.
const PLAY_FLAG: &str = "--play-seconds";
const PATH_FLAG: &str = "--path";
const SOUND_FILE: &str = "pd-sound.f32";

/// For the start of `main`. `None` unless this process is such a run.
pub fn play_if_asked() -> Option<Outcome> {
    let seconds = env::args().skip_while(|word| word != PLAY_FLAG).nth(1)?.parse().ok()?;
    Some(play(seconds))
}

/// The folders that follow `--path` on the command line, where Pd finds externals.
pub fn search_folders() -> Vec<PathBuf> {
    let words = Vec::from_iter(env::args_os());
    let given = words.windows(2).filter(|pair| pair[0] == PATH_FLAG);
    given.filter_map(|pair| std::path::absolute(&pair[1]).ok()).collect()
}

pub fn ask(case: &Path, seconds: usize) -> Outcome<Answer> {
    let scratch = answer::scratch_copy(case);
    let mut player = Command::new(env::current_exe()?);
    for folder in search_folders() {
        player.arg(PATH_FLAG).arg(folder);
    }
    let played = player.args([PLAY_FLAG, &seconds.to_string()]).current_dir(&scratch).output()?;
    if !played.status.success() {
        return Err(format!(
            "Pd ended with {}: {}",
            played.status,
            String::from_utf8_lossy(&played.stderr)
        )
        .into());
    }
    let bytes = fs::read(scratch.path().join(SOUND_FILE))?;
    let sound: Vec<_> = bytes.as_chunks().0.iter().copied().map(f32::from_le_bytes).collect();
    let mut printed = String::from_utf8_lossy(&played.stdout).into_owned();
    if case.parent().is_some_and(|suite| suite.ends_with(answer::STAND_INS.0)) {
        let remarks = String::from_utf8_lossy(&played.stderr);
        if remarks.contains("couldn't create") {
            return Err(
                format!("Pd lacks an original; add its folder with --path\n{remarks}").into()
            );
        }
        // A library's banner arrives as prints do, but has no name before it.
        let has_name = |line: &&str| line.split(' ').next().is_some_and(|name| name.ends_with(':'));
        printed = printed.split_inclusive('\n').filter(has_name).collect();
    }
    Ok(Answer::new(&printed, &sound))
}

/// `[print]` arrives in pieces, and Pd's own remarks as whole lines.
extern "C" fn print_hook(piece: Text) {
    static LINE: Mutex<Vec<u8>> = Mutex::new(Vec::new());
    // SAFETY: Pd passes a C string that lasts for the call.
    let piece = unsafe { CStr::from_ptr(piece) }.to_bytes();
    let mut line = LINE.lock().unwrap();
    if line.is_empty() && piece.ends_with(b"\n") {
        eprint!("{}", String::from_utf8_lossy(piece));
    } else {
        line.extend(piece);
    }
    if line.ends_with(b"\n") {
        print!("{}", String::from_utf8_lossy(&std::mem::take(&mut *line)));
    }
}

/// Pd, with one patch that has had its loadbang and then DSP turned on.
pub struct Pd {
    library: ManuallyDrop<Library>,
    patch: *mut c_void,
}

macro_rules! call {
    ($library:expr, $name:ident($($value:expr => $kind:ty),*) -> $result:ty) => {
        $library.get::<unsafe extern "C" fn($($kind),*) -> $result>(stringify!($name).as_bytes())?($($value),*)
    };
}

impl Pd {
    pub fn open(folder: &Path) -> Outcome<Self> {
        let (name, folder) =
            (c"main.pd".as_ptr(), CString::new(folder.as_os_str().as_encoded_bytes())?);
        let file = env::var_os("LIBPD").unwrap_or("libpd.so.0".into());
        // SAFETY: the types are those of z_libpd.h.
        unsafe {
            // Global, so that Pd's extras find its functions. Never closed, as its threads may outlive us.
            let pd = ManuallyDrop::new(Library::open(Some(file), RTLD_NOW | RTLD_GLOBAL)?);
            call!(pd, libpd_init() -> c_int);
            call!(pd, libpd_set_printhook(print_hook => extern "C" fn(Text)) -> ());
            call!(pd, libpd_init_audio(0 => c_int, CHANNELS as _ => c_int, RATE as _ => c_int) -> c_int);
            call!(pd, libpd_add_to_search_path(c"/usr/lib/puredata/extra".as_ptr() => Text) -> ());
            for folder in search_folders() {
                let folder = CString::new(folder.as_os_str().as_encoded_bytes())?;
                call!(pd, libpd_add_to_search_path(folder.as_ptr() => Text) -> ());
            }
            let patch =
                call!(pd, libpd_openfile(name => Text, folder.as_ptr() => Text) -> *mut c_void);
            call!(pd, libpd_start_message(1 => c_int) -> c_int);
            call!(pd, libpd_add_float(1.0 => f32) -> ());
            call!(pd, libpd_finish_message(c"pd".as_ptr() => Text, c"dsp".as_ptr() => Text) -> c_int);
            if patch.is_null() {
                Err("Pd cannot open main.pd".into())
            } else {
                Ok(Self { library: pd, patch })
            }
        }
    }

    /// A function that fills as many whole blocks as it is given room for.
    pub fn player(&self) -> Outcome<impl FnMut(&mut [f32])> {
        type Process = unsafe extern "C" fn(c_int, *const f32, *mut f32) -> c_int;
        // SAFETY: that is its type in z_libpd.h.
        let process = *unsafe { self.library.get::<Process>(b"libpd_process_float") }?;
        Ok(move |sound: &mut [f32]| {
            // SAFETY: there is no input channel, and `sound` holds that many blocks.
            unsafe {
                process((sound.len() / CHANNELS / 64) as c_int, [].as_ptr(), sound.as_mut_ptr())
            };
        })
    }

    pub fn close(self) -> Outcome {
        // SAFETY: the patch is open, and the type is that of z_libpd.h.
        unsafe { call!(self.library, libpd_closefile(self.patch => *mut c_void) -> ()) };
        Ok(())
    }
}

fn play(seconds: usize) -> Outcome {
    let mut sound = vec![0_f32; seconds * RATE * CHANNELS];
    Pd::open(&env::current_dir()?)?.player()?(&mut sound);
    Ok(fs::write(SOUND_FILE, Vec::from_iter(sound.into_iter().flat_map(f32::to_le_bytes)))?)
}
