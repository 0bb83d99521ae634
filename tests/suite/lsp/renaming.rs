//! Definitions, references and renaming. `NAME` in a text stands for the name that is to change.

use super::editor::Editor;
use crate::stage::patch;

/// The cursor is in the first file. Afterwards each `NAME` is the new name, and nothing else has changed.
#[track_caller]
fn expect_renamed(old: &str, new: &str, files: &[(&str, &str)]) {
    let spelled = |file: &str, text: &str, name: &str| {
        text.replace(
            "NAME",
            &if file.ends_with(".pd") { name.replace('$', "\\$") } else { name.into() },
        )
    };
    let saved =
        Vec::from_iter(files.iter().map(|(file, text)| spelled(file, text, old).replace('|', "")));
    let mut editor =
        Editor::new(&Vec::from_iter(files.iter().zip(&saved).map(|(it, text)| (it.0, &**text))));
    let renamed = editor.rename(files[0].0, &spelled(files[0].0, files[0].1, old), new).unwrap();
    for ((file, text), saved) in files.iter().zip(&saved) {
        assert_eq!(renamed.get(*file).unwrap_or(saved), &spelled(file, text, new).replace('|', ""));
    }
}

#[test]
fn a_box_is_renamed_on_its_canvas_and_a_port_outside_too() {
    expect_renamed(
        "a",
        "b",
        &[("main.wire", "|NAME -> NAME = [f].1\nsub s\n  a = [f] -> a.1\nend\n[s a]")],
    );
    expect_renamed("a", "b", &[("main.wire", "sub |NAME\nend\n{; pd-NAME clear}")]);
    expect_renamed(
        "a",
        "b",
        &[(
            "main.wire",
            "e = [expr $|NAME + $ab] @fields NAME:i ab\n[f] -> e.NAME\n{$a} @fields a",
        )],
    );
    expect_renamed(
        "pitch",
        "note",
        &[
            (
                "main.wire",
                "[f] ->> [voice].|NAME\n[f] -> [clone voice 2].NAME\nsub s\n  pitch = [inlet]\nend\n[f] -> s.pitch",
            ),
            ("voice.wire", "NAME = [inlet]\nNAME -> [f]"),
            ("songs/other.wire", "[declare -path ..]\nv = [voice]\n[f] -> v.NAME"),
        ],
    );
}

#[test]
fn a_name_is_renamed_in_its_namespace_and_in_the_files_that_play_together() {
    let others = "[delwrite~ x 9]\n[s~ x]\n[catch~ x]\n# x\n[print x]\n";
    let old =
        patch(&["r NAME", "tgl 15 0 NAME empty x 0 -8 0 10 #fcfcfc #000000 #000000 0 1"], &[])
            + "#X msg 0 0 \\; NAME 1;\n#X floatatom 0 0 5 0 0 0 x NAME - 0;\n";
    expect_renamed(
        "x",
        "y",
        &[
            (
                "main.wire",
                &format!(
                    "[s |NAME]\n[hsl] @receive NAME @label x\n{{1; NAME 2}}\n{{send NAME}} -> [f]\n[old]\n{others}"
                ),
            ),
            ("old.pd", &old),
            ("second.wire", "[old]\n[s NAME]"),
            ("unrelated.wire", "[r x]\n[s x]"),
        ],
    );
    let arrays = "array |NAME 67\n{; NAME const 0}\n{set NAME} -> [t a] -> [tabread~ NAME]\n{read -resize x NAME} -> [soundfiler]\n\
        [expr NAME[0] + size(\"NAME\") + x]\n[wavetable~ NAME]\n[reader 1 NAME]\n[array size NAME]\n[text define x]\n";
    expect_renamed(
        "x",
        "y",
        &[("main.wire", &format!("{arrays}{others}")), ("reader.wire", "[tabread $2]")],
    );
    expect_renamed("$0-x", "$0-y", &[("main.wire", "[s |NAME]\n{receive \\NAME} -> [tgl]")]);
    expect_renamed("x", "y", &[("main.wire", "[delwrite~ NAME 9]\n[vd~ |NAME]\n[r~ x]\n[r x]")]);
    expect_renamed(
        "$0-x",
        "$0-y",
        &[("main.pd", &patch(&["s |NAME", "r NAME", "part"], &[])), ("part.wire", "[r $0-x]")],
    );
}

#[test]
fn a_rename_that_would_break_the_patch_is_refused() {
    let mut editor = Editor::new(&[("part.wire", "[r $1-level]\n[r $2]\n[s~ $2]")]);
    for (text, new, reason) in [
        ("|a = [f]\nb = [f]", "b", "already names"),
        ("|a = [f]", "2b", "no name"),
        ("|a = [f]\na -> [", "b", "main.wire:2 has a syntax error"),
        ("[r |a]\n[s b]", "b", "already a send"),
        ("[r |a]", "b c", "no name"),
        ("[r |a]", "12", "number"),
        ("[r |$0-a]", "a", "`$0`"),
        ("[r |$1-a]", "a", "argument"),
        ("[s |/santoor/panic]", "a", "santoor's own"),
        ("array |a 4\n[expr a[0]]", "a-b", "expression"),
        ("[s |$0-level]\n[part $0 b]", "$0-gain", "from its argument `$0`"),
        ("[s |b]\n[part a b]", "c", "also gives a [send~]"),
        ("[f] -> [vcf~].|center", "middle", "no name of your own"),
    ] {
        let refusal = editor.rename("main.wire", text, new).unwrap_err();
        assert!(refusal.contains(reason), "{text}: {refusal}");
    }
    assert_eq!(editor.ask("prepareRename", "main.wire", "[r a|b]")["start"]["character"], 3);
}

#[test]
fn a_broken_line_between_two_files_stops_a_rename_from_either() {
    let (main, voice) = ("[s |level]\n[voice] -> [", "[r |level]");
    let saved = [main, voice].map(|text| text.replace('|', ""));
    let mut editor = Editor::new(&[("main.wire", &saved[0]), ("voice.wire", &saved[1])]);
    for (file, text) in [("voice.wire", voice), ("main.wire", main)] {
        let refusal = editor.rename(file, text, "gain").unwrap_err();
        assert!(refusal.contains("main.wire:2 has a syntax error"), "{refusal}");
    }
}

#[cfg(unix)]
#[test]
fn a_link_gives_an_abstraction_another_name_and_a_broken_one_is_no_abstraction() {
    let mut editor =
        Editor::new(&[("lib/bell.wire", "[r level]"), ("main.wire", "[voice]\n[s level]")]);
    for (target, link) in [("lib/bell.wire", "voice.wire"), ("none.wire", "void.wire")] {
        std::os::unix::fs::symlink(target, editor.stage.path(link)).unwrap();
    }
    let renamed = editor.rename("lib/bell.wire", "[r |level]", "gain").unwrap();
    assert_eq!(renamed["main.wire"], "[voice]\n[s gain]");
    let offered = editor.ask("completion", "main.wire", "[voi|").to_string();
    assert!(offered.contains("voice") && !offered.contains("void"), "{offered}");
}

#[test]
fn what_a_rename_cannot_reach_is_named() {
    let mut editor = Editor::new(&[("presets/warm.preset", "preset 2;\nset cutoff 800;\n")]);
    for (text, warning) in [
        ("[r |a-level]\n{; $1-level 1}", "put together at main.wire:2"),
        ("array |wave 4\n[symbol wave]", "`wave` at main.wire:2"),
        ("[r |/note]", "OSC address `/note`"),
        ("[hsl] @receive |cutoff\n[s cutoff]", "warm.preset"),
        ("array a 4\n[r |a]\n[s a]", "also an array"),
    ] {
        editor.rename("main.wire", text, "new").unwrap();
        assert!(editor.shown.concat().contains(warning), "{text}: {:?}", editor.shown);
    }
    editor.rename("main.wire", "[r |a]\n[s a]\n{; $1-level 1}", "new").unwrap();
    assert_eq!(editor.shown.concat(), "");
}

#[test]
fn definitions_and_references_lead_to_files_that_are_not_open() {
    let mut editor = Editor::new(&[("voice.wire", "# A voice.\npitch = [inlet]\n[r level]")]);
    for (method, text, wanted) in [
        ("definition", "[f] -> [voice].|pitch", &["voice.wire:2:pitch"][..]),
        ("definition", "[voice]\n[s |level]", &["voice.wire:3:level"]),
        ("definition", "[clone |voice 2]", &["voice.wire:1:"]),
        (
            "references",
            "[|voice]\n[clone 2 voice]",
            &["voice.wire:1:", "main.wire:1:voice", "main.wire:2:voice"],
        ),
        ("references", "[voice]\n{; |level 1}", &["voice.wire:3:level", "main.wire:2:level"]),
    ] {
        let found = editor.ask(method, "main.wire", text);
        assert_eq!(editor.places(&found), wanted, "{text}");
    }
}
