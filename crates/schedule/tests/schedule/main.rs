//! Tests of whole plans, by their steps and their sound.

mod across_voices;
mod fused;
mod planner;
mod plans;
mod sleep;
mod voices;
