//! Notes by their names.

/// `C` is 0, and both `F#` and `Gb` are 6.
pub fn class(key: &str) -> Option<f32> {
    Some(semitones_above_c(key)?.rem_euclid(12.0))
}

fn semitones_above_c(key: &str) -> Option<f32> {
    let mut letters = key.chars();
    let natural =
        "C D EF G A B".find(letters.next().filter(|c| *c != ' ')?.to_ascii_uppercase())?;
    let accidentals = letters.map(|sign| match sign {
        '#' | '♯' | 's' => Some(1.0),
        'b' | '♭' => Some(-1.0),
        _ => None,
    });
    Some(natural as f32 + accidentals.sum::<Option<f32>>()?)
}

/// The MIDI pitch of a name such as `F#3`, where `C4` is 60.
pub fn of_name(name: &str) -> Option<f32> {
    let (key, octave) =
        name.split_at(name.find(|letter: char| letter == '-' || letter.is_ascii_digit())?);
    let octave = octave.parse::<i8>().ok().filter(|octave| (-1..=9).contains(octave))?;
    Some(semitones_above_c(key)? + 12.0 * f32::from(octave + 1))
}
