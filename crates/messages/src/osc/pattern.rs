//! OSC 1.0 address patterns. Matching never backtracks: it carries the set of places in the name
//! that the pattern so far can reach, so its cost is at most the product of their lengths.

/// A longer pattern matches nothing.
const MAX_PATTERN_BYTES: usize = 256;

/// Bit `n` says that the first `n` bytes of a part of the name are matched.
type Places = u128;

pub fn has_wildcards(address: &str) -> bool {
    address.contains(['*', '?', '[', '{'])
}

/// No wildcard matches a slash. A bracket that is not closed matches nothing.
pub fn matches(pattern: &str, name: &str) -> bool {
    let mut parts = name.split('/');
    let mut fits = |pattern| parts.next().and_then(|part| matches_part(pattern, part));
    pattern.len() <= MAX_PATTERN_BYTES
        && pattern.split('/').all(|pattern| fits(pattern) == Some(true))
        && parts.next().is_none()
}

fn matches_part(mut pattern: &str, part: &str) -> Option<bool> {
    if part.len() >= Places::BITS as usize {
        return Some(pattern == part);
    }
    let mut places: Places = 1;
    while let Some(letter) = pattern.chars().next().filter(|_| places != 0) {
        pattern = &pattern[letter.len_utf8()..];
        let mut inside = |closer| {
            let (inside, rest) = pattern.split_once(closer)?;
            pattern = rest;
            Some(inside)
        };
        places = match letter {
            '*' => Places::MAX << places.trailing_zeros(),
            '?' => past_letter(places, part, |_| true),
            '[' => {
                let set = inside(']')?;
                past_letter(places, part, |found| is_in(set, found))
            }
            '{' => inside('}')?.split(',').fold(0, |all, word| {
                all | past(places, part, |rest| rest.starts_with(word).then_some(word.len()))
            }),
            _ => past_letter(places, part, |found| found == letter),
        };
    }
    Some(places >> part.len() & 1 == 1)
}

/// Moves each place on by the bytes that `step` takes there.
fn past(places: Places, part: &str, step: impl Fn(&str) -> Option<usize>) -> Places {
    let starts = (0..=part.len()).filter(|at| places >> at & 1 == 1);
    starts.filter_map(|at| Some(at + step(part.get(at..)?)?)).fold(0, |all, end| all | 1 << end)
}

fn past_letter(places: Places, part: &str, fits: impl Fn(char) -> bool) -> Places {
    past(places, part, |rest| rest.chars().next().filter(|found| fits(*found)).map(char::len_utf8))
}

/// `set` is what stands between square brackets.
fn is_in(set: &str, letter: char) -> bool {
    let (mut letters, mut found) = (set.strip_prefix('!').unwrap_or(set).chars(), false);
    while let Some(low) = letters.next() {
        let mut high = low;
        if let Some(rest) = letters.as_str().strip_prefix('-').filter(|rest| !rest.is_empty()) {
            letters = rest.chars();
            high = letters.next().unwrap_or(low);
        }
        found |= (low.min(high)..=low.max(high)).contains(&letter);
    }
    found != set.starts_with('!')
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn patterns_follow_the_specification() {
        for (pattern, fitting, others) in [
            ("v[0-9]", "v0 v7", "v v12 va"),
            ("a*", "a ab abc", "b ba a/b"),
            ("{a,ab}", "a ab", "b abb"),
            ("{a,ab}{,b}c", "ac abc abbc", "abbbc c"),
            ("*a*b", "ab aab abab", "aba b"),
            ("v/?/gain", "v/1/gain v/é/gain", "v/12/gain v//gain v/1 v/1/gain/x"),
            ("[!a-cx]", "d ! -", "a b x dd"),
            ("[a-]", "a -", "b"),
            ("[a!]", "a !", "b"),
            ("a[b", "", "ab a[b a"),
            ("a{b", "", "ab a"),
            ("*??", "éé abc", "é"),
        ] {
            for (names, wanted) in [(fitting, true), (others, false)] {
                for name in names.split_whitespace() {
                    assert_eq!(matches(pattern, name), wanted, "{pattern} on {name}");
                }
            }
        }
    }

    #[test]
    fn a_pattern_that_would_make_backtracking_endless_is_answered() {
        let (stars, name) = ("*a".repeat(100), "a".repeat(127));
        assert!(matches(&stars, &name));
        assert!(!matches(&format!("{stars}b"), &name));
        assert!(!matches(&"*".repeat(MAX_PATTERN_BYTES + 1), "a"));
    }
}
