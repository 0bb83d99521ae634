//! What each function provides, and how its block form reads its signals.

use crate::vector::*;
use crate::{Chunk, Samples};
use fearless_simd::Level;

pub struct Function {
    pub of_sample: fn(f32) -> f32,
    pub of_block: fn(Level, &[Chunk], &mut [Chunk]),
}

pub struct Operator {
    pub of_samples: fn(f32, f32) -> f32,
    pub of_blocks: fn(Level, &[Samples; 2], &mut [Chunk]),
}

impl Samples<'_> {
    #[inline(always)]
    pub fn vector<S: Simd>(self, simd: S, chunk: usize) -> Floats<S> {
        match self {
            Self::Constant(value) => splat(simd, value),
            Self::Varying(chunks) => load(simd, &chunks[chunk]),
        }
    }

    #[inline(always)]
    pub fn sample(self, frame: usize) -> f32 {
        match self {
            Self::Constant(value) => value,
            Self::Varying(chunks) => chunks.as_flattened()[frame],
        }
    }
}

/// Fills a block with `$result`, where each name stands for one vector of its [`Samples`].
macro_rules! fill {
    ($level:expr, $out:expr, $($name:ident),+ => $result:expr) => {
        $crate::dispatch!($level, simd => for (chunk, out) in $out.iter_mut().enumerate() {
            $(let $name = $name.vector(simd, chunk);)+
            $result.store_array(out);
        })
    };
}

pub(super) use fill;
