//! The mixing objects.
