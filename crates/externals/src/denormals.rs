//! Pd runs with tiny numbers flushed to zero. Externals count on that, and without it a fading echo is many times slower.

#[cfg(target_arch = "x86_64")]
mod register {
    use std::arch::asm;

    /// Flush to zero, and denormals are zero.
    pub const FLUSH: usize = 0x8040;

    #[inline(always)]
    pub fn read() -> usize {
        let mut mode = 0_u32;
        // SAFETY: it only fills `mode`.
        unsafe { asm!("stmxcsr [{}]", in(reg) &raw mut mode, options(nostack, preserves_flags)) };
        mode as usize
    }

    #[inline(always)]
    pub unsafe fn write(mode: usize) {
        asm!("ldmxcsr [{}]", in(reg) &(mode as u32), options(nostack));
    }
}

#[cfg(target_arch = "aarch64")]
mod register {
    use std::arch::asm;

    pub const FLUSH: usize = 1 << 24;

    #[inline(always)]
    pub fn read() -> usize {
        let mode;
        // SAFETY: it only reads a register.
        unsafe { asm!("mrs {}, fpcr", out(reg) mode, options(nostack, preserves_flags)) };
        mode
    }

    #[inline(always)]
    pub unsafe fn write(mode: usize) {
        asm!("msr fpcr, {}", in(reg) mode, options(nostack));
    }
}

#[cfg(not(any(target_arch = "x86_64", target_arch = "aarch64")))]
mod register {
    pub const FLUSH: usize = 0;

    pub fn read() -> usize {
        0
    }

    pub unsafe fn write(_: usize) {}
}

/// Puts the processor's mode back when it is dropped. Only native code and copying may run meanwhile.
pub struct SavedMode(usize);

impl SavedMode {
    /// A binary that was built with `-ffast-math` changes the mode of the thread that opens it.
    pub fn keep() -> Self {
        Self(register::read())
    }

    /// `None` if they are flushed already.
    #[inline(always)]
    pub fn flush() -> Option<Self> {
        let mode = register::read();
        (mode & register::FLUSH != register::FLUSH).then(|| {
            // SAFETY: it is a valid mode, and is put back.
            unsafe { register::write(mode | register::FLUSH) };
            Self(mode)
        })
    }
}

impl Drop for SavedMode {
    #[inline(always)]
    fn drop(&mut self) {
        // SAFETY: it is the mode that the thread had.
        unsafe { register::write(self.0) }
    }
}
