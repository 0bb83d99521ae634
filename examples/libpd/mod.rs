//! Asks real Pd what a patch prints and plays. It needs libpd 0.55: Debian's `libpd0`, or the library
//! that `LIBPD` names.

#![expect(unsafe_code, reason = "only libpd's C interface tells [print] from Pd's own remarks")]

#[path = "../../tests/suite/answer.rs"]
#[allow(dead_code, reason = "each example uses a part")]
pub mod answer;

use answer::{Answer, CHANNELS, RATE};
use libloading::os::unix::{Library, RTLD_GLOBAL, RTLD_NOW};
use std::ffi::{CStr, CString, c_char, c_int, c_void};
use std::path::Path;
use std::process::Command;
use std::sync::Mutex;
use std::{env, fs};

pub type Outcome<T = ()> = Result<T, Box<dyn std::error::Error>>;
type Text = *const c_char;

/// Pd's random seeds belong to the process, so the program runs itself for each patch.
const PLAY_FLAG: &str = "--play-seconds";
const SOUND_FILE: &str = "pd-sound.f32";

/// For the start of `main`. `None` unless this process is such a run.
pub fn play_if_asked() -> Option<Outcome> {
    let seconds = env::args().skip_while(|word| word != PLAY_FLAG).nth(1)?.parse().ok()?;
    Some(play(seconds))
}

pub fn ask(case: &Path, seconds: usize) -> Outcome<Answer> {
    let scratch = answer::scratch_copy(case);
    let mut player = Command::new(env::current_exe()?);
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
    Ok(Answer::new(&String::from_utf8_lossy(&played.stdout), &sound))
}

/// `[print]` arrives in pieces, and Pd's own remarks as whole lines.
extern "C" fn hear(piece: Text) {
    static LINE: Mutex<Vec<u8>> = Mutex::new(Vec::new());
    // SAFETY: Pd passes a C string that lasts for the call.
    let piece = unsafe { CStr::from_ptr(piece) }.to_bytes();
    let mut line = LINE.lock().unwrap();
    if !(line.is_empty() && piece.ends_with(b"\n")) {
        line.extend(piece);
    }
    if line.ends_with(b"\n") {
        print!("{}", String::from_utf8_lossy(&std::mem::take(&mut *line)));
    }
}

/// Plays `main.pd` in the present folder: loadbang, then DSP on.
fn play(seconds: usize) -> Outcome {
    let folder = CString::new(env::current_dir()?.into_os_string().into_encoded_bytes())?;
    let mut sound = vec![0_f32; seconds * RATE * CHANNELS];
    let blocks = (seconds * RATE / 64) as c_int;
    // SAFETY: the types are those of z_libpd.h, and `sound` holds exactly `blocks` blocks.
    unsafe {
        // Global, so that Pd's extras find its functions.
        let pd = Library::open(
            env::var_os("LIBPD").or(Some("libpd.so.0".into())),
            RTLD_NOW | RTLD_GLOBAL,
        )?;
        macro_rules! call {
            ($name:ident($($value:expr => $kind:ty),*) -> $result:ty) => {
                pd.get::<unsafe extern "C" fn($($kind),*) -> $result>(stringify!($name).as_bytes())?($($value),*)
            };
        }
        call!(libpd_init() -> c_int);
        call!(libpd_set_printhook(hear => extern "C" fn(Text)) -> ());
        call!(libpd_init_audio(0 => c_int, CHANNELS as _ => c_int, RATE as _ => c_int) -> c_int);
        call!(libpd_add_to_search_path(c"/usr/lib/puredata/extra".as_ptr() => Text) -> ());
        let name = c"main.pd".as_ptr();
        if call!(libpd_openfile(name => Text, folder.as_ptr() => Text) -> *mut c_void).is_null() {
            return Err("Pd cannot open main.pd".into());
        }
        call!(libpd_start_message(1 => c_int) -> c_int);
        call!(libpd_add_float(1.0 => f32) -> ());
        call!(libpd_finish_message(c"pd".as_ptr() => Text, c"dsp".as_ptr() => Text) -> c_int);
        let (input, output) = ([].as_ptr(), sound.as_mut_ptr());
        call!(libpd_process_float(blocks => c_int, input => *const f32, output => *mut f32) -> c_int);
        // Pd's file threads may still be running its code.
        std::mem::forget(pd);
    }
    Ok(fs::write(SOUND_FILE, Vec::from_iter(sound.into_iter().flat_map(f32::to_le_bytes)))?)
}
