//! What an object can do through its context, a file for each topic.

mod canvas;
mod channels;
mod clock;
mod diagnostics;
mod dollars;
mod files;
mod limits;
pub mod midi;
mod names;
mod saved;
mod storage;
mod text;
