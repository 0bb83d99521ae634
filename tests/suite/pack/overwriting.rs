//! No output of `render` replaces a patch, a pack or another input.

use super::{project, put_tones};
use std::fs;

#[test]
fn a_render_refuses_to_replace_what_it_reads() {
    let main = "[part]\n[convolve~ room.wav]\n[loadbang] -> {open song.wav, play} -> [stream~]";
    let stage = project(&[("main.wire", main), ("part.wire", "[r /a]"), ("a.score", "/a 1;")]);
    put_tones(&stage, "room.wav song.wav in.wav");
    stage.santoor("pack main.wire -o game.santoor").expect(0, &[]);
    for (inputs, file) in [
        ("main.wire", "main.wire"),
        ("main.wire", "./part.wire"),
        ("main.wire", "room.wav"),
        ("main.wire", "song.wav"),
        ("main.wire --score a.score", "a.score"),
        ("main.wire --input in.wav", "in.wav"),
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
fn a_render_replaces_an_older_one_even_in_a_folder_of_banks() {
    let main = "[sampler~ sounds]\n[sig~ 0.5] => [dac~]\n{symbol out.wav} -> [print]";
    let stage = project(&[("main.wire", main)]);
    put_tones(&stage, "sounds/old.wav out.wav");
    for file in ["sounds/old.wav", "out.wav"] {
        stage.santoor(&format!("render main.wire --seconds 0.1 -o {file}")).expect(0, &[]);
        assert_eq!(stage.sound(file).len(), 9600, "{file}");
    }
}
