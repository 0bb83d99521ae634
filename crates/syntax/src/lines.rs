//! Line ends and indentation.

pub const LINE_ENDS: [char; 2] = ['\r', '\n'];

/// The first that the text has.
pub fn line_end(text: &str) -> &'static str {
    match text.find(LINE_ENDS).map(|at| &text.as_bytes()[at..]) {
        Some([b'\r', b'\n', ..]) => "\r\n",
        Some([b'\r', ..]) => "\r",
        _ => "\n",
    }
}

/// Up to and with the first line end, and the rest.
pub fn split_line(text: &str) -> (&str, &str) {
    let end = text.find(LINE_ENDS).map_or(text.len(), |at| at + line_end(&text[at..]).len());
    text.split_at(end)
}

/// Ends the last line, if one has begun.
pub fn end_line(text: &mut String, end: &str) {
    if !text.is_empty() && !text.ends_with(LINE_ENDS) {
        text.push_str(end);
    }
}

/// Gives each line the line end `end`, and the indentation that `indent` makes of its own.
pub fn adapt(mut text: &str, end: &str, indent: impl Fn(&str) -> String) -> String {
    let (mut adapted, mut is_in_word) = (String::new(), false);
    while !text.is_empty() {
        let (line, rest) = split_line(text);
        let content = line.trim_end_matches(LINE_ENDS);
        let words = content.trim_start_matches([' ', '\t']);
        if is_in_word {
            adapted.push_str(content);
        } else if !words.is_empty() {
            adapted.extend([&indent(&content[..content.len() - words.len()]), words]);
        }
        // After a backslash, a line end is a letter of a word.
        is_in_word = content.bytes().rev().take_while(|&byte| byte == b'\\').count() % 2 == 1;
        let own_end = &line[content.len()..];
        adapted.push_str(if is_in_word || own_end.is_empty() { own_end } else { end });
        text = rest;
    }
    adapted
}
