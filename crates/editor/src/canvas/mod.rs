//! The drawing of the patch: its versions, the states of its boxes, and what a page does to them.

mod changes;
mod diagnostics;
mod input;
mod reading;
mod search;
mod section;
mod shared;

pub use input::Player;
pub use reading::PatchReader;
pub use search::SearchSection;
pub use section::CanvasSection;
pub use shared::Patch;
