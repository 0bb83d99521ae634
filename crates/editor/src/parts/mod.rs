//! The parts of the page around the canvas: parameters, meters, graphs, a followed wire, the log and its send field.

mod causes;
mod curves;
mod digits;
pub mod graphs;
pub mod log;
pub mod meters;
pub mod parameters;
mod part;
mod scope;
pub mod sending;
mod subscribers;
pub mod wires;

pub use part::Part;
pub use subscribers::Subscribers;
