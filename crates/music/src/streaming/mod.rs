//! Long recordings that play from disk: `[stream~]` and `[music~]`.
//!
//! Both decide on the audio thread what plays when, and give that to a `mixer` as voices. Its sound
//! comes from `santoor_files::stream::stems`.

mod messages;
mod mixer;
mod music;
mod stream;

use santoor_runtime::prelude::*;

pub const CLASSES: &[&Class] = &[stream::Stream::CLASS, music::Music::CLASS];
