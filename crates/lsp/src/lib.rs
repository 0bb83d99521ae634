//! `santoor lsp`: the Language Server Protocol over standard input and output. `santoor_language` has the answers.

mod client;
mod diagnostics;
mod documents;
mod positions;
mod requests;
mod server;
mod transport;
mod uri;

pub use server::serve;
