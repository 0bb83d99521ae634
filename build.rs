//! Has the crate built again when a file is added to a folder that it embeds.

fn main() {
    println!("cargo::rerun-if-changed=abstractions");
    println!("cargo::rerun-if-changed=patches");
}
