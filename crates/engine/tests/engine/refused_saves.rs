//! Which saves leave the old version playing.

use santoor_engine::{Settings, open};
use santoor_files::Assets;
use santoor_testkit::{Player, offline, patch};

const TONE: &str = "[osc~ 220] -> amp = [*~ 0.3] => [dac~]\n";

/// Why the save was refused, if it was.
fn save(player: &mut Player, text: &str) -> Option<String> {
    player.save("main.wire", text);
    player.controller.reload().err().map(|error| error.to_string())
}

#[test]
fn each_kind_of_new_error_leaves_the_old_version_playing() {
    let mistakes = [
        ("[delwrite~ line 9]\n[delread~ lin 1]", "no delay line named `lin`; did you mean `line`?"),
        ("[tabread~ wave]", "no array named `wave`"),
        ("[throw~ bus]", "no [catch~] named `bus`"),
        ("[receive~ bus]", "no [send~] named `bus`"),
        ("[text get words]", "no text named `words`"),
        ("amp -> [*~ 0.5] -> amp", "signal loop"),
        ("{claer} -> [lop~]", "no method for `claer`"),
        ("{open gone.wav} -> [readsf~]", "no file gone.wav"),
        ("[ocs~]", "no object `ocs~`"),
        ("amp -> [print]", "takes only messages"),
    ];
    let (mut edited, mut untouched) = (Player::wire(TONE), Player::wire(TONE));
    for (mistake, expected) in mistakes {
        let error = save(&mut edited, &format!("{}{mistake}", TONE.replace("220", "330")));
        assert!(error.as_ref().is_some_and(|it| it.contains(expected)), "{mistake}: {error:?}");
        assert_eq!(edited.play(5), untouched.play(5));
    }
    assert_eq!(edited.diagnostics(), [""; 0]);
}

#[test]
fn what_is_no_error_to_the_checker_is_taken() {
    let doubtful = [
        "[s nobody]",
        "[r name] -> {set $1} -> [tabread4~ later]",
        "[loadbang] -> {set gone} -> [tabread4~ wave]\narray wave 10",
        "[tabosc4~ wave]\narray wave 10",
        "[send~ bus]\nsub small\n[block~ 8]\n[receive~ bus]\nend",
        "[loadbang] -> [symbol a] -> [+ 1]",
        "[loadbang] -> {; pd-made obj 0 0 +~, connect 0 0 0 0}\nsub made\nend",
    ];
    for addition in doubtful {
        let mut player = Player::wire(TONE);
        assert_eq!(save(&mut player, &format!("{TONE}{addition}")), None, "{addition}");
    }
}

#[test]
fn a_box_with_an_old_error_may_be_moved_and_retyped_but_not_doubled() {
    let versions = [
        ["[delread~ gone 1]", "[delread~ gone 2]"],
        ["[ocs~ 1]", "[ocs~ 2]"],
        ["{claer} -> [lop~ 1]", "{claer 1} -> [hip~ 2]"],
        ["[sig~ 1] -> [print a]", "[sig~ 2] -> [print b]"],
    ];
    for [old, new] in versions {
        let mut player = Player::wire(&format!("{old}\n{TONE}"));
        assert_eq!(save(&mut player, &format!("{TONE}\n{new}")), None, "{new}");
        let error = save(&mut player, &format!("{TONE}\n{new}\n{old}"));
        assert!(error.as_ref().is_some_and(|it| it.contains("main.wire:4:")), "{old}: {error:?}");
    }
    let mut player = Player::wire("a = [+~ 1] -> [*~ 2] -> a");
    assert_eq!(save(&mut player, &format!("{TONE}a = [-~ 1] -> [*~ 2] -> a")), None);
}

#[test]
fn an_old_error_may_change_its_numbers_in_a_pd_file_and_its_line_in_an_abstraction() {
    let main = patch(&["f", "f", "broken"], "0.3>1");
    let files = [("main.pd", main.as_bytes()), ("broken.wire", b"[f] ->")];
    let mut player = Player::with_files(&files, &offline());
    player.save("broken.wire", "\n\n[f] ->");
    player.edit(&["broken", "f", "f"], "1.3>2");
}

#[test]
fn an_error_that_was_mended_is_new_again() {
    let mut player = Player::wire("[tabread~ wave]");
    assert_eq!(save(&mut player, "[tabread~ wave]\narray wave 4"), None);
    assert!(save(&mut player, "[tabread~ wave]").is_some());
}

#[test]
fn a_first_load_reports_only_what_has_gone_wrong() {
    let mut player = Player::wire("{claer} -> [lop~]\n{open gone.wav} -> [readsf~]\n[text get a]");
    player.play(1);
    assert_eq!(player.diagnostics(), [""; 0]);
}

#[test]
fn files_are_looked_for_among_the_assets() {
    let assets = Assets::new();
    assets.insert("main.wire", *b"[text define]");
    assets.insert("words.txt", *b"a;");
    let settings = Settings::default().with(|it| it.assets = Some(assets.clone()));
    let (_engine, mut controller) = open("main.wire", &settings).unwrap();
    assets.insert("main.wire", *b"{read words.txt} -> [text define]");
    controller.reload().unwrap();
    assets.insert("main.wire", *b"{read word.txt} -> [text define]");
    assert!(controller.reload().unwrap_err().message.contains("did you mean words.txt?"));
}

#[test]
fn a_patch_that_plays_beside_the_first_is_checked_with_it() {
    let assets = Assets::new();
    assets.insert("main.wire", *b"[delwrite~ line 9]");
    assets.insert("other.wire", *b"[delread~ line 1]");
    let mut settings = offline().with(|it| it.assets = Some(assets.clone()));
    settings.internal.other_patches = vec![settings.locate("other.wire".as_ref())];
    let (_engine, mut controller) = open("main.wire", &settings).unwrap();
    assets.insert("other.wire", *b"[delread~ lin 1]");
    assert!(controller.reload().unwrap_err().file.ends_with("other.wire"));
}
