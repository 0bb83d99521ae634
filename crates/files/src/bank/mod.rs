//! Sample banks: the subfolders, SFZ files and loose recordings of a folder.

mod collection;
mod curve;
mod folder;
mod instrument;
pub mod parameters;
pub mod region;
mod roots;
mod sample;
mod samples;
mod seam;
mod sfz;
mod sharing;
mod source;
mod zone;

pub use collection::{Collection, Residence};
pub use folder::{MAX_DEPTH, is_sfz};
pub use instrument::{Instrument, KEYS, Stroke, is_controller, key_of};
pub use roots::LOWEST_ROOT;
pub use sample::{Origin, Sample};
pub use samples::Samples;
pub use seam::Seam;
pub use source::{Loaded, Source};
pub use zone::{Bank, Looping, Mapping, Zone};
