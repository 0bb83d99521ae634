//! Plays seeded random patches here and in Pd, and lists those that differ.
//!
//! `cargo run --release --example differential -- FIRST-SEED COUNT` leaves each such patch in a folder,
//! with as many of its wires taken out as it can lose and still differ.

mod generate;
#[path = "../libpd/mod.rs"]
mod libpd;

use libpd::{Outcome, answer};
use std::fs;
use std::path::Path;

fn difference(folder: &Path, lines: &[&str]) -> Outcome<Option<String>> {
    fs::write(folder.join("main.pd"), lines.join("\n") + "\n")?;
    Ok(answer::of_santoor(folder, 1, false)?.compare(&libpd::ask(folder, 1)?).err())
}

fn main() -> Outcome {
    if let Some(outcome) = libpd::play_if_asked() {
        return outcome;
    }
    let number = |index: usize, usual: u64| {
        std::env::args().nth(index).map_or(Ok(usual), |word| word.parse())
    };
    let (first, count, mut differing) = (number(1, 0)?, number(2, 2000)?, 0);
    for seed in first..first + count {
        let folder = tempfile::Builder::new().prefix(&format!("santoor-seed-{seed}-")).tempdir()?;
        let (main, voice) = generate::patches(seed);
        fs::write(folder.path().join("voice.pd"), voice)?;
        let mut lines = Vec::from_iter(main.lines());
        if difference(folder.path(), &lines)?.is_none() {
            continue;
        }
        for index in (0..lines.len()).rev() {
            let fewer = [&lines[..index], &lines[index + 1..]].concat();
            if lines[index].starts_with("#X connect")
                && difference(folder.path(), &fewer)?.is_some()
            {
                lines = fewer;
            }
        }
        let difference = difference(folder.path(), &lines)?.unwrap_or_default();
        println!("{}: {difference}", folder.keep().display());
        differing += 1;
    }
    println!("{differing} of {count} differ");
    if differing == 0 { Ok(()) } else { Err("some patches differ".into()) }
}
