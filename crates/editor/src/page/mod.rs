//! What passes between a page and the thread that holds the patch's controller.

mod latest;
mod mailbox;
mod pacing;
mod section;

pub use latest::Latest;
pub use mailbox::{Mailbox, Mailboxes, Place};
pub use pacing::PacedPage;
pub use section::{Section, Update};
