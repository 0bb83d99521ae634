//! Names, and the mistakes that a description can have.

use super::classes::{expect, on_block, on_message, play, settings, tally};
use santoor::object::Class;
use santoor::{Assets, Settings};
use santoor_testkit::{Player, allocations};

fn class(usage: &str) -> Class {
    on_message(usage, |_, _, _, _| {})
}

fn taking(message: &str) -> Class {
    class("x").inlet("input", "").message(message, "")
}

pub fn in_memory(classes: impl IntoIterator<Item = Class>, patch: &str) -> Settings {
    let mut settings = settings(classes);
    settings.assets.insert(Assets::new()).insert("main.wire", patch.as_bytes());
    settings
}

#[test]
fn a_mistake_in_a_description_is_the_error_of_open() {
    let wide = (0..65).fold(class("x"), |class, index| class.outlet(&format!("o{index}"), ""));
    let taken = ["osc~", "t", "pd", "list", "clone", "declare", "tally"];
    let taken = taken.map(|name| (class(name), "has that name"));
    let untypable = ["", "12", "a;b", "a]", "$1-x", "#message", "floatatom"];
    let untypable = untypable.map(|name| (class(name), "cannot be typed"));
    let others = [
        (class("x y"), "write `y` as `<NAME: KIND>`"),
        (class("x <a: text>"), "one of: number, symbol"),
        (class("x [a: number] <b: number>"), "`b` follows an optional argument"),
        (class("x [a: list] [b: number]"), "no argument can follow the list `a`"),
        (class("x <a: list>"), "write `[a: list]`"),
        (class("x <a: number = 1>"), "only an optional number has a default"),
        (class("x").message("bang", ""), "declare the message `bang` right after its inlet"),
        (taking("bang").outlet("out", "").message("stop", ""), "`stop` right after its inlet"),
        (class("x").inlet("input", ""), "the inlet `input` takes nothing"),
        (class("x").outlet("two words", ""), "cannot name a port"),
        (class("x").outlet("a", "").signal_outlet("a", ""), "two ports on one side are named `a`"),
        (class("x").signal_inlet("a", "").message("float", ""), "takes a number as its signal"),
        (taking("go").setting("go", ""), "its inlet has it twice"),
        (taking("go").setting("anything", ""), "cannot be a setting"),
        (taking("bang <a: number>"), "can declare no arguments"),
        (taking("float <a: symbol>"), "just one number"),
        (wide, "over the limit of 64 ports"),
    ];
    for (class, phrase) in taken.into_iter().chain(untypable).chain(others) {
        let shown = format!("{class:?}");
        let error = santoor::open("main.wire", &in_memory([tally(), class], "[dac~]")).err();
        let error = error.unwrap_or_else(|| panic!("{shown} passes")).message;
        assert!(error.starts_with("the class `") && error.contains(phrase), "{shown}: {error}");
    }
}

fn constant(name: &str) -> Class {
    on_block(name, |_, outputs, _| outputs[0].fill(0.5)).signal_outlet("out", "")
}

#[test]
fn it_comes_before_santoors_own_objects_and_any_abstraction() {
    // The checker takes Pd's classes that start with `tab` to name an array.
    for name in ["gain~", "tanh~", "reverb~", "mine~", "tabla~"] {
        let patch = format!("[{name} loud] -> [dac~]");
        let files = [("main.wire", patch.as_bytes()), ("mine~.wire", b"[sig~ 1] -> [outlet~]")];
        let mut player = Player::with_files(&files, &settings([constant(name)]));
        assert_eq!(player.play(1)[0], [0.5; 64], "{name}");
        player.edit_wire(&format!("{patch}\n[{name} soft]"));
        expect(&player.diagnostics(), &[]);
    }
}

#[test]
fn a_built_in_abstraction_keeps_the_objects_that_it_is_made_of() {
    let patch = "[noise~] -> [reverb~] => [dac~]";
    let parts = ["tank~", "half-tank~", "allpass~", "smooth~", "setting", "predelay~"];
    let sound = play(parts.map(constant), patch).play(100);
    assert_eq!(sound, play([], patch).play(100));
    assert!(sound[0].iter().any(|sample| sample.abs() > 0.01));
}

#[test]
fn opening_engines_with_a_class_leaks_nothing() {
    let open = || drop(santoor::open("main.wire", &in_memory([tally()], "[tally]")).unwrap());
    open();
    // Other tests can make this thread grow the table of assets, which all share.
    assert_eq!((0..5).map(|_| allocations(open).net_bytes.max(0)).min(), Some(0));
}
