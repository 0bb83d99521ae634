//! TODO

pub mod scan_form;
pub mod section;
