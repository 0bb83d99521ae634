//! `[notes]` and `[pick]`.

use super::{sent, words};
use std::collections::BTreeSet;

const NOTES: &str = "[r /do] -> scale = [notes 60 72] -> [s /note]";

fn answers(patch: &str, score: &str) -> String {
    words(&sent(patch, score, 0.002)).join(", ")
}

#[test]
fn every_key_and_scale_equals_its_degrees_as_musicians_write_them() {
    let scales = [
        ("major", "1 2 3 4 5 6 7"),
        ("ionian", "1 2 3 4 5 6 7"),
        ("dorian", "1 2 b3 4 5 6 b7"),
        ("phrygian", "1 b2 b3 4 5 b6 b7"),
        ("lydian", "1 2 3 #4 5 6 7"),
        ("mixolydian", "1 2 3 4 5 6 b7"),
        ("aeolian", "1 2 b3 4 5 b6 b7"),
        ("minor", "1 2 b3 4 5 b6 b7"),
        ("locrian", "1 b2 b3 4 b5 b6 b7"),
        ("harmonic-minor", "1 2 b3 4 5 b6 7"),
        ("melodic-minor", "1 2 b3 4 5 6 7"),
        ("major-pentatonic", "1 2 3 5 6"),
        ("minor-pentatonic", "1 b3 4 5 b7"),
        ("blues", "1 b3 4 b5 5 b7"),
        ("whole-tone", "1 2 3 #4 #5 #6"),
        ("chromatic", "1 b2 2 b3 3 4 b5 5 b6 6 b7 7"),
    ];
    let semitones = |degree: &str| {
        let natural =
            [0, 2, 4, 5, 7, 9, 11][degree[degree.len() - 1..].parse::<usize>().unwrap() - 1];
        natural + i32::from(degree.starts_with('#')) - i32::from(degree.starts_with('b'))
    };
    for (name, degrees) in scales {
        let (mut score, mut expected) = (String::new(), Vec::new());
        for (tonic, key) in (0..).zip("C C# D Eb E F F# G Ab A Bb B".split(' ')) {
            score += &format!("/do key {key} {name} {} 99;", 20 + tonic);
            let fits = |note: &i32| {
                degrees.split(' ').any(|degree| (note - tonic) % 12 == semitones(degree))
            };
            expected.push(
                Vec::from_iter((20 + tonic..=99).filter(fits).map(|note| note.to_string()))
                    .join(" "),
            );
        }
        let lists = answers("[r /do] -> scale = [notes]\nscale.list -> [s /list]", &score);
        // A list that has not changed is not sent again.
        expected.dedup();
        assert_eq!(lists, expected.join(", "), "{name}");
    }
}

#[test]
fn degrees_places_the_cursor_and_its_ends() {
    let steps = "/do; ".repeat(7);
    assert_eq!(
        answers(NOTES, &format!("/do key F major 65 72; {steps}")),
        "65, 67, 69, 70, 72, 72, 72"
    );
    assert_eq!(
        answers(NOTES, &format!("/do range 60 64; /do end fold; {steps}")),
        "60, 62, 64, 62, 60, 62, 64"
    );
    let score =
        "/do end wrap; /do -1; /do at 0; /do at 0.5; /do at 1; /do snap 61.5 1; /do snap 61.5 0.5;";
    assert_eq!(answers(NOTES, score), "72, 60, 67, 72, 62, 61.75");
    let score =
        "/do; /do; /do key D minor; /do; /do rewind; /do define fifths 7; /do scale fifths; /do;";
    assert_eq!(answers(NOTES, score), "60, 62, 64, 65");
}

#[test]
fn a_name_shares_the_scale_and_not_the_cursor() {
    let patch = "[r /a] -> [notes -name x] -> [s /note]\n[r /b] -> [notes -name x] -> [s /note]";
    assert_eq!(answers(patch, "/a key A minor 57 69; /a; /a; /b;"), "57, 59, 57");
}

fn picks(arguments: &str, inputs: impl Iterator<Item = String>) -> Vec<usize> {
    let score = String::from_iter(inputs.map(|input| format!("/do {input};")));
    let all = answers(&format!("[r /do] -> [pick {arguments}] -> [s /out]"), &score);
    all.split(", ").map(|word| word.parse().unwrap()).collect()
}

fn seeds(count: u64) -> impl Iterator<Item = String> {
    (1_234_567_890..1_234_567_890 + count).map(|seed| seed.to_string())
}

/// Pearson's measure of how far counts are from even.
fn unevenness(picks: impl Iterator<Item = usize>, choices: usize) -> f64 {
    let mut counts = vec![0.0; choices];
    picks.for_each(|pick| counts[pick] += 1.0);
    let mean = counts.iter().sum::<f64>() / choices as f64;
    counts.iter().map(|count| (count - mean).powi(2) / mean).sum()
}

#[test]
fn neighbouring_seeds_and_salts_pick_evenly_and_independently() {
    assert_eq!(BTreeSet::from_iter(picks("mode 100000", seeds(16))).len(), 16);
    let (modes, kits) = (picks("mode 8", seeds(10_000)), picks("kit 8", seeds(10_000)));
    // One even spread in a thousand is over 24.3 with 8 choices, and over 103.4 with 64.
    assert!(unevenness(modes.iter().copied(), 8) < 24.3);
    assert!(unevenness(modes.windows(2).map(|pair| 8 * pair[0] + pair[1]), 64) < 103.4);
    assert!(unevenness(modes.iter().zip(kits).map(|(mode, kit)| 8 * mode + kit), 64) < 103.4);
}

#[test]
fn the_hash_is_the_one_that_stored_seeds_rely_on() {
    let inputs = ["0", "1234567890", "4294967295", "forest"].map(String::from);
    assert_eq!(picks("mode 1000", inputs.into_iter()), [1, 654, 278, 412]);
}

#[test]
fn a_shuffle_has_each_once_and_none_twice_running_and_weights_count() {
    let drawn = picks("x 5", (0..500).map(|_| String::new()));
    assert!(drawn.chunks(5).all(|round| BTreeSet::from_iter(round).len() == 5));
    assert!(drawn.windows(2).all(|pair| pair[0] != pair[1]));
    let again =
        picks("x 9", ["seed 7", "", "", "", "seed 7", "", "", ""].map(String::from).into_iter());
    assert_eq!(again[..3], again[3..]);
    let weighted = picks("x 10 20 30", ["weights 3 0 1".into()].into_iter().chain(seeds(4000)));
    let count = |item| weighted.iter().filter(|&&pick| pick == item).count();
    assert!(count(20) == 0 && (2900..3100).contains(&count(10)));
}

#[test]
fn a_seed_that_is_typed_into_the_patch_picks_as_its_rounding_does() {
    let patch = "[r /do] -> it = [pick world 100000] -> [s /note]\n[r /typed] -> {20261231} -> it";
    assert_eq!(answers(patch, "/typed;"), answers(patch, "/do 20261232;"));
    assert_ne!(answers(patch, "/do 20261233;"), answers(patch, "/do 20261232;"));
}
