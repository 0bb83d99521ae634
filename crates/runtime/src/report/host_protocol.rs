//! The addresses under `/santoor/`, by which a patch and its host make requests of each other.

/// Addresses that start so are requests to the host. The engine answers some itself.
pub const HOST_PREFIX: &str = "/santoor/";

pub const PANIC: &str = "/santoor/panic";
pub const PARAMETER: &str = "/santoor/parameter";
pub const LEARN: &str = "/santoor/learn";
pub const UNLEARN: &str = "/santoor/unlearn";
pub const PRESET_SAVE: &str = "/santoor/preset/save";
pub const PRESET_INCLUDE: &str = "/santoor/preset/include";
pub const SNAPSHOT_PUSH: &str = "/santoor/snapshot/push";
pub const SNAPSHOT_POP: &str = "/santoor/snapshot/pop";

/// The requests that need the disk, and so go to the controller.
pub const RELOAD: &str = "/santoor/reload";
pub const RESTART: &str = "/santoor/restart";
pub const LOAD: &str = "/santoor/load";
pub const PRESET_LOAD: &str = "/santoor/preset/load";
pub const PRESET_DELETE: &str = "/santoor/preset/delete";
/// A MIDI program change, from 1.
pub const PRESET_PROGRAM: &str = "/santoor/preset/program";

/// One line of a preset on its way into the patch. It is no address, since the network may not reach arrays and `$0` names.
pub const PRESET_RECALL: &str = "santoor-recall";

/// What is done on the panel's drawing. It is no address either.
pub const GUI: &str = "santoor-gui";

/// While the panel is open, an event with this receiver gives the time of the prints and diagnostics that follow it.
pub const LINE_TIME: &str = "santoor-time";

/// By these the patch tells the controller that a preset is ready to be written, and which controllers it has.
pub const PRESET_VALUES: &str = "/santoor/preset/values";
pub const LEARNED: &str = "/santoor/learned";
pub const UNLEARNED: &str = "/santoor/unlearned";

/// The addresses by which MIDI comes from the host and goes to it.
pub const MIDI_IN: &str = "/santoor/midi";

pub const MIDI_OUT: &str = "/santoor/midiout";

/// The host sends `BPM BEAT` of an Ableton Link session here, for as long as a `[tempo]` keeps
/// asking for that with `follow BPM BEAT`, which are its own.
pub const LINK: &str = "/santoor/link";
