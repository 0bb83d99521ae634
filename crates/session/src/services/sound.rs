//! Keeps the sound devices open. While the output is gone the patch plays on unheard, in real time.

use crate::service::Desk;
use santoor_host::Layout;
use santoor_host::callback::Playback;
use santoor_host::capture::Microphone;
use santoor_host::device::{Device, Refusal, Request, Way};
use santoor_host::output_stage::Status;
use santoor_host::return_on_drop::Home;
use santoor_host::stream::{Cargo, Stream};
use std::sync::Arc;
use std::time::{Duration, Instant};

const RETRY_INTERVAL: Duration = Duration::from_millis(500);

#[derive(Default)]
struct Port {
    stream: Option<Stream>,
    /// When it was last missed, if it is missing.
    missed: Option<Instant>,
    told: String,
}

impl Port {
    /// Whether it is time to look for the device.
    fn is_due(&mut self, kind: &str, desk: &mut Desk) -> bool {
        if let Some(error) = self.stream.as_ref().and_then(Stream::failure) {
            desk.console.warn(format_args!(
                "the {kind} device is gone: {error}; the patch plays on until it is back"
            ));
            (self.stream, self.missed) = (None, Some(Instant::now()));
        }
        self.missed.is_some_and(|moment| moment.elapsed() > RETRY_INTERVAL)
    }

    fn note(&mut self, kind: &str, outcome: Result<(Device, Stream), Refusal>, desk: &mut Desk) {
        match outcome {
            Ok((device, stream)) => {
                desk.console.say(format_args!("the {kind} device is now {device}"));
                *self = Self { stream: Some(stream), ..Self::default() };
            }
            Err(refusal) => {
                let line = refusal.to_string();
                if !matches!(refusal, Refusal::NoDevice(_)) && self.told != line {
                    desk.console.warn(&line);
                }
                (self.missed, self.told) = (Some(Instant::now()), line);
            }
        }
    }
}

pub struct Sound {
    output: Port,
    input: Port,
    playback: Home<Playback>,
    microphone: Home<Microphone>,
    request: Request,
    layout: Layout,
    status: Arc<Status>,
}

fn still_in_use() -> Refusal {
    Refusal::NoDevice("its last stream has yet to end".into())
}

impl Sound {
    /// The input is opened only if it was named, or once the patch has an `[adc~]`.
    pub fn start(
        request: Request,
        device: &Device,
        playback: Playback,
        microphone: Microphone,
        desk: &Desk,
    ) -> Result<Self, Refusal> {
        let (status, (output, input)) = (playback.status.clone(), Default::default());
        let (playback, microphone, layout) =
            (Home::new(playback), Home::new(microphone), device.layout);
        let mut sound = Self { output, input, playback, microphone, request, layout, status };
        if sound.request.input_device.is_some() {
            sound.input.stream = Some(sound.open_input()?.1);
        } else if desk.controller.needs().has_input {
            sound.input.stream = sound.open_input().ok().map(|(_, stream)| stream);
        }
        sound.output.stream = Some(sound.open_output(device)?);
        Ok(sound)
    }

    fn open_input(&self) -> Result<(Device, Stream), Refusal> {
        let device = self.request.find(Way::Input)?;
        let cargo = Cargo::Input(self.microphone.lend().ok_or_else(still_in_use)?);
        device.start(&self.request, cargo, &self.status).map(|stream| (device, stream))
    }

    fn open_output(&self, device: &Device) -> Result<Stream, Refusal> {
        device.start(
            &self.request,
            Cargo::Output(self.playback.lend().ok_or_else(still_in_use)?),
            &self.status,
        )
    }

    pub fn tend(&mut self, desk: &mut Desk) {
        // Both are let go before either is looked for, or a JACK client of the old server would stay.
        let is_new = desk.controller.needs().has_input
            && self.input.stream.is_none()
            && self.input.missed.is_none();
        let (wants_input, wants_output) =
            (self.input.is_due("input", desk) || is_new, self.output.is_due("sound", desk));
        if wants_input {
            self.input.note("input", self.open_input(), desk);
        }
        if wants_output {
            let outcome = self.request.find(Way::Output).and_then(|device| {
                self.output.stream = None;
                self.open_output(&device).map(|stream| (device, stream))
            });
            self.output.note("sound", outcome, desk);
        }
        if self.output.stream.is_none() {
            self.output.stream = self
                .playback
                .lend()
                .map(|playback| Stream::null(playback, self.layout, &self.request));
        }
    }
}
