//! The events of one track of a MIDI file, read as forgivingly as players read them.
//!
//! midly stops at a track's first flaw, and either refuses the file or does not say so.

use super::codec::{ChannelKind, ChannelMessage, MAX_DATA, SYSEX_END, SYSEX_START, split_status};

const META: u8 = 0xFF;
const MARKER: u8 = 0x06;
const CUE_POINT: u8 = 0x07;
const END_OF_TRACK: u8 = 0x2F;
const TEMPO: u8 = 0x51;
const SUSTAIN_PEDAL: u8 = 64;
/// In all tracks together.
pub const MAX_EVENTS: usize = 1 << 21;

pub enum Item {
    Channel(ChannelMessage),
    /// With its first and last byte.
    Sysex(Vec<u8>),
    Marker(String),
    /// Microseconds to a beat.
    Tempo(u32),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Flaw {
    WrongLength,
    CutOff,
    NoStatus,
    LargeData,
    SystemMessage,
    NoTempo,
    RawBytes,
}

impl Flaw {
    /// It follows "track N".
    pub fn text(self) -> &'static str {
        match self {
            Self::WrongLength => "has a wrong length, and is read to its real end",
            Self::CutOff => "is cut off; it plays up to there, and its notes are then released",
            Self::NoStatus => "has data that belongs to no message, which is skipped",
            Self::LargeData => "has a data byte over 127, which is taken as 127",
            Self::SystemMessage => {
                "has a system message that only a cable may carry, which is skipped"
            }
            Self::NoTempo => "has a tempo without a value, which is skipped",
            Self::RawBytes => "has raw bytes for a cable or a sysex with no end, which are skipped",
        }
    }
}

#[derive(Default)]
pub struct Track {
    /// Each at its tick.
    pub items: Vec<(u64, Item)>,
    pub end_tick: u64,
    pub flaws: Vec<Flaw>,
}

pub struct TrackReader<'a> {
    pub rest: &'a [u8],
    pub track: Track,
    tick: u64,
    /// By the standard a meta event or sysex cancels it, but several sequencers go on with it.
    running_status: Option<u8>,
    /// One that comes in several packets.
    open_sysex: Vec<u8>,
}

impl<'a> TrackReader<'a> {
    pub fn new(bytes: &'a [u8]) -> Self {
        let (track, tick, running_status, open_sysex) = Default::default();
        Self { rest: bytes, track, tick, running_status, open_sysex }
    }

    pub fn add_flaw(&mut self, flaw: Flaw) {
        if !self.track.flaws.contains(&flaw) {
            self.track.flaws.push(flaw);
        }
    }

    /// Reads past the next end-of-track event. False if the bytes run out first.
    pub fn read_to_end_mark(&mut self) -> bool {
        while !self.rest.is_empty() && self.track.items.len() <= MAX_EVENTS {
            match self.event() {
                Some(true) => return true,
                Some(false) => {}
                None => {
                    self.add_flaw(Flaw::CutOff);
                    self.rest = &[];
                }
            }
        }
        false
    }

    fn byte(&mut self) -> Option<u8> {
        self.rest.split_off_first().copied()
    }

    /// Seven bits to a byte, the highest first.
    fn number(&mut self) -> Option<u32> {
        let mut number = 0_u32;
        loop {
            let byte = self.byte()?;
            number = number.saturating_mul(128) | u32::from(byte & MAX_DATA);
            if byte <= MAX_DATA {
                return Some(number);
            }
        }
    }

    fn counted_bytes(&mut self) -> Option<&'a [u8]> {
        let count = self.number()? as usize;
        self.rest.split_off(..count)
    }

    fn push(&mut self, item: Item) {
        self.track.items.push((self.tick, item));
    }

    /// Whether it was the end of the track. `None` if it is cut off.
    fn event(&mut self) -> Option<bool> {
        self.tick += u64::from(self.number()?);
        let status = match *self.rest.first()? {
            0..=MAX_DATA => self.running_status,
            _ => self.byte(),
        };
        let mut is_end = false;
        match status {
            Some(META) => is_end = self.meta_event()?,
            Some(status @ (SYSEX_START | SYSEX_END)) => self.sysex(status)?,
            Some(status @ ..SYSEX_START) => self.channel_message(status)?,
            Some(status) => {
                self.add_flaw(Flaw::SystemMessage);
                let data_bytes = match status {
                    0xF2 => 2,
                    0xF1 | 0xF3 => 1,
                    _ => 0,
                };
                self.rest.split_off(..data_bytes)?;
            }
            None => {
                // The byte before the next status is that event's time.
                self.add_flaw(Flaw::NoStatus);
                let status = self.rest.iter().position(|&byte| byte > MAX_DATA);
                self.rest = status.map_or(&[], |status| &self.rest[status - 1..]);
            }
        }
        self.track.end_tick = self.tick;
        Some(is_end)
    }

    fn channel_message(&mut self, status: u8) -> Option<()> {
        let ((kind, channel), mut data) = (split_status(status)?, [0; 2]);
        for value in &mut data[..kind.data_bytes()] {
            *value = self.byte()?;
            if *value > MAX_DATA {
                *value = MAX_DATA;
                self.add_flaw(Flaw::LargeData);
            }
        }
        self.running_status = Some(status);
        self.push(Item::Channel(ChannelMessage { kind, channel, data }));
        Some(())
    }

    fn sysex(&mut self, status: u8) -> Option<()> {
        let packet = self.counted_bytes()?;
        // A start should find none open, and a later packet should find one.
        if (status == SYSEX_START) != self.open_sysex.is_empty() {
            self.add_flaw(Flaw::RawBytes);
        }
        if status == SYSEX_START {
            self.open_sysex = vec![SYSEX_START];
        }
        if !self.open_sysex.is_empty() {
            self.open_sysex.extend(packet);
        }
        if let [_, data @ .., SYSEX_END] = &mut self.open_sysex[..] {
            if data.iter().any(|&byte| byte > MAX_DATA) {
                data.iter_mut().for_each(|byte| *byte = MAX_DATA.min(*byte));
                self.add_flaw(Flaw::LargeData);
            }
            let whole = std::mem::take(&mut self.open_sysex);
            self.push(Item::Sysex(whole));
        }
        Some(())
    }

    /// Whether it was the end of the track.
    fn meta_event(&mut self) -> Option<bool> {
        let kind = self.byte()?;
        if kind == END_OF_TRACK {
            // Nothing is lost if the file ends before the length, which is 0.
            self.byte();
            self.running_status = None;
            if !std::mem::take(&mut self.open_sysex).is_empty() {
                self.add_flaw(Flaw::RawBytes);
            }
            return Some(true);
        }
        match (kind, self.counted_bytes()?) {
            (MARKER | CUE_POINT, text) => {
                self.push(Item::Marker(String::from_utf8_lossy(text).into()))
            }
            (TEMPO, &[high, middle, low, ..]) if high | middle | low != 0 => {
                self.push(Item::Tempo(u32::from_be_bytes([0, high, middle, low])));
            }
            (TEMPO, _) => self.add_flaw(Flaw::NoTempo),
            _ => {}
        }
        Some(false)
    }
}

impl Track {
    /// Ends the notes and lifts the pedals whose own ends were lost with the rest of the track.
    pub fn release_all(&mut self) {
        let (mut notes, mut pedals) = (std::collections::BTreeMap::new(), [false; 16]);
        for (_, item) in &self.items {
            let &Item::Channel(message @ ChannelMessage { kind, channel, data }) = item else {
                continue;
            };
            if let Some([pitch, velocity]) = message.as_note() {
                let count: &mut usize = notes.entry((channel, pitch)).or_default();
                *count = if velocity > 0 { *count + 1 } else { count.saturating_sub(1) };
            } else if kind == ChannelKind::ControlChange && data[0] == SUSTAIN_PEDAL {
                pedals[usize::from(channel)] = data[1] > 0;
            }
        }
        let notes = notes.into_iter().flat_map(|((channel, pitch), count)| {
            std::iter::repeat_n((ChannelKind::NoteOff, channel, pitch), count)
        });
        let pedals = (0..16).zip(pedals).filter(|pedal| pedal.1);
        let pedals =
            pedals.map(|(channel, _)| (ChannelKind::ControlChange, channel, SUSTAIN_PEDAL));
        for (kind, channel, number) in notes.chain(pedals) {
            let message = ChannelMessage { kind, channel, data: [number, 0] };
            self.items.push((self.end_tick, Item::Channel(message)));
        }
    }
}
