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
    let mut table = String::from(
        "| Patch | libpd, µs | santoor, first block | santoor, any later one |\n|---|---|---|---|",
    );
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
        let worst = |times: &[f64]| times.iter().copied().fold(0.0, f64::max);
        let (theirs, first, later) = (worst(&times[0]), times[1][0], worst(&times[1][1..]));
        let name = case.file_name().unwrap_or_default().display();
        table += &format!("\n| {name} | {theirs:.0} | {first:.0} | {later:.0} |");
    }
    println!("{table}");
    Ok(())
}
