//! Sounds that a game starts, moves and ends by their IDs.

mod endings;
mod lazy;
mod memory;
mod moving;
mod numbers;
mod pausing;
mod starting;
mod support;
