//! Sounds that are placed in a world.
