//! Compiles the functions that take a variable number of arguments, which Rust cannot define.

fn main() {
    println!("cargo::rerun-if-changed=src/api/variadic.c");
    cc::Build::new().file("src/api/variadic.c").compile("santoor_variadic");
}
