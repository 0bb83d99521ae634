//! What the probes cannot show of the small message stand-ins: libraries, reloads and allocation.

use santoor_testkit::{Player, allocator_calls, offline, patch};

/// Plays a score of messages to `do`, and gives what was printed.
pub fn tell(player: &mut Player, messages: &str) -> Vec<String> {
    let score = String::from_iter(messages.split(';').map(|message| format!("do {message};")));
    player.perform(&score, 0.01);
    player.printed()
}

/// One box between `[r do]` and a `[print]` that has no name.
pub fn around(text: &str) -> Player {
    Player::new(&["r do", text, "print -n"], "0>1 1>2")
}

#[test]
fn a_plain_name_follows_the_library_that_is_declared() {
    for (import, first) in
        [("import zexy", "0"), ("import markex", "1"), ("import markex cyclone", "0")]
    {
        let mut player = Player::new(&[import, "r do", "counter 3", "print -n"], "1>2 2>3");
        assert_eq!(tell(&mut player, "bang"), [first], "{import}");
    }
    assert_eq!(tell(&mut around("scale 0 10 0 100 0"), "5"), ["50"]);
    assert_eq!(tell(&mut around("cyclone/scale 0 10 0 100 0"), "5"), ["100"]);
}

#[test]
fn import_finds_abstractions_for_the_boxes_after_it() {
    let main = patch(&["double", "import kit", "r do", "double", "print -n"], "2>3 3>4");
    let double = patch(&["inlet", "* 2", "outlet"], "0>1 1>2");
    let files = [("main.pd", main.as_bytes()), ("kit/double.pd", double.as_bytes())];
    let mut player = Player::with_files(&files, &offline());
    let said = player.diagnostics();
    assert!(matches!(&said[..], [only] if only.contains("main.pd:2")), "{said:?}");
    assert_eq!(tell(&mut player, "4"), ["8"]);
}

#[test]
fn getdir_counts_subpatches_as_levels() {
    let inner =
        "#N canvas 0 0 9 9 12; #N canvas 0 0 9 9 s 0; #X obj 0 0 r do; #X obj 0 0 getdir \\$1;
        #X obj 0 0 print -n; #X connect 0 0 1 0; #X connect 1 0 2 0; #X restore 0 0 pd s;";
    for (levels, is_inner) in [(1, true), (2, false), (9, false)] {
        let main = patch(&[&format!("kit/inner {levels}")], "");
        let files = [("main.pd", main.as_bytes()), ("kit/inner.pd", inner.as_bytes())];
        let printed = tell(&mut Player::with_files(&files, &offline()), "bang");
        assert_eq!(printed[0].ends_with("kit"), is_inner, "{levels}: {printed:?}");
    }
}

#[test]
fn what_cannot_be_done_is_said() {
    for (text, message, complaint) in [
        ("counter", "state", "needs a window"),
        ("counter 3 @colour 1", "", "bad attribute `@colour 1`"),
        ("coll", "read", "no dialog"),
        ("coll", "1.5 2", "is no key"),
        ("coll", "remove 3", "no key `3`"),
        ("coll", "refer nobody", "no [coll nobody]"),
        ("seq missing.mid", "stop", "cannot find the file missing.mid"),
        ("knob", "spin", "no method for `spin`"),
        ("folder_list", "symbol *.wav", "nothing matches *.wav"),
    ] {
        let mut player = around(text);
        tell(&mut player, message);
        let said = player.diagnostics();
        assert!(said.first().is_some_and(|it| it.contains(complaint)), "{text}: {said:?}");
    }
}

#[test]
fn running_state_survives_an_edit_elsewhere() {
    for (text, before, after, expected) in [
        ("counter 2 0 2", "bang; bang; bang; bang", "bang", "0"),
        ("prepend a", "set b", "1", "b 1"),
        ("gate 3", "2", "bang", "2"),
        ("l2s", "list a b", "bang", "symbol a\\ b"),
        ("coll", "1 a; 2 b; next", "next", "symbol b"),
        ("seq", "record; 192; 5; stop", "bang", "192"),
        ("knob", "99", "bang", "99"),
    ] {
        let mut player = around(text);
        tell(&mut player, before);
        player.edit(&["r do", text, "print -n", "osc~"], "0>1 1>2");
        player.play(64);
        player.printed();
        assert_eq!(tell(&mut player, after)[0], expected, "{text}");
    }
}

#[test]
fn the_steady_state_does_not_allocate() {
    for (text, messages) in [
        ("counter 2 0 3", "bang"),
        ("prepend a", "set b c, 1 2"),
        ("l2s", "a 1"),
        ("s2l -", "symbol a-1"),
        ("drip 0.1 flush", "1 2 3"),
        ("speedlim 3", "a 1"),
        ("scale", "1 2"),
        ("getdir", "bang"),
        ("knob -discrete -ticks 5", "inc, 3"),
        (
            "coll c",
            "2 a, insert 1 b c, store x 1, merge x 2, sort -1 0, dump, next, delete 1, clear",
        ),
        ("seq", "record, 144, 60, 1, bang"),
    ] {
        let boxes = ["loadbang", "metro 1", &format!("msg {messages}"), text];
        let mut player = Player::new(&boxes, "0>1 1>2 2>3");
        player.play(16);
        let mut sound = [0.0; 4096];
        assert_eq!(allocator_calls(|| player.engine.process(&[], &mut sound)), 0, "{text}");
        assert_eq!(player.diagnostics(), [""; 0]);
    }
}
