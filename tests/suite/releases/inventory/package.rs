//! Cargo features, and the functions that `libsantoor` exports.

use super::Build;
use crate::stage::finish;
use serde_json::Value;
use std::process::Command;

pub fn features(build: &Build) -> Vec<String> {
    let arguments = ["metadata", "--no-deps", "--offline", "--format-version=1"];
    let ending = finish(Command::new(env!("CARGO")).args(arguments).current_dir(&build.checkout));
    let metadata: Value = serde_json::from_str(&ending.expect(0, &[]).printed).unwrap();
    let mut packages = metadata["packages"].as_array().unwrap().iter();
    let package = packages.find(|package| package["name"] == "santoor").unwrap();
    let features = package["features"].as_object().unwrap();

    let mut entries = Vec::new();
    for (name, enabled) in features {
        entries.push(format!("feature {name}"));
        let enabled = enabled.as_array().unwrap().iter().filter_map(Value::as_str);
        let own = enabled.filter(|other| features.contains_key(*other));
        entries.extend(own.map(|other| format!("feature {name} enables {other}")));
    }
    entries
}

pub fn symbols(build: &Build) -> Vec<String> {
    let library = build.libraries.join("libsantoor.so");
    let ending = finish(Command::new("nm").args(["--dynamic", "--defined-only"]).arg(library));
    let names = ending.expect(0, &[]).printed.lines().filter_map(|line| line.rsplit(' ').next());
    let ours = names.filter(|name| name.starts_with("santoor_") || name.starts_with("libpd_"));
    ours.map(|name| format!("symbol {name}")).collect()
}
