//! What a `dsp` method calls, and the routines that Pd offers it.

use crate::abi::CSignal;
use crate::chain::{Buffer, Chain, Routine};
use crate::frame::{self, Frame, Phase};
use crate::host;
use santoor_dsp::BLOCK;
use santoor_runtime::MAX_CHANNELS;
use santoor_runtime::signal::Format;
use std::ffi::c_int;
use std::ptr::null_mut;
use std::sync::atomic::AtomicI32;
use std::sync::atomic::Ordering::Relaxed;

/// What is answered where no patch is running.
const USUAL_RATE: f32 = 48_000.0;

/// Counted for the process, since an object takes its last number through a reload.
static SORTS: AtomicI32 = AtomicI32::new(0);

/// `None` outside a `dsp` method.
fn with_chain<T>(work: impl FnOnce(&Frame, &mut Chain) -> T) -> Option<T> {
    frame::with(|frame| Some(work(frame, frame.patch.chain.borrow_mut().as_mut()?)))?
}

#[unsafe(export_name = "santoor_pd_add_routine")]
pub unsafe extern "C" fn dsp_addv(routine: Routine, count: c_int, arguments: *const isize) {
    with_chain(|_, chain| {
        chain.words.push(routine as usize as isize);
        chain.words.extend((0..count).map(|index| *arguments.offset(index as isize)));
    });
}

pub extern "C" fn signal_new(
    frames: c_int,
    channels: c_int,
    rate: f32,
    scalar: *mut f32,
) -> *mut CSignal {
    let (frames, channels) = (frames.max(0) as usize, (channels.max(1) as usize).min(MAX_CHANNELS));
    let made = with_chain(|frame, chain| {
        let samples = if scalar.is_null() {
            chain.add_buffer(Buffer::new(frames * channels))
        } else {
            scalar
        };
        let signal = CSignal::new(samples, frames, channels, rate, format(frame).overlap);
        chain.add_signal(CSignal { is_scalar: (!scalar.is_null()).into(), ..signal })
    });
    made.unwrap_or(null_mut())
}

/// An outlet comes with one channel.
pub unsafe extern "C" fn signal_setmultiout(signal: *mut *mut CSignal, channels: c_int) {
    if channels > 1 {
        *signal = signal_new((**signal).frames, channels, (**signal).rate, null_mut());
    }
}

fn format(frame: &Frame) -> Format {
    frame.cx.node.format.get().unwrap_or(frame.cx.world.format())
}

pub extern "C" fn canvas_getsr() -> f32 {
    frame::with(|frame| format(frame).rate).unwrap_or(USUAL_RATE)
}

pub extern "C" fn canvas_getsignallength() -> c_int {
    frame::with(|frame| format(frame).frames).unwrap_or(BLOCK) as c_int
}

pub extern "C" fn sys_getsr() -> f32 {
    host::with_frame(|frame| frame.cx.world.rate()).unwrap_or(USUAL_RATE)
}

pub extern "C" fn sys_getblksize() -> c_int {
    BLOCK as c_int
}

pub extern "C" fn sys_get_inchannels() -> c_int {
    frame::with(|frame| frame.cx.world.settings.input_channels as c_int).unwrap_or(0)
}

pub extern "C" fn sys_get_outchannels() -> c_int {
    frame::with(|frame| frame.cx.world.settings.output_channels as c_int).unwrap_or(0)
}

pub extern "C" fn pd_getdspstate() -> c_int {
    frame::with(|frame| frame.cx.world.is_dsp_on()).unwrap_or(false).into()
}

/// Numbers each sort of the signal boxes. A delay's reader compares it with its writer's to learn which runs first.
/// `dsp` methods are called in Pd's order, so a lower rank begins a new sort.
pub extern "C" fn ugen_getsortno() -> c_int {
    let number = frame::with(|Frame { cx, patch, phase, .. }| {
        let ((last, last_edit, last_rank), rank) = (patch.sorting.get(), cx.node.rank.get());
        if *phase == Phase::DspMethod {
            let is_new = last == 0 || last_edit != cx.world.edit_count() || rank < last_rank;
            let number = if is_new { SORTS.fetch_add(1, Relaxed).wrapping_add(1) } else { last };
            patch.sorting.set((number, cx.world.edit_count(), rank));
        }
        patch.sorting.get().0
    });
    number.unwrap_or(0)
}

/// Every `dsp` method is called again before the next block.
pub extern "C" fn canvas_update_dsp() {
    frame::with(|frame| (!frame.is_in_signal_code()).then(|| frame.cx.world.reprepare()));
}

pub extern "C" fn canvas_resume_dsp(was_on: c_int) {
    if was_on != 0 {
        canvas_update_dsp();
    }
}

/// Defines a routine whose last arguments are its output and its length, and the function that adds it to the chain.
macro_rules! routine {
    ($perform:ident, $add:ident, |$index:ident $(, $input:ident)*| $sample:expr) => {
        pub unsafe extern "C" fn $perform(words: *mut isize) -> *mut isize {
            let mut next = (1..).map(|at| words.add(at));
            let [$($input,)* output, length] = std::array::from_fn(|_| next.next().unwrap_or(words));
            $(let $input = *$input as *const f32;)*
            for $index in 0..*length as c_int as isize {
                *(*output as *mut f32).offset($index) = $sample;
            }
            length.add(1)
        }

        pub unsafe extern "C" fn $add($($input: *const f32,)* output: *mut f32, length: c_int) {
            let arguments = [$($input as isize,)* output as isize, length as isize];
            dsp_addv($perform, arguments.len() as c_int, arguments.as_ptr());
        }
    };
}

routine!(zero_perform, dsp_add_zero, |index| 0.0);
routine!(copy_perform, dsp_add_copy, |index, input| *input.offset(index));
routine!(scalarcopy_perform, dsp_add_scalarcopy, |index, scalar| *scalar);
routine!(plus_perform, dsp_add_plus, |index, left, right| *left.offset(index)
    + *right.offset(index));
