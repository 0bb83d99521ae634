//! `santoor run`: plays a patch on a sound device while OSC drives it.

use super::interrupt::Interrupt;
use super::options::{self, Loaded, Play};
use super::scribe::Scribe;
use super::{Console, Failure};
use crate::host::clock::Pendulum;
use crate::host::device::Request;
use crate::host::osc::Listener;
use crate::host::playback::Playback;
use crate::host::recorder::Reel;
use crate::host::take::{Format, Take};
use crate::runtime::outbox::Direction;
use crate::{Settings, files};
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::time::Duration;

const TURN_INTERVAL: Duration = Duration::from_millis(1);

/// Play a patch live, driven by OSC
#[derive(clap::Args)]
pub struct Run {
    #[command(flatten)]
    pub play: Play,
    #[command(flatten)]
    device: Request,
    /// How long to play [default: until Ctrl-C]
    #[arg(long, value_name = "S", value_parser = options::seconds, allow_negative_numbers = true)]
    seconds: Option<f64>,
    /// Where to listen for OSC over UDP; a bare port means loopback, and 0 a free one
    #[arg(long, value_name = "[ADDR:]PORT|off", value_parser = endpoint, default_value = "127.0.0.1:9000")]
    osc_in: Endpoint,
    /// Also write the sound to a 32-bit float WAV file
    #[arg(long, value_name = "OUT.wav")]
    record: Option<PathBuf>,
    /// Write what reaches the patch as a score, which `render --score` replays
    #[arg(long, value_name = "FILE")]
    record_score: Option<PathBuf>,
}

/// An alias, because clap would take a plain `Option` for a flag that may be left out.
type Endpoint = Option<SocketAddr>;

fn endpoint(text: &str) -> Result<Endpoint, &'static str> {
    if text == "off" {
        return Ok(None);
    }
    let on_loopback = text.parse().ok().map(|port: u16| (Ipv4Addr::LOCALHOST, port).into());
    // Most senders mean the IPv4 address when they say localhost.
    let address =
        on_loopback.or_else(|| text.to_socket_addrs().ok()?.min_by_key(SocketAddr::is_ipv6));
    address.map(Some).ok_or("expected a port such as 9000, an address such as 0.0.0.0:9000, or off")
}

impl Run {
    pub(super) fn execute(&self, console: &mut Console) -> Result<(), Failure> {
        // Loading needs the device's rate, but a mistyped name should not be blamed on the device.
        files::read_patch(&self.play.patch)?;
        let device = self.device.find()?;
        let layout = device.layout;
        let settings =
            Settings { reports_received: self.record_score.is_some(), ..Settings::default() };
        let Loaded { engine, mut session, .. } = self.play.load(layout, settings, console)?;
        let interrupt = Interrupt::catch()?;

        let mut osc = "off".into();
        if let Some(address) = self.osc_in {
            let listener = Listener::start(address, session.desk.link.clone()).map_err(|error| {
                Failure::Host(format!(
                    "cannot listen for OSC on {address}: {error}; give --osc-in another port, or off"
                ))
            })?;
            osc = format!("on {}", listener.address);
            session.add(listener);
        }
        if let Some(path) = &self.record_score {
            session.add(Scribe::create(path, Direction::Received)?);
        }

        let frames = self.seconds.map(|seconds| layout.frames_in(seconds));
        let create = |path| Take::create(path, Format::F32, layout, frames);
        let take = self.record.as_deref().map(create).transpose()?;
        let (reel, tap) = take.map(|take| Reel::new(take, layout)).unzip();
        let mut playback = Playback::new(engine, layout, frames, tap);
        playback.pendulum = Some(Pendulum::new(session.desk.link.clock.clone()));
        let status = playback.status.clone();
        let stream = device.start(playback)?;
        session.add(status.clone());
        reel.into_iter().for_each(|reel| session.add(reel.start()));

        let patch = self.play.patch.display();
        session.desk.console.say(format_args!("playing {patch} on {device}, OSC {osc}"));
        while !interrupt.has_come() && !status.has_ended() {
            session.turn();
            session.desk.console.flush();
            std::thread::sleep(TURN_INTERVAL);
        }
        let lost = status.failure().map(|error| format!("the sound device is gone: {error}"));
        drop(stream);
        session.finish()?;
        lost.map_or(Ok(()), |lost| Err(Failure::Host(lost)))
    }
}
