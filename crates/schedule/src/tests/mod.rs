//! Tests of whole plans, by their steps and their sound.

mod across_voices;
mod plans;
mod sleep;
mod voices;
