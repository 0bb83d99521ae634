//! Streams and recorded music.
