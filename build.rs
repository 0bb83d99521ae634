//! Has the command and its tests export Pd's functions, which externals link to when they are loaded.

use std::env;

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let [family, vendor] = ["CARGO_CFG_TARGET_FAMILY", "CARGO_CFG_TARGET_VENDOR"]
        .map(|name| env::var(name).unwrap_or_default());
    if env::var_os("CARGO_FEATURE_EXTERNALS").is_some() && family == "unix" {
        // Rust's own symbols start with an underscore, and would keep the linker from dropping unused code.
        let flag = if vendor == "apple" {
            "-Wl,-export_dynamic"
        } else {
            "-Wl,--export-dynamic-symbol=[a-z]*"
        };
        for targets in ["bins", "tests"] {
            println!("cargo::rustc-link-arg-{targets}={flag}");
        }
    }
}
