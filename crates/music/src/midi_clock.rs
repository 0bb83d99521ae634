//! Keeps a musical clock in step with MIDI clock, as its follower or its leader.

use crate::grid_point::GridPoint;
use santoor_files::midi::codec::{
    CONTINUE, SONG_POSITION, START, STOP, TIMING_CLOCK, split_14_bits,
};
use santoor_runtime::prelude::*;
use santoor_runtime::{Follower, Transport};

const PULSES_PER_BEAT: f64 = 24.0;
/// A longer gap between pulses is a pause, not a tempo: 10 BPM.
const MAX_PERIOD_MS: f64 = 250.0;
/// The pulses over which their jitter is averaged.
const MEMORY_PULSES: u32 = 24;
/// The tempo is updated only when it has moved by this share, since echoes crossfade each time.
const NOTABLE_CHANGE: f64 = 0.005;

#[derive(Clone, Copy, Default)]
pub struct ClockInput {
    last_pulse: Option<Time>,
    period_ms: f64,
    periods_counted: u32,
    /// Where the leader will be at its next pulse.
    next_position: Option<f64>,
    /// Set between a start and the pulse that it waits for.
    is_armed: bool,
}

state_fields!(ClockInput { last_pulse, next_position, is_armed });

impl ClockInput {
    pub fn on_byte(&mut self, byte: u8, transport: &mut Transport, now: Time) {
        match byte {
            TIMING_CLOCK => self.pulse(transport, now),
            START | CONTINUE | STOP => {
                transport.set_running(now, false);
                self.is_armed = byte != STOP;
                if byte == START {
                    self.locate(0.0, transport, now);
                }
            }
            _ => {}
        }
    }

    pub fn locate(&mut self, sixteenths: f64, transport: &mut Transport, now: Time) {
        self.next_position = Some(sixteenths / 4.0);
        transport.locate(now, sixteenths / 4.0);
    }

    fn pulse(&mut self, transport: &mut Transport, now: Time) {
        match self.last_pulse.replace(now).map(|last| now.ms_since(last)) {
            Some(ms) if ms <= MAX_PERIOD_MS => {
                self.periods_counted = (self.periods_counted + 1).min(MEMORY_PULSES);
                self.period_ms += (ms - self.period_ms) / f64::from(self.periods_counted);
            }
            _ => self.periods_counted = 0,
        }
        let bpm = match self.periods_counted {
            0 => transport.pace.bpm,
            _ => (60_000.0 / PULSES_PER_BEAT / self.period_ms).min(10_000.0),
        };
        if (bpm / transport.pace.bpm - 1.0).abs() > NOTABLE_CHANGE {
            transport.set_bpm(now, (bpm * 10.0).round() / 10.0);
        }
        if std::mem::take(&mut self.is_armed) {
            transport.set_running(now, true);
        }
        if transport.pace.is_running {
            let position = self.next_position.unwrap_or(transport.position(now));
            self.next_position = Some(position + 1.0 / PULSES_PER_BEAT);
            // A lag is made up within about a quarter of a beat, so that no beat is skipped or doubled.
            let lag = position - transport.position(now);
            transport.hurry(now, bpm * (1.0 + 4.0 * lag).clamp(0.1, 4.0));
        }
    }
}

#[derive(Default)]
pub struct ClockOutput {
    /// From 0. `None` while no clock is sent.
    pub port: Cell<Option<usize>>,
    /// Whether the followers think that the clock runs, and after how many jumps.
    pub last_sent: Cell<Option<(bool, u32)>>,
    pub pulse: Cell<Option<GridPoint>>,
}

impl ClockOutput {
    /// Sends the pending transport messages and pulse, and returns the time of the next pulse.
    pub fn send_pending(&self, cx: &mut MessageContext, clock: Follower) -> Option<Time> {
        let (port, transport) = (self.port.get()?, clock.transport(cx));
        let status = (transport.pace.is_running, transport.jumps);
        let was_running = self.last_sent.get().is_some_and(|(was_running, _)| was_running);
        if self.last_sent.get() != Some(status) {
            if was_running {
                cx.send_midi(port, &[STOP]);
                self.last_sent.set(Some((false, transport.jumps)));
            }
            // MIDI can go on only from a whole sixteenth.
            let position = transport.next_beat(cx.now(), 0.25).max(0.0);
            if !transport.has_reached(cx.now(), position) {
                return transport.time_of(position);
            }
            self.last_sent.set(Some(status));
            self.pulse.set(None);
            match (position * 4.0) as u64 {
                0 => cx.send_midi(port, &[START]),
                sixteenths => {
                    let [low, high] = split_14_bits(sixteenths as u16);
                    cx.send_midi(port, &[SONG_POSITION, low, high]);
                    cx.send_midi(port, &[CONTINUE]);
                }
            }
        }
        let (position, next) = GridPoint::pass(&self.pulse, cx, clock, 1.0 / PULSES_PER_BEAT);
        if position.is_some() {
            cx.send_midi(port, &[TIMING_CLOCK]);
        }
        next
    }
}
