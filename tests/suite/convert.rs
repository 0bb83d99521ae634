//! `santoor convert`: the same sound in either format, readable output, and drawings.

use crate::stage::{Stage, patch};
use santoor_testkit::answer::{self, SUITES};
use std::fs::read_to_string;

#[test]
fn every_benchmark_patch_sounds_the_same_in_each_format_and_then_stays_as_it_is() {
    for case in answer::cases(SUITES[1].0) {
        let stage = Stage::new(std::fs::read(case.join("main.pd")).unwrap());
        for file in case.read_dir().unwrap().flatten() {
            std::fs::copy(file.path(), stage.path(file.file_name().to_str().unwrap())).unwrap();
        }
        let files = ["main.pd", "1.wire", "2.pd", "3.wire", "4.pd"];
        for pair in files.windows(2) {
            stage.santoor(&format!("convert {} -o {}", pair[0], pair[1])).expect(0, &[]);
        }
        let [first, second, third] = [0, 1, 2].map(|index| {
            let line = format!("render {} --seconds 0.3 -o out.wav --strict", files[index]);
            (stage.santoor(&line).expect(0, &[]).printed.clone(), stage.sound("out.wav"))
        });
        assert!(first == second && first == third, "{}", case.display());
        let texts = files.map(|file| read_to_string(stage.path(file)).unwrap());
        assert_eq!([&texts[1], &texts[2]], [&texts[3], &texts[4]]);
    }
}

#[test]
fn a_converted_patch_has_chains_telling_names_and_its_comments() {
    let boxes = ["r /pitch", "mtof", "phasor~", "vcf~ 4", "dac~", "osc~ 2", "*~ 900"];
    let wires = ["0 0 1 0", "1 0 2 0", "2 0 3 0", "3 0 4 0", "3 0 4 1", "5 0 6 0", "6 0 3 1"];
    let stage = Stage::new(patch(&boxes, &wires) + "#X text 0 0 sweeps \\, slowly;\n");
    stage.santoor("convert main.pd -o out.wire").expect(0, &[]);
    assert_eq!(
        read_to_string(stage.path("out.wire")).unwrap(),
        "[r /pitch] -> [mtof] -> [phasor~] -> filter = [vcf~ 4] -> (speakers = [dac~], speakers.1)\n\
         [osc~ 2] -> [*~ 900] -> filter.center\n\n# sweeps, slowly\n"
    );
}

#[test]
fn a_drawing_tells_wires_apart_shows_subpatches_and_keeps_text_as_text() {
    let stage = Stage::new("");
    let text = "# <script>alert(\"&\")</script>\nsub inner\n[inlet] -> [osc~] -> [outlet~]\nend\n\
                {440} -> inner -> [dac~]\n";
    stage.write("main.wire", text);
    stage.santoor("convert main.wire -o out.svg").expect(0, &[]);
    let svg = read_to_string(stage.path("out.svg")).unwrap();
    let count = |part: &str| svg.matches(part).count();
    assert_eq!(
        [count("\"wire signal\""), count("\"wire message\""), count("class=\"canvas\"")],
        [2; 3]
    );
    assert_eq!([count("<script"), count("&lt;script&gt;alert(&quot;&amp;")], [0, 1]);
}

#[test]
fn what_cannot_be_converted_whole_is_refused_and_nothing_is_overwritten() {
    let stage = Stage::new(patch(&["f"], &[]));
    stage.santoor("convert main.pd -o main.pd").expect(1, &["the patch itself"]);
    stage.santoor("convert main.pd -o main.txt").expect(2, &[".pd, .wire or .svg"]);
    stage.write("lost.wire", "[osc~] => [nowhere~]\n");
    stage.santoor("convert lost.wire -o main.pd").expect(1, &["lost.wire:1", "--path"]);
    assert_eq!(read_to_string(stage.path("main.pd")).unwrap(), patch(&["f"], &[]));
}
