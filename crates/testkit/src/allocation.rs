//! The allocation trap. Every test program allocates through it, and it counts for each thread.
#![allow(unsafe_code)]

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;

#[global_allocator]
static ALLOCATOR: Trap = Trap;

/// What a thread has asked of the allocator.
#[derive(Clone, Copy, Debug, PartialEq)]
pub struct Allocations {
    /// Frees count too.
    pub calls: u32,
    /// The size of the largest block that was allocated or freed.
    pub largest_bytes: usize,
    /// Allocated less freed.
    pub net_bytes: isize,
}

const NONE: Allocations = Allocations { calls: 0, largest_bytes: 0, net_bytes: 0 };

thread_local! {
    static SEEN: Cell<Allocations> = const { Cell::new(NONE) };
}

fn count(freed_bytes: usize, allocated_bytes: usize) {
    let Allocations { calls, largest_bytes, net_bytes } = SEEN.get();
    SEEN.set(Allocations {
        calls: calls.wrapping_add(1),
        largest_bytes: largest_bytes.max(freed_bytes).max(allocated_bytes),
        net_bytes: net_bytes
            .wrapping_add_unsigned(allocated_bytes)
            .wrapping_sub_unsigned(freed_bytes),
    });
}

struct Trap;

// SAFETY: each call goes on to the system's allocator as it is.
unsafe impl GlobalAlloc for Trap {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: as above.
        unsafe { System.alloc(layout) }
    }

    unsafe fn alloc_zeroed(&self, layout: Layout) -> *mut u8 {
        count(0, layout.size());
        // SAFETY: as above.
        unsafe { System.alloc_zeroed(layout) }
    }

    unsafe fn realloc(&self, block: *mut u8, layout: Layout, new_bytes: usize) -> *mut u8 {
        count(layout.size(), new_bytes);
        // SAFETY: as above.
        unsafe { System.realloc(block, layout, new_bytes) }
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        count(layout.size(), 0);
        // SAFETY: as above.
        unsafe { System.dealloc(block, layout) }
    }
}

/// What this thread does during `work`.
pub fn allocations(work: impl FnOnce()) -> Allocations {
    SEEN.set(NONE);
    work();
    SEEN.get()
}

/// How often this thread allocates or frees during `work`.
pub fn allocator_calls(work: impl FnOnce()) -> u32 {
    allocations(work).calls
}
