//! Finds a sound device, settles a format with it, and starts it playing.

use super::playback::Playback;
use super::{Layout, null};
use cpal::traits::{DeviceTrait, HostTrait, StreamTrait};
use cpal::{BufferSize, FromSample, I24, SampleFormat, SizedSample, StreamConfig, U24};
use std::any::Any;
use std::fmt::{self, Display};

/// What is left out is the device's own choice.
#[derive(clap::Args)]
pub struct Request {
    /// The sound system, such as alsa or jack [default: the platform's]
    #[arg(long, value_name = "NAME")]
    host: Option<String>,
    /// The output device, or part of its name; null keeps real time with no hardware
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// The frames in one callback; fewer answer sooner [default: the device's]
    #[arg(long, value_name = "FRAMES", value_parser = clap::value_parser!(u32).range(1..=65_536))]
    buffer: Option<u32>,
    /// The sample rate [default: the device's]
    #[arg(long, value_name = "HZ")]
    rate: Option<u32>,
    /// The number of output channels [default: the device's]
    #[arg(long, value_name = "N")]
    channels: Option<u16>,
}

pub struct Device {
    pub layout: Layout,
    buffer_frames: Option<u32>,
    /// None for the null device.
    hardware: Option<(cpal::Device, SampleFormat)>,
}

/// Plays until it is dropped.
pub type Stream = Box<dyn Any>;

#[derive(Debug, thiserror::Error)]
pub enum Refusal {
    #[error(
        "no sound device: {0}\n  \
         To play in real time without one, add `--device null`. To write a file, use `santoor render`."
    )]
    NoDevice(String),
    #[error("there is no host called {0}; --host takes {1}")]
    UnknownHost(String, String),
    #[error(
        "cannot play on {0}: {1}\n  Leave out --rate, --channels and --buffer to use the device's own."
    )]
    Unsupported(String, cpal::Error),
}

fn no_device(reason: impl Display) -> Refusal {
    Refusal::NoDevice(reason.to_string())
}

fn host(name: Option<&str>) -> Result<cpal::Host, Refusal> {
    let Some(name) = name else { return Ok(cpal::default_host()) };
    let id = name.parse().map_err(|_| {
        let known = Vec::from_iter(cpal::ALL_HOSTS.iter().map(|id| id.name().to_lowercase()));
        Refusal::UnknownHost(name.into(), known.join(" or "))
    })?;
    cpal::host_from_id(id).map_err(no_device)
}

/// What the system calls a device, and what people do.
fn names(device: &cpal::Device) -> [String; 2] {
    let id = device.id().map(|id| id.id().to_owned());
    [id, device.description().map(|about| about.name().to_owned())].map(Result::unwrap_or_default)
}

fn named(host: &cpal::Host, wanted: &str) -> Result<cpal::Device, Refusal> {
    // This knows the system's short forms, such as ALSA's `hw:1,0`.
    if let Some(device) = host.device_by_id(&cpal::DeviceId::new(host.id(), wanted)) {
        return Ok(device);
    }
    let devices = Vec::from_iter(host.output_devices().map_err(no_device)?);
    let find = |fits: &dyn Fn(&String) -> bool| devices.iter().find(|d| names(d).iter().any(fits));
    let found = find(&|name| name == wanted)
        .or_else(|| find(&|name| name.to_lowercase().contains(&wanted.to_lowercase())));
    found.cloned().ok_or_else(|| {
        let list = devices.iter().map(names).map(|[id, name]| format!("\n    {id} ({name})"));
        let others = if devices.is_empty() { "" } else { "; these are there:" };
        no_device(format_args!("none is called {wanted}{others}{}", String::from_iter(list)))
    })
}

impl Request {
    pub fn find(&self) -> Result<Device, Refusal> {
        if self.device.as_deref() == Some("null") {
            let layout = self.layout_or(null::LAYOUT);
            return Ok(Device { layout, buffer_frames: self.buffer, hardware: None });
        }
        // libasound explains a missing card in many lines, which would bury our one.
        #[cfg(target_os = "linux")]
        let _ = alsa::Output::local_error_handler();

        let host = host(self.host.as_deref())?;
        let device = match &self.device {
            Some(name) => named(&host, name)?,
            None => host.default_output_device().ok_or_else(|| {
                no_device(format_args!("{} has no output, or is not running", host.id().name()))
            })?,
        };
        let usual = device.default_output_config().map_err(no_device)?;
        let layout =
            self.layout_or(Layout { rate_hz: usual.sample_rate(), channels: usual.channels() });
        let offers = device.supported_output_configs().map_err(no_device)?;
        let fitting = offers.filter(|offer| {
            offer.channels() == layout.channels
                && (offer.min_sample_rate()..=offer.max_sample_rate()).contains(&layout.rate_hz)
                && !offer.sample_format().is_dsd()
        });
        let format = match fitting.max_by(|a, b| a.cmp_default_heuristics(b)) {
            Some(offer) => offer.sample_format(),
            // Some systems convert to what they do not list. If not, starting says so.
            None => usual.sample_format(),
        };
        Ok(Device { layout, buffer_frames: self.buffer, hardware: Some((device, format)) })
    }

    fn layout_or(&self, usual: Layout) -> Layout {
        Layout {
            rate_hz: self.rate.unwrap_or(usual.rate_hz),
            channels: self.channels.unwrap_or(usual.channels),
        }
    }
}

impl Device {
    pub fn start(&self, playback: Playback) -> Result<Stream, Refusal> {
        let Some((device, format)) = &self.hardware else {
            let frames = self.buffer_frames.unwrap_or(null::BUFFER_FRAMES);
            return Ok(Box::new(null::start(playback, self.layout, frames)));
        };
        let start = match format {
            SampleFormat::I8 => start::<i8>,
            SampleFormat::I16 => start::<i16>,
            SampleFormat::I24 => start::<I24>,
            SampleFormat::I32 => start::<i32>,
            SampleFormat::I64 => start::<i64>,
            SampleFormat::U8 => start::<u8>,
            SampleFormat::U16 => start::<u16>,
            SampleFormat::U24 => start::<U24>,
            SampleFormat::U32 => start::<u32>,
            SampleFormat::U64 => start::<u64>,
            SampleFormat::F32 => start::<f32>,
            SampleFormat::F64 => start::<f64>,
            other => return Err(no_device(format_args!("{self} takes only {other} samples"))),
        };
        let config = StreamConfig {
            channels: self.layout.channels,
            sample_rate: self.layout.rate_hz,
            buffer_size: self.buffer_frames.map_or(BufferSize::Default, BufferSize::Fixed),
        };
        start(device, config, playback).map_err(|error| match error.kind() {
            cpal::ErrorKind::UnsupportedConfig | cpal::ErrorKind::InvalidInput => {
                Refusal::Unsupported(self.to_string(), error)
            }
            _ => no_device(error),
        })
    }
}

fn start<T: SizedSample + FromSample<f32>>(
    device: &cpal::Device,
    config: StreamConfig,
    mut playback: Playback,
) -> Result<Stream, cpal::Error> {
    let status = playback.status.clone();
    let fill = move |output: &mut [T], _: &_| playback.fill(output);
    let stream = device.build_output_stream(config, fill, move |error| status.note(error), None)?;
    stream.play()?;
    Ok(Box::new(stream))
}

impl Display for Device {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Layout { rate_hz, channels } = self.layout;
        let plural = if channels == 1 { "" } else { "s" };
        let layout = format!("{rate_hz} Hz, {channels} channel{plural}");
        match &self.hardware {
            Some((device, format)) => write!(out, "{} ({layout}, {format})", names(device)[1]),
            None => write!(out, "the null device ({layout})"),
        }
    }
}
