//! Starts a stream on a device.

use crate::callback::DeviceCallback;
use crate::capture::CaptureProducer;
use crate::device::{Backend, Device, DeviceError, DeviceRequest, Direction, Hardware};
use crate::handover::Slot;
#[cfg(feature = "jack")]
use crate::jack_stream::{self, JackStream};
use crate::resampler::Resampler;
use crate::watchdog::ErrorHandler;
use crate::{null, priority};
use cpal::traits::{DeviceTrait, StreamTrait};
use cpal::{BufferSize, ErrorKind, FromSample, I24, SampleFormat, SizedSample, StreamConfig, U24};
use std::any::Any;
use std::time::Duration;

/// The share of each callback in the average of a device's latency, which varies as the callbacks' lateness does.
const LATENCY_SMOOTHING: f64 = 1.0 / 32.0;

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

fn fill<T: SizedSample + FromSample<f32>>(
    slot: &Slot<DeviceCallback>,
    output: &mut [T],
    latency: Duration,
) {
    let fill = |callback: &mut DeviceCallback| {
        callback.clock_writer.iter().for_each(|clock| clock.set_output_latency(latency));
        callback.fill(output)
    };
    if slot.with(fill).is_none() {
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

/// The input that an output's stream brings too, and its channels.
pub type DuplexInput = (Slot<CaptureProducer>, u16);

/// On JACK, it also gives the name that the client got.
pub fn start(
    device: &Device,
    request: &DeviceRequest,
    state: CallbackState,
    #[cfg_attr(not(feature = "jack"), expect(unused_variables))] duplex: Option<DuplexInput>,
    errors: ErrorHandler,
) -> Result<(Stream, Option<String>), DeviceError> {
    match (&device.backend, state) {
        (Backend::Null, CallbackState::Output(slot)) => {
            Ok((Box::new(null::start(slot, device.layout, request.buffer)), None))
        }
        (Backend::Null, CallbackState::Input(..)) => Ok((Box::new(()), None)),
        (Backend::Cpal(hardware), state) => {
            Ok((start_on_cpal(device, hardware, request.buffer, state, errors)?, None))
        }
        #[cfg(feature = "jack")]
        (Backend::Jack(direction), state) => {
            let stream = start_on_jack(device, request, state, duplex, errors)
                .map_err(|error| start_error(device, *direction, error))?;
            let name = stream.name().into();
            Ok((Box::new(stream), Some(name)))
        }
    }
}

fn start_error(device: &Device, direction: Direction, error: cpal::Error) -> DeviceError {
    match error.kind() {
        ErrorKind::UnsupportedConfig | ErrorKind::InvalidInput => {
            DeviceError::Unsupported(device.to_string(), error)
        }
        _ => direction.error(error),
    }
}

#[cfg(feature = "jack")]
fn start_on_jack(
    device: &Device,
    request: &DeviceRequest,
    mut state: CallbackState,
    duplex: Option<DuplexInput>,
    errors: ErrorHandler,
) -> Result<JackStream, cpal::Error> {
    let (inputs, outputs) = match state.direction() {
        Direction::Input => (device.layout.channels, 0),
        Direction::Output => (duplex.as_ref().map_or(0, |input| input.1), device.layout.channels),
    };
    let config = jack_stream::Config {
        name: request.client_name(),
        connects_ports: !request.no_connect,
        rate_hz: device.layout.rate_hz,
        buffer_frames: request.buffer,
        inputs,
        outputs,
    };
    let callback = move |input: &[f32], output: &mut [f32], latency| match &mut state {
        CallbackState::Input(slot, resampler) => capture(slot, resampler, input),
        CallbackState::Output(slot) => {
            duplex.iter().for_each(|(slot, _)| capture(slot, &mut None, input));
            fill(slot, output, latency);
        }
    };
    JackStream::start(&config, Box::new(callback), errors)
}

fn start_on_cpal(
    device: &Device,
    hardware: &Hardware,
    buffer_frames: Option<u32>,
    state: CallbackState,
    errors: ErrorHandler,
) -> Result<Stream, DeviceError> {
    let direction = state.direction();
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
    build(hardware, config, state, errors).map_err(|error| start_error(device, direction, error))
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
            let mut average = None;
            let callback = move |output: &mut [T], info: &cpal::OutputCallbackInfo| {
                std::mem::take(&mut wants_priority).then(priority::raise);
                let times = info.timestamp();
                let seconds =
                    times.playback.saturating_duration_since(times.callback).as_secs_f64();
                let average = average.get_or_insert(seconds);
                *average += LATENCY_SMOOTHING * (seconds - *average);
                let latency = Duration::try_from_secs_f64(*average).unwrap_or_default();
                health.during_callback(output.len(), || fill(&slot, output, latency));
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
        // One period is ahead of this one. The server is not asked for its share, since it may not answer.
        CallbackState::Output(slot) => {
            let frames = (sound.len() / usize::from(config.channels)) as u32;
            fill(slot, sound, Duration::from_secs(frames.into()) / config.sample_rate)
        }
        CallbackState::Input(slot, resampler) => capture(slot, resampler, sound),
    };
    Ok(Box::new(crate::alsa_plugin::start(id.id(), direction, config, callback, errors)?))
}
