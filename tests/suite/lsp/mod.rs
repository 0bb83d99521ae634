//! `santoor lsp`, as an editor speaks to it.

mod completion;
mod diagnostics;
mod editor;
mod protocol;
mod renaming;
