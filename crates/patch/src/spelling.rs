//! Guesses what a misspelt name was meant to be.

/// The known name that is a typo or two away, if there is one.
pub fn nearest<'a>(name: &str, known: impl IntoIterator<Item = &'a str>) -> Option<&'a str> {
    const MAX_BYTES: usize = 64;
    let max_edits = name.len().div_ceil(4);
    let alike =
        |other: &&str| name.len() <= MAX_BYTES && other.len().abs_diff(name.len()) <= max_edits;
    let distances =
        known.into_iter().filter(alike).map(|other| (strsim::osa_distance(name, other), other));
    distances
        .min()
        .filter(|(distance, _)| *distance <= max_edits && *distance < name.len())
        .map(|(_, other)| other)
}
