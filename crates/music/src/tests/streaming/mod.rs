//! `[stream~]` and `[music~]`.

mod live;
mod music;
mod music_files;
mod status;
mod stream;
mod stream_files;
mod support;
