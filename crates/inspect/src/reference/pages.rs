//! The reference as Markdown, and the test that `docs/objects` holds just that.

use super::{Entry, Row, entries, wrap};
use std::collections::BTreeMap;
use std::fs;
use std::path::Path;

const WIDTH: usize = 100;
const UPDATE: &str = "SANTOOR_UPDATE=1 cargo test -p santoor-inspect reference";
const INTRODUCTION: &str = "\
`santoor doc` lists these objects in a terminal, and `santoor doc osc~` shows one.

Arguments are in capitals, and `...` stands for any number of them. The messages that an inlet takes
are listed under it, and `anything` stands for all that are not. As in Pd, a list at an inlet 0 that
has no `list` message is spread over the inlets. A [`.wire` patch](../wire.md#ports) can use a port's
number or its name. Where a number ends in `...`, the box's arguments decide how many such ports it has.
";

fn pages() -> BTreeMap<String, String> {
    let notice = format!("<!-- Made from the objects' declarations by `{UPDATE}`. -->");
    let mut index =
        format!("{notice}\n# Objects\n\n{INTRODUCTION}\n| Page | Objects |\n|---|---|\n");
    let mut pages = BTreeMap::new();
    for family in entries().chunk_by(|one, next| one.family == next.family) {
        let title = family[0].family.title;
        let file = format!("{}.md", title.to_lowercase().replace(' ', "-"));
        let names = family.iter().flat_map(|entry| &entry.names).map(|name| format!("`{name}`"));
        index += &table_row(&[&format!("[{title}]({file})"), &Vec::from_iter(names).join(" ")]);
        let sections: String = family.iter().map(section).collect();
        let lead = "Part of the [object reference](README.md), which explains the notation.";
        pages.insert(file, format!("{notice}\n# {title}\n\n{lead}\n{sections}"));
    }
    pages.insert("README.md".into(), index);
    pages
}

fn section(entry: &Entry) -> String {
    let mut text = format!("\n## `{}`\n", entry.usage);
    for paragraph in entry.doc.lines().chain(entry.other_names().as_deref()) {
        text += &format!("\n{}\n", wrap(paragraph, WIDTH).join("\n"));
    }
    if !entry.rows.is_empty() {
        text += "\n| | Name or message | Meaning |\n|---|---|---|\n";
    }
    for Row { place, names, meaning } in &entry.rows {
        let names = Vec::from_iter(names.iter().map(|name| format!("`{name}`")));
        text += &table_row(&[place, &names.join(", "), meaning]);
    }
    text
}

fn table_row(cells: &[&str]) -> String {
    let cells = Vec::from_iter(cells.iter().map(|cell| cell.replace('|', "\\|")));
    format!("| {} |\n", cells.join(" | "))
}

#[test]
fn the_pages_are_current() {
    let (folder, pages) =
        (Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../..")).join("docs/objects"), pages());
    let files = || fs::read_dir(&folder).unwrap().map(|file| file.unwrap().path());
    if std::env::var_os("SANTOOR_UPDATE").is_some() {
        files().for_each(|file| fs::remove_file(file).unwrap());
        pages.iter().for_each(|(file, text)| fs::write(folder.join(file), text).unwrap());
    }
    for (file, text) in &pages {
        let saved = fs::read_to_string(folder.join(file)).unwrap_or_default();
        assert!(
            saved.lines().eq(text.lines()),
            "docs/objects/{file} is out of date; run `{UPDATE}`"
        );
    }
    assert_eq!(files().count(), pages.len(), "docs/objects has a page too many; run `{UPDATE}`");
}
