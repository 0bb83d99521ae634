//! Finds a sound device, and settles a format with it.

use crate::{Layout, null};
use cpal::SampleFormat;
use cpal::traits::{DeviceTrait, HostTrait};
use std::fmt::{self, Display};

/// The devices and format that are wanted. What is left out is the device's own choice.
#[derive(Clone, Default)]
pub struct Request {
    pub host: Option<String>,
    /// A name or a part of one, or `null`.
    pub device: Option<String>,
    pub input_device: Option<String>,
    /// The frames in one callback, from 1 to [`MAX_BUFFER_FRAMES`](crate::callback::MAX_BUFFER_FRAMES).
    pub buffer: Option<u32>,
    pub rate: Option<u32>,
    pub channels: Option<u16>,
    pub input_channels: Option<u16>,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Way {
    Input,
    Output,
}

pub struct Device {
    pub layout: Layout,
    /// None for the null device.
    pub(super) hardware: Option<(cpal::Device, SampleFormat)>,
}

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(
        "no sound device: {0}\n  \
        To play in real time without one, add `--device null`. To write a file, use `santoor render`."
    )]
    NoDevice(String),
    #[error("no input device: {0}")]
    NoInput(String),
    #[error("there is no host called {0}; --host takes {1}")]
    UnknownHost(String, String),
    #[error(
        "cannot use {0}: {1}\n  Leave out --rate, --channels and --buffer to use the device's own."
    )]
    Unsupported(String, cpal::Error),
}

impl Way {
    pub(super) fn refusal(self, reason: impl Display) -> Refusal {
        if self == Self::Input {
            Refusal::NoInput(reason.to_string())
        } else {
            Refusal::NoDevice(reason.to_string())
        }
    }

    fn devices(self, host: &cpal::Host) -> Result<Vec<cpal::Device>, cpal::Error> {
        Ok(if self == Self::Input {
            host.input_devices()?.collect()
        } else {
            host.output_devices()?.collect()
        })
    }

    fn usual_device(self, host: &cpal::Host) -> Option<cpal::Device> {
        if self == Self::Input { host.default_input_device() } else { host.default_output_device() }
    }

    fn usual_config(
        self,
        device: &cpal::Device,
    ) -> Result<cpal::SupportedStreamConfig, cpal::Error> {
        if self == Self::Input {
            device.default_input_config()
        } else {
            device.default_output_config()
        }
    }

    fn offers(
        self,
        device: &cpal::Device,
    ) -> Result<Vec<cpal::SupportedStreamConfigRange>, cpal::Error> {
        Ok(match self {
            Self::Input => device.supported_input_configs()?.collect(),
            Self::Output => device.supported_output_configs()?.collect(),
        })
    }
}

/// libasound explains a missing card in many lines, which would bury our one. It lasts for this thread.
pub fn hush_alsa() {
    #[cfg(target_os = "linux")]
    let _ = alsa::Output::local_error_handler();
}

fn host(name: Option<&str>, way: Way) -> Result<cpal::Host, Refusal> {
    let Some(name) = name else { return Ok(cpal::default_host()) };
    let id = name.parse().map_err(|_| {
        let known = Vec::from_iter(host_names());
        Refusal::UnknownHost(name.into(), known.join(" or "))
    })?;
    cpal::host_from_id(id).map_err(|error| way.refusal(error))
}

/// What the system calls a device, and what people do.
fn names(device: &cpal::Device) -> [String; 2] {
    let id = device.id().map(|id| id.id().to_owned());
    [id, device.description().map(|about| about.name().to_owned())].map(Result::unwrap_or_default)
}

fn named(host: &cpal::Host, way: Way, wanted: &str) -> Result<cpal::Device, Refusal> {
    // This knows the system's short forms, such as ALSA's `hw:1,0`.
    if let Some(device) = host.device_by_id(&cpal::DeviceId::new(host.id(), wanted)) {
        return Ok(device);
    }
    let devices = way.devices(host).map_err(|error| way.refusal(error))?;
    let find = |fits: &dyn Fn(&String) -> bool| devices.iter().find(|d| names(d).iter().any(fits));
    let found = find(&|name| name == wanted)
        .or_else(|| find(&|name| name.to_lowercase().contains(&wanted.to_lowercase())));
    found.cloned().ok_or_else(|| {
        let list = devices.iter().map(names).map(|[id, name]| format!("\n    {id} ({name})"));
        let others = if devices.is_empty() { "" } else { "; these are there:" };
        way.refusal(format_args!("none is called {wanted}{others}{}", String::from_iter(list)))
    })
}

impl Request {
    /// From now on, any device that is found must have this rate and these channels.
    pub fn settle(&mut self, way: Way, layout: Layout) {
        self.rate = Some(layout.rate_hz);
        *if way == Way::Input { &mut self.input_channels } else { &mut self.channels } =
            Some(layout.channels);
    }

    pub fn find(&self, way: Way) -> Result<Device, Refusal> {
        let null = self.device.as_deref().filter(|name| *name == "null");
        let (name, channels) = match way {
            Way::Input => (self.input_device.as_deref().or(null), self.input_channels),
            Way::Output => (self.device.as_deref(), self.channels),
        };
        let layout_or = |usual: Layout| Layout {
            rate_hz: self.rate.unwrap_or(usual.rate_hz),
            channels: channels.unwrap_or(usual.channels),
        };
        if name == Some("null") {
            return Ok(Device { layout: layout_or(null::LAYOUT), hardware: None });
        }
        hush_alsa();
        let host = host(self.host.as_deref(), way)?;
        let device = match name.filter(|name| *name != "default") {
            Some(name) => named(&host, way, name)?,
            None => way.usual_device(&host).ok_or_else(|| {
                way.refusal(format_args!("{} has none, or is not running", host.id().name()))
            })?,
        };
        let usual = way.usual_config(&device).map_err(|error| way.refusal(error))?;
        let layout = layout_or(Layout { rate_hz: usual.sample_rate(), channels: usual.channels() });
        let fitting =
            way.offers(&device).map_err(|error| way.refusal(error))?.into_iter().filter(|offer| {
                offer.channels() == layout.channels
                    && (offer.min_sample_rate()..=offer.max_sample_rate()).contains(&layout.rate_hz)
                    && !offer.sample_format().is_dsd()
            });
        let format = match fitting.max_by(|a, b| a.cmp_default_heuristics(b)) {
            Some(offer) => offer.sample_format(),
            // Some systems convert to what they do not list. If not, starting says so.
            None => usual.sample_format(),
        };
        Ok(Device { layout, hardware: Some((device, format)) })
    }
}

impl Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        match &self.hardware {
            Some((device, format)) => {
                write!(out, "{} ({}, {format})", names(device)[1], self.layout)
            }
            None => write!(out, "the null device ({})", self.layout),
        }
    }
}

/// The values of `--host` in this build.
pub fn host_names() -> impl Iterator<Item = String> {
    cpal::ALL_HOSTS.iter().map(|id| id.name().to_lowercase())
}

/// A line about each device of a host.
pub fn list(host_name: &str, way: Way) -> Result<Vec<String>, cpal::Error> {
    let host = cpal::host_from_id(host_name.parse()?)?;
    let usual = way.usual_device(&host).as_ref().map(names);
    let describe = |found: &cpal::Device| {
        let (own, config) = (names(found), way.usual_config(found).ok()?);
        let layout = Layout { rate_hz: config.sample_rate(), channels: config.channels() };
        let mark = if usual.as_ref() == Some(&own) { ", the default" } else { "" };
        Some(format!("{} ({}): {layout}{mark}", own[0], own[1].replace('\n', " ")))
    };
    Ok(way.devices(&host)?.iter().filter_map(describe).collect())
}
