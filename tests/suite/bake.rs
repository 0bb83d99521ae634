//! `santoor bake`.

use crate::stage::Stage;
use santoor_testkit::measure::*;

/// Its notes begin and end 30 ms late.
const INSTRUMENT: &str = "[r note] -> late = [pipe f f 30] -> parts = [pack f f]\nlate.1 -> parts.1
parts -> [wavetable~ wave 5 50 0.5 100] => [dac~]\narray wave 67\n[loadbang] -> {; wave sinesum 64 1}";

fn stage() -> Stage {
    let stage = Stage::new("");
    stage.write("tone.wire", INSTRUMENT);
    stage
}

#[test]
fn a_baked_bank_is_trimmed_and_plays_in_tune_in_each_format() {
    let stage = stage();
    stage
        .santoor("bake tone.wire -o s/wav --notes 60,64-65 --hold 300")
        .expect(0, &["baked 3 files"]);
    let frames = stage.sound("s/wav/64.wav").len() / 2;
    assert!((19_100..19_250).contains(&frames), "{frames}");
    assert!(onset(&stage.sound("s/wav/64.wav")).unwrap() < 8);

    let line =
        "bake tone.wire -o s/flac --notes 62 --rate 22050 --channels 1 --format flac --takes 2";
    stage.santoor(line).expect(0, &["baked 2 files"]);
    stage.santoor("bake tone.wire -o s/opus --notes 62 --format opus --bitrate 48").expect(0, &[]);
    stage.santoor("bake tone.wire -o x --format opus --rate 44100").expect(1, &["--rate 48000"]);
    for bank in ["wav", "flac", "opus"] {
        stage.write(
            "play.wire",
            format!("[loadbang] -> {{play {bank} 67}} -> [sampler~ s] -> [dac~]"),
        );
        stage
            .santoor("render play.wire --channels 1 --seconds 0.3 --strict -o out.wav")
            .expect(0, &[]);
        assert_near(pitch(&stage.sound("out.wav"), RATE), 67.0, 0.02);
    }
}

#[test]
fn an_endless_note_is_faded_and_a_silent_patch_is_refused() {
    let stage = stage();
    stage.write("drone.wire", "[r note] -> [mtof] -> [osc~] -> [dac~]");
    stage.santoor("bake drone.wire -o s --notes 60 --seconds 1 --channels 1").expect(0, &[]);
    let drone = stage.sound("s/60.wav");
    assert!(drone.len() == 48_000 && peak(&drone[47_950..]) < 0.03);
    stage.write("mute.wire", "[dac~]");
    stage.santoor("bake mute.wire -o t").expect(1, &["note 60 is silent", "[r note]"]);
    stage.santoor("bake tone.wire -o t --notes 72-60").expect(2, &["such as 60-72"]);
    assert!(!stage.path("t").exists());
}
