//! Keeps the sound devices open. While the output is gone the patch plays on unheard, in real time.

use crate::service::SessionContext;
use santoor_host::Layout;
use santoor_host::callback::DeviceCallback;
use santoor_host::capture::CaptureProducer;
use santoor_host::device::{Device, DeviceError, DeviceRequest, Direction};
use santoor_host::output_stage::Status;
use santoor_host::return_on_drop::ReturnSlot;
use santoor_host::stream::{CallbackState, Stream};
use std::sync::Arc;
use std::time::{Duration, Instant};

const RETRY_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
struct DeviceSlot {
    stream: Option<Stream>,
    /// When it was last looked for, if it is missing.
    last_search: Option<Instant>,
    last_error: String,
}

impl DeviceSlot {
    /// Whether it is time to look for the device.
    fn is_due(&mut self, kind: &str, cx: &mut SessionContext) -> bool {
        if let Some(error) = self.stream.as_ref().and_then(Stream::failure) {
            cx.console.warn(format_args!(
                "the {kind} device is gone: {error}; the patch plays on until it is back"
            ));
            (self.stream, self.last_search) = (None, Some(Instant::now()));
        }
        self.last_search.is_some_and(|instant| instant.elapsed() > RETRY_INTERVAL)
    }

    fn update(
        &mut self,
        kind: &str,
        outcome: Result<(Device, Stream), DeviceError>,
        cx: &mut SessionContext,
    ) {
        match outcome {
            Ok((device, stream)) => {
                cx.console.say(format_args!("the {kind} device is now {device}"));
                *self = Self { stream: Some(stream), ..Self::default() };
            }
            Err(error) => {
                let line = error.to_string();
                if !matches!(error, DeviceError::NoDevice(_)) && self.last_error != line {
                    cx.console.warn(&line);
                }
                (self.last_search, self.last_error) = (Some(Instant::now()), line);
            }
        }
    }
}

pub struct AudioStreams {
    output: DeviceSlot,
    input: DeviceSlot,
    callback: ReturnSlot<DeviceCallback>,
    capture_producer: ReturnSlot<CaptureProducer>,
    request: DeviceRequest,
    layout: Layout,
    status: Arc<Status>,
}

fn still_in_use() -> DeviceError {
    DeviceError::NoDevice("its last stream has yet to end".into())
}

impl AudioStreams {
    /// The input is opened only if it was named, or once the patch has an `[adc~]`.
    pub fn start(
        request: DeviceRequest,
        device: &Device,
        callback: DeviceCallback,
        capture_producer: CaptureProducer,
        cx: &SessionContext,
    ) -> Result<Self, DeviceError> {
        let (status, (output, input)) = (callback.status.clone(), Default::default());
        let (callback, capture_producer, layout) =
            (ReturnSlot::new(callback), ReturnSlot::new(capture_producer), device.layout);
        let mut streams =
            Self { output, input, callback, capture_producer, request, layout, status };
        if streams.request.input_device.is_some() {
            streams.input.stream = Some(streams.open_input()?.1);
        } else if cx.controller.needs().has_input {
            streams.input.stream = streams.open_input().ok().map(|(_, stream)| stream);
        }
        streams.output.stream = Some(streams.open_output(device)?);
        Ok(streams)
    }

    fn open_input(&self) -> Result<(Device, Stream), DeviceError> {
        let device = self.request.find(Direction::Input)?;
        let state = CallbackState::Input(self.capture_producer.lend().ok_or_else(still_in_use)?);
        device.start(&self.request, state, &self.status).map(|stream| (device, stream))
    }

    fn open_output(&self, device: &Device) -> Result<Stream, DeviceError> {
        device.start(
            &self.request,
            CallbackState::Output(self.callback.lend().ok_or_else(still_in_use)?),
            &self.status,
        )
    }

    pub fn reconnect(&mut self, cx: &mut SessionContext) {
        // Both are closed before either is looked for, or a JACK client of the old server would stay.
        let is_new = cx.controller.needs().has_input
            && self.input.stream.is_none()
            && self.input.last_search.is_none();
        let (wants_input, wants_output) =
            (self.input.is_due("input", cx) || is_new, self.output.is_due("sound", cx));
        if wants_input {
            self.input.update("input", self.open_input(), cx);
        }
        if wants_output {
            let outcome = self.request.find(Direction::Output).and_then(|device| {
                self.output.stream = None;
                self.open_output(&device).map(|stream| (device, stream))
            });
            self.output.update("sound", outcome, cx);
        }
        if self.output.stream.is_none() {
            self.output.stream = self
                .callback
                .lend()
                .map(|callback| Stream::null(callback, self.layout, &self.request));
        }
    }
}
