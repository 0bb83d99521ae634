//! What a [`World`](crate::World) does with several of its parts at once, a file for each job.

mod access;
mod block_driver;
mod cascade;
mod clocks;
mod crossfade;
mod initbang;
mod lifecycle;
mod loadbang;
mod musical_time;
mod offload;
mod plan_cache;
mod profiling;
mod reclaim;
pub(crate) mod reload;
mod reporting;
mod suspension;
mod symbols;
mod wire_probe;
