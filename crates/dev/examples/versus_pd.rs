//! Times santoor beside `pd -batch` on the patches of `tests/bench`.
//!
//! `cargo build --release && cargo run --release --example versus_pd -- [NAME]...` needs Pd on the
//! path. Figures are medians of interleaved rounds.

mod timing;

use clap::Parser;
use timing::{Outcome, Runs, median};

#[derive(Parser)]
struct Options {
    #[command(flatten)]
    runs: Runs,
    /// Time santoor in exact mode
    #[arg(long)]
    exact: bool,
}

fn main() -> Outcome<()> {
    let Options { runs: Runs { mut names, seconds, rounds }, exact } = Options::parse();
    let bench = timing::repository().join("tests/bench");
    if names.is_empty() {
        names.extend(bench.read_dir()?.flatten().flat_map(|entry| entry.file_name().into_string()));
        names.sort();
    }
    println!("| Patch | Pd, ms/s | santoor, ms/s | Ratio | Load, ms | Memory, MB |");
    println!("|---|---|---|---|---|---|");
    let mut log_ratios = 0.0;
    for name in &names {
        let patch = bench.join(name).join("main.pd");
        let pd = |seconds| timing::play_in_pd(&patch, seconds);
        let ours = |seconds| {
            let mut render = timing::render(&patch, seconds)?;
            render.args(exact.then_some("--exact"));
            timing::measure(render)
        };
        let mut rows = Vec::new();
        for _ in 0..rounds {
            let mut row = Vec::new();
            for play in [&pd as &dyn Fn(u32) -> Outcome<timing::Cost>, &ours] {
                let (loading, playing) = (play(0)?, play(seconds)?);
                let ms = (playing.cpu_ms - loading.cpu_ms).max(0.1) / f64::from(seconds);
                row.extend([ms, loading.cpu_ms, playing.peak_megabytes]);
            }
            rows.push(row);
        }
        let [pd_ms, pd_load, pd_memory, ms, load, memory] =
            std::array::from_fn(|column| median(rows.iter().map(|row| row[column])));
        let ratio = median(rows.iter().map(|row| row[0] / row[3]));
        log_ratios += ratio.ln();
        print!("| {name} | {pd_ms:.1} | {ms:.1} | {ratio:.1} ");
        println!("| {load:.0} (Pd {pd_load:.0}) | {memory:.0} (Pd {pd_memory:.0}) |");
    }
    println!(
        "\nThe geometric mean of the ratios is {:.1}.",
        (log_ratios / names.len() as f64).exp()
    );
    Ok(())
}
