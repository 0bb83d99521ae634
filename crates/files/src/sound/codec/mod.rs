//! Turns stored samples into floats.

pub mod adpcm;
pub mod alac;
pub mod decoder;
pub mod flac;
mod link;
mod ogg_pages;
mod ogg_search;
mod opus;
pub mod packets;
pub mod pcm;
mod vorbis;
