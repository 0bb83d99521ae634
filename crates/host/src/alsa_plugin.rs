//! Streams on an ALSA device that has no card behind it, such as PulseAudio's or PipeWire's.
//!
//! cpal's loop does not suit these. It asks for the descriptors to poll only once, and PipeWire's
//! plug-in clears its descriptor only when it is asked, so that loop never sleeps. It also retries
//! for ever on the errors of a dead server.

use crate::watchdog::ErrorHandler;
use crate::worker::Worker;
use alsa::pcm::{Access, Frames, HwParams, IO, IoFormat, PCM, State};
use alsa::poll::{Descriptors, pollfd};
use alsa::{Direction, ValueOr};
use cpal::{BufferSize, ErrorKind, SizedSample, StreamConfig};
use std::io;
use std::time::Duration;

const PERIODS: Frames = 2;
/// How soon a stream that has stalled notices that it is to end.
const POLL_TIMEOUT_MS: i32 = 50;
/// Keeps a plug-in that wakes the thread for nothing from taking a whole core.
const PAUSE_AFTER_IDLE_WAKEUPS: Duration = Duration::from_micros(500);
const MAX_IDLE_WAKEUPS: u32 = 2;

pub fn silence_errors() {
    let _ = alsa::Output::local_error_handler();
}

pub fn is_plugin(name: &str, direction: Direction) -> bool {
    PCM::new(name, direction, true).and_then(|pcm| pcm.info()).is_ok_and(|info| info.get_card() < 0)
}

fn configure<T: IoFormat>(pcm: &PCM, config: StreamConfig) -> Result<usize, cpal::Error> {
    let formatted = || {
        let params = HwParams::any(pcm)?;
        params.set_access(Access::RWInterleaved)?;
        params.set_format(T::FORMAT)?;
        params.set_rate(config.sample_rate, ValueOr::Nearest)?;
        params.set_channels(config.channels.into())?;
        alsa::Result::Ok(params)
    };
    let params = formatted()?;
    let period = match config.buffer_size {
        BufferSize::Fixed(frames) => {
            let (least, most) = (params.get_period_size_min()?, params.get_period_size_max()?);
            if !(least..=most).contains(&(frames as Frames)) {
                let reason = format!("it takes buffers of {least} to {most} frames");
                return Err(cpal::Error::with_message(ErrorKind::UnsupportedConfig, reason));
            }
            frames as Frames
        }
        // The plug-in's own period is good, but its own buffer may be many seconds long.
        BufferSize::Default => {
            pcm.hw_params(&params)?;
            params.get_period_size()?
        }
    };
    let params = formatted()?;
    let period = params.set_period_size_near(period, ValueOr::Nearest)?;
    params.set_buffer_size_near(PERIODS * period)?;
    pcm.hw_params(&params)?;
    let (buffer, period) = pcm.get_params()?;
    let params = pcm.sw_params_current()?;
    params.set_avail_min(period as Frames)?;
    params.set_start_threshold((buffer - buffer % period.max(1)) as Frames)?;
    pcm.sw_params(&params)?;
    pcm.prepare()?;
    Ok(period as usize)
}

/// `callback` fills each period of an output, or takes each period of an input.
pub fn start<T: IoFormat + SizedSample + Send + 'static>(
    name: &str,
    direction: Direction,
    config: StreamConfig,
    mut callback: impl FnMut(&mut [T]) + Send + 'static,
    mut errors: ErrorHandler,
) -> Result<Worker, cpal::Error> {
    let pcm = PCM::new(name, direction, true)?;
    let period = configure::<T>(&pcm, config)?;
    let (channels, descriptors) = (usize::from(config.channels), pcm.get()?);
    Ok(Worker::run(move |is_wanted| {
        silence_errors();
        let io = match pcm.io_checked() {
            Ok(io) => io,
            Err(error) => return errors.fail(error.into()),
        };
        let buffer = vec![T::EQUILIBRIUM; period * channels];
        let mut transfer = Transfer { pcm: &pcm, io, descriptors, buffer, channels, is_wanted };
        let health = errors.health.clone();
        let mut has_moved_sound = false;
        while is_wanted() {
            let run = |sound: &mut [T]| match pcm.state() {
                // These periods only fill the buffer, and show nothing of the server.
                State::Prepared => callback(sound),
                _ => health.during_callback(sound.len(), || callback(sound)),
            };
            let outcome = match direction {
                Direction::Playback => transfer.play(run),
                Direction::Capture => transfer.capture(run),
            };
            let Err(error) = outcome else {
                has_moved_sound = true;
                continue;
            };
            if let Err(error) = recover(&pcm, error, &mut errors) {
                let reason = os_error(&error).to_string();
                return errors.fail(cpal::Error::with_message(ErrorKind::BackendError, reason));
            }
            // A server that empties a small buffer in one go gives only dropouts, but it is alive.
            if std::mem::take(&mut has_moved_sound) {
                health.during_callback(0, || {});
            }
        }
    }))
}

fn recover(pcm: &PCM, error: alsa::Error, errors: &mut ErrorHandler) -> alsa::Result<()> {
    if os_error(&error).kind() != io::ErrorKind::BrokenPipe && pcm.state() != State::Suspended {
        return Err(error);
    }
    errors.on_error(ErrorKind::Xrun.into());
    pcm.prepare()
}

/// The `alsa` crate leaves some codes negative.
fn os_error(error: &alsa::Error) -> io::Error {
    io::Error::from_raw_os_error(error.errno().abs())
}

/// Moves one period at a time. A period is left unfinished only when the stream is to end.
struct Transfer<'a, T: Copy> {
    pcm: &'a PCM,
    io: IO<'a, T>,
    descriptors: Vec<pollfd>,
    buffer: Vec<T>,
    channels: usize,
    is_wanted: &'a dyn Fn() -> bool,
}

impl<T: Copy> Transfer<'_, T> {
    fn play(&mut self, fill: impl FnOnce(&mut [T])) -> alsa::Result<()> {
        if self.wait_for(self.buffer.len())? {
            fill(&mut self.buffer);
            self.move_period(|io, rest| io.writei(rest))?;
        }
        Ok(())
    }

    fn capture(&mut self, take: impl FnOnce(&mut [T])) -> alsa::Result<()> {
        if self.pcm.state() == State::Prepared {
            self.pcm.start()?;
        }
        if self.wait_for(self.buffer.len())? && self.move_period(|io, rest| io.readi(rest))? {
            take(&mut self.buffer);
        }
        Ok(())
    }

    fn move_period(
        &mut self,
        move_frames: impl Fn(&IO<T>, &mut [T]) -> alsa::Result<usize>,
    ) -> alsa::Result<bool> {
        let mut done = 0;
        loop {
            match move_frames(&self.io, &mut self.buffer[done..]) {
                Ok(frames) => done += frames * self.channels,
                Err(error) if os_error(&error).kind() == io::ErrorKind::WouldBlock => {
                    std::thread::sleep(PAUSE_AFTER_IDLE_WAKEUPS)
                }
                Err(error) => return Err(error),
            }
            if done == self.buffer.len() || !self.wait_for(self.buffer.len() - done)? {
                return Ok(done == self.buffer.len());
            }
        }
    }

    /// Sleeps until this many samples can be moved. False if the stream is to end.
    fn wait_for(&mut self, samples: usize) -> alsa::Result<bool> {
        let mut wakeups = 0_u32;
        while (self.is_wanted)() {
            if self.pcm.avail_update()? as usize * self.channels >= samples {
                return Ok(true);
            }
            if wakeups >= MAX_IDLE_WAKEUPS {
                std::thread::sleep(PAUSE_AFTER_IDLE_WAKEUPS);
            }
            wakeups = wakeups.saturating_add(1);
            self.pcm.fill(&mut self.descriptors)?;
            match alsa::poll::poll(&mut self.descriptors, POLL_TIMEOUT_MS) {
                Err(error) if os_error(&error).kind() != io::ErrorKind::Interrupted => {
                    return Err(error);
                }
                _ => self.pcm.revents(&self.descriptors)?,
            };
        }
        Ok(false)
    }
}
