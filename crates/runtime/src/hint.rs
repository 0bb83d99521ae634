//! Hints to the compiler.

/// Tells the compiler which path to lay out straight.
#[inline(always)]
pub fn usually(condition: bool) -> bool {
    #[cold]
    #[inline(always)]
    fn rarely() {}
    if !condition {
        rarely();
    }
    condition
}
