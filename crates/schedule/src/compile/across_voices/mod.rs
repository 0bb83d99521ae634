//! Vectorising across voices: the same node of up to eight like voices, one in each lane.
//!
//! Where five or more voices have a filter or a modulated oscillator, their nodes form voice groups. A
//! group's signal is an interleaved block, laid out frame by frame. Filters then need no transposing and
//! oscillators no sum across lanes, and one group hands its block to the next as it is.
//!
//! | Class | Runs across voices in a block if |
//! |---|---|
//! | `[noise~]`, and `[osc~]` or `[phasor~]` at a steady pitch | Always, but for a cosine that reads Pd's table |
//! | `[vline~]` | Half of the group is on a slope |
//! | `[lop~]`, `[hip~]`, `[bp~]`, `[biquad~]`, `[vcf~]`, modulated oscillators | Half of the group's first inputs vary |
//! | Arithmetic | It gets an interleaved block, and at most half of the group multiplies by a silent signal |
//! | `[throw~]` | It gets an interleaved block, with one bus and steady gains |
//!
//! Otherwise, or while a voice of the step is switched off, the nodes run one by one, so idle voices still
//! sleep. So does a single node that its kernel leaves out, such as a ramp that turns a corner; its block is
//! then copied in. A lane goes back to a plain buffer only when something needs it there.

pub mod grouping;
pub mod layout;
mod step;
