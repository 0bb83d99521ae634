//! Records what Pd prints and plays for the patches under `tests`, for the tests to compare with.
//!
//! `cargo run --example record_pd -- [NAME]... [--path DIR]...` records the folders whose names start with a NAME,
//! or all of them. With a `--path`, where Pd finds externals, they are the probes of the stand-ins.

mod libpd;

use libpd::answer::{self, STAND_INS, SUITES};

fn main() -> libpd::Outcome {
    if let Some(outcome) = libpd::play_if_asked() {
        return outcome;
    }
    let names = Vec::from_iter(std::env::args().skip(1).take_while(|word| !word.starts_with("--")));
    let (has_externals, mut recorded) = (!libpd::search_folders().is_empty(), 0);
    for (suite, seconds) in
        SUITES.into_iter().filter(|suite| (*suite == STAND_INS) == has_externals)
    {
        for case in answer::cases(suite) {
            let name = case.file_name().unwrap_or_default().to_string_lossy();
            if names.is_empty() || names.iter().any(|start| name.starts_with(start)) {
                let answer =
                    libpd::ask(&case, seconds).map_err(|error| format!("{name}: {error}"))?;
                std::fs::write(case.join(answer::FILE_NAME), answer.to_string())?;
                recorded += 1;
            }
        }
    }
    println!("recorded {recorded}");
    if recorded == 0 { Err("no folder's name starts like that".into()) } else { Ok(()) }
}
