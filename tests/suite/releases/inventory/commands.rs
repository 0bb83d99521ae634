//! Commands, flags and their enumerated values, each as words that the command line must accept.

use super::Build;

/// Stands for any value of a flag.
const VALUE: &str = "VALUE";

pub fn list(build: &Build) -> Vec<String> {
    let help = build.run(&["-h"]).printed;
    let names = help.lines().skip_while(|line| *line != "Commands:").skip(1);
    let names = names.map_while(|line| line.split_whitespace().next());
    let mut entries = Vec::from_iter(help.lines().flat_map(forms));
    for name in names.filter(|name| *name != "help") {
        entries.push(name.into());
        let help = build.run(&[name, "-h"]).printed;
        entries.extend(help.lines().flat_map(forms).map(|words| format!("{name} {words}")));
    }
    entries.iter().map(|words| format!("command {words}")).collect()
}

/// The ways to write the flag or argument that a line of help describes.
fn forms(line: &str) -> Vec<String> {
    let Some((term, meaning)) = line.trim().split_once("  ") else { return Vec::new() };
    let flags = Vec::from_iter(term.split([' ', ',']).filter(|word| word.starts_with('-')));
    let value = if term.contains(" <") { format!(" {VALUE}") } else { String::new() };
    let mut forms = Vec::from_iter(flags.iter().map(|flag| format!("{flag}{value}")));

    let flag = flags.last().map_or(String::new(), |flag| format!("{flag} "));
    if let Some((_, values)) = meaning.split_once("[possible values: ") {
        let values = values.split(']').next().unwrap().split(", ");
        forms.extend(values.map(|value| format!("{flag}{value}")));
    }
    if meaning.contains("may be repeated") {
        let value = if term.ends_with("<DIR>") { "." } else { "1" };
        forms.push(format!("{flag}{value} {flag}{value}"));
    }
    forms
}

/// Nothing is executed: `--help` is obeyed once the words before it have been accepted, and is
/// refused in the place of a value.
pub fn is_accepted(build: &Build, words: &str) -> bool {
    let mut words = Vec::from_iter(words.split(' '));
    let wants_value = words.pop_if(|word| *word == VALUE).is_some();
    words.push("--help");
    let ending = build.run(&words);
    if wants_value { ending.said.contains("a value is required") } else { ending.status == Some(0) }
}
