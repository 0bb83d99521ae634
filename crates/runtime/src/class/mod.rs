//! Declaring a class, and delivering messages by its table.

pub mod arguments;
pub mod builtins;
pub mod coercion;
pub mod construct;
pub mod declare;
pub mod dispatch;
pub mod table;
