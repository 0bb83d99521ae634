//! The analyses, on known pitches and onsets.

use santoor_testkit::Player;

/// The numbers of each line that a patch prints.
fn printed(patch: &str, score: &str, seconds: f64) -> Vec<Vec<f32>> {
    let mut player = Player::wire(patch);
    player.perform(score, seconds);
    let numbers = |line: &String| line.split(' ').filter_map(|word| word.parse().ok()).collect();
    player.printed().iter().map(numbers).collect()
}

#[test]
fn each_note_is_found_once_and_within_ten_cents() {
    let notes = [45.0, 57.3, 69.0, 76.5, 93.0];
    let score = notes.map(|note| format!("/note {note}; 300")).join(" ") + " /note 93;";
    for wave in ["[osc~]", "[saw~]"] {
        for object in ["[sigmund~ notes]", "[fiddle~]"] {
            let found = printed(
                &format!("[r /note] -> [mtof] -> {wave} -> {object} -> [print]"),
                &score,
                1.5,
            )
            .concat();
            assert_eq!(found.len(), notes.len(), "{wave} {object}: {found:?}");
            assert!(
                found.iter().zip(notes).all(|(found, note)| (found - note).abs() < 0.1),
                "{found:?}"
            );
        }
    }
}

#[test]
fn noise_has_no_pitch_and_a_sine_its_loudness() {
    assert!(
        printed("[noise~] -> [sigmund~ pitch] -> [print]", "", 0.3)
            .concat()
            .iter()
            .all(|pitch| *pitch == -1500.0)
    );
    let loudness = printed("[osc~ 1000] -> [sigmund~ env] -> [print]", "", 0.1).concat();
    assert!((loudness[loudness.len() - 1] - 97.0).abs() < 0.1);
}

#[test]
fn peaks_and_tracks_have_the_partials_frequencies_and_amplitudes() {
    let sum = "[osc~ 1000] -> [*~ 0.5] -> sum = [+~]\n[osc~ 2345] -> [*~ 0.2] -> sum.1\n";
    let spectrum = "array re 1024\narray im 1024\n[block~ 1024]\nsum -> fft = [rfft~]\nfft.0 -> [tabsend~ re]\nfft.1 -> [tabsend~ im]\n";
    for rest in [
        "sum -> [sigmund~ -npeak 2 peaks] -> [print]".to_string(),
        "sum -> [sigmund~ -npeak 2 tracks] -> [print]".to_string(),
        format!("{spectrum}[r /find] -> {{1024 re im 2}} -> [pique] -> [print]"),
    ] {
        let mut found = printed(&format!("{sum}{rest}"), "100 /find;", 0.2);
        let mut found = found.split_off(found.len() - 2);
        found.sort_by(|a, b| a[1].total_cmp(&b[1]));
        for (peak, (hz, amplitude)) in found.iter().zip([(1000.0, 0.5), (2345.0, 0.2)]) {
            assert!(
                (peak[1] - hz).abs() < 2.0 && (peak[2] / amplitude - 1.0).abs() < 0.05,
                "{rest}: {peak:?}"
            );
        }
    }
}

#[test]
fn attacks_are_found_within_15_ms_and_told_apart() {
    let patch = "[r /hit] -> {1, 0 80} -> [vline~] -> gain = [*~].1
        [noise~] -> filter = [lop~] -> gain -> bonk = [bonk~]
        [r /tone] -> filter.1
        [r /set] -> bonk
        bonk.attack -> {$1} -> order = [t f b]
        order.1 -> clock = [timer].1
        clock -> line = [pack f f].1
        order.0 -> line -> [print]";
    let score = "/set learn 1; /tone 200; 100 /hit; 200 /tone 15000; /hit; 200 /set learn 0; /hit; 200 /tone 200; /hit;";
    let found = printed(patch, score, 1.0);
    assert_eq!(Vec::from_iter(found.iter().map(|hit| hit[0])), [0.0, 1.0, 1.0, 0.0], "{found:?}");
    for (hit, ms) in found.iter().zip([100.0, 300.0, 500.0, 700.0]) {
        assert!((0.0..15.0).contains(&(hit[1] - ms)), "{found:?}");
    }
}

#[test]
fn quality_and_evenness_follow_the_harmonics() {
    let last = |source: &str, output: &str| {
        let patch = format!("{source} -> [sigmund~ {output}] -> [print]");
        printed(&patch, "", 0.1).concat().pop().unwrap()
    };
    let octaves = "([osc~ 300], [osc~ 600])";
    assert!(last(octaves, "quality") > 0.95 && last("[noise~]", "quality") < 0.3);
    assert!(last("[osc~ 300]", "evenness") < 0.02);
    assert!((last(octaves, "evenness") - 0.5).abs() < 0.05);
}
