//! `docs/internals.md` is true: its example plays, and the files that it names exist.

mod slew;

use crate::registry::{open, play};
use santoor_engine::classes;
use santoor_runtime::Precedence;
use santoor_testkit::measure::assert_near;
use std::path::Path;

const GUIDE: &str = include_str!("../../../../../docs/internals.md");

#[test]
fn the_example_is_this_file_and_plays() {
    assert!(GUIDE.contains(include_str!("slew.rs")));
    let mut registry = classes::registry();
    registry.add(slew::CLASSES[0], Precedence::Abstraction).unwrap();
    let (mut engine, ..) = open(registry, &[("main.wire", "[sig~ 1] -> [slew~ 480] -> [dac~]")]);
    assert_near(play(&mut engine).into(), 0.64, 1e-5);
    assert_eq!(play(&mut engine), 1.0);
}

#[test]
fn every_path_exists() {
    let crates = Path::new(env!("CARGO_MANIFEST_DIR")).parent().unwrap();
    let prose = GUIDE.split("```").step_by(2);
    let quoted = prose.flat_map(|text| text.split('`').skip(1).step_by(2));
    let is_path = |it: &&str| it.contains('/') && (it.ends_with(".rs") || it.ends_with('/'));
    let paths = Vec::from_iter(quoted.filter(is_path).filter(|it| !it.contains("slew")));
    assert!(paths.len() > 50);
    let exists = |path: &&str| crates.join(path).exists() || crates.join("..").join(path).exists();
    assert_eq!(Vec::from_iter(paths.into_iter().filter(|path| !exists(path))), [""; 0]);
}
