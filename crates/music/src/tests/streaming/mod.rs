//! `[stream~]` and `[music~]`.

mod live;
mod music;
mod music_files;
mod stream;
mod stream_files;
mod support;
