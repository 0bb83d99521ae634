//! `santoor run`: plays a patch on a sound device while OSC drives it.

use super::interrupt::Interrupt;
use super::options::{self, Loaded, Play};
use super::{Console, Failure};
use crate::host::device::Request;
use crate::host::lock;
use crate::host::osc::Listener;
use crate::host::playback::{Playback, Status};
use crate::host::recorder::{Recorder, Reel};
use crate::host::take::{Format, Take};
use crate::{Controller, Settings, files};
use std::net::{Ipv4Addr, SocketAddr, ToSocketAddrs};
use std::path::PathBuf;
use std::sync::{Arc, Mutex};
use std::time::Duration;

/// Bounds one turn with a patch that prints without pause. It is more than the engine's queue holds.
const MAX_REPORTS: usize = 1 << 18;
const POLL_INTERVAL: Duration = Duration::from_millis(10);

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

/// The parts of a playing patch that have things to say.
struct Session {
    controller: Arc<Mutex<Controller>>,
    status: Arc<Status>,
    listener: Option<Listener>,
    recorder: Option<Recorder>,
}

impl Run {
    pub(super) fn execute(&self, console: &mut Console) -> Result<(), Failure> {
        // Loading needs the device's rate, but a mistyped name should not be blamed on the device.
        files::read_patch(&self.play.patch)?;
        let device = self.device.find()?;
        let layout = device.layout;
        let Loaded { engine, controller, .. } =
            self.play.load(layout, Settings::default(), console)?;
        let controller = Arc::new(Mutex::new(controller));
        let listener = self.osc_in.map(|address| listen(address, &controller)).transpose()?;

        let interrupt = Interrupt::catch()?;
        let frames = self.seconds.map(|seconds| layout.frames_in(seconds));
        let create = |path| Take::create(path, Format::F32, layout, frames);
        let take = self.record.as_deref().map(create).transpose()?;
        let (reel, tap) = take.map(|take| Reel::new(take, layout)).unzip();
        let playback = Playback::new(engine, layout, frames, tap);
        let status = playback.status.clone();
        let stream = device.start(playback)?;
        let session = Session { controller, status, listener, recorder: reel.map(Reel::start) };

        let osc =
            session.listener.as_ref().map_or("off".into(), |osc| format!("on {}", osc.address));
        console.say(format_args!("playing {} on {device}, OSC {osc}", self.play.patch.display()));
        while !interrupt.has_come() && !session.status.has_ended() {
            session.report(console, false);
            std::thread::sleep(POLL_INTERVAL);
        }
        let lost =
            session.status.failure().map(|error| format!("the sound device is gone: {error}"));
        drop(stream);
        session.report(console, true);
        session.recorder.map(Recorder::finish).transpose()?;
        lost.map_or(Ok(()), |lost| Err(Failure::Host(lost)))
    }
}

fn listen(address: SocketAddr, controller: &Arc<Mutex<Controller>>) -> Result<Listener, Failure> {
    Listener::start(address, controller.clone()).map_err(|error| {
        Failure::Host(format!(
            "cannot listen for OSC on {address}: {error}; give --osc-in another port, or off"
        ))
    })
}

impl Session {
    fn report(&self, console: &mut Console, closing: bool) {
        // Gathered first, so that a slow terminal does not keep the listener from the controller.
        let reports = {
            let mut controller = lock(&self.controller);
            Vec::from_iter(std::iter::from_fn(|| controller.poll()).take(MAX_REPORTS))
        };
        console.show(reports);
        let osc = self.listener.iter().flat_map(|listener| listener.warnings(closing));
        let disk = self.recorder.iter().flat_map(|recorder| recorder.warnings(closing));
        osc.chain(disk).chain(self.status.warning(closing)).for_each(|line| console.warn(line));
        console.flush();
    }
}
