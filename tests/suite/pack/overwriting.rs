//! No output of `render` replaces a patch, a pack or another input.

use super::{project, put_tones};
use std::fs;

#[test]
fn a_render_refuses_to_replace_what_it_reads() {
    let stage = project(&[("main.wire", "[part]"), ("part.wire", "[r /a]"), ("a.score", "/a 1;")]);
    stage.santoor("pack main.wire -o game.santoor").expect(0, &[]);
    for (inputs, file) in [
        ("main.wire", "main.wire"),
        ("main.wire", "./part.wire"),
        ("main.wire --score a.score", "a.score"),
        ("game.santoor", "game.santoor"),
        ("game.santoor/part.wire", "game.santoor"),
    ] {
        let before = fs::read(stage.path(file)).unwrap();
        for option in ["-o", "--plot", "--sent"] {
            let ending = stage.santoor(&format!("render {inputs} --seconds 0.1 {option} {file}"));
            ending.expect(1, &[&format!("this file, so {option} cannot replace it")]);
            assert!(fs::read(stage.path(file)).unwrap() == before, "{option} {file}");
        }
    }
}

#[test]
fn a_render_replaces_a_sound_even_if_it_reads_that() {
    let main = "[sampler~ sounds]\n[sig~ 0.5] => [dac~]";
    let stage = project(&[("main.wire", main)]);
    put_tones(&stage, "sounds/old.wav out.wav");
    for file in ["sounds/old.wav", "out.wav"] {
        let render = format!("render main.wire --seconds 0.1 --input {file} -o {file}");
        stage.santoor(&render).expect(0, &[]);
        assert_eq!(stage.sound(file).len(), 9600, "{file}");
    }
}
