//! What the `class!` table needs to make an object.

use super::table::Usage;
use crate::model::{Class, Object};

pub trait Declared {
    const CLASS: &'static Class;
}

/// Lets a constructor return either the object or a `Result` with the reason for refusing.
pub trait Built<T> {
    fn built(self) -> Result<T, String>;
}

impl<T: Object> Built<T> for T {
    fn built(self) -> Result<T, String> {
        Ok(self)
    }
}

impl<T: Object> Built<T> for Result<T, String> {
    fn built(self) -> Self {
        self
    }
}

impl Class {
    pub fn bad_arguments(&self) -> String {
        format!("bad arguments; write `{}`", Usage(self.names[0], self.arguments))
    }
}
