pub mod across_voices;
mod batch;
mod filter;
mod sample_math;
pub mod scan;
mod task;

pub use batch::FilterBatch;
pub use filter::RecursiveFilter;
pub use sample_math::{SampleMath, Vectors};
pub use task::FilterTask;
