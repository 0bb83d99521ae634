//! Starts a device, and notices when it has gone.

use crate::callback::DeviceCallback;
use crate::capture::CaptureProducer;
use crate::device::{Device, DeviceError, DeviceRequest, Direction};
use crate::output_stage::Status;
use crate::return_on_drop::ReturnOnDrop;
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
    pub fn null(
        callback: ReturnOnDrop<DeviceCallback>,
        layout: Layout,
        request: &DeviceRequest,
    ) -> Self {
        let running = null::start(callback, layout, request.buffer.unwrap_or(null::BUFFER_FRAMES));
        Self { _running: Box::new(running), failure: Arc::default() }
    }

    pub fn failure(&self) -> Option<&cpal::Error> {
        self.failure.get()
    }
}

/// What a stream's callback works with.
pub enum CallbackState {
    Output(ReturnOnDrop<DeviceCallback>),
    Input(ReturnOnDrop<CaptureProducer>),
}

struct ErrorHandler {
    failure: Arc<OnceLock<cpal::Error>>,
    status: Arc<Status>,
}

impl ErrorHandler {
    fn on_error(&self, error: cpal::Error) {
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

/// A thread that ends with no error has lost its device too.
impl Drop for ErrorHandler {
    fn drop(&mut self) {
        self.on_error(cpal::Error::with_message(
            ErrorKind::StreamInvalidated,
            "its thread has ended",
        ));
    }
}

impl Device {
    pub fn start(
        &self,
        request: &DeviceRequest,
        state: CallbackState,
        status: &Arc<Status>,
    ) -> Result<Stream, DeviceError> {
        let direction = if matches!(state, CallbackState::Input(_)) {
            Direction::Input
        } else {
            Direction::Output
        };
        let Some((device, format)) = &self.hardware else {
            return Ok(match state {
                CallbackState::Output(callback) => Stream::null(callback, self.layout, request),
                CallbackState::Input(_) => {
                    Stream { _running: Box::new(()), failure: Arc::default() }
                }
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
            other => return Err(direction.error(format_args!("{self} takes only {other} samples"))),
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
            state,
            ErrorHandler { failure: failure.clone(), status: status.clone() },
        );
        let stream =
            stream.and_then(|stream| stream.play().map(|()| stream)).map_err(
                |error| match error.kind() {
                    ErrorKind::UnsupportedConfig | ErrorKind::InvalidInput => {
                        DeviceError::Unsupported(self.to_string(), error)
                    }
                    _ => direction.error(error),
                },
            )?;
        Ok(Stream { _running: Box::new(stream), failure })
    }
}

fn build<T>(
    device: &cpal::Device,
    config: StreamConfig,
    state: CallbackState,
    error_handler: ErrorHandler,
) -> Result<cpal::Stream, cpal::Error>
where
    T: SizedSample + FromSample<f32>,
    f32: FromSample<T>,
{
    let (on_error, mut is_new) = (move |error| error_handler.on_error(error), true);
    match state {
        CallbackState::Output(mut callback) => {
            let fill = move |output: &mut [T], _: &_| {
                std::mem::take(&mut is_new).then(priority::raise);
                callback.fill(output);
            };
            device.build_output_stream(config, fill, on_error, None)
        }
        CallbackState::Input(mut capture_producer) => {
            let capture = move |input: &[T], _: &_| {
                std::mem::take(&mut is_new).then(priority::raise);
                capture_producer.push(input);
            };
            device.build_input_stream(config, capture, on_error, None)
        }
    }
}
