//! Classes that a host adds at run time.

use santoor_engine::{Controller, Engine, classes, open_with};
use santoor_runtime::prelude::*;
use santoor_runtime::signal::{Buffers, PlainKernel};
use santoor_runtime::{Constructor, NameTaken, Precedence, Registry};
use santoor_testkit::offline;
use std::sync::Arc;
use tempfile::TempDir;

struct Counter {
    step: f32,
    count: Cell<f32>,
}

class! {
    /// Counts samples.
    Counter as "count~" {
        new(step: f32 = 1.0);
        outlets {
            /// The count.
            out: Signal,
        }
        state { count }
        hooks { signal: PlainKernel }
    }
}

impl Counter {
    fn new(_: &mut BuildContext, step: f32) -> Self {
        Self { step, count: Cell::new(0.0) }
    }
}

impl PlainKernel for Counter {
    fn process(&self, _: &NodeContext, buffers: &mut Buffers) {
        buffers.output(0).fill_with(|| self.count.replace(self.count.get() + self.step));
    }
}

pub fn open(registry: Registry, files: &[(&str, &str)]) -> (Engine, Controller, TempDir) {
    let folder = tempfile::tempdir().unwrap();
    for (name, text) in files {
        std::fs::write(folder.path().join(name), text).unwrap();
    }
    let main = folder.path().join("main.wire");
    let (engine, controller) = open_with(Arc::new(registry), &main, &offline()).unwrap();
    (engine, controller, folder)
}

/// The last sample of the next block.
pub fn play(engine: &mut Engine) -> f32 {
    let mut frames = [[0.0; 2]; 64];
    engine.process(&[], frames.as_flattened_mut());
    frames[63][0]
}

#[test]
fn an_added_class_plays_and_keeps_its_state_over_a_reload() {
    let mut registry = classes::registry();
    registry.add(Counter::CLASS, Precedence::Class).unwrap();
    let (mut engine, mut controller, _folder) =
        open(registry, &[("main.wire", "[count~ 2] -> [dac~]")]);
    assert_eq!(play(&mut engine), 126.0);
    controller.reload().unwrap();
    assert_eq!(play(&mut engine), 254.0);
    assert_eq!(controller.poll(), None);
}

#[test]
fn a_name_and_a_constructor_may_be_made_at_run_time() {
    let mut registry = classes::registry();
    for step in [3.0, 4.0] {
        let create: Constructor = Arc::new(move |cx, _| Ok(Box::new(Counter::new(cx, step))));
        let name = format!("by{step}~").leak();
        registry.add_constructor(&[name], create, Precedence::Class).unwrap();
    }
    let (mut engine, ..) = open(registry, &[("main.wire", "[by4~] -> [dac~]")]);
    assert_eq!(play(&mut engine), 252.0);
}

#[test]
fn precedence_decides_between_a_class_and_an_abstraction_of_its_name() {
    let files = [("main.wire", "[count~] -> [dac~]"), ("count~.wire", "[sig~ 0.5] -> [outlet~]")];
    for (precedence, expected) in [(Precedence::Class, 63.0), (Precedence::Abstraction, 0.5)] {
        let mut registry = classes::registry();
        registry.add(Counter::CLASS, precedence).unwrap();
        assert_eq!(play(&mut open(registry, &files).0), expected);
    }
}

#[test]
fn a_taken_name_is_refused_with_all_its_aliases() {
    let (mut registry, create) = (classes::registry(), Arc::new(Counter::CLASS.create));
    let outcome = registry.add_constructor(&["fresh~", "osc~"], create, Precedence::Class);
    assert_eq!(outcome, Err(NameTaken("osc~")));
    assert_eq!(registry.precedence("fresh~"), None);
}

struct Fragile(u32);

impl State for Fragile {
    fn digest(&self, hasher: &mut santoor_runtime::macro_support::FxHasher) {
        self.0.digest(hasher);
    }

    fn migrate_partial(&mut self, _: &mut Self) -> bool {
        panic!("a bug in a class");
    }
}

struct Faulty {
    state: StateCell<Fragile>,
}

class! {
    /// Fails when its argument is edited.
    Faulty as "faulty" {
        new(number: f32);
        state { state }
    }
}

impl Faulty {
    fn new(_: &mut BuildContext, number: f32) -> Self {
        Self { state: StateCell::new(Fragile(number as u32)) }
    }
}

#[test]
fn a_panic_in_a_reload_is_reported_and_the_new_version_plays_with_the_rest_of_the_state() {
    let mut registry = classes::registry();
    registry.add(Counter::CLASS, Precedence::Class).unwrap();
    registry.add(Faulty::CLASS, Precedence::Class).unwrap();
    let patch = |number: u32| format!("[faulty {number}]\n[count~] -> [dac~]");
    let (mut engine, mut controller, folder) = open(registry, &[("main.wire", &patch(1))]);
    play(&mut engine);
    std::fs::write(folder.path().join("main.wire"), patch(2)).unwrap();
    controller.reload().unwrap();
    assert_eq!(play(&mut engine), 127.0);
    assert!(format!("{:?}", controller.poll()).contains("a bug of its own"));
}
