//! Messages as the log shows them and as the send field takes them. Both are the text of a score.

use crate::parts::digits::word;
use santoor_patch::atom::Escaped;
use santoor_patch::atom::value::Value;
use santoor_patch::{Diagnostic, score};
use std::fmt::Write;

/// What is beyond this is not shown, though it is repeated.
const MAX_BYTES: usize = 2000;

pub type Message = (String, Vec<Value>);

/// The messages of a line, and warnings of what is likely not meant.
pub fn read_typed(text: &str) -> (Vec<Message>, Vec<String>) {
    let (cues, typos) = score::read(text);
    let mut warnings = Vec::from_iter(typos.into_iter().map(|typo| typo.message));
    let messages = cues.iter().filter(|cue| !cue.receiver.is_empty());
    // With a slash in front, a name reaches no more than OSC does.
    let address = |name: &str| format!("/{}", name.trim_start_matches('/'));
    let messages = Vec::from_iter(messages.map(|cue| (address(&cue.receiver), cue.values())));
    if messages.is_empty() {
        warnings.push("nothing was sent: start with an address, as in `/note 60 100`".into());
    } else if cues.iter().any(|cue| cue.wait_ms.is_some()) {
        warnings.push(
            "a number in front is a wait, which only a score keeps; all was sent at once".into(),
        );
    }
    (messages, warnings)
}

pub fn shortened(text: &str) -> String {
    let (start, rest) = text.split_at(text.floor_char_boundary(MAX_BYTES));
    if rest.is_empty() { start.into() } else { format!("{start}…") }
}

pub fn of_message(receiver: &str, words: &[Value]) -> String {
    let mut text = Escaped(receiver).to_string();
    for value in words {
        let before = text.len();
        // Writing to a string cannot fail.
        let _ = write!(text, " {}", word(value));
        if text.len() > MAX_BYTES && words.len() > 1 {
            // Half a number would read as another.
            let end = if value.as_number().is_some() { before } else { text.len() };
            let start = &text[..text.floor_char_boundary(end.min(MAX_BYTES))];
            return format!("{start} … ({} values)", words.len());
        }
    }
    shortened(&text)
}

/// Its place comes after the message, since a row has room only for the start. The host's own warnings have none.
pub fn of_problem(Diagnostic { file, line, subject, message, .. }: &Diagnostic) -> String {
    let subject = subject.as_ref().map(|subject| format!("{subject}: ")).unwrap_or_default();
    let place = match (file.display(), line) {
        _ if file.as_os_str().is_empty() => String::new(),
        (file, Some(line)) => format!(" ({file}:{line})"),
        (file, None) => format!(" ({file})"),
    };
    let (first_line, quotation) = message.split_at(message.find('\n').unwrap_or(message.len()));
    format!("{subject}{first_line}{place}{quotation}")
}

/// Whether typing the text sends this very message, and nothing else.
pub fn stands_for(text: &str, receiver: &str, words: &[Value]) -> bool {
    let (messages, warnings) = read_typed(text);
    warnings.is_empty() && matches!(&messages[..], [it] if it.0 == receiver && it.1 == words)
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_text_tells_all_words_apart() {
        let strings = ["7", "", "\"\"", "NaN", "a b;", "$1"].map(Value::from);
        let numbers = [7.0, 1234.5677_f32.into(), 4_294_967_297.0].map(Value::from);
        let words = [&strings[..], &numbers].concat();
        let text = of_message("/a", &words);
        assert_eq!(text, r#"/a \7 "" \"" \NaN a\ b\; \$1 7 1234.5677 4294967297"#);
        assert!(stands_for(&text, "/a", &words));
    }

    #[test]
    fn what_a_score_cannot_spell_is_known() {
        let many = vec![Value::Number(123.0); 20_000];
        assert!(of_message("/a", &many).ends_with(" 123 … (20000 values)"));
        for words in [&many[..], &[f64::NAN.into()], &[0.1.into()], &["a\tb".into()]] {
            assert!(!stands_for(&of_message("/a", words), "/a", words));
        }
        assert!(!stands_for("a", "a", &[]));
    }
}
