//! Reads and writes `.pd` files, edits them at random, and has Pd open the results.
//!
//! `edit_for_pd RUNS FILE...` writes each edited patch beside its file, so give it copies, as `.ci/edits` does. A patch that
//! Pd complains of is left there.

#[path = "../../../tests/suite/random_edits/trial/mod.rs"]
mod trial;

use santoor_patch::Format;
use std::collections::BTreeSet;
use std::error::Error;
use std::path::Path;
use std::process::Command;
use trial::{Classes, Trial};

const EDITS: usize = 20;

/// What Pd says as it makes the boxes and wires. With no loadbang and no sound, nothing of the patch runs.
fn complaints(file: &Path) -> Result<BTreeSet<String>, Box<dyn Error>> {
    let flags = [
        "-nogui",
        "-nosound",
        "-nomidi",
        "-noprefs",
        "-noloadbang",
        "-stderr",
        "-send",
        "pd quit",
        "-open",
    ];
    let output = Command::new("timeout").args(["60", "pd"]).args(flags).arg(file).output()?;
    let (said, name) = (
        String::from_utf8_lossy(&output.stderr),
        file.file_name().unwrap_or_default().to_string_lossy(),
    );
    // An edit moves the indices of boxes, and may copy a box that Pd cannot make or an array with its name.
    let general =
        |line: &str| line.replace(&*name, "").replace(|letter: char| letter.is_ascii_digit(), "");
    let lines = said.lines().filter(|line| !line.contains("multiply defined")).map(general);
    Ok(lines.chain([output.status.to_string()]).collect())
}

/// Gives the number of edits.
fn try_file(
    file: &Path,
    usual: &Classes,
    seeds: std::ops::Range<u64>,
) -> Result<usize, Box<dyn Error>> {
    let (bytes, mut classes, mut edits) = (std::fs::read(file)?, usual.clone(), 0);
    classes.learn(file)?;
    let known = complaints(file)?;
    for seed in seeds {
        let mut trial = Trial::new(Format::Pd, bytes.clone(), &classes, seed);
        edits += trial.run(EDITS).map_err(|fault| format!("seed {seed}: {fault}"))?.len();
        let edited = file.with_file_name(format!("edited-{seed}.pd"));
        std::fs::write(&edited, &trial.bytes)?;
        let new = &complaints(&edited)? - &known;
        if !new.is_empty() {
            return Err(format!("Pd says of {}: {new:?}", edited.display()).into());
        }
        std::fs::remove_file(edited)?;
    }
    Ok(edits)
}

fn main() -> Result<(), Box<dyn Error>> {
    let runs: u64 =
        std::env::args().nth(1).ok_or("this takes a number of runs, and .pd files")?.parse()?;
    let (usual, mut files, mut edits, mut faults) = (Classes::usual()?, 0, 0, 0);
    for file in std::env::args_os().skip(2) {
        match try_file(file.as_ref(), &usual, files * runs..(files + 1) * runs) {
            Ok(count) => edits += count,
            Err(fault) => {
                faults += 1;
                println!("FAIL {}: {fault}", file.display());
            }
        }
        files += 1;
    }
    println!(
        "{} of {files} patches keep their bytes, take {edits} edits, and then open in Pd as before",
        files - faults
    );
    if faults == 0 { Ok(()) } else { Err(format!("{faults} patches fail").into()) }
}
