//! Times patches that are mostly compiled externals beside `pd -batch`.
//!
//! `cargo build --release && cargo run --release --example externals_cost -- [NAME]...` needs Pd on the path, and Debian's
//! `pd-cyclone`, `pd-freeverb`, `pd-ggee` and `pd-zexy`. Figures are medians of interleaved rounds.

mod timing;

use clap::Parser;
use std::path::PathBuf;
use timing::{Outcome, Runs, median, ms_per_second};

#[derive(Parser)]
struct Options {
    #[command(flatten)]
    runs: Runs,
    /// Write the patches to this folder, and leave them there
    #[arg(long)]
    keep: Option<PathBuf>,
}

const LIBRARIES: &str = "declare -stdpath cyclone -stdpath ggee -stdpath zexy -lib zexy";

/// A name, a chain of boxes, and how many such chains play. `@` stands for a number that differs in each.
const PATCHES: &[(&str, &[&str], usize)] = &[
    (
        "voices",
        &["cycle~ @", "lores~ 900 0.5", "overdrive~ 2", "z~ 9", "comb~ 20 7 0.5 0.3 0.4"],
        64,
    ),
    ("reverbs", &["pink~", "freeverb~"], 16),
    ("light", &["noish~ @", "sgn~", "maximum~ 0.1", "minimum~ 0.9", "delta~", "z~ 3"], 128),
    ("mixed", &["osc~ @", "overdrive~ 2", "lop~ 2000", "svf~ 800 0.4", "rampsmooth~ 9 9"], 64),
    (
        "numbers",
        &["metro 1", "uzi 25", "counter 0 @", "scale 0 999 0 1", "clip 0 0.9", "accum", "mean"],
        8,
    ),
    (
        "lists",
        &["metro 1", "uzi 10", "msg 3 1 4 1 5 @", "zl rot 2", "zl sort", "prepend 9", "drip"],
        8,
    ),
    (
        "melodies",
        &[
            "metro 5",
            "drunk 24 3",
            "+ 48",
            "mtof",
            "pack f 4",
            "cyclone/line~",
            "cycle~",
            "lores~ @",
        ],
        32,
    ),
];

fn patch(chain: &[&str], copies: usize) -> String {
    let mut boxes = [LIBRARIES, "loadbang", "*~ 0.01", "dac~"].map(String::from).to_vec();
    let mut wires = String::from("2>3");
    for copy in 0..copies {
        let first = boxes.len();
        boxes.extend(chain.iter().map(|words| words.replace('@', &(100 + 7 * copy).to_string())));
        wires.extend((first + 1..boxes.len()).map(|index| format!(" {}>{index}", index - 1)));
        if chain[0].starts_with("metro") {
            wires += &format!(" 1>{first}");
        }
        if chain.last().is_some_and(|words| words.contains('~')) {
            wires += &format!(" {}>2", boxes.len() - 1);
        }
    }
    let text = santoor_testkit::patch(&Vec::from_iter(boxes.iter().map(String::as_str)), &wires);
    text.replacen('\n', &format!("\n#X {LIBRARIES};\n"), 1)
}

fn main() -> Outcome<()> {
    let Options { runs: Runs { names, seconds, rounds }, keep } = Options::parse();
    if let Some(name) = names.iter().find(|name| PATCHES.iter().all(|patch| patch.0 != *name)) {
        return Err(format!("there is no patch `{name}`").into());
    }
    let scratch = tempfile::tempdir()?;
    let folder = keep.as_deref().unwrap_or(scratch.path());
    println!("| Patch | Boxes | Pd, ms/s | santoor, ms/s | Ratio |\n|---|---|---|---|---|");
    for &(name, chain, copies) in PATCHES {
        if !names.is_empty() && !names.iter().any(|given| given == name) {
            continue;
        }
        let path = folder.join(name).with_extension("pd");
        std::fs::write(&path, patch(chain, copies))?;
        let play = |seconds| {
            let mut render = timing::render(&path, seconds)?;
            render.arg("--externals");
            timing::measure(render)
        };
        let mut rows = Vec::new();
        for _ in 0..rounds {
            let pd = ms_per_second(seconds, |seconds| timing::play_in_pd(&path, seconds))?;
            rows.push([pd, ms_per_second(seconds, play)?]);
        }
        let [pd, ours] = [0, 1].map(|column| median(rows.iter().map(|row| row[column])));
        let ratio = median(rows.iter().map(|[pd, ours]| pd / ours));
        println!("| {name} | {} | {pd:.1} | {ours:.1} | {ratio:.2} |", chain.len() * copies);
    }
    Ok(())
}
