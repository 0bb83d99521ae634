//! The MIDI notes that have started and not ended.

use santoor_files::midi::codec::{CHANNELS_PER_PORT, ChannelKind, ChannelMessage};
use santoor_runtime::prelude::*;
use std::collections::VecDeque;

/// Every key of four channels. Beyond that the oldest is forgotten, since drum pads may never end their notes.
const MAX_KEYS: usize = 512;

/// A channel counted from 0, and on from 16 for further ports.
#[derive(Clone, Copy, PartialEq, Hash)]
pub struct Channel(pub u16);

impl Channel {
    /// From the number that a patch uses, which counts from 1.
    pub fn numbered(number: f32) -> Self {
        Self((number - 1.0) as u16)
    }

    /// Counted from 0.
    pub fn port(self) -> u16 {
        self.0 / u16::from(CHANNELS_PER_PORT)
    }

    pub fn message(self, kind: ChannelKind, data: [u8; 2]) -> ChannelMessage {
        ChannelMessage { kind, channel: (self.0 % u16::from(CHANNELS_PER_PORT)) as u8, data }
    }
}

/// A key that is struck twice may take two voices, so it is ended twice.
#[derive(Clone, Copy, Hash)]
pub struct HeldKey {
    channel: Channel,
    pitch: u8,
    count: u8,
}

state_fields!(HeldKey);

pub struct HeldNotes {
    /// Oldest first.
    pub keys: StateCell<VecDeque<HeldKey>>,
}

impl HeldNotes {
    pub fn new() -> Self {
        Self { keys: StateCell::new(VecDeque::with_capacity(MAX_KEYS)) }
    }

    pub fn follow(&self, cx: &NodeContext, channel: Channel, pitch: u8, is_on: bool) {
        let mut keys = self.keys.edit(cx);
        match keys.iter().rposition(|key| (key.channel, key.pitch) == (channel, pitch)) {
            Some(at) if is_on => keys[at].count = keys[at].count.saturating_add(1),
            Some(at) if keys[at].count > 1 => keys[at].count -= 1,
            Some(at) => _ = keys.remove(at),
            None if is_on => {
                if keys.len() == MAX_KEYS {
                    keys.pop_front();
                }
                keys.push_back(HeldKey { channel, pitch, count: 1 });
            }
            None => {}
        }
    }

    pub fn count(&self, cx: &NodeContext) -> usize {
        self.keys.read(cx).iter().map(|key| usize::from(key.count)).sum()
    }

    /// The channel and pitch of the oldest.
    pub fn oldest(&self, cx: &NodeContext) -> Option<(Channel, u8)> {
        self.keys.read(cx).front().map(|key| (key.channel, key.pitch))
    }

    /// Forgets the oldest, and gives it.
    pub fn take(&self, cx: &NodeContext) -> Option<(Channel, u8)> {
        self.oldest(cx).inspect(|&(channel, pitch)| self.follow(cx, channel, pitch, false))
    }
}
