//! MIDI ports by name, kept connected as devices come and go.

use crate::device::hush_alsa;
use crate::event_sender::Link;
use crate::worker::Worker;
use midir::{MidiIO, MidiInput, MidiInputConnection, MidiOutput, MidiOutputConnection};
use santoor_files::midi::codec::{ALL_NOTES_OFF, ChannelKind, ChannelMessage, Framer};
use santoor_patch::atom::value::Value;
use santoor_runtime::report::host_protocol::MIDI_IN;
use std::collections::VecDeque;
use std::sync::mpsc::{self, Receiver, Sender};
use std::time::{Duration, Instant};

pub const PROGRAM: &str = "/santoor/preset/program";
const CLIENT: &str = "santoor";
const VIRTUAL: &str = "virtual";
/// midir has no word of devices that are plugged in, so the ports are listed this often.
const SCAN_INTERVAL: Duration = Duration::from_millis(500);
const PATIENCE: Duration = Duration::from_millis(20);

/// The messages for the engine that stand for MIDI bytes on a port, counted from 1.
pub fn as_messages(port: usize, bytes: &[u8]) -> impl Iterator<Item = (&'static str, Vec<f64>)> {
    let words = [port as f64].into_iter().chain(bytes.iter().map(|&byte| byte.into())).collect();
    let program = ChannelMessage::parse(bytes)
        .filter(|message| message.kind == ChannelKind::ProgramChange)
        .map(|message| (PROGRAM, vec![f64::from(message.data[0]) + 1.0]));
    [(MIDI_IN, words)].into_iter().chain(program)
}

pub fn port_names(client: &impl MidiIO) -> Vec<String> {
    client.ports().iter().filter_map(|port| client.port_name(port).ok()).collect()
}

/// Ports of this program's own are passed over, so that it never hears itself.
fn find<T: MidiIO>(client: &T, wanted: &str) -> Option<(T::Port, String)> {
    let named = client
        .ports()
        .into_iter()
        .filter_map(|port| client.port_name(&port).ok().map(|name| (port, name)));
    let fits = |name: &str| {
        name == wanted
            || !name.starts_with(CLIENT) && name.to_lowercase().contains(&wanted.to_lowercase())
    };
    named.filter(|(_, name)| fits(name)).min_by_key(|(_, name)| name != wanted)
}

struct Plug<C> {
    wanted: String,
    connection: Option<C>,
    /// What was last said of it.
    told: String,
}

impl<C> Plug<C> {
    fn new(wanted: &str) -> Self {
        Self { wanted: wanted.into(), connection: None, told: String::new() }
    }

    /// `connect` gets no port if it is to make a virtual one.
    fn tend<T: MidiIO>(
        &mut self,
        (kind, news): (&str, &Sender<String>),
        scanner: &mut Option<T>,
        new_client: fn(&str) -> Result<T, midir::InitError>,
        connect: impl FnOnce(T, Option<&T::Port>) -> Result<C, String>,
    ) {
        let is_virtual = self.wanted == VIRTUAL;
        if self.connection.is_some()
            && (is_virtual || scanner.as_ref().and_then(|it| find(it, &self.wanted)).is_some())
        {
            return;
        }
        self.connection = None;
        let outcome = new_client(CLIENT).map_err(|error| error.to_string()).and_then(|client| {
            let found = match is_virtual {
                true => None,
                false => Some(
                    find(&client, &self.wanted)
                        .ok_or("no port has that name; `santoor devices` lists them")?,
                ),
            };
            self.connection = Some(connect(client, found.as_ref().map(|(port, _)| port))?);
            *scanner = new_client("santoor-scanner").ok();
            Ok(found.map_or_else(|| format!("a virtual port of {CLIENT}"), |(_, name)| name))
        });
        let line = match outcome {
            Ok(name) => format!("MIDI {kind} is {}", name.escape_debug()),
            Err(reason) => format!("warning: MIDI {kind} `{}` is awaited: {reason}", self.wanted),
        };
        if self.told != line {
            self.told.clone_from(&line);
            let _ = news.send(line);
        }
    }
}

fn connect_input(
    client: MidiInput,
    port: Option<&midir::MidiInputPort>,
    number: usize,
    link: Link,
) -> Result<MidiInputConnection<()>, String> {
    let hear = move |_: u64, bytes: &[u8], (): &mut ()| {
        for (address, numbers) in as_messages(number, bytes) {
            link.send(
                Instant::now(),
                address,
                &Vec::from_iter(numbers.into_iter().map(Value::from)),
            );
        }
    };
    let name = format!("in_{number}");
    match port {
        Some(port) => client.connect(port, &name, hear, ()).map_err(|error| error.to_string()),
        #[cfg(unix)]
        None => midir::os::unix::VirtualInput::create_virtual(client, &name, hear, ())
            .map_err(|error| error.to_string()),
        #[cfg(not(unix))]
        None => Err("this system has no virtual ports".into()),
    }
}

fn connect_output(
    client: MidiOutput,
    port: Option<&midir::MidiOutputPort>,
    number: usize,
) -> Result<Speaker, String> {
    let name = format!("out_{number}");
    let connection = match port {
        Some(port) => client.connect(port, &name).map_err(|error| error.to_string()),
        #[cfg(unix)]
        None => midir::os::unix::VirtualOutput::create_virtual(client, &name)
            .map_err(|error| error.to_string()),
        #[cfg(not(unix))]
        None => Err("this system has no virtual ports".into()),
    };
    Ok(Speaker { connection: connection?, framer: Framer::default(), sounding_channels: 0 })
}

/// An output, which takes whole messages only, while a patch may send a byte at a time.
struct Speaker {
    connection: MidiOutputConnection,
    framer: Framer,
    sounding_channels: u16,
}

impl Speaker {
    fn put(&mut self, byte: u8) {
        self.framer.push(byte, |bytes| {
            // A port that has gone is noticed by the next scan.
            let _ = self.connection.send(bytes);
            if let Some(ChannelMessage { kind: ChannelKind::NoteOn, channel, .. }) =
                ChannelMessage::parse(bytes)
            {
                self.sounding_channels |= 1 << channel;
            }
        });
    }
}

/// No note is left hanging.
impl Drop for Speaker {
    fn drop(&mut self) {
        for channel in (0..16).filter(|channel| self.sounding_channels >> channel & 1 == 1) {
            let (kind, data) = (ChannelKind::ControlChange, [ALL_NOTES_OFF, 0]);
            let _ = self.connection.send(&ChannelMessage { kind, channel, data }.to_bytes());
        }
        // JACK takes messages only in its next cycle.
        std::thread::sleep(3 * PATIENCE);
    }
}

pub struct Outgoing {
    pub moment: Instant,
    /// From 0.
    pub port: usize,
    pub bytes: Vec<u8>,
}

pub struct Ports {
    pub outgoing: Sender<Outgoing>,
    /// Lines for the console.
    pub news: Receiver<String>,
    _workers: [Worker; 2],
}

/// True now and then.
fn is_scan_due(last: &mut Option<Instant>) -> bool {
    let is_due = last.is_none_or(|last| last.elapsed() > SCAN_INTERVAL);
    if is_due {
        hush_alsa();
        *last = Some(Instant::now());
    }
    is_due
}

impl Ports {
    /// Ports are numbered in the order of their names.
    pub fn open(inputs: &[String], outputs: &[String], link: Link) -> Self {
        let ((tell, news), (outgoing, queued)) = (mpsc::channel(), mpsc::channel::<Outgoing>());
        let (mut plugs, told) =
            (Vec::from_iter(inputs.iter().map(|name| Plug::new(name))), tell.clone());
        let (mut scanner, mut last_scan) = (None, None);
        let mut listen = move || {
            if is_scan_due(&mut last_scan) {
                for (number, plug) in (1..).zip(&mut plugs) {
                    let connect = |client, port: Option<&_>| {
                        connect_input(client, port, number, link.clone())
                    };
                    plug.tend(
                        (&format!("input {number}"), &told),
                        &mut scanner,
                        MidiInput::new,
                        connect,
                    );
                }
            }
            std::thread::sleep(PATIENCE);
        };

        let (mut plugs, mut waiting) = (
            Vec::from_iter(outputs.iter().map(|name| Plug::new(name))),
            VecDeque::<Outgoing>::new(),
        );
        let (mut scanner, mut last_scan) = (None, None);
        let mut speak = move || {
            if is_scan_due(&mut last_scan) {
                for (number, plug) in (1..).zip(&mut plugs) {
                    let connect = |client, port: Option<&_>| connect_output(client, port, number);
                    plug.tend(
                        (&format!("output {number}"), &tell),
                        &mut scanner,
                        MidiOutput::new,
                        connect,
                    );
                }
            }
            let until_next =
                waiting.front().map(|next| next.moment.saturating_duration_since(Instant::now()));
            waiting.extend(queued.recv_timeout(until_next.unwrap_or(PATIENCE).min(PATIENCE)));
            while let Some(Outgoing { port, bytes, .. }) =
                waiting.pop_front_if(|next| next.moment <= Instant::now())
            {
                if let Some(speaker) = plugs.get_mut(port).and_then(|plug| plug.connection.as_mut())
                {
                    bytes.into_iter().for_each(|byte| speaker.put(byte));
                }
            }
        };
        // The ports that are there now are open before the patch plays.
        listen();
        speak();
        Self { outgoing, news, _workers: [Worker::repeat(listen), Worker::repeat(speak)] }
    }
}
