//! Starts a device, and notices when it has gone.

use crate::callback::Playback;
use crate::capture::Microphone;
use crate::device::{Device, Refusal, Request, Way};
use crate::output_stage::Status;
use crate::return_on_drop::Loan;
use crate::{Layout, null, priority};
use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{BufferSize, ErrorKind, FromSample, I24, SampleFormat, SizedSample, StreamConfig, U24};
use std::any::Any;
use std::sync::{Arc, OnceLock};

/// Plays until it is dropped.
pub struct Stream {
    _running: Box<dyn Any>,
    failure: Arc<OnceLock<cpal::Error>>,
}

impl Stream {
    pub fn null(playback: Loan<Playback>, layout: Layout, request: &Request) -> Self {
        let running = null::start(playback, layout, request.buffer.unwrap_or(null::BUFFER_FRAMES));
        Self { _running: Box::new(running), failure: Arc::default() }
    }

    pub fn failure(&self) -> Option<&cpal::Error> {
        self.failure.get()
    }
}

/// What a stream's callback works with.
pub enum Cargo {
    Output(Loan<Playback>),
    Input(Loan<Microphone>),
}

struct Watch {
    failure: Arc<OnceLock<cpal::Error>>,
    status: Arc<Status>,
}

impl Watch {
    fn note(&self, error: cpal::Error) {
        match error.kind() {
            ErrorKind::DeviceChanged | ErrorKind::RealtimeDenied => {}
            ErrorKind::DeviceNotAvailable
            | ErrorKind::HostUnavailable
            | ErrorKind::StreamInvalidated => {
                drop(self.failure.set(error));
            }
            _ => self.status.dropouts.add(1),
        }
    }
}

/// A thread that ends without a word has lost its device too.
impl Drop for Watch {
    fn drop(&mut self) {
        self.note(cpal::Error::with_message(ErrorKind::StreamInvalidated, "its thread has ended"));
    }
}

impl Device {
    pub fn start(
        &self,
        request: &Request,
        cargo: Cargo,
        status: &Arc<Status>,
    ) -> Result<Stream, Refusal> {
        let way = if matches!(cargo, Cargo::Input(_)) { Way::Input } else { Way::Output };
        let Some((device, format)) = &self.hardware else {
            return Ok(match cargo {
                Cargo::Output(playback) => Stream::null(playback, self.layout, request),
                Cargo::Input(_) => Stream { _running: Box::new(()), failure: Arc::default() },
            });
        };
        let build = match format {
            SampleFormat::I8 => build::<i8>,
            SampleFormat::I16 => build::<i16>,
            SampleFormat::I24 => build::<I24>,
            SampleFormat::I32 => build::<i32>,
            SampleFormat::I64 => build::<i64>,
            SampleFormat::U8 => build::<u8>,
            SampleFormat::U16 => build::<u16>,
            SampleFormat::U24 => build::<U24>,
            SampleFormat::U32 => build::<u32>,
            SampleFormat::U64 => build::<u64>,
            SampleFormat::F32 => build::<f32>,
            SampleFormat::F64 => build::<f64>,
            other => return Err(way.refusal(format_args!("{self} takes only {other} samples"))),
        };
        let config = StreamConfig {
            channels: self.layout.channels,
            sample_rate: self.layout.rate_hz,
            buffer_size: request.buffer.map_or(BufferSize::Default, BufferSize::Fixed),
        };
        let failure = Arc::<OnceLock<_>>::default();
        let stream = build(
            device,
            config,
            cargo,
            Watch { failure: failure.clone(), status: status.clone() },
        );
        let stream =
            stream.and_then(|stream| stream.play().map(|()| stream)).map_err(
                |error| match error.kind() {
                    ErrorKind::UnsupportedConfig | ErrorKind::InvalidInput => {
                        Refusal::Unsupported(self.to_string(), error)
                    }
                    _ => way.refusal(error),
                },
            )?;
        Ok(Stream { _running: Box::new(stream), failure })
    }
}

fn build<T>(
    device: &cpal::Device,
    config: StreamConfig,
    cargo: Cargo,
    watch: Watch,
) -> Result<cpal::Stream, cpal::Error>
where
    T: SizedSample + FromSample<f32>,
    f32: FromSample<T>,
{
    let (note, mut is_new) = (move |error| watch.note(error), true);
    match cargo {
        Cargo::Output(mut playback) => {
            let fill = move |output: &mut [T], _: &_| {
                std::mem::take(&mut is_new).then(priority::raise);
                playback.fill(output);
            };
            device.build_output_stream(config, fill, note, None)
        }
        Cargo::Input(mut microphone) => {
            let hear = move |input: &[T], _: &_| {
                std::mem::take(&mut is_new).then(priority::raise);
                microphone.hear(input);
            };
            device.build_input_stream(config, hear, note, None)
        }
    }
}
