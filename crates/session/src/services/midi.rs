//! The MIDI ports, in and out.

use crate::service::{Service, SessionContext};
use santoor_host::device::DeviceRequest;
use santoor_host::midi::{self, Outgoing, Ports};
use santoor_patch::atom::value::Value;
use santoor_runtime::report::Event;
use santoor_runtime::report::host_protocol::MIDI_OUT;
use std::time::Instant;

pub struct Midi {
    ports: Option<Ports>,
    outputs: usize,
    has_warned: bool,
}

impl Midi {
    /// Each name is a part of a port's name, or `virtual`.
    pub fn open(
        inputs: &[String],
        outputs: &[String],
        devices: &DeviceRequest,
        cx: &SessionContext,
    ) -> Self {
        let is_wanted = inputs.len() + outputs.len() > 0;
        let ports = is_wanted
            .then(|| Ports::open(&midi::client_name(devices), inputs, outputs, cx.sender.clone()));
        Self { ports, outputs: outputs.len(), has_warned: false }
    }

    /// For a render, where MIDI has nowhere to go.
    pub fn none() -> Self {
        Self { ports: None, outputs: 0, has_warned: true }
    }
}

impl Service for Midi {
    fn poll(&mut self, cx: &mut SessionContext) {
        self.ports
            .iter()
            .flat_map(|ports| ports.notices.try_iter())
            .for_each(|line| cx.console.say(line));
    }

    fn on_request(&mut self, request: &Event, cx: &mut SessionContext) -> bool {
        let (MIDI_OUT, [Value::Number(number), words @ ..]) =
            (&*request.receiver, &request.message[..])
        else {
            return false;
        };
        let port = (*number as usize).wrapping_sub(1);
        if let Some(ports) = self.ports.as_ref().filter(|_| port < self.outputs) {
            let bytes = words.iter().filter_map(|word| Some(word.as_number()? as u8)).collect();
            let instant = cx.sender.clock.instant_of(request.frame).unwrap_or_else(Instant::now);
            let _ = ports.outgoing.send(Outgoing { instant, port, bytes });
        } else if !std::mem::replace(&mut self.has_warned, true) {
            cx.console.warn(format_args!(
                "the patch sends MIDI to output {number}, which is not open; add --midi-out NAME"
            ));
        }
        true
    }
}
