//! The calls of `santoor.h` that play a patch and talk to it.

use crate::handles::{AccessError, Handles};
use crate::types::{SantoorHandle, SantoorKind, SantoorReport, SantoorStatus, SantoorValue};
use crate::{c_string, guarded, items, items_mut, text};
use SantoorStatus::{BadArgument, BadHandle};
use santoor_engine::{Controller, Engine};
use santoor_patch::atom::value::Value;
use santoor_patch::{Diagnostic, Severity};
use santoor_runtime::report::Report;
use std::cell::RefCell;
use std::ffi::c_char;
use std::ptr::null;

pub static ENGINES: Handles<Engine> = Handles::new();
pub static CONTROLLERS: Handles<ControllerState> = Handles::new();

thread_local! {
    static LAST_ERROR: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

/// A controller, and what its last report points to.
pub struct ControllerState {
    controller: Controller,
    texts: Vec<Vec<u8>>,
    words: Vec<SantoorValue>,
    samples: Vec<f32>,
}

// SAFETY: the pointers in `words` lead into `texts`, which moves with them.
unsafe impl Send for ControllerState {}

impl ControllerState {
    pub fn new(controller: Controller) -> Self {
        Self { controller, texts: Vec::new(), words: Vec::new(), samples: Vec::new() }
    }

    fn keep(&mut self, text: impl std::fmt::Display) -> *const c_char {
        let mut buffer = Vec::new();
        let pointer = c_string(&mut buffer, format_args!("{text}"));
        self.texts.push(buffer);
        pointer
    }

    fn poll(&mut self) -> Option<SantoorReport> {
        (self.texts, self.words, self.samples) = Default::default();
        let (kind, frame, text) = match self.controller.poll()? {
            Report::Print(line) => (SantoorKind::Print, 0, line),
            Report::Problem(diagnostic) if diagnostic.severity == Severity::Warning => {
                (SantoorKind::Warning, 0, diagnostic.to_string())
            }
            Report::Problem(diagnostic) => (SantoorKind::Error, 0, diagnostic.to_string()),
            Report::Notice(line) => (SantoorKind::Notice, 0, line),
            Report::Sent(event) | Report::Received(event) => {
                for word in &event.message {
                    let symbol =
                        if let Value::Symbol(text) = word { self.keep(text) } else { null() };
                    self.words
                        .push(SantoorValue { symbol, number: word.as_number().unwrap_or(0.0) });
                }
                (SantoorKind::Sent, event.frame, event.receiver)
            }
            Report::Array { name, samples } => {
                self.samples = samples;
                (SantoorKind::Array, 0, name)
            }
            // C is told only of the kinds that its header names.
            _ => return self.poll(),
        };
        let (words, samples) = (self.words.as_ptr(), self.samples.as_ptr());
        let count = self.words.len() + self.samples.len();
        Some(SantoorReport { kind, frame, text: self.keep(text), words, samples, count })
    }
}

pub fn run(work: impl FnOnce() -> Result<(), SantoorStatus>) -> SantoorStatus {
    guarded(SantoorStatus::Bug, || work().err().unwrap_or(SantoorStatus::Ok))
}

pub fn failure(reason: impl std::fmt::Display) -> SantoorStatus {
    LAST_ERROR.with_borrow_mut(|buffer| c_string(buffer, format_args!("{reason}")));
    SantoorStatus::Failed
}

/// `work` gives `None` for a bad argument.
fn control(
    handle: SantoorHandle,
    work: impl FnOnce(&mut Controller) -> Option<Result<(), Diagnostic>>,
) -> SantoorStatus {
    run(|| {
        let outcome = CONTROLLERS.with(handle, |remote| work(&mut remote.controller));
        outcome.ok_or(BadHandle)?.ok_or(BadArgument)?.map_err(failure)
    })
}

/// # Safety
/// As for [`items`], and each word's symbol must be null or a C string.
unsafe fn message(words: *const SantoorValue, count: usize) -> Option<Vec<Value>> {
    let value = |word: &SantoorValue| match word.symbol.is_null() {
        true => Some(word.number.into()),
        // SAFETY: the caller vouches for it.
        false => unsafe { text(word.symbol) }.map(Value::from),
    };
    // SAFETY: the caller vouches for it.
    unsafe { items(words, count) }?.iter().map(value).collect()
}

/// Why this thread's last call failed with `SANTOOR_STATUS_FAILED`, with a file and line where there is one.
/// It holds until the next such failure, and is never null. Any thread but the audio thread.
#[unsafe(no_mangle)]
pub extern "C" fn santoor_last_error() -> *const c_char {
    let last = || {
        LAST_ERROR.with_borrow(|buffer| {
            if buffer.is_empty() { c"".as_ptr() } else { buffer.as_ptr().cast() }
        })
    };
    guarded(c"".as_ptr(), last)
}

/// Computes any number of interleaved frames. `input` may be null for silence, and must not overlap `output`.
/// On a failure `output` is left as it was. The audio thread, or any one thread at a time: it never blocks.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn santoor_process(
    engine: SantoorHandle,
    input: *const f32,
    output: *mut f32,
    frames: usize,
) -> SantoorStatus {
    let process = |engine: &mut Engine| {
        let [inputs, outputs] = engine.channels().map(|channels| frames.saturating_mul(channels));
        let inputs = if input.is_null() { 0 } else { inputs };
        let span = |start: *const f32, count| start..start.wrapping_add(count);
        let (input_span, output_span) = (span(input, inputs), span(output, outputs));
        if inputs > 0 && input_span.start < output_span.end && output_span.start < input_span.end {
            return None;
        }
        // SAFETY: each is null or has that many frames, and they are apart.
        let (input, output) = unsafe { (items(input, inputs)?, items_mut(output, outputs)?) };
        engine.process(input, output);
        Some(())
    };
    run(|| match ENGINES.try_with(engine, process) {
        Ok(done) => done.ok_or(BadArgument),
        Err(AccessError::Busy) => Err(SantoorStatus::Busy),
        Err(AccessError::Stale) => Err(BadHandle),
    })
}

/// Sends a message for the start of the engine's next block. A leading symbol is the selector, and no words
/// make a bang. A receiver that starts with `/` is an OSC address. Any thread but the audio thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn santoor_send(
    controller: SantoorHandle,
    receiver: *const c_char,
    words: *const SantoorValue,
    count: usize,
) -> SantoorStatus {
    // SAFETY: each is null, or a C string and that many words.
    control(controller, |it| Some(unsafe { it.send(text(receiver)?, &message(words, count)?) }))
}

/// Like `santoor_send`, for the time of one frame. One whose frame has passed runs at once.
/// Any thread but the audio thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn santoor_send_at(
    controller: SantoorHandle,
    frame: u64,
    receiver: *const c_char,
    words: *const SantoorValue,
    count: usize,
) -> SantoorStatus {
    control(controller, |it| {
        // SAFETY: each is null, or a C string and that many words.
        Some(unsafe { it.send_at(frame, text(receiver)?, &message(words, count)?) })
    })
}

/// Gives the first frame that the engine has not computed. Any thread but the audio thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn santoor_frame(
    controller: SantoorHandle,
    frame: *mut u64,
) -> SantoorStatus {
    // SAFETY: it is null or the caller's to fill.
    control(controller, |it| unsafe { frame.as_mut() }.map(|frame| *frame = it.frame()).map(Ok))
}

/// Plays a score file from the engine's next block, in place of any other. Any thread but the audio thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn santoor_play_score(
    controller: SantoorHandle,
    path: *const c_char,
) -> SantoorStatus {
    // SAFETY: it is null or a C string.
    control(controller, |it| Some(it.play_score(unsafe { text(path) }?).map(drop)))
}

/// Loads the patch's files again, and keeps its running state. On a failure the old version plays on.
/// Any thread but the audio thread.
#[unsafe(no_mangle)]
pub extern "C" fn santoor_reload(controller: SantoorHandle) -> SantoorStatus {
    control(controller, |it| Some(it.reload()))
}

/// Overwrites a part of an array before the engine's next block. Any thread but the audio thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn santoor_write_array(
    controller: SantoorHandle,
    name: *const c_char,
    offset: usize,
    samples: *const f32,
    count: usize,
) -> SantoorStatus {
    control(controller, |it| {
        // SAFETY: each is null, or a C string and that many samples.
        Some(unsafe { it.write_array(text(name)?, offset, items(samples, count)?) })
    })
}

/// Gives an array new contents and their length. Any thread but the audio thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn santoor_replace_array(
    controller: SantoorHandle,
    name: *const c_char,
    samples: *const f32,
    count: usize,
) -> SantoorStatus {
    control(controller, |it| {
        // SAFETY: each is null, or a C string and that many samples.
        Some(unsafe { it.replace_array(text(name)?, items(samples, count)?.into()) })
    })
}

/// Asks for a copy of an array, which `santoor_poll` gives once the engine has played on.
/// Any thread but the audio thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn santoor_request_array(
    controller: SantoorHandle,
    name: *const c_char,
) -> SantoorStatus {
    // SAFETY: it is null or a C string.
    control(controller, |it| Some(it.request_array(unsafe { text(name) }?)))
}

/// Gives the next report, or `SANTOOR_STATUS_EMPTY`. Call it regularly: it also frees what the engine has
/// finished with. Any one thread but the audio thread.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn santoor_poll(
    controller: SantoorHandle,
    report: *mut SantoorReport,
) -> SantoorStatus {
    run(|| {
        let place = std::ptr::NonNull::new(report).ok_or(BadArgument)?;
        let next = CONTROLLERS.with(controller, ControllerState::poll).ok_or(BadHandle)?;
        // SAFETY: it is the caller's to fill.
        next.map(|next| unsafe { place.write(next) }).ok_or(SantoorStatus::Empty)
    })
}
