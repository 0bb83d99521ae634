//! What the scheduler makes of whole patches.
