//! Starts a stream on a device.

use crate::callback::DeviceCallback;
use crate::capture::CaptureProducer;
use crate::device::{Device, DeviceError, Direction, Hardware};
use crate::handover::Slot;
use crate::resampler::Resampler;
use crate::watchdog::ErrorHandler;
use crate::{null, priority};
use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{BufferSize, ErrorKind, FromSample, I24, SampleFormat, SizedSample, StreamConfig, U24};
use std::any::Any;

/// Plays until it is dropped.
pub type Stream = Box<dyn Any>;

/// What a stream's callback works with. While its slot is empty, it plays silence or drops its input.
pub enum CallbackState {
    Output(Slot<DeviceCallback>),
    Input(Slot<CaptureProducer>, Option<Box<Resampler>>),
}

impl CallbackState {
    fn direction(&self) -> Direction {
        if matches!(self, Self::Input(..)) { Direction::Input } else { Direction::Output }
    }
}

fn fill<T: SizedSample + FromSample<f32>>(slot: &Slot<DeviceCallback>, output: &mut [T]) {
    if slot.with(|callback| callback.fill(output)).is_none() {
        output.fill(T::EQUILIBRIUM);
    }
}

fn capture<T: SizedSample>(
    slot: &Slot<CaptureProducer>,
    resampler: &mut Option<Box<Resampler>>,
    input: &[T],
) where
    f32: FromSample<T>,
{
    slot.with(|producer| match resampler {
        Some(resampler) => resampler.push(input, producer, std::time::Instant::now()),
        None => producer.push(input),
    });
}

pub fn start(
    device: &Device,
    buffer_frames: Option<u32>,
    state: CallbackState,
    errors: ErrorHandler,
) -> Result<Stream, DeviceError> {
    let direction = state.direction();
    let Some(hardware) = &device.hardware else {
        return Ok(match state {
            CallbackState::Output(slot) => {
                Box::new(null::start(slot, device.layout, buffer_frames))
            }
            CallbackState::Input(..) => Box::new(()),
        });
    };
    let build = match hardware.format {
        #[cfg(target_os = "linux")]
        SampleFormat::I16 if hardware.is_plugin => build_on_plugin::<i16>,
        #[cfg(target_os = "linux")]
        SampleFormat::I32 if hardware.is_plugin => build_on_plugin::<i32>,
        #[cfg(target_os = "linux")]
        SampleFormat::F32 if hardware.is_plugin => build_on_plugin::<f32>,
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
        other => return Err(direction.refusal(format_args!("{device} takes only {other} samples"))),
    };
    let config = StreamConfig {
        channels: device.layout.channels,
        sample_rate: device.layout.rate_hz,
        buffer_size: buffer_frames.map_or(BufferSize::Default, BufferSize::Fixed),
    };
    build(hardware, config, state, errors).map_err(|error| match error.kind() {
        ErrorKind::UnsupportedConfig | ErrorKind::InvalidInput => {
            DeviceError::Unsupported(device.to_string(), error)
        }
        _ => direction.error(error),
    })
}

fn build<T>(
    hardware: &Hardware,
    config: StreamConfig,
    state: CallbackState,
    mut errors: ErrorHandler,
) -> Result<Stream, cpal::Error>
where
    T: SizedSample + FromSample<f32>,
    f32: FromSample<T>,
{
    // A plug-in may spin, or wait for a server's thread of lower priority.
    let (health, mut wants_priority) = (errors.health.clone(), !hardware.is_plugin);
    let on_error = move |error| errors.on_error(error);
    let stream = match state {
        CallbackState::Output(slot) => {
            let callback = move |output: &mut [T], _: &_| {
                std::mem::take(&mut wants_priority).then(priority::raise);
                health.during_callback(output.len(), || fill(&slot, output));
            };
            hardware.device.build_output_stream(config, callback, on_error, None)
        }
        CallbackState::Input(slot, mut resampler) => {
            let callback = move |input: &[T], _: &_| {
                std::mem::take(&mut wants_priority).then(priority::raise);
                health.during_callback(input.len(), || capture(&slot, &mut resampler, input));
            };
            hardware.device.build_input_stream(config, callback, on_error, None)
        }
    }?;
    stream.play()?;
    Ok(Box::new(stream))
}

#[cfg(target_os = "linux")]
fn build_on_plugin<T>(
    hardware: &Hardware,
    config: StreamConfig,
    mut state: CallbackState,
    errors: ErrorHandler,
) -> Result<Stream, cpal::Error>
where
    T: SizedSample + FromSample<f32> + alsa::pcm::IoFormat + Send + 'static,
    f32: FromSample<T>,
{
    let (id, direction) = (hardware.device.id()?, state.direction().into());
    let callback = move |sound: &mut [T]| match &mut state {
        CallbackState::Output(slot) => fill(slot, sound),
        CallbackState::Input(slot, resampler) => capture(slot, resampler, sound),
    };
    Ok(Box::new(crate::alsa_plugin::start(id.id(), direction, config, callback, errors)?))
}
