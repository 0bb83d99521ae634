//! santoor's own classes. A patch's abstraction of the same name comes before any of them.

#[cfg(test)]
mod tests;

use crate::runtime::Class;

pub const FAMILIES: &[&[&Class]] = &[];
