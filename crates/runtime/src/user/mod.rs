//! The public surface for a user's own objects, which `santoor::object` exports. The engine's `user_classes` runs them.
//!
//! What the engine needs of these types it gets by free functions, so that they have no method but the public ones.

pub mod arguments;
pub mod class;
pub mod context;
pub mod object;
