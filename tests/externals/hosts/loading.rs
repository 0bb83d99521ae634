//! Plays the patch in its first argument with externals from the folder in its second.

use santoor::{Report, Settings};

fn main() {
    let arguments = Vec::from_iter(std::env::args());
    let mut settings = Settings::default();
    settings.externals = true;
    settings.search_paths.push((&arguments[2]).into());
    let (_engine, mut controller) = santoor::open(&arguments[1], &settings).unwrap();
    while let Some(report) = controller.poll() {
        match report {
            Report::Print(line) => println!("{line}"),
            Report::Problem(problem) => println!("{problem}"),
            _ => {}
        }
    }
}
