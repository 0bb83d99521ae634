//! Pd's functions, by subject. Each has the name and the contract that Pd's headers give it.

pub mod arrays;
pub mod atoms;
pub mod binbufs;
pub mod bindings;
pub mod canvases;
pub mod classes;
pub mod clocks;
pub mod drawing;
pub mod evaluation;
pub mod files;
pub mod fourier;
pub mod globals;
pub mod inlets;
pub mod math;
pub mod memory;
pub mod midi;
pub mod name_lists;
pub mod objects;
pub mod outlets;
pub mod polling;
pub mod printing;
pub mod signals;
pub mod unsupported;
pub mod values;
pub mod variadic;
pub mod wires;
