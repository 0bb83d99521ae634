//! The MIDI ports, in and out.

use crate::cli::session::{Desk, Part};
use santoor_host::midi::{Outgoing, Ports};
use santoor_patch::atom::value::Value;
use santoor_runtime::report::Event;
use santoor_runtime::report::host_protocol::MIDI_OUT;
use std::time::Instant;

#[derive(clap::Args)]
pub struct MidiOptions {
    /// A MIDI input, by a part of its name, or virtual for a port of santoor's own; may be repeated
    #[arg(long, value_name = "NAME")]
    midi_in: Vec<String>,
    /// A MIDI output, likewise
    #[arg(long, value_name = "NAME")]
    midi_out: Vec<String>,
}

pub struct Midi {
    ports: Option<Ports>,
    outputs: usize,
    has_warned: bool,
}

impl MidiOptions {
    pub fn open(&self, desk: &Desk) -> Midi {
        let is_wanted = self.midi_in.len() + self.midi_out.len() > 0;
        let ports =
            is_wanted.then(|| Ports::open(&self.midi_in, &self.midi_out, desk.link.clone()));
        Midi { ports, outputs: self.midi_out.len(), has_warned: false }
    }
}

impl Midi {
    /// For a render, where MIDI has nowhere to go.
    pub fn none() -> Self {
        Self { ports: None, outputs: 0, has_warned: true }
    }
}

impl Part for Midi {
    fn turn(&mut self, desk: &mut Desk) {
        self.ports
            .iter()
            .flat_map(|ports| ports.news.try_iter())
            .for_each(|line| desk.console.say(line));
    }

    fn answer(&mut self, request: &Event, desk: &mut Desk) -> bool {
        let (MIDI_OUT, [Value::Number(number), words @ ..]) =
            (&*request.receiver, &request.message[..])
        else {
            return false;
        };
        let port = (*number as usize).wrapping_sub(1);
        if let Some(ports) = self.ports.as_ref().filter(|_| port < self.outputs) {
            let bytes = words.iter().filter_map(|word| Some(word.as_number()? as u8)).collect();
            let moment = desk.link.clock.moment_of(request.frame).unwrap_or_else(Instant::now);
            let _ = ports.outgoing.send(Outgoing { moment, port, bytes });
        } else if !std::mem::replace(&mut self.has_warned, true) {
            desk.console.warn(format_args!(
                "the patch sends MIDI to output {number}, which is not open; add --midi-out NAME"
            ));
        }
        true
    }
}
