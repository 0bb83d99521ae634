//! The tests of the engine. They share one program, because linking is slow.

mod classes;
mod playing;
mod reload;
mod reload_clicks;
