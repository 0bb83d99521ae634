//! Chooses the instruction sets that SIMD code is compiled for.

#[doc(hidden)]
pub use fearless_simd;

/// Runs `$body` with `$simd` as the token of `$level`, compiled for that instruction set.
///
/// Unlike the macro of `fearless_simd`, it gives SSE4.2 no form of its own. That form would be a quarter of
/// the kernels' compile time, and only about 6% faster than SSE2's.
#[cfg(target_arch = "x86_64")]
#[macro_export]
macro_rules! dispatch {
    ($level:expr, $simd:pat => $body:expr) => {{
        let level: $crate::dispatch::fearless_simd::Level = $level;
        if let Some(token) = level.as_avx512() {
            $crate::dispatch!(@with token, $simd => $body)
        } else if let Some(token) = level.as_avx2() {
            $crate::dispatch!(@with token, $simd => $body)
        } else {
            let token = level.as_sse2().expect("every x86-64 processor has SSE2");
            $crate::dispatch!(@with token, $simd => $body)
        }
    }};
    (@with $token:ident, $simd:pat => $body:expr) => {{
        let $simd = $token;
        $crate::dispatch::fearless_simd::Simd::vectorize($token, #[inline(always)] || $body)
    }};
}

/// Runs `$body` with `$simd` as the token of `$level`, compiled for that instruction set.
#[cfg(not(target_arch = "x86_64"))]
#[macro_export]
macro_rules! dispatch {
    ($level:expr, $simd:pat => $body:expr) => {
        $crate::dispatch::fearless_simd::dispatch!($level, $simd => $body)
    };
}
