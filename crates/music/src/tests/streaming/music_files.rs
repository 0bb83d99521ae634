//! The file of `[music~]`: its errors, its spellings, and edits while it plays.

use super::music::{conductor, files, sounds, text};
use super::support::*;
use santoor_testkit::measure::peak;
use santoor_testkit::offline;

#[test]
fn an_error_is_named_with_its_line_and_the_rest_plays() {
    for (statement, error) in [
        ("segmnet b", "did you mean `segment`?"),
        ("segment a; stem x b", "line 4 has a segment `a` already"),
        ("segment b", "at least 10 ms"),
        ("stem x gone.ogg", "cannot find the file gone.ogg"),
        ("stem x a.music", "cannot read"),
        ("stem x", "`stem LAYER FILE`"),
        ("tempo 0", "`tempo BPM`"),
        ("meter 4/5", "`meter 6/8`"),
        ("pickup 1", "`1 beat`"),
        ("cue 9 late", "after the segment's 8 beats"),
        ("state B a c", "there is no segment `c`"),
        ("state B a loop", "a segment after `loop`"),
        ("state B a then C", "there is no state `C`"),
        ("layer y 0", "no stem of the layer `y`"),
        ("stinger s a at noon", "after `at`"),
        ("stinger s a at bar please", "end before `please`"),
        ("rule A B", "`rule FROM -> TO"),
        ("rule * -> A at cue drop", "there is no cue `drop`"),
        ("rule * -> A fade 1 s over a", "in place of `over`"),
    ] {
        let mut player = conductor(&format!("segment a; stem x a; state A a; {statement}"));
        assert_starts_with(&perform(&mut player, "0 state A", 0.02)[0], &sounds()[0][..900]);
        let diagnostics = player.diagnostics();
        assert!(
            matches!(&diagnostics[..], [only] if only.contains("a.music:7") && only.contains(error)),
            "{diagnostics:?}"
        );
    }
}

#[test]
fn a_file_of_another_version_or_a_wrong_name_is_refused() {
    for (text, error) in [
        ("# new\nsantoor music 2", "a.music:2"),
        ("", "starts with the line"),
        ("tempo 1", "starts with"),
    ] {
        let mut player = player_with(MUSIC, &[("a.music", text.into())], &offline());
        perform(&mut player, "0 state A", 0.01);
        let diagnostics = player.diagnostics();
        assert!(
            diagnostics[0].contains(error)
                && diagnostics[1].contains("no state A; the file has none"),
            "{diagnostics:?}"
        );
    }
    let mut player = conductor("segment a; stem x a; state A a; state 2 a");
    perform(&mut player, "0 state B, layer y 1 0, stinger s, state 2", 0.01);
    let expected = ["no state B; the file has A 2", "no layer y; the file has x", "no stinger s"];
    let diagnostics = player.diagnostics();
    assert!(
        diagnostics.len() == 3
            && diagnostics.iter().zip(expected).all(|(line, part)| line.contains(part)),
        "{diagnostics:?}"
    );
}

#[test]
fn a_file_may_be_saved_in_any_way_and_name_sounds_with_spaces() {
    let clean = "santoor music 1 # ours\n\nsegment a\n stem x my sounds\\C# pad.wav # soft\n stem y \"take #2\"\n metre 3/4\n length 100ms\nstate A a\n";
    let utf16 =
        Vec::from_iter(format!("\u{feff}{clean}").encode_utf16().flat_map(u16::to_le_bytes));
    let spellings = [
        format!("\u{feff}{}", clean.replace('\n', " \t\r\n")),
        clean.replace('\n', "\r"),
        clean.into(),
    ];
    for text in spellings.map(String::into_bytes).into_iter().chain([utf16]) {
        let files = [
            ("a.music", text),
            ("my sounds/C# pad.wav", mono(&[0.5; 10])),
            ("take #2", mono(&[0.25; 5])),
        ];
        let mut player = player_with(MUSIC, &files, &offline());
        let [sound, _] = perform(&mut player, "0 state A", 0.2);
        assert_eq!(
            (player.diagnostics(), [sound[0], sound[9], sound[4800]]),
            (vec![], [0.75, 0.5, 0.75])
        );
        let sources = player.engine.world().sources();
        assert!(files.iter().all(|(name, _)| sources.contains(&player.folder.path().join(name))));
    }
}

#[test]
fn it_plays_on_through_a_reload_and_a_change_of_its_file() {
    let [a, b, c, ..] = sounds();
    let mut player = conductor(
        "segment a; stem x a; segment b; stem x b; state A a; state B b; rule * -> * at end",
    );
    let mut sound = perform(&mut player, "0 state A; 10 state B", 0.1)[0].clone();
    player.edit_wire(&format!("{MUSIC}[f]"));
    sound.extend(&player.play(75)[0]);
    let edited =
        "segment c; stem x c; segment a; stem x a; cue 1 old; cue 6 new; segment b; stem x b
        state B b; state A a; rule * -> * at end via c";
    player.save("a.music", &text(edited));
    player.controller.reload().unwrap();
    sound.extend(&player.play(1000)[0]);
    assert_starts_with(&sound, &a[..9600]);
    // The sound after a box that has changed fades from old to new.
    assert_starts_with(&sound[10_600..], &[&a[10_600..], &c, &b].concat());
    assert_eq!(reports(&mut player)[2..5], ["28800 cue new", "38400 segment c", "48000 state B"]);
}

#[test]
fn new_stems_and_gains_come_in_at_the_place_that_is_playing() {
    let [a, b, ..] = sounds();
    let mut player = conductor("segment a; stem x a; stem y one; state A a");
    perform(&mut player, "0 state A, layer y 0 0", 0.1);
    player.save(
        "a.music",
        &text("segment a; stem x a; stem y one; stem z b; state A a; layer x 0.5; layer y 0.7"),
    );
    player.controller.reload().unwrap();
    let expected =
        mix(&[(0, &Vec::from_iter(a.iter().map(|sample| sample / 2.0))), (0, &b)]).repeat(2);
    assert_within(&player.play(1000)[0][6000..], &expected[10_800..60_000], 1e-6);

    player.save("a.music", &text("segment b; stem w b; state A b"));
    player.controller.reload().unwrap();
    assert_starts_with(&player.play(100)[0][2000..], &b[2000..6000]);
    player.save("a.music", &text("segment b; stem w b; state B b"));
    player.controller.reload().unwrap();
    assert_eq!(peak(&player.play(100)[0][2000..]), 0.0);
    assert_eq!(player.diagnostics(), [""; 0]);
}

#[test]
fn a_long_fade_between_versions_leaves_it_as_it_is() {
    let statements = "segment a; stem x a; state A a";
    let patch = format!("{MUSIC}[loadbang] -> {{state A}} -> player");
    let mut player =
        player_with(&patch, &files(statements), &offline().with(|it| it.reload_fade_ms = 1000));
    let mut sound = player.play(100)[0].clone();
    player.edit_wire(&patch.replace("=> [dac~]", "-> [*~ 1] -> [dac~]"));
    sound.extend(&player.play(1000)[0]);
    assert_within(&sound, &sounds()[0].repeat(2)[..70_000], 1e-5);
}
