//! Finds a sound device, and negotiates a format with it.

use crate::timeout::{NO_ANSWER, with_timeout};
use crate::{Layout, null};
use cpal::traits::{DeviceTrait, HostTrait};
use cpal::{ErrorKind, SampleFormat};
use std::fmt::{self, Display};

/// The devices and format that are wanted. What is left out is the device's own choice.
#[derive(Clone, Default)]
pub struct DeviceRequest {
    pub host: Option<String>,
    /// A name or a part of one, or `null`.
    pub device: Option<String>,
    pub input_device: Option<String>,
    /// The frames in one callback, from 1 to [`MAX_BUFFER_FRAMES`](crate::callback::MAX_BUFFER_FRAMES).
    pub buffer: Option<u32>,
    /// An input that lacks this rate is opened at its own.
    pub rate: Option<u32>,
    pub channels: Option<u16>,
    pub input_channels: Option<u16>,
    /// The name of the JACK client, in place of [`CLIENT_NAME`].
    pub name: Option<String>,
    /// Whether JACK's ports are left unconnected.
    pub no_connect: bool,
}

/// What JACK and the MIDI system call this program, unless it is given a name.
pub const CLIENT_NAME: &str = "santoor";
const JACK: &str = "jack";

#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    Input,
    Output,
}

pub struct Device {
    pub layout: Layout,
    pub(super) backend: Backend,
}

pub(super) enum Backend {
    Null,
    Cpal(Hardware),
    #[cfg(feature = "jack")]
    Jack(Direction),
}

pub(super) struct Hardware {
    pub device: cpal::Device,
    pub format: SampleFormat,
    /// Whether it is one of ALSA's with no card behind it, as a sound server's is.
    pub is_plugin: bool,
}

const WAYS_ON: &str = "\n  To play in real time without one, add `--device null`. \
    To write a file, use `santoor render`.";

#[derive(Debug, thiserror::Error)]
pub enum DeviceError {
    #[error("no sound device: {0}{WAYS_ON}")]
    NoDevice(String),
    /// It is there, but it is busy or forbidden, or its server is not running.
    #[error("cannot open the sound device: {0}{WAYS_ON}")]
    Refused(String),
    #[error("no input device: {0}")]
    NoInput(String),
    #[error("cannot open the input device: {0}")]
    InputRefused(String),
    #[error("there is no host called {0}; --host takes {1}")]
    UnknownHost(String, String),
    #[error(
        "cannot use {0}: {1}\n  Leave out --rate, --channels and --buffer to use the device's own."
    )]
    Unsupported(String, cpal::Error),
}

impl DeviceError {
    /// Whether there is nothing to play on, whatever the format.
    pub fn leaves_no_output(&self) -> bool {
        matches!(self, Self::NoDevice(_) | Self::Refused(_))
    }

    /// The message without its advice on how to run with no device.
    pub fn cause(&self) -> String {
        self.to_string().trim_end_matches(WAYS_ON).into()
    }
}

#[cfg(target_os = "linux")]
impl From<Direction> for alsa::Direction {
    fn from(direction: Direction) -> Self {
        if direction == Direction::Input { Self::Capture } else { Self::Playback }
    }
}

impl Direction {
    pub(super) fn error(self, error: cpal::Error) -> DeviceError {
        match error.kind() {
            ErrorKind::DeviceNotAvailable | ErrorKind::HostUnavailable => self.absence(error),
            _ => self.refusal(error),
        }
    }

    pub fn refusal(self, reason: impl Display) -> DeviceError {
        if self == Self::Input {
            DeviceError::InputRefused(reason.to_string())
        } else {
            DeviceError::Refused(reason.to_string())
        }
    }

    fn absence(self, reason: impl Display) -> DeviceError {
        if self == Self::Input {
            DeviceError::NoInput(reason.to_string())
        } else {
            DeviceError::NoDevice(reason.to_string())
        }
    }

    fn devices(self, host: &cpal::Host) -> Result<Vec<cpal::Device>, cpal::Error> {
        Ok(if self == Self::Input {
            host.input_devices()?.collect()
        } else {
            host.output_devices()?.collect()
        })
    }

    fn default_device(self, host: &cpal::Host) -> Option<cpal::Device> {
        if self == Self::Input { host.default_input_device() } else { host.default_output_device() }
    }

    fn default_config(
        self,
        device: &cpal::Device,
    ) -> Result<cpal::SupportedStreamConfig, cpal::Error> {
        if self == Self::Input {
            device.default_input_config()
        } else {
            device.default_output_config()
        }
    }

    fn supported_configs(
        self,
        device: &cpal::Device,
    ) -> Result<Vec<cpal::SupportedStreamConfigRange>, cpal::Error> {
        Ok(match self {
            Self::Input => device.supported_input_configs()?.collect(),
            Self::Output => device.supported_output_configs()?.collect(),
        })
    }
}

/// Silences libasound on this thread, since its many lines about a missing card would bury our one.
pub(crate) fn silence_alsa() {
    #[cfg(target_os = "linux")]
    crate::alsa_plugin::silence_errors();
}

fn host(name: Option<&str>, direction: Direction) -> Result<cpal::Host, DeviceError> {
    let Some(name) = name else { return Ok(cpal::default_host()) };
    let id = name.parse().map_err(|_| {
        let known = Vec::from_iter(host_names());
        DeviceError::UnknownHost(name.into(), known.join(" or "))
    })?;
    cpal::host_from_id(id).map_err(|error| direction.error(error))
}

/// A device's ID and its readable name.
fn names(device: &cpal::Device) -> [String; 2] {
    let id = device.id().map(|id| id.id().to_owned());
    [id, device.description().map(|about| about.name().to_owned())].map(Result::unwrap_or_default)
}

/// The index of the device whose names fit best.
fn choose(names: &[[String; 2]], direction: Direction, wanted: &str) -> Result<usize, DeviceError> {
    let find = |fits: &dyn Fn(&String) -> bool| names.iter().position(|own| own.iter().any(fits));
    let found = find(&|name| name == wanted)
        .or_else(|| find(&|name| name.to_lowercase().contains(&wanted.to_lowercase())));
    found.ok_or_else(|| {
        let list = names.iter().map(|[id, name]| format!("\n    {id} ({name})"));
        let others = if names.is_empty() { "" } else { "; these are there:" };
        direction
            .absence(format_args!("none is called {wanted}{others}{}", String::from_iter(list)))
    })
}

fn is_jack(host: &str) -> bool {
    cfg!(feature = "jack") && host.eq_ignore_ascii_case(JACK)
}

/// JACK has one device for each direction.
#[cfg(feature = "jack")]
fn jack_names(direction: Direction) -> [String; 2] {
    match direction {
        Direction::Input => ["input", "JACK Input"].map(Into::into),
        Direction::Output => ["output", "JACK Output"].map(Into::into),
    }
}

#[cfg(feature = "jack")]
fn jack_layout() -> Result<Layout, cpal::Error> {
    Ok(Layout { rate_hz: crate::jack_server::rate_hz()?, channels: 2 })
}

fn named(
    host: &cpal::Host,
    direction: Direction,
    wanted: &str,
) -> Result<cpal::Device, DeviceError> {
    // This knows the system's short forms, such as ALSA's `hw:1,0`.
    if let Some(device) = host.device_by_id(&cpal::DeviceId::new(host.id(), wanted)) {
        return Ok(device);
    }
    let devices = direction.devices(host).map_err(|error| direction.error(error))?;
    Ok(devices[choose(&Vec::from_iter(devices.iter().map(names)), direction, wanted)?].clone())
}

impl DeviceRequest {
    /// From now on, any output that is found must have this rate and these channels.
    pub fn fix_output(&mut self, layout: Layout) {
        (self.rate, self.channels) = (Some(layout.rate_hz), Some(layout.channels));
    }

    pub fn client_name(&self) -> &str {
        self.name.as_deref().unwrap_or(CLIENT_NAME)
    }

    fn device_name(&self, direction: Direction) -> Option<&str> {
        let null = self.device.as_deref().filter(|name| *name == "null");
        match direction {
            Direction::Input => self.input_device.as_deref().or(null),
            Direction::Output => self.device.as_deref(),
        }
    }

    fn is_on_jack(&self, direction: Direction) -> bool {
        self.host.as_deref().is_some_and(is_jack) && self.device_name(direction) != Some("null")
    }

    pub fn uses_jack(&self) -> bool {
        self.is_on_jack(Direction::Output) || self.is_on_jack(Direction::Input)
    }

    /// Whether the output's stream brings the input too.
    pub fn is_duplex(&self) -> bool {
        self.is_on_jack(Direction::Output) && self.is_on_jack(Direction::Input)
    }

    pub(super) fn find(&self, direction: Direction) -> Result<Device, DeviceError> {
        let name = self.device_name(direction).filter(|name| *name != "default");
        let channels =
            if direction == Direction::Input { self.input_channels } else { self.channels };
        let layout_or = |default: Layout| Layout {
            rate_hz: self.rate.unwrap_or(default.rate_hz),
            channels: channels.unwrap_or(default.channels),
        };
        if name == Some("null") {
            return Ok(Device { layout: layout_or(null::LAYOUT), backend: Backend::Null });
        }
        #[cfg(feature = "jack")]
        if self.is_on_jack(direction) {
            let default = jack_layout().map_err(|error| direction.error(error))?;
            name.map(|name| choose(&[jack_names(direction)], direction, name)).transpose()?;
            let mut layout = layout_or(default);
            if direction == Direction::Input {
                layout.rate_hz = default.rate_hz;
            }
            return Ok(Device { layout, backend: Backend::Jack(direction) });
        }
        silence_alsa();
        let host = host(self.host.as_deref(), direction)?;
        let device = match name {
            Some(name) => named(&host, direction, name)?,
            None => direction.default_device(&host).ok_or_else(|| {
                direction.absence(format_args!("{} has none, or is not running", host.id().name()))
            })?,
        };
        let default = direction.default_config(&device).map_err(|error| direction.error(error))?;
        let mut layout =
            layout_or(Layout { rate_hz: default.sample_rate(), channels: default.channels() });
        let configs =
            direction.supported_configs(&device).map_err(|error| direction.error(error))?;
        let best_format = |layout: Layout| {
            let fitting = configs.iter().filter(|config| {
                config.channels() == layout.channels
                    && (config.min_sample_rate()..=config.max_sample_rate())
                        .contains(&layout.rate_hz)
                    && !config.sample_format().is_dsd()
            });
            fitting.max_by(|a, b| a.cmp_default_heuristics(b)).map(|config| config.sample_format())
        };
        if direction == Direction::Input && best_format(layout).is_none() {
            layout.rate_hz = default.sample_rate();
        }
        // Some systems convert to what they do not list. If not, starting says so.
        let format = best_format(layout).unwrap_or(default.sample_format());
        #[cfg(target_os = "linux")]
        let is_plugin = host.id() == cpal::HostId::Alsa
            && crate::alsa_plugin::is_plugin(&names(&device)[0], direction.into());
        #[cfg(not(target_os = "linux"))]
        let is_plugin = false;
        Ok(Device { layout, backend: Backend::Cpal(Hardware { device, format, is_plugin }) })
    }
}

impl Device {
    /// An input and an output that give the same name cannot drift apart. A sound server's plug-in
    /// gives none, since it may lead to two cards.
    pub fn clock_name(&self) -> Option<String> {
        match &self.backend {
            Backend::Cpal(Hardware { device, is_plugin: false, .. }) => {
                Some(device.id().ok()?.to_string())
            }
            _ => None,
        }
    }

    pub(super) fn is_null(&self) -> bool {
        matches!(self.backend, Backend::Null)
    }
}

impl Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.backend {
            Backend::Cpal(Hardware { device, format, .. }) => {
                write!(out, "{} ({}, {format})", names(device)[1], self.layout)
            }
            #[cfg(feature = "jack")]
            Backend::Jack(direction) => {
                write!(out, "{} ({}, f32)", jack_names(*direction)[1], self.layout)
            }
            Backend::Null => write!(out, "the null device ({})", self.layout),
        }
    }
}

/// The values of `--host` in this build.
pub fn host_names() -> impl Iterator<Item = String> {
    let jack = cfg!(feature = "jack").then(|| JACK.into());
    jack.into_iter().chain(cpal::ALL_HOSTS.iter().map(|id| id.name().to_lowercase()))
}

/// A line about each device of a host, or why there is none.
pub fn list(host_name: &str, direction: Direction) -> Result<Vec<String>, String> {
    #[cfg(feature = "jack")]
    if is_jack(host_name) {
        let layout = with_timeout(jack_layout).ok_or(NO_ANSWER)?;
        let (layout, [id, name]) =
            (layout.map_err(|error| error.to_string())?, jack_names(direction));
        return Ok(vec![format!("{id} ({name}): {layout}, the default")]);
    }
    let host_name = host_name.to_owned();
    let search = move || -> Result<_, cpal::Error> {
        silence_alsa();
        let host = cpal::host_from_id(host_name.parse()?)?;
        Ok((direction.default_device(&host).as_ref().map(names), direction.devices(&host)?))
    };
    let (default, devices) =
        with_timeout(search).ok_or(NO_ANSWER)?.map_err(|error| error.to_string())?;
    let mut lines = Vec::new();
    for found in devices {
        let own = names(&found);
        let query = move || {
            silence_alsa();
            direction.default_config(&found)
        };
        // cpal opens one ALSA device at a time, so after one that does not answer none would.
        if let Ok(config) = with_timeout(query).ok_or(NO_ANSWER)? {
            let layout = Layout { rate_hz: config.sample_rate(), channels: config.channels() };
            let mark = if default.as_ref() == Some(&own) { ", the default" } else { "" };
            lines.push(format!("{} ({}): {layout}{mark}", own[0], own[1].replace('\n', " ")));
        }
    }
    Ok(lines)
}
