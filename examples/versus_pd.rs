//! Times santoor beside `pd -batch` on the patches of `tests/bench`.
//!
//! `cargo build --release && cargo run --release --example versus_pd -- [NAME]...` needs Pd on the
//! path and a Unix system. Figures are the CPU time of all threads, less the time to start and load,
//! as medians of interleaved rounds.

use clap::Parser;
use std::error::Error;
use std::path::{Path, PathBuf};
use std::process::{Command, Stdio};

type Outcome<T> = Result<T, Box<dyn Error>>;

const PD_FLAGS: &str = "-batch -nogui -noprefs -noaudio -nomidi -r 48000 -outchannels 2";
/// Quits Pd after as many logical seconds as it is sent.
const STOPPER: &str = "#N canvas 0 0 400 300 12;
#X obj 10 10 r stop-after;
#X obj 10 40 delay 0 1 sec;
#X msg 10 70 \\; pd quit;
#X connect 0 0 1 0;
#X connect 1 0 2 0;
";

#[derive(Parser)]
struct Options {
    /// The patches to time [default: all]
    names: Vec<String>,
    /// The sound that each run computes
    #[arg(long, default_value_t = 20, value_parser = clap::value_parser!(u32).range(1..))]
    seconds: u32,
    /// How often each program plays each patch
    #[arg(long, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    rounds: u32,
    /// The program to time [default: the one built with this example's profile]
    #[arg(long)]
    santoor: Option<PathBuf>,
}

#[cfg(unix)]
fn children_cpu_ms() -> Outcome<f64> {
    use nix::sys::resource::{UsageWho, getrusage};
    use nix::sys::time::TimeValLike;
    let usage = getrusage(UsageWho::RUSAGE_CHILDREN)?;
    Ok((usage.user_time() + usage.system_time()).num_microseconds() as f64 / 1000.0)
}

#[cfg(not(unix))]
fn children_cpu_ms() -> Outcome<f64> {
    Err("measuring CPU time needs a Unix system".into())
}

fn cpu_ms(mut command: Command) -> Outcome<f64> {
    let before = children_cpu_ms()?;
    let status = command.stdout(Stdio::null()).stderr(Stdio::null()).status();
    match status.map_err(|error| format!("cannot run {command:?}: {error}"))? {
        status if status.success() => Ok(children_cpu_ms()? - before),
        status => Err(format!("{command:?} ended with {status}").into()),
    }
}

/// CPU milliseconds for each second of sound, given the command that plays so many seconds.
fn cost(seconds: u32, playing: impl Fn(u32) -> Command) -> Outcome<f64> {
    Ok((cpu_ms(playing(seconds))? - cpu_ms(playing(0))?).max(0.1) / f64::from(seconds))
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values = Vec::from_iter(values);
    values.sort_by(f64::total_cmp);
    values[(values.len() - 1) / 2].midpoint(values[values.len() / 2])
}

fn main() -> Outcome<()> {
    let Options { mut names, seconds, rounds, santoor } = Options::parse();
    let santoor = santoor.unwrap_or(std::env::current_exe()?.with_file_name("../santoor"));
    let bench = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/bench");
    if names.is_empty() {
        names.extend(bench.read_dir()?.flatten().flat_map(|entry| entry.file_name().into_string()));
        names.sort();
    }
    let scratch = tempfile::tempdir()?;
    let stopper = scratch.path().join("stopper.pd");
    std::fs::write(&stopper, STOPPER)?;

    println!("{:26} {:>7} {:>8} {:>6}", "CPU ms per second of sound", "Pd", "santoor", "ratio");
    let mut log_ratios = 0.0;
    for name in &names {
        let patch = bench.join(name).join("main.pd");
        let pd = |seconds| {
            let mut pd = Command::new("pd");
            pd.args(PD_FLAGS.split(' ')).arg("-open").arg(&patch).arg("-open").arg(&stopper);
            pd.args(["-send", &format!("pd dsp 1; stop-after {seconds}")]);
            pd
        };
        let ours = |seconds: u32| {
            let mut ours = Command::new(&santoor);
            ours.arg("render").arg(&patch).args(["--strict", "--seconds", &seconds.to_string()]);
            ours
        };
        let round = |_| Ok([cost(seconds, pd)?, cost(seconds, ours)?]);
        let costs = (0..rounds).map(round).collect::<Outcome<Vec<_>>>()?;
        let [pd, ours] = [0, 1].map(|side| median(costs.iter().map(|pair| pair[side])));
        let ratio = median(costs.iter().map(|[pd, ours]| pd / ours));
        println!("{name:26} {pd:7.2} {ours:8.2} {ratio:6.2}");
        log_ratios += ratio.ln();
    }
    println!("geometric mean {:.2} times Pd", (log_ratios / names.len() as f64).exp());
    Ok(())
}
