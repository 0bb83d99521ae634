//! Times every block of the patches of `tests/bench`, here and in libpd, and shows the worst.
//!
//! `cargo run --release --example worst_block`. Each block counts with its least time over the runs,
//! which leaves out what other programs have cost it.

mod libpd;

use libpd::answer::{self, CHANNELS, RATE, SUITES};
use libpd::{Outcome, Pd};
use std::time::Instant;

const RUNS: usize = 5;
const BLOCKS: usize = 10 * RATE / 64;

fn time_blocks(least_microseconds: &mut [f64], mut play: impl FnMut(&mut [f32])) {
    for least in least_microseconds {
        let (mut block, started) = ([0.0; 64 * CHANNELS], Instant::now());
        play(&mut block);
        *least = least.min(1e6 * started.elapsed().as_secs_f64());
    }
}

fn main() -> Outcome {
    let mut table = String::from("| Patch | libpd, µs | santoor, µs | Share |\n|---|---|---|---|");
    for case in answer::cases(SUITES[1].0) {
        let mut times = [(); 2].map(|()| vec![f64::INFINITY; BLOCKS]);
        for _ in 0..RUNS {
            let pd = Pd::open(&case)?;
            time_blocks(&mut times[0], pd.player()?);
            pd.close()?;
            let (mut engine, _controller) =
                santoor::open(case.join("main.pd"), &Default::default())?;
            time_blocks(&mut times[1], |block| engine.process(&[], block));
        }
        let [theirs, ours] = times.map(|times| times.into_iter().fold(0.0, f64::max));
        let name = case.file_name().unwrap_or_default().display();
        table += &format!("\n| {name} | {theirs:.0} | {ours:.0} | {:.2} |", ours / theirs);
    }
    println!("{table}");
    Ok(())
}
