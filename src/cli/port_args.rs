//! The options of `run` that choose sound devices, OSC ports and MIDI ports.

use super::options;
use santoor_host::callback::MAX_BUFFER_FRAMES;
use santoor_host::device::DeviceRequest;
use santoor_session::Console;
use santoor_session::services::osc::OscOptions;
use std::net::SocketAddr;

#[derive(Clone, clap::Args)]
pub struct DeviceArgs {
    /// The sound system, such as alsa or jack [default: the platform's]
    #[arg(long, value_name = "NAME")]
    host: Option<String>,
    /// The output device, or part of its name; null keeps real time with no hardware
    #[arg(long, value_name = "NAME")]
    device: Option<String>,
    /// The device for [adc~], or part of its name; null for none [default: the host's]
    #[arg(long, value_name = "NAME")]
    input_device: Option<String>,
    /// The frames in one callback; fewer answer sooner [default: the device's]
    #[arg(long, value_name = "FRAMES", value_parser = clap::value_parser!(u32).range(1..=i64::from(MAX_BUFFER_FRAMES)))]
    buffer: Option<u32>,
    /// The sample rate [default: the device's]
    #[arg(long, value_name = "HZ")]
    rate: Option<u32>,
    /// The number of output channels [default: the device's]
    #[arg(long, value_name = "N")]
    channels: Option<u16>,
    /// The number of input channels [default: the device's]
    #[arg(long, value_name = "N", value_parser = clap::value_parser!(u16).range(1..))]
    input_channels: Option<u16>,
    /// What JACK and the MIDI system call this run [default: santoor]
    #[arg(long, value_name = "NAME", value_parser = client_name)]
    name: Option<String>,
    /// Leave JACK's ports unconnected
    #[arg(long)]
    no_connect: bool,
}

fn client_name(text: &str) -> Result<String, &'static str> {
    // JACK takes 63 bytes, and `-midi-01` may be added. A colon ends the client's part of a port's name.
    let is_fit = (1..=55).contains(&text.len()) && !text.contains(':');
    is_fit.then(|| text.into()).ok_or("expected a name of 1 to 55 bytes, with no colon")
}

impl DeviceArgs {
    pub fn request(&self) -> DeviceRequest {
        let Self {
            host,
            device,
            input_device,
            buffer,
            rate,
            channels,
            input_channels,
            name,
            no_connect,
        } = self.clone();
        DeviceRequest {
            host,
            device,
            input_device,
            buffer,
            rate,
            channels,
            input_channels,
            name,
            no_connect,
        }
    }

    pub fn warn_of_unused(&self, midi: &MidiArgs, console: &mut Console) {
        if self.request().uses_jack() {
            return;
        }
        if self.no_connect {
            console.warn("--no-connect has no effect: the sound is not on JACK");
        }
        // Windows has no names for MIDI clients.
        let has_midi_client = !cfg!(windows) && midi.midi_in.len() + midi.midi_out.len() > 0;
        if self.name.is_some() && !has_midi_client {
            console.warn("--name has no effect: this run has no JACK or MIDI client");
        }
    }
}

#[derive(clap::Args)]
pub struct OscArgs {
    /// Where to listen for OSC over UDP; a bare port means loopback, and 0 a free one
    #[arg(long, value_name = "[ADDR:]PORT|off", value_parser = endpoint, default_value = "127.0.0.1:9000")]
    osc_in: Endpoint,
    /// Where to listen for OSC over TCP, framed by length or by SLIP
    #[arg(long, value_name = "[ADDR:]PORT", value_parser = options::address)]
    osc_tcp: Option<SocketAddr>,
    /// Where to send what the patch sends to names that start with /; may be repeated
    #[arg(long, value_name = "[HOST:]PORT", value_parser = options::address)]
    osc_out: Vec<SocketAddr>,
    /// Send whole numbers as floats too
    #[arg(long)]
    osc_floats: bool,
}

/// An alias, because clap would take a plain `Option` for a flag that may be left out.
type Endpoint = Option<SocketAddr>;

fn endpoint(text: &str) -> Result<Endpoint, &'static str> {
    (text != "off").then(|| options::address(text)).transpose()
}

impl OscArgs {
    pub fn options(&self) -> OscOptions {
        OscOptions {
            udp_in: self.osc_in,
            tcp_in: self.osc_tcp,
            targets: self.osc_out.clone(),
            all_floats: self.osc_floats,
        }
    }
}

#[derive(clap::Args)]
pub struct MidiArgs {
    /// A MIDI input, by a part of its name, or virtual for a port of santoor's own; may be repeated
    #[arg(long, value_name = "NAME")]
    pub midi_in: Vec<String>,
    /// A MIDI output, likewise
    #[arg(long, value_name = "NAME")]
    pub midi_out: Vec<String>,
}
