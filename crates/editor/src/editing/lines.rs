//! Lines and their ends. A page's text has only LF, and a file keeps the ends that it has.

use rustc_hash::FxHashMap;
use std::borrow::Cow;

/// How many items two lists share at their start, and how many of the others at their end.
pub fn common_ends<T: PartialEq>(old: &[T], new: &[T]) -> (usize, usize) {
    let head = old.iter().zip(new).take_while(|(a, b)| a == b).count();
    let ends = old[head..].iter().rev().zip(new[head..].iter().rev());
    (head, ends.take_while(|(a, b)| a == b).count())
}

pub fn with_lf(text: &str) -> Cow<'_, str> {
    if text.contains('\r') {
        text.replace("\r\n", "\n").replace('\r', "\n").into()
    } else {
        text.into()
    }
}

/// A line of `text` that `original` has too keeps its end. Any other gets the commonest.
pub fn with_ends_like<'a>(original: &str, text: &'a str) -> Cow<'a, str> {
    if !original.contains('\r') {
        return text.into();
    }
    let (mut old, mut ends, mut rest) = (Vec::new(), Vec::new(), original);
    while let Some(at) = rest.find(['\r', '\n']) {
        let next = at + if rest[at..].starts_with("\r\n") { 2 } else { 1 };
        old.push(&rest[..at]);
        ends.push(&rest[at..next]);
        rest = &rest[next..];
    }
    let count = |end: &&str| ends.iter().filter(|it| *it == end).count();
    let usual = ["\r", "\n", "\r\n"].into_iter().max_by_key(count).unwrap_or_default();
    let mut new = Vec::from_iter(text.split('\n'));
    let last = new.pop().unwrap_or_default();
    let (head, tail) = common_ends(&old, &new);
    let between = FxHashMap::from_iter((head..old.len() - tail).map(|at| (old[at], ends[at])));
    let mut joined = String::new();
    for (at, line) in new.iter().enumerate() {
        let end = match new.len() - at {
            _ if at < head => ends[at],
            from_end if from_end <= tail => ends[old.len() - from_end],
            _ => between.get(line).copied().unwrap_or(usual),
        };
        // A lone CR and the LF of an empty line would make one end of two.
        let is_joining = line.is_empty() && end == "\n" && joined.ends_with('\r');
        joined.extend([*line, if is_joining { "\r" } else { end }]);
    }
    (joined + last).into()
}
