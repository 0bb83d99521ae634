//! Recursive (IIR) filters. Each sample needs the one before, so a filter cannot simply be computed
//! a vector at a time. It is defined once, as a [`RecursiveFilter`], and runs in one of these
//! forms.
//!
//! | Form | The lanes of a vector hold | Where |
//! |---|---|---|
//! | Prefix scan | Sixteen frames of one filter | [`scan`] |
//! | Transposed | One frame of sixteen filters | [`FilterBatch`] |
//! | Across voices | One frame of two voice groups, already interleaved | [`across_voices`] |
//! | Sample by sample | No vector is used | [`FilterBatch::run_one`] |
//!
//! `iir::driver` in `santoor-signals` chooses the form in each block.

pub mod across_voices;
mod batch;
mod complex_pole;
mod filter;
mod sample_math;
pub mod scan;
mod task;

pub use batch::FilterBatch;
pub use complex_pole::ComplexPole;
pub use filter::RecursiveFilter;
pub use sample_math::{SampleMath, Vectors};
pub use task::FilterTask;
