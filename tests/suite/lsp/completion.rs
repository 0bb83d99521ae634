//! Completion in lines that are not finished, and hover.

use super::editor::{Editor, edited};
use serde_json::json;

const VOICE: &str = "# [voice BUS] Plays one note. More follows.\n\n# The MIDI note.\npitch = [inlet]\n\
    control = [inlet] -> [route attack release]\nsound = [outlet~] -> [throw~ $1]\n[r tuning]\n[r $0-own]\n";
const START: &str = "array wave 8\n[delwrite~ echo 9]\n[catch~ mix]\n[r level]\nv = [voice mix]\n\
    filter = [vcf~ 4]\nevents = [route on off]\nsub part\n  amount = [inlet]\nend\n";

#[test]
fn each_place_is_offered_what_fits_it() {
    let mut editor = Editor::new(&[("voice.wire", VOICE), ("shelf/bell.wire", "[f]")]);
    for (line, wanted, unwanted) in [
        ("[phas|", "phasor~", "osc~"),
        ("a = [f] -> [|] -> [f]", "voice bell saw~ metro", "message"),
        ("[list |", "split", "metro"),
        ("[clone vo|", "voice", "metro"),
        ("(v, [tabread4~ |", "wave", "echo level"),
        ("[delread~ |]", "echo", "wave"),
        ("[s |", "level tuning wave", "echo $0-own"),
        ("[voice |", "mix", "level"),
        ("[expr 2*wa|", "wave", "level"),
        ("[f] -> fi|", "filter", "amount"),
        ("[f] -> filter.|", "center", "lowpass"),
        ("filter.|", "lowpass", "center"),
        ("events.| -> [f]", "on off rest", "0"),
        ("[f] ->> part.|", "amount", "pitch"),
        ("[f] -> v.|", "pitch control", "sound"),
        ("[t b f].|", "0 1", "2"),
        ("[unpack f f].| @fields note force", "note force", "0"),
        ("{$|} @fields note force", "note force", "level"),
        ("{| -> [metro 9]", "stop tempo", "set"),
        ("{|} -> v.control", "attack release", "on"),
        ("{set |} -> [tabread4~]", "wave", "echo"),
        ("{1; |", "level pd", "echo"),
        ("{; wave |", "sinesum", "stop"),
        ("{; pd |", "dsp", "sinesum"),
        ("[hsl] @min 0 @|", "@max @log", "@min @count"),
        ("[hsl] @send |", "level", "echo"),
        ("# [os|", "", "osc~"),
    ] {
        let list = editor.ask("completion", "main.wire", &format!("{START}{line}\n[f] -> {{1}}\n"));
        let labels =
            Vec::from_iter(list["items"].as_array().unwrap().iter().map(|it| &it["label"]));
        let has = |word: &str| labels.contains(&&json!(word));
        assert!(
            wanted.split_whitespace().all(has) && !unwanted.split(' ').any(has),
            "{line}: {labels:?}"
        );
    }
    let first = &editor.ask("completion", "main.wire", "[f] -> [voi|]")["items"][0];
    assert_eq!(edited("[f] -> [voi]", &json!([first["textEdit"]])), "[f] -> [voice]");
    assert_eq!(first["detail"], "Plays one note.");
}

#[test]
fn hover_explains_the_word() {
    let mut editor = Editor::new(&[("voice.wire", VOICE)]);
    for (line, phrase) in [
        ("[list spl|it 2]", "Cuts a list in two."),
        ("[voi|ce mix]", "[voice BUS]\nPlays one note."),
        ("[f] -> v.pi|tch", "The MIDI note."),
        ("[f] -> filter.|1", "inlet 1: center"),
        ("[f] -> fil|ter", "filter = [vcf~ 4]"),
        ("{tem|po 1 sec} -> [metro]", "tempo AMOUNT UNIT"),
        ("[delread~ ec|ho]", "is a delay line.\nDefinitions: main.wire:2"),
        ("[hsl] @lo|g", "logarithmic"),
    ] {
        let hover = editor.ask("hover", "main.wire", &format!("{START}{line}\nbroken [\n"));
        assert!(
            hover["contents"]["value"].as_str().is_some_and(|it| it.contains(phrase)),
            "{line}: {hover}"
        );
    }
}

#[test]
fn a_box_on_the_canvas_gets_the_same_help() {
    let editor = Editor::new(&[
        ("voice.wire", VOICE),
        ("a.wire", START),
        ("a.pd", "#N canvas;#X obj 0 0 table wave;"),
    ]);
    for file in ["a.wire", "a.pd"] {
        let help = |typed| santoor_language::help_in_box(typed, &editor.stage.path(file), &[]);
        for (typed, word) in
            [("osc", "osc~"), ("voi", "voice"), ("text se", "set"), ("tabread ", "wave")]
        {
            assert_eq!(help(typed).completions[0].word, word, "{file}");
        }
        assert_eq!(help("metro 5").reference.unwrap(), editor.stage.santoor("doc metro").printed);
        assert!(help("voice").reference.unwrap().contains("inlet 0: pitch"));
    }
}
