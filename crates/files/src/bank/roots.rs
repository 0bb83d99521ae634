//! Finds the root note of a recording from the name of its file.

use santoor_patch::atom::pitch;

/// No recording is tuned below this, so files with a lower number among them are numbered takes.
pub const LOWEST_ROOT: u32 = 12;

fn parts(stem: &str) -> impl DoubleEndedIterator<Item = &str> {
    stem.split(|letter: char| !letter.is_alphanumeric() && !"#♯♭".contains(letter))
}

/// The number that may be a root, and the text before it.
fn numbered(stem: &str) -> Option<(&str, u32)> {
    let start = stem.find(|letter: char| letter.is_ascii_digit())?;
    let digits = stem[start..].split(|letter: char| !letter.is_ascii_digit()).next()?;
    Some((&stem[..start], digits.parse().ok()?))
}

/// For the files of one folder, without their extensions.
pub fn of(stems: &[String]) -> Vec<Option<f32>> {
    let small =
        stems.iter().filter_map(|stem| numbered(stem)).filter(|found| found.1 < LOWEST_ROOT);
    let counted = rustc_hash::FxHashSet::from_iter(small.map(|(prefix, _)| prefix));
    let root = |stem: &String| {
        let number =
            numbered(stem).filter(|(prefix, number)| *number < 128 && !counted.contains(prefix));
        parts(stem).rev().find_map(pitch::of_name).or(number.map(|(_, number)| number as f32))
    };
    stems.iter().map(root).collect()
}

#[test]
fn a_name_gives_a_note_a_number_or_no_root() {
    let names = "62 harp_D4 Bb2-soft pad_C#5_2 50_2 glass74 kick step_1 step_12 200";
    let roots = of(&Vec::from_iter(names.split(' ').map(String::from)));
    assert_eq!(roots[..6], [62.0, 62.0, 46.0, 73.0, 50.0, 74.0].map(Some));
    assert_eq!(roots[6..], [None; 4]);
}
