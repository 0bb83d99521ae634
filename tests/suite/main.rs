//! The tests that use santoor from outside. They share one program, because linking is slow.

#[cfg(feature = "cli")]
mod bake;
#[cfg(feature = "cli")]
mod check;
#[cfg(all(feature = "cli", windows))]
mod console;
#[cfg(feature = "cli")]
mod convert;
#[cfg(feature = "cli")]
mod docs;
#[cfg(feature = "cli")]
mod editing;
mod embedding;
#[cfg(all(feature = "cli", feature = "externals", target_os = "linux"))]
mod externals;
#[cfg(feature = "cli")]
mod fmt;
#[cfg(feature = "cli")]
mod input_file;
#[cfg(all(feature = "jack", target_os = "linux"))]
mod jack;
#[cfg(all(feature = "link", feature = "jack", target_os = "linux"))]
mod link;
#[cfg(feature = "cli")]
mod live;
#[cfg(feature = "cli")]
mod lsp;
#[cfg(feature = "cli")]
mod osc;
mod own_objects;
#[cfg(feature = "cli")]
mod pack;
#[cfg(feature = "cli")]
mod panel;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod plugin;
#[cfg(feature = "cli")]
mod presets;
mod probes;
#[cfg(feature = "cli")]
mod random_edits;
#[cfg(feature = "cli")]
mod readers;
mod releases;
#[cfg(feature = "cli")]
mod render;
#[cfg(feature = "cli")]
mod run;
#[cfg(feature = "cli")]
mod scenes;
#[cfg(all(feature = "cli", target_os = "linux"))]
mod sound_servers;
#[cfg(feature = "cli")]
mod stage;
#[cfg(feature = "cli")]
mod watching;
#[cfg(all(feature = "cli", windows))]
mod windows;
#[cfg(feature = "cli")]
mod wire_forms;
