//! All that a release offers by name, an entry to a line. None may go.

mod commands;
mod network;
mod objects;
mod package;

use super::{RELEASES, ROOT, folder, library_folder};
use crate::stage::{Ending, finish};
use std::collections::BTreeSet;
use std::path::PathBuf;
use std::process::Command;

/// A release, or the tree under test.
pub struct Build {
    pub checkout: PathBuf,
    pub santoor: PathBuf,
    pub libraries: PathBuf,
}

impl Build {
    fn today() -> Self {
        let santoor = env!("CARGO_BIN_EXE_santoor").into();
        Self { checkout: ROOT.into(), santoor, libraries: library_folder() }
    }

    fn run(&self, arguments: &[&str]) -> Ending {
        finish(Command::new(&self.santoor).args(arguments))
    }
}

/// The entries that a build can be asked for.
fn listed(build: &Build) -> Vec<String> {
    [package::features, package::symbols, objects::list, network::routes]
        .iter()
        .flat_map(|list| list(build))
        .collect()
}

/// Every entry of a build, once each.
pub fn list(build: &Build) -> Vec<String> {
    let (mut entries, mut seen) = (commands::list(build), BTreeSet::new());
    entries.extend(network::addresses(build).into_iter().chain(listed(build)));
    entries.retain(|entry| seen.insert(entry.clone()));
    entries
}

/// Commands and addresses are tried, since one that has left the help or the manual may still work.
pub fn missing<'a>(build: &Build, entries: &'a [String]) -> Vec<&'a str> {
    let listed = BTreeSet::from_iter(listed(build));
    let is_there = |entry: &str| match entry.split_once(' ').unwrap() {
        ("command", words) => commands::is_accepted(build, words),
        ("address", address) => network::is_answered(build, address),
        _ => listed.contains(entry),
    };
    entries.iter().map(String::as_str).filter(|entry| !is_there(entry)).collect()
}

#[test]
fn nothing_that_a_release_offered_has_gone() {
    for release in RELEASES {
        let text = std::fs::read_to_string(folder(release).join("inventory.txt")).unwrap();
        let entries = Vec::from_iter(text.lines().map(String::from));
        let gone = missing(&Build::today(), &entries);
        assert!(gone.is_empty(), "gone since {release}: {gone:#?}");
    }
}

#[test]
fn an_entry_of_any_kind_is_missed_when_it_is_not_there() {
    let entries = [
        "command juggle",
        "command render --juggle",
        "command render -j VALUE",
        "command render --strict VALUE",
        "command render --score",
        "command render --format s17",
        "command render --rate 1000 --rate 1000",
        "command demo juggle",
        "address /santoor/juggle",
        "feature juggle",
        "symbol santoor_juggle",
        "object [juggle~]",
        "object [notes] inlet 0 takes juggle",
        "route GET /?JUGGLE gives application/json",
    ]
    .map(String::from);
    assert_eq!(missing(&Build::today(), &entries), entries);
}
