//! Shows how time and memory grow with the size of a job: each row is run at one size, and at ten
//! times that.
//!
//! `cargo build --release && cargo run --release --example scaling` needs a Unix system.

mod timing;

use std::fs;
use std::path::Path;
use std::process::Command;
use timing::Outcome;

const ROUNDS: usize = 5;

/// Writes the files of a job of some size, and returns the arguments of `santoor render`.
type Job = fn(&Path, usize) -> Outcome<&'static str>;

/// Chains of ten boxes, half of them signal boxes.
fn wire_boxes(folder: &Path, count: usize) -> Outcome<&'static str> {
    let chain = |n| {
        format!(
            "[r in{n}] -> [+ {n}] -> [moses 60] -> [mtof] -> [t f] -> tone{n} = [osc~] -> [lop~ 900] -> [*~ 0.1] -> [clip~ -1 1] -> [dac~]\n"
        )
    };
    fs::write(folder.join("main.wire"), String::from_iter((0..count / 10).map(chain)))?;
    Ok("main.wire --seconds 0")
}

fn pd_boxes(folder: &Path, count: usize) -> Outcome<&'static str> {
    wire_boxes(folder, count)?;
    let mut convert = Command::new(timing::santoor()?);
    convert.args(["convert", "main.wire", "-o", "main.pd"]).current_dir(folder);
    timing::measure(convert)?;
    Ok("main.pd --seconds 0")
}

fn voices(folder: &Path, count: usize) -> Outcome<&'static str> {
    fs::write(folder.join("voice.wire"), "[phasor~ $1] -> [lop~ 900] -> [*~ 0.01] -> [outlet~]")?;
    fs::write(folder.join("main.wire"), format!("[clone -s 50 voice {count}] => [dac~]"))?;
    Ok("main.wire --seconds 10")
}

fn events(folder: &Path, count: usize) -> Outcome<&'static str> {
    fs::write(folder.join("main.wire"), "[r /note] -> [mtof] -> [osc~] => [dac~]")?;
    let cue = |n| format!("{} /note {};\n", 1000.0 / count as f64, 40 + n % 50);
    fs::write(folder.join("main.score"), String::from_iter((0..count).map(cue)))?;
    Ok("main.wire --score main.score --seconds 1")
}

fn file_seconds(folder: &Path, seconds: usize) -> Outcome<&'static str> {
    let spec = hound::WavSpec {
        channels: 1,
        sample_rate: 48_000,
        bits_per_sample: 16,
        sample_format: hound::SampleFormat::Int,
    };
    let mut writer = hound::WavWriter::create(folder.join("long.wav"), spec)?;
    (0..seconds * 48_000).try_for_each(|frame| writer.write_sample(frame as i16))?;
    writer.finalize()?;
    let text =
        "array take 1\n[loadbang] -> {read -resize -maxsize 1e9 long.wav take} -> [soundfiler]";
    fs::write(folder.join("main.wire"), text)?;
    Ok("main.wire --seconds 0")
}

fn main() -> Outcome<()> {
    let jobs: [(&str, Job, usize); 5] = [
        ("boxes, loaded from .wire", wire_boxes, 10_000),
        ("boxes, loaded from .pd", pd_boxes, 10_000),
        ("voices, for 10 s", voices, 200),
        ("events of a score", events, 100_000),
        ("seconds of a sound file", file_seconds, 60),
    ];
    println!(
        "| Job | Size | CPU ms | Peak MB | Size | CPU ms | Peak MB |\n|---|---|---|---|---|---|---|"
    );
    for (name, job, size) in jobs {
        print!("| {name} |");
        for size in [size, 10 * size] {
            let folder = tempfile::tempdir()?;
            let arguments = job(folder.path(), size)?;
            let mut runs = Vec::new();
            for _ in 0..ROUNDS {
                let mut render = Command::new(timing::santoor()?);
                render.args(["render", "--strict"]).args(arguments.split(' ')).current_dir(&folder);
                runs.push(timing::measure(render)?);
            }
            let ms = timing::median(runs.iter().map(|run| run.cpu_ms));
            print!(" {size} | {ms:.0} | {:.0} |", runs[0].peak_megabytes);
        }
        println!();
    }
    Ok(())
}
