//! What the recursive filters share.

pub mod driver;
pub mod scan_form;
pub mod section;
