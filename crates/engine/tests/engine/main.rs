//! The tests of the engine. They share one program, because linking is slow.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod classes;
mod controllers;
mod guide;
mod heavy_work;
mod instance;
mod late_callbacks;
mod long_show;
mod output_panel;
mod panic;
mod playing;
mod presets;
mod refused_saves;
mod registry;
mod reload;
mod reload_clicks;
mod reload_fuzz;
mod reload_rule;
mod reload_shipped;
mod reload_timing;
mod set_list;
mod show;
mod snapshots;
mod telemetry;
