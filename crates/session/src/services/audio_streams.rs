//! Keeps the sound devices open. While the output is gone the patch plays on unheard, in real time.

use crate::console::Console;
use crate::service::SessionContext;
use santoor_host::callback::DeviceCallback;
use santoor_host::capture::CaptureProducer;
use santoor_host::connection::{Closing, Connection, State};
use santoor_host::device::{Device, DeviceError, DeviceRequest, Direction};
use santoor_host::handover::{Handover, Slot};
use santoor_host::output_stage::Status;
use santoor_host::timeout::{ANSWER_TIMEOUT, NO_ANSWER};
use santoor_host::worker::Worker;
use santoor_host::{Layout, null};
use std::sync::Arc;
use std::time::{Duration, Instant};

const RETRY_INTERVAL: Duration = Duration::from_millis(500);
const WAIT_INTERVAL: Duration = Duration::from_millis(1);

/// One direction's device, as it comes and goes.
struct Link<T> {
    direction: Direction,
    /// What the device's callback works with.
    handover: Handover<T>,
    connection: Option<Connection<T>>,
    /// Whether the connection has that now.
    is_in_use: bool,
    closing: Option<Closing>,
    /// When it was last looked for or lost.
    last_search: Option<Instant>,
    last_error: String,
}

impl<T> Link<T> {
    fn new(direction: Direction, value: T) -> Self {
        let (connection, is_in_use, closing, last_search, last_error) = Default::default();
        let handover = Handover::new(value);
        Self { direction, handover, connection, is_in_use, closing, last_search, last_error }
    }

    /// Waits until the device is open, and then uses it at once.
    fn start(
        &mut self,
        mut connection: Connection<T>,
        is_interrupted: &dyn Fn() -> bool,
    ) -> Result<(), DeviceError> {
        let started = Instant::now();
        while !is_interrupted() {
            match connection.check() {
                State::Opening if started.elapsed() > ANSWER_TIMEOUT => {
                    return Err(self.direction.refusal(NO_ANSWER));
                }
                State::Opening => std::thread::sleep(WAIT_INTERVAL),
                State::NotOpened(error) => return Err(error),
                _ => break,
            }
        }
        self.handover.give_to(&connection.slot);
        (self.connection, self.is_in_use) = (Some(connection), true);
        Ok(())
    }

    fn check(&mut self, console: &mut Console) {
        let Some(connection) = &mut self.connection else { return };
        match connection.check() {
            State::Running if !self.is_in_use => {
                self.handover.give_to(&connection.slot);
                (self.is_in_use, self.last_error) = (true, String::new());
                let device = connection.description().to_owned();
                console.say(format_args!("the {} device is now {device}", self.kind()));
            }
            State::Stalled if self.is_in_use => self.lose(NO_ANSWER, console),
            State::Opening if self.last_search.is_some_and(|at| at.elapsed() > ANSWER_TIMEOUT) => {
                self.report(self.direction.refusal(NO_ANSWER), console)
            }
            State::Lost(reason) => {
                match self.is_in_use {
                    true => self.lose(&reason, console),
                    false => self.report(self.direction.refusal(reason), console),
                }
                self.close();
            }
            State::NotOpened(error) => {
                self.report(error, console);
                self.close();
            }
            State::Opening | State::Starting | State::Running | State::Stalled => {}
        }
    }

    fn take_client_name(&mut self) -> Option<String> {
        self.connection.as_mut()?.take_client_name()
    }

    fn kind(&self) -> &'static str {
        if self.direction == Direction::Input { "input" } else { "sound" }
    }

    fn lose(&mut self, reason: &str, console: &mut Console) {
        let kind = self.kind();
        console.warn(format_args!(
            "the {kind} device is gone: {reason}; the patch plays on until it is back"
        ));
        self.handover.give_to(&Slot::default());
        (self.is_in_use, self.last_error) = (false, self.direction.refusal(reason).cause());
    }

    /// That a lost output is still missing is no news, and neither is the same error again.
    fn report(&mut self, error: DeviceError, console: &mut Console) {
        let line = error.cause();
        if !matches!(error, DeviceError::NoDevice(_)) && self.last_error != line {
            console.warn(&line);
        }
        self.last_error = line;
    }

    fn close(&mut self) {
        if let Some(connection) = self.connection.take() {
            if std::mem::take(&mut self.is_in_use) {
                self.handover.give_to(&Slot::default());
            }
            (self.closing, self.last_search) = (Some(connection.close()), Some(Instant::now()));
        }
    }

    fn is_closing(&self) -> bool {
        self.closing.as_ref().is_some_and(|closing| !closing.is_over())
    }

    /// Looks for the device, if it is missing and the time has come.
    fn search(&mut self, open: impl FnOnce() -> Connection<T>) {
        if self.connection.is_none()
            && self.last_search.is_none_or(|instant| instant.elapsed() > RETRY_INTERVAL)
        {
            (self.connection, self.last_search) = (Some(open()), Some(Instant::now()));
        }
    }
}

pub struct AudioStreams {
    output: Link<DeviceCallback>,
    input: Link<CaptureProducer>,
    /// Where the output's callback finds the input's ring, if it serves both.
    duplex_input: Option<Slot<CaptureProducer>>,
    has_had_name: bool,
    /// Keeps the patch's time while the output is gone.
    null_device: Option<Worker>,
    request: DeviceRequest,
    layout: Layout,
    output_clock: Option<String>,
    status: Arc<Status>,
}

impl AudioStreams {
    /// The input is opened only if it was named, or once the patch has an `[adc~]`. Where it
    /// comes with the output, as on JACK, it is always there.
    pub fn start(
        request: DeviceRequest,
        device: &Device,
        callback: DeviceCallback,
        capture_producer: CaptureProducer,
        cx: &SessionContext,
        is_interrupted: &dyn Fn() -> bool,
    ) -> Result<Self, DeviceError> {
        let mut streams = Self {
            status: callback.status.clone(),
            output: Link::new(Direction::Output, callback),
            input: Link::new(Direction::Input, capture_producer),
            duplex_input: request.is_duplex().then(Slot::default),
            has_had_name: false,
            null_device: None,
            request,
            layout: device.layout,
            output_clock: device.clock_name(),
        };
        let Self { output, input, request, status, output_clock, duplex_input, .. } = &mut streams;
        if let Some(slot) = duplex_input {
            input.handover.give_to(slot);
        } else if request.input_device.is_some() || cx.controller.needs().has_input {
            let connection = Connection::input(request, status, output_clock.clone());
            let outcome = input.start(connection, is_interrupted);
            // Otherwise the first search tries again, and reports the failure.
            if request.input_device.is_some() {
                outcome?;
            }
        }
        output.start(Connection::output(request, status, duplex_input.clone()), is_interrupted)?;
        Ok(streams)
    }

    /// The first name that JACK gives is kept, so that two runs do not trade names when the server restarts.
    fn check_client_name(&mut self, console: &mut Console) {
        let name = self.output.take_client_name().or_else(|| self.input.take_client_name());
        let Some(name) = name else { return };
        let wanted = self.request.client_name();
        if name != wanted {
            console.warn(format_args!(
                "JACK has a client called {wanted} already, so this one is {name}; choose another with --name"
            ));
        }
        if !std::mem::replace(&mut self.has_had_name, true) {
            self.request.name = Some(name);
        }
    }

    pub fn reconnect(&mut self, cx: &mut SessionContext) {
        self.check_client_name(cx.console);
        let Self { output, input, request, status, output_clock, duplex_input, .. } = self;
        input.check(cx.console);
        output.check(cx.console);
        // Both are closed before either is looked for, since they may hold the same card or server.
        if !input.is_closing() && !output.is_closing() {
            output.search(|| Connection::output(request, status, duplex_input.clone()));
            let is_wanted = input.last_search.is_some() || cx.controller.needs().has_input;
            if is_wanted && duplex_input.is_none() {
                input.search(|| Connection::input(request, status, output_clock.clone()));
            }
        }
        if output.is_in_use {
            self.null_device = None;
        } else if self.null_device.is_none() {
            let slot = Slot::default();
            output.handover.give_to(&slot);
            self.null_device = Some(null::start(slot, self.layout, request.buffer));
        }
    }
}

impl Drop for AudioStreams {
    fn drop(&mut self) {
        self.output.close();
        self.input.close();
        while self.output.is_closing() || self.input.is_closing() {
            std::thread::sleep(WAIT_INTERVAL);
        }
    }
}
