//! Each block form against its form for one sample, which is the standard library's in f64.

use super::*;
use crate::{Chunk, LANES, Samples};
use fearless_simd::Level;

const COUNT: usize = 1 << 15;
const SPECIALS: [f32; 16] = [
    0.0,
    1.0,
    2.0,
    3.0,
    0.5,
    10.0,
    64.0,
    1500.0,
    3e9,
    1e-45,
    1e-40,
    1.0 - f32::EPSILON / 2.0,
    1.0 + f32::EPSILON,
    f32::MAX,
    f32::INFINITY,
    f32::NAN,
];

fn levels() -> Vec<Level> {
    let mut levels = vec![Level::new(), Level::baseline()];
    #[cfg(target_arch = "x86_64")]
    levels.extend(Level::new().as_avx2().map(Level::Avx2));
    levels.dedup_by_key(|level| std::mem::discriminant(level));
    levels
}

fn specials() -> impl Iterator<Item = f32> {
    SPECIALS.into_iter().flat_map(|size| [size, -size])
}

/// Each special fills a vector, since one rare lane may send all the others to the standard library.
fn arguments(seed: u64, count: usize) -> Vec<Chunk> {
    let mut random = fastrand::Rng::with_seed(seed);
    let drawn = (0..count / LANES).map(|chunk| {
        std::array::from_fn(|_| {
            let signed = random.f64() * 2.0 - 1.0;
            match chunk % 8 {
                0 => f32::from_bits(random.u32(..)),
                1 => (signed * 20.0).round() as f32,
                2 => (signed * 20.0).exp() as f32,
                kind => (signed * [1.0, 4.0, 130.0, 2e3, 1e8][kind - 3]) as f32,
            }
        })
    });
    specials().map(|value| [value; LANES]).chain(drawn).collect()
}

/// Counts the results that are off in their last bit. None may be off by more.
fn misrounded(
    name: &str,
    arguments: [Samples; 2],
    got: &[Chunk],
    of: impl Fn(f32, f32) -> f32,
) -> usize {
    let is_off = |&(frame, got): &(usize, &f32)| {
        let [left, right] = arguments.map(|samples| samples.sample(frame));
        let wanted = of(left, right);
        let is_same = *got == wanted || got.is_nan() && wanted.is_nan();
        let is_next = wanted.is_finite() && got.to_bits().abs_diff(wanted.to_bits()) == 1;
        assert!(is_same || is_next, "{name}({left:e}, {right:e}) is {wanted:e}, not {got:e}");
        // Halving a subnormal number is often a tie.
        !is_same && wanted.is_normal()
    };
    got.as_flattened().iter().enumerate().filter(is_off).count()
}

macro_rules! named {
    ($($name:ident)+) => { [$((stringify!($name), &$name)),+] };
}

#[test]
fn functions_round_as_double_precision_does() {
    let input = arguments(1, COUNT);
    let mut out = input.clone();
    for (name, function) in named!(
        EXP EXPM1 LOG LOG10 LOG1P CBRT TAN ASIN ACOS ATAN SINH COSH ASINH ATANH
        MTOF FTOM DBTORMS RMSTODB DBTOPOW POWTODB
    ) {
        for level in levels() {
            (function.of_block)(level, &input, &mut out);
            let arguments = [Samples::Varying(&input); 2];
            let count = misrounded(name, arguments, &out, |value, _| (function.of_sample)(value));
            assert!(count <= 1, "{count} results of {name} are off");
        }
    }
}

#[test]
fn operators_round_as_double_precision_does_with_either_side_constant() {
    let (left, mut right, few) = (arguments(2, COUNT), arguments(3, COUNT), arguments(4, 256));
    right[2 * SPECIALS.len()..].rotate_left(1);
    let mut pairs = vec![[Samples::Varying(&left), Samples::Varying(&right)]];
    let fixed = Vec::from_iter(
        specials().chain([3.5, -0.7, 7.0]).map(|value| vec![[value; LANES]; few.len()]),
    );
    for block in &fixed {
        for other in [Samples::Constant(block[0][0]), Samples::Varying(block)] {
            pairs.extend([[other, Samples::Varying(&few)], [Samples::Varying(&few), other]]);
        }
    }
    for (name, operator) in
        named!(POW GUARDED_POW GUARDED_LOG GUARDED_LOG_TO_FIXED_BASE ATAN2 HYPOT COPYSIGN FMOD)
    {
        for level in levels() {
            let mut count = 0;
            for (index, &pair) in pairs.iter().enumerate() {
                if name.ends_with("FIXED_BASE") && matches!(pair[1], Samples::Varying(_)) {
                    continue;
                }
                let mut out = if index == 0 { left.clone() } else { few.clone() };
                (operator.of_blocks)(level, &pair, &mut out);
                count += misrounded(name, pair, &out, operator.of_samples);
            }
            // A whole power, or a pair of specials, may lie halfway between two floats.
            assert!(count <= 20, "{count} results of {name} are off");
        }
    }
}

#[test]
fn wave_shapers_are_good_to_one_part_in_a_million() {
    let input = arguments(5, COUNT);
    let mut out = input.clone();
    for ((name, function), floor) in named!(SIN COS TANH).into_iter().zip([1e-2, 1e-2, 1e-37]) {
        for level in levels() {
            (function.of_block)(level, &input, &mut out);
            for (&value, got) in input.as_flattened().iter().zip(out.as_flattened()) {
                let wanted = (function.of_sample)(value);
                let is_close = (got - wanted).abs() <= 1.5e-6 * wanted.abs().max(floor);
                assert!(
                    is_close || got.is_nan() && wanted.is_nan(),
                    "{name}({value}) is not {got}"
                );
            }
        }
    }
}
