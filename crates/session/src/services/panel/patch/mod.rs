//! The drawing of the patch: its versions, the states of its boxes, and what a page does to them.

mod canvas;
mod changes;
mod diagnostics;
mod input;
mod reading;
mod search;
mod shared;

pub use canvas::CanvasSection;
pub use reading::PatchReader;
pub use search::SearchSection;
pub use shared::Patch;
