//! Turns a document into nodes and wires, at load and when messages edit the patch.

mod abstraction;
mod canvas;
mod connect;
mod editing;
mod externals;
mod object;
mod patch;
mod port_signature;
