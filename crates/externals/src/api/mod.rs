//! Pd's functions, by subject. Each has the name and the contract that Pd's headers give it.

pub mod arrays;
pub mod bindings;
pub mod canvases;
pub mod classes;
pub mod clocks;
pub mod inlets;
pub mod objects;
pub mod outlets;
pub mod polling;
pub mod signals;
pub mod values;
pub mod variadic;
pub mod wires;
