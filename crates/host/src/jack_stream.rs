//! Plays and captures through one JACK client. cpal would make one for each direction, with a new name in each run.

use crate::jack_server::{self, ClientGuard};
use crate::priority;
use crate::watchdog::{ErrorHandler, Health};
use cpal::ErrorKind;
use jack::{
    AsyncClient, AudioIn, AudioOut, Client, ClientStatus, Control, Frames, LatencyType,
    NotificationHandler, Port, PortFlags, PortSpec, ProcessHandler, ProcessScope,
};
use std::sync::Arc;
use std::time::Duration;

/// JACK's largest buffer, so that a new buffer size needs no new memory. A larger one is served in parts.
const MAX_FRAMES: usize = 8192;

pub struct Config<'a> {
    pub name: &'a str,
    pub connects_ports: bool,
    pub rate_hz: u32,
    pub buffer_frames: Option<u32>,
    pub inputs: u16,
    pub outputs: u16,
}

/// Takes interleaved input, and fills interleaved output, which is heard after the given latency.
pub type Callback = Box<dyn FnMut(&[f32], &mut [f32], Duration) + Send>;

/// Plays until it is dropped.
pub struct JackStream {
    client: AsyncClient<Notifications, Process>,
    _guard: ClientGuard,
}

fn register<S: PortSpec + Default>(
    client: &Client,
    prefix: &str,
    count: u16,
) -> Result<Vec<Port<S>>, cpal::Error> {
    let port = |number| client.register_port(&format!("{prefix}_{number}"), S::default());
    (1..=count).map(port).collect::<Result<_, _>>().map_err(backend_error)
}

fn backend_error(error: jack::Error) -> cpal::Error {
    cpal::Error::with_message(ErrorKind::BackendError, format!("JACK: {error}"))
}

fn check_format(client: &Client, config: &Config) -> Result<(), cpal::Error> {
    let (rate_hz, frames) = (client.sample_rate(), client.buffer_size());
    let reason = if config.rate_hz != rate_hz {
        format!("the JACK server runs at {rate_hz} Hz")
    } else if config.buffer_frames.is_some_and(|wanted| wanted != frames) {
        format!("the JACK server has a buffer of {frames} frames")
    } else {
        return Ok(());
    };
    Err(cpal::Error::with_message(ErrorKind::UnsupportedConfig, reason))
}

impl JackStream {
    pub fn start(
        config: &Config,
        callback: Callback,
        errors: ErrorHandler,
    ) -> Result<Self, cpal::Error> {
        let (_guard, client) = jack_server::open_client(config.name)?;
        check_format(&client, config)?;
        let process = Process {
            outputs: register(&client, "output", config.outputs)?,
            inputs: register(&client, "input", config.inputs)?,
            input: vec![0.0; MAX_FRAMES * usize::from(config.inputs)].into(),
            output: vec![0.0; MAX_FRAMES * usize::from(config.outputs)].into(),
            callback,
            health: errors.health.clone(),
            rate_hz: config.rate_hz,
            wants_priority: true,
        };
        let notifications = Notifications { errors, rate_hz: config.rate_hz };
        let client = client.activate_async(notifications, process).map_err(backend_error)?;
        let stream = Self { client, _guard };
        if config.connects_ports {
            stream.connect_to_system(config)?;
        }
        Ok(stream)
    }

    /// The name that the server gave.
    pub fn name(&self) -> &str {
        self.client.as_client().name()
    }

    /// Ports that the system has no partner for stay unconnected.
    fn connect_to_system(&self, config: &Config) -> Result<(), cpal::Error> {
        let (client, name) = (self.client.as_client(), self.name());
        let system = |pattern| client.ports(Some(pattern), Some("audio"), PortFlags::empty());
        let outputs = (1..=config.outputs).map(|number| format!("{name}:output_{number}"));
        let inputs = (1..=config.inputs).map(|number| format!("{name}:input_{number}"));
        let playback = outputs.zip(system("system:playback_.*"));
        for (from, to) in playback.chain(system("system:capture_.*").into_iter().zip(inputs)) {
            match client.connect_ports_by_name(&from, &to) {
                // A patchbay may have been quicker.
                Ok(()) | Err(jack::Error::PortAlreadyConnected(..)) => {}
                Err(error) => return Err(backend_error(error)),
            }
        }
        Ok(())
    }
}

struct Process {
    inputs: Vec<Port<AudioIn>>,
    outputs: Vec<Port<AudioOut>>,
    input: Box<[f32]>,
    output: Box<[f32]>,
    callback: Callback,
    health: Arc<Health>,
    rate_hz: u32,
    wants_priority: bool,
}

impl ProcessHandler for Process {
    fn process(&mut self, _: &Client, scope: &ProcessScope) -> Control {
        std::mem::take(&mut self.wants_priority).then(priority::raise);
        let (total, inputs, outputs) =
            (scope.n_frames() as usize, self.inputs.len(), self.outputs.len());
        let delays =
            self.outputs.iter().map(|port| port.get_latency_range(LatencyType::Playback).1);
        let latency = Duration::from_secs(delays.max().unwrap_or(0).into()) / self.rate_hz;
        for first in (0..total).step_by(MAX_FRAMES) {
            let part = first..total.min(first + MAX_FRAMES);
            let input = &mut self.input[..part.len() * inputs];
            let output = &mut self.output[..part.len() * outputs];
            for (channel, port) in self.inputs.iter().enumerate() {
                let places = input[channel..].iter_mut().step_by(inputs);
                places.zip(&port.as_slice(scope)[part.clone()]).for_each(|(to, from)| *to = *from);
            }
            let samples = if outputs > 0 { output.len() } else { input.len() };
            self.health.during_callback(samples, || (self.callback)(input, output, latency));
            for (channel, port) in self.outputs.iter_mut().enumerate() {
                let places = port.as_mut_slice(scope)[part.clone()].iter_mut();
                let samples = output[channel..].iter().step_by(outputs);
                places.zip(samples).for_each(|(to, from)| *to = *from);
            }
        }
        Control::Continue
    }
}

struct Notifications {
    errors: ErrorHandler,
    rate_hz: u32,
}

impl NotificationHandler for Notifications {
    // SAFETY: This must be fit for a signal handler. It stores a constant, and calls neither JACK nor the allocator.
    #[allow(unsafe_code)]
    unsafe fn shutdown(&mut self, _: ClientStatus, _: &str) {
        let reason = "the JACK server has shut down";
        self.errors.fail(cpal::Error::with_message(ErrorKind::DeviceNotAvailable, reason));
    }

    fn sample_rate(&mut self, _: &Client, rate_hz: Frames) -> Control {
        if rate_hz != self.rate_hz {
            let reason = format!("the JACK server now runs at {rate_hz} Hz");
            self.errors.fail(cpal::Error::with_message(ErrorKind::StreamInvalidated, reason));
        }
        Control::Continue
    }

    fn xrun(&mut self, _: &Client) -> Control {
        self.errors.on_error(ErrorKind::Xrun.into());
        Control::Continue
    }
}
