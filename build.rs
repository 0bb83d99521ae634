//! Has the crate built again when a file is added to the folder that it embeds.

fn main() {
    println!("cargo::rerun-if-changed=patches");
}
