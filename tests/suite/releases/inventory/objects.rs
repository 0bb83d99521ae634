//! Classes and built-in abstractions, as `santoor doc` gives them from the tables that run them.

use super::Build;

/// Where `santoor doc` starts the meaning of a term.
const MEANING_COLUMN: usize = 30;

/// A term with its meaning. It is indented by 2, or by 6 for the messages of a port.
struct Row {
    is_message: bool,
    term: String,
    meaning: String,
}

fn rows(text: &str) -> Vec<Row> {
    let mut rows = Vec::<Row>::new();
    for line in text.lines().filter(|line| line.starts_with("  ")) {
        let (indent, line) = (line.len() - line.trim_start().len(), line.trim());
        let (term, meaning) = line.split_once("  ").unwrap_or((line, ""));
        match rows.last_mut() {
            Some(row) if indent == MEANING_COLUMN => row.meaning += line,
            // A term that has had no meaning yet goes on.
            Some(row) if row.meaning.is_empty() => {
                row.term += &format!(" {term}");
                row.meaning += meaning.trim();
            }
            _ => {
                let (term, meaning) = (term.into(), meaning.trim().into());
                rows.push(Row { is_message: indent > 2, term, meaning });
            }
        }
    }
    rows
}

pub fn list(build: &Build) -> Vec<String> {
    let mut entries = Vec::new();
    for row in rows(&build.run(&["doc"]).printed) {
        // Each alias is looked up by itself, so it does not matter which name leads.
        for name in row.term.split(", ") {
            entries.push(format!("object [{name}]"));
            let facts = facts(&build.run(&["doc", name]).expect(0, &[]).printed);
            entries.extend(facts.iter().map(|fact| format!("object [{name}] {fact}")));
        }
    }
    entries
}

/// What a patch can rely on. Names in capitals are the manual's own, and free to change.
fn facts(page: &str) -> Vec<String> {
    let usage = page.lines().next().unwrap().trim_matches(['[', ']']).split(' ').skip(1);
    let is_flag = |word: &&str| word.starts_with('-');
    let mut facts = Vec::from_iter(usage.clone().filter(is_flag).map(|it| format!("flag {it}")));
    let arguments = usage.take_while(|word| !is_flag(word));
    let arguments = arguments.filter(|word| word.starts_with(char::is_uppercase));
    facts.extend((1..=arguments.count()).map(|number| format!("argument {number}")));

    let mut port = String::new();
    for Row { is_message, term, meaning } in rows(page) {
        if is_message {
            let selectors = term.split(", ").map(|message| message.split(' ').next().unwrap());
            facts.extend(selectors.map(|selector| format!("{port} takes {selector}")));
            continue;
        }
        let (place, name) = term.split_once(": ").unwrap();
        port = place.into();
        if place.contains("inlet") || place.contains("outlet") {
            let kind = if meaning.starts_with("Signal") { "signal " } else { "" };
            facts.push(format!("{port} is {kind}{name}"));
        }
    }
    facts
}
