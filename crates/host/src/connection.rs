//! Opens, holds and closes a stream on a thread of its own, since any call to a frozen server may never return.

use crate::callback::DeviceCallback;
use crate::capture::CaptureProducer;
use crate::device::{Device, DeviceError, DeviceRequest, Direction};
use crate::handover::Slot;
use crate::output_stage::Status;
use crate::resampler::Resampler;
use crate::stream::{self, CallbackState};
use crate::timeout::{ANSWER_TIMEOUT, NO_ANSWER, with_timeout};
use crate::watchdog::{ErrorHandler, Health, Watchdog};
use std::sync::Arc;
use std::sync::mpsc::{self, Receiver, Sender, TryRecvError};
use std::thread::{self, JoinHandle};
use std::time::{Duration, Instant};

/// A stream that has had no callback for this long, and for [`STALL_BUFFERS`] more, has stalled.
const STALL: Duration = Duration::from_secs(1);
const STALL_BUFFERS: u64 = 3;
/// How long the closing of a stream is waited for.
const CLOSE_TIMEOUT: Duration = Duration::from_secs(1);

/// Like [`DeviceRequest::find`], but it gives up on a server that does not answer.
pub fn find(request: &DeviceRequest, direction: Direction) -> Result<Device, DeviceError> {
    let request = request.clone();
    with_timeout(move || request.find(direction))
        .unwrap_or_else(|| Err(direction.refusal(NO_ANSWER)))
}

pub enum State {
    Opening,
    /// It is open, and its first callback has yet to come.
    Starting,
    Running,
    /// Its callbacks are overdue, but they may still come.
    Stalled,
    NotOpened(DeviceError),
    Lost(String),
}

/// What the connection's thread tells of the device that it has opened.
struct Opened {
    description: String,
    layout: crate::Layout,
    is_null: bool,
    client_name: Option<String>,
}

pub struct Connection<T> {
    /// Empty at first.
    pub slot: Slot<T>,
    direction: Direction,
    buffer_frames: u32,
    outcome: Receiver<Result<Opened, DeviceError>>,
    opened: Option<Opened>,
    health: Arc<Health>,
    watchdog: Watchdog,
    /// The stream closes when this is dropped.
    _keep_open: Sender<()>,
    thread: JoinHandle<()>,
}

impl Connection<DeviceCallback> {
    /// `input` is for a request that [is duplex](DeviceRequest::is_duplex).
    pub fn output(
        request: &DeviceRequest,
        status: &Arc<Status>,
        input: Option<Slot<CaptureProducer>>,
    ) -> Self {
        let prepare = |slot, _: &Device| Ok(CallbackState::Output(slot));
        Self::open(request, Direction::Output, status, input, prepare)
    }
}

impl Connection<CaptureProducer> {
    /// `output_clock` is the output's [`Device::clock_name`].
    pub fn input(
        request: &DeviceRequest,
        status: &Arc<Status>,
        output_clock: Option<String>,
    ) -> Self {
        let engine_hz = request.rate;
        Self::open(request, Direction::Input, status, None, move |slot, device| {
            let engine_hz = engine_hz.unwrap_or(device.layout.rate_hz);
            let is_in_step = device.layout.rate_hz == engine_hz
                && output_clock.is_some()
                && device.clock_name() == output_clock;
            let resampler = (!is_in_step && !device.is_null())
                .then(|| Resampler::new(device.layout, engine_hz).map(Box::new))
                .transpose()
                .map_err(|error| Direction::Input.refusal(error))?;
            Ok(CallbackState::Input(slot, resampler))
        })
    }
}

impl<T: Send + 'static> Connection<T> {
    fn open(
        request: &DeviceRequest,
        direction: Direction,
        status: &Arc<Status>,
        duplex: Option<Slot<CaptureProducer>>,
        prepare: impl FnOnce(Slot<T>, &Device) -> Result<CallbackState, DeviceError> + Send + 'static,
    ) -> Self {
        let (slot, health) = (Slot::default(), Arc::<Health>::default());
        let (own_request, own_slot) = (request.clone(), slot.clone());
        let errors = ErrorHandler::new(health.clone(), status.clone());
        let open = move || {
            let device = own_request.find(direction)?;
            let state = prepare(own_slot, &device)?;
            let duplex = match duplex {
                Some(slot) => Some((slot, own_request.find(Direction::Input)?.layout.channels)),
                None => None,
            };
            let (stream, client_name) =
                stream::start(&device, &own_request, state, duplex, errors)?;
            let (description, is_null) = (device.to_string(), device.is_null());
            Ok((Opened { description, layout: device.layout, is_null, client_name }, stream))
        };
        let ((sender, outcome), (_keep_open, closed)) = (mpsc::channel(), mpsc::channel());
        let thread = thread::spawn(move || match open() {
            Ok((opened, _stream)) => {
                drop(sender.send(Ok(opened)));
                let _ = closed.recv();
            }
            Err(error) => drop(sender.send(Err(error))),
        });
        Self {
            slot,
            direction,
            buffer_frames: request.buffer.unwrap_or(0),
            outcome,
            opened: None,
            health,
            watchdog: Watchdog::new(Instant::now()),
            _keep_open,
            thread,
        }
    }
}

impl<T> Connection<T> {
    /// Empty until it is open.
    pub fn description(&self) -> &str {
        self.opened.as_ref().map_or("", |opened| &opened.description)
    }

    /// The name that JACK gave its client. It is given once, when the stream is open.
    pub fn take_client_name(&mut self) -> Option<String> {
        self.opened.as_mut()?.client_name.take()
    }

    /// To be called many times a second, until it gives `NotOpened` or `Lost`.
    pub fn check(&mut self) -> State {
        let Some(opened) = &self.opened else {
            return match self.outcome.try_recv() {
                Ok(Ok(opened)) => {
                    (self.opened, self.watchdog) = (Some(opened), Watchdog::new(Instant::now()));
                    State::Starting
                }
                Ok(Err(error)) => State::NotOpened(error),
                Err(TryRecvError::Empty) => State::Opening,
                Err(TryRecvError::Disconnected) => {
                    State::NotOpened(self.direction.refusal("its driver has crashed"))
                }
            };
        };
        if opened.is_null {
            return State::Running;
        }
        if let Some(error) = self.health.failure.get() {
            return State::Lost(error.to_string());
        }
        let frames = self.health.largest_callback() / usize::from(opened.layout.channels.max(1));
        let frames = STALL_BUFFERS * (frames as u64).max(self.buffer_frames.into());
        let buffers = Duration::try_from_secs_f64(opened.layout.seconds_of(frames));
        // Read first, so that a callback which comes in between only ends the silence.
        let has_started = self.health.has_started();
        let silence = self.watchdog.silence(&self.health, Instant::now());
        match silence.saturating_sub(buffers.unwrap_or_default()) {
            overdue if overdue > ANSWER_TIMEOUT => State::Lost(NO_ANSWER.into()),
            overdue if overdue > STALL => State::Stalled,
            _ if has_started => State::Running,
            _ => State::Starting,
        }
    }

    pub fn close(self) -> Closing {
        Closing { thread: self.thread, since: Instant::now() }
    }
}

/// A stream on its way out.
pub struct Closing {
    thread: JoinHandle<()>,
    since: Instant,
}

impl Closing {
    /// Also true once it is no longer worth waiting for.
    pub fn is_over(&self) -> bool {
        self.thread.is_finished() || self.since.elapsed() > CLOSE_TIMEOUT
    }
}
