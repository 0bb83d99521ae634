//! The tests of the engine. They share one program, because linking is slow.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod classes;
mod controllers;
mod guide;
mod heavy_work;
mod instance;
mod long_show;
mod playing;
mod presets;
mod registry;
mod reload;
mod reload_clicks;
mod show;
