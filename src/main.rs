//! The `santoor` command.

use std::alloc::System;

/// Only counts: a failed allocation here would end the process, so the engine asks before it grows.
#[global_allocator]
static ALLOCATOR: cap::Cap<System> = cap::Cap::new(System, usize::MAX);

fn main() -> std::process::ExitCode {
    santoor::command_line(|| ALLOCATOR.allocated())
}
