//! The addresses under `/santoor/`, by which a patch and its host make requests of each other.

/// Addresses that start so are requests to the host. The engine answers some itself.
pub const HOST_PREFIX: &str = "/santoor/";

pub const PARAMETER: &str = "/santoor/parameter";

pub const PRESET_SAVE: &str = "/santoor/preset/save";

/// What the engine answers to the two requests that it cannot finish by itself.
pub const PRESET_VALUES: &str = "/santoor/preset/values";

pub const LEARNED: &str = "/santoor/learned";

/// The addresses by which MIDI comes from the host and goes to it.
pub const MIDI_IN: &str = "/santoor/midi";

pub const MIDI_OUT: &str = "/santoor/midiout";

/// The host sends `BPM BEAT` of an Ableton Link session here, for as long as a `[tempo]` keeps
/// asking for that with `follow BPM BEAT`, which are its own.
pub const LINK: &str = "/santoor/link";
