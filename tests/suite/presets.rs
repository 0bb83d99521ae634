//! Parameters, presets, MIDI learn and MIDI files, through scores.

use crate::stage::Stage;
use santoor_testkit::measure::assert_near;

const PATCH: &str = "[hsl] @min 100 @max 10000 @log @receive cutoff -> [s /cutoff]
[tgl] @send mute\n[r mute] -> [s /muted]\n[hsl] @receive $0-hidden\n[bng] @receive fire -> [s /fired]";

fn stage() -> Stage {
    let stage = Stage::new("");
    stage.write("main.wire", PATCH.replace("/cutoff", "/heard"));
    std::fs::create_dir(stage.path("presets")).unwrap();
    stage
}

/// What the patch sent, without the waits.
fn sent(stage: &Stage, score: &str, flags: &str) -> Vec<String> {
    stage.write("in.score", score);
    stage
        .santoor(
            format!("render main.wire --score in.score --sent out.score --strict {flags}").trim(),
        )
        .expect(0, &[]);
    let text = std::fs::read_to_string(stage.path("out.score")).unwrap();
    text.lines().map(|line| line[line.find('/').unwrap()..].trim_end_matches(';').into()).collect()
}

#[test]
fn a_preset_keeps_values_and_learned_controllers() {
    let stage = stage();
    let score = "/santoor/learn cutoff; /santoor/midi 1 177 74 127; /santoor/learn fire 20 1; /mute 1; /cutoff 440.5;
                 /santoor/preset/save bright; /cutoff 1;";
    assert_eq!(sent(&stage, score, ""), ["/heard 10000", "/muted 1", "/heard 440.5", "/heard 1"]);
    assert_eq!(
        std::fs::read_to_string(stage.path("presets/bright.preset")).unwrap(),
        "preset 2;\npatch main;\nset ./hidden 0;\nset cutoff 440.5;\nset mute 1;\nlearn cutoff 74 2;\nlearn fire 20 1;\n"
    );
    let score = "10 /santoor/midi 1 177 74 0 176 74 5 176 20 127 176 20 0; /santoor/unlearn cutoff; /santoor/midi 1 177 74 9;";
    assert_eq!(
        sent(&stage, score, "--preset presets/bright.preset"),
        ["/heard 440.5", "/muted 1", "/heard 100", "/fired"]
    );
}

#[test]
fn a_recall_glides_by_ratio_until_something_else_moves_the_control() {
    let stage = stage();
    stage.write("presets/far.preset", "\u{feff}preset 1;\r\nset cutoff 10000;\r\nset mute 1;\r\n");
    let lines = sent(&stage, "/santoor/preset/load far 400;", "");
    assert_eq!((lines.len(), &*lines[0], &*lines[100]), (101, "/muted 1", "/heard 10000"));
    assert_near(lines[50]["/heard ".len()..].parse().unwrap(), 1000.0, 0.1);
    let lines = sent(&stage, "/santoor/preset/load far; 200 /cutoff 7;", "--preset-glide 400");
    assert!(lines.len() > 40 && lines.last().unwrap() == "/heard 7");
}

#[test]
fn a_midi_file_plays_beside_a_score_and_its_program_change_recalls_a_preset() {
    let stage = stage();
    stage.write("main.wire", format!("{PATCH}\n[notein] -> [s /note]\n[r /in] -> [s /out]"));
    stage.write("presets/03 pad.preset", "preset 1; set mute 1;");
    // 60 BPM, a note after half a beat, and program 3.
    let track = b"\0\xff\x51\x03\x0f\x42\x40\x30\x90\x3c\x64\x30\xc0\x02\0\xff\x2f\0";
    stage.write(
        "tune.mid",
        [&b"MThd\0\0\0\x06\0\0\0\x01\0\x60MTrk\0\0\0"[..], &[track.len() as u8], track].concat(),
    );
    assert_eq!(
        sent(&stage, "250 /in 1; 500 /in 2;", "--midi tune.mid"),
        ["/out 1", "/note 60", "/out 2", "/muted 1"]
    );
    assert!(std::fs::read_to_string(stage.path("out.score")).unwrap().contains("\n250 /note 60;"));
}

#[test]
fn a_name_leads_nowhere_else_and_a_bad_preset_is_named() {
    let stage = stage();
    stage.write("presets/old.preset", "preset 1;\nset gone 1;\nset cutoff 0,5;");
    stage.write(
        "in.score",
        "/santoor/preset/save ../escaped; /santoor/preset/load nothing; /santoor/preset/load old;",
    );
    let phrases = [
        "a preset's name is",
        "nothing.preset: error",
        "old.preset:3: error: a comma",
        "no parameter `gone`",
    ];
    stage.santoor("render main.wire --score in.score").expect(0, &phrases);
    assert!(!stage.path("escaped.preset").exists());
    stage.santoor("render main.wire --preset main.wire").expect(1, &["this is no preset"]);
}

#[test]
fn a_render_says_what_it_saves_and_deletes_and_stores_no_controller() {
    let stage = stage();
    stage.write("presets/main.controllers", "preset 2; learn cutoff 1 1;");
    stage.write(
        "in.score",
        "/santoor/midi 1 176 1 0; /santoor/learn mute 2 1; /santoor/preset/save Rock\\ &\\ roll?;
         /santoor/preset/save b; /santoor/preset/delete b;",
    );
    let ending = stage.santoor("render main.wire --score in.score --sent out.score --strict");
    let phrases = ["`mute` follows controller 2", "saved", "roll%3F.preset", "deleted"];
    assert!(!ending.expect(0, &phrases).said.contains("warning"));
    assert_eq!(stage.path("presets").read_dir().unwrap().count(), 2);
    let read = |name| std::fs::read_to_string(stage.path(name)).unwrap();
    assert_eq!(read("presets/main.controllers"), "preset 2; learn cutoff 1 1;");
    assert!(!read("out.score").contains("/heard"));
}
