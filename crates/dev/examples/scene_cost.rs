//! Times each shipped scene while its demo plays.
//!
//! `cargo build --release && cargo run --release --example scene_cost`

mod timing;

use timing::{Outcome, median, ms_per_second};

const SECONDS: u32 = 60;
const ROUNDS: usize = 5;

fn main() -> Outcome<()> {
    println!("| Scene | Share of a core | Load, ms | Memory, MB |\n|---|---|---|---|");
    for scene in ["planet", "hotel", "pegs", "flame", "arena"] {
        let folder = timing::repository().join("patches").join(scene);
        let play = |seconds| {
            timing::play(&folder.join("main.wire"), Some(&folder.join("demo.score")), seconds)
        };
        let costs: Outcome<Vec<_>> = (0..ROUNDS).map(|_| ms_per_second(SECONDS, play)).collect();
        let (percent, loading) = (median(costs?.into_iter()) / 10.0, play(0)?);
        println!(
            "| {scene} | {percent:.2}% | {:.0} | {:.0} |",
            loading.cpu_ms, loading.peak_megabytes
        );
    }
    Ok(())
}
