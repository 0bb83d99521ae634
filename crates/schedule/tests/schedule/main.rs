//! Tests of whole plans, by their steps and their sound.
#![allow(clippy::disallowed_methods, clippy::disallowed_types)]

mod across_voices;
mod fused;
mod planner;
mod plans;
mod sleep;
mod small_blocks;
mod voices;
