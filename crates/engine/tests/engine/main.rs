//! The tests of the engine. They share one program, because linking is slow.

mod classes;
mod guide;
mod instance;
mod playing;
mod registry;
mod reload;
mod reload_clicks;
