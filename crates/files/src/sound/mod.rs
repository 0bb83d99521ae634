//! Sound files. Many formats are read, whole or in chunks. WAV, AIFF, CAF and NeXT are written.
//!
//! `container` finds the samples and reads nothing that it does not need, so a flaw elsewhere in a
//! file does no harm. `codec` decodes them.

mod codec;
mod comments;
mod container;
mod damage;
mod decoded;
mod downmix;
mod input;
mod layout;
mod open;
mod reader;
mod sampler_info;
mod writer;

pub use decoded::{Sound, has_extension, read};
pub use downmix::Downmix;
pub use layout::{Container, Encoding, Layout};
pub use reader::Reader;
pub use sampler_info::{LoopDirection, SampleLoop, SamplerInfo};
pub use writer::{Style, Writer};

#[cfg(test)]
mod tests;
