//! The flags in each command that has them, and `pack`.

use super::stage;
use crate::live::Live;
use santoor_testkit::measure::{RATE, assert_near, pitch};

const COMMANDS: [&str; 5] = [
    "render main.wire -o out.wav",
    "run main.wire --device null --osc-in off --seconds 0.1",
    "check main.wire",
    "bake main.wire -o out.wav",
    "convert main.wire -o out.pd",
];

#[test]
fn a_library_needs_the_flag_and_must_load() {
    let stage = stage("[osc~] -> [dac~]");
    for command in COMMANDS {
        stage.santoor(&format!("{command} --lib kit")).expect(2, &["required", "--externals"]);
        let missing = stage.santoor(&format!("{command} --externals --lib kit --lib absent"));
        missing.expect(1, &["cannot find the library `absent`", "--path"]);
        assert!(!stage.path("out.wav").exists() && !stage.path("out.pd").exists());
    }
}

#[test]
fn check_knows_an_externals_ports_and_keeps_its_remarks_out_of_the_json() {
    let stage = stage("[osc~] -> box = [careless~] => [dac~]");
    let line = "check main.wire --externals --lib kit --format json";
    assert_eq!(stage.santoor(line).expect(0, &["kit is set up"]).printed, "[]\n");
    stage.write("main.wire", "[osc~] -> [show] -> [print]");
    let found = stage.santoor(line).expect(1, &["kit is set up"]).printed.clone();
    assert_eq!(serde_json::from_str::<serde_json::Value>(&found).unwrap()[0]["severity"], "error");
}

#[test]
fn convert_pairs_an_externals_signal_ports() {
    let stage = stage("[declare -lib kit]\n[careless~] => [dac~]");
    stage.santoor("convert main.wire -o out.pd").expect(1, &["--externals"]);
    stage.santoor("convert main.wire -o out.pd --externals").expect(0, &["kit is set up"]);
    let converted = std::fs::read_to_string(stage.path("out.pd")).unwrap();
    assert!(converted.contains("connect 1 0 2 0;") && converted.contains("connect 1 1 2 1;"));
}

#[test]
fn bake_plays_each_note_through_an_external_and_repeats() {
    let stage = stage("[r note] -> [unpack] -> [mtof] -> [osc~] -> [careless~] -> [dac~]");
    for bank in ["one", "two"] {
        let flags = "--notes 60,67 --seconds 0.3 --channels 1 --externals --lib kit";
        stage.santoor(&format!("bake main.wire -o {bank} {flags}")).expect(0, &["kit is set up"]);
    }
    for note in [60, 67] {
        let [one, two] = ["one", "two"].map(|bank| stage.sound(&format!("{bank}/{note}.wav")));
        assert_near(pitch(&one, RATE), note.into(), 0.02);
        assert!(one == two);
    }
}

#[test]
fn a_pack_holds_no_binary_and_plays_with_one_beside_it() {
    let stage = stage("[declare -lib kit]\n[loadbang] -> {4} -> [show] -> [print]");
    stage.santoor("pack main.wire").expect(1, &["kit.pd_linux", "holds no binary", "--force"]);
    stage.santoor("pack main.wire --force").expect(0, &["packed 1 file "]);
    let line = "render main.santoor --seconds 0 --strict --externals";
    stage.santoor(line).expect(1, &["cannot find the library `kit`"]);
    let ending = stage.santoor(&format!("{line} --path ."));
    assert_eq!(ending.expect(0, &[]).printed, "print: number 4\n");
}

#[test]
fn live_a_box_counts_on_over_a_save_and_hears_from_its_thread_and_its_pipe() {
    let main = "[r /count] -> [tally t] -> [print old]\n[r /courier] -> [courier] -> [print]
        [r /show] -> [show]";
    let stage = stage(main);
    let mut command = stage.command("run main.wire --device null --externals --lib kit");
    let live = Live::start_after(&mut command, |line| line == "kit is set up");
    let ask = |address, words: &[_]| {
        live.send(address, words);
        live.next_print()
    };
    assert_eq!(ask("/count", &[]), "old: sum 1");
    stage.write("main.wire", main.replace("old", "new"));
    live.hear("reloaded");
    assert_eq!(ask("/count", &[]), "new: sum 2");
    assert_eq!(ask("/courier", &["thread".into(), 7.into()]), "print: squared 49");
    assert_eq!(ask("/courier", &["pipe".into(), 8.into()]), "print: piped 8");
    live.send("/show", &["say".into(), "again".into()]);
    live.hear("again has 5 letters");
    assert_eq!(live.stop().printed, "");
}
