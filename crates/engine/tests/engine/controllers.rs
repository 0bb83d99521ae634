//! MIDI controllers on parameters: how they answer, and how long they last.

use crate::presets::{Host, assert_says, folder, read, write};
use santoor_engine::Settings;
use santoor_testkit::allocator_calls;
use tempfile::TempDir;

const PATCH: &str = "[hsl] @max 127 @receive a -> [print a]
[hsl] @min 100 @max 10000 @log @receive cutoff -> [print cutoff]\n[tgl] @receive mute -> [print mute]
[hradio] @count 4 @receive mode -> [print mode]\n[floatatom] @receive open -> [print open]";
const NOTHING: [&str; 0] = [];

fn learned(words: &str) -> (TempDir, Host) {
    let folder = folder(&[("main.wire", PATCH)]);
    let mut host = Host::new(&folder, "main.wire");
    host.send(&format!("/santoor/learn {words}"));
    (folder, host)
}

/// Pairs of a controller and its value, on channel 1.
fn turn(host: &mut Host, bytes: &str) -> Vec<String> {
    host.ask(&format!("/santoor/midi 1 176 {bytes}"))
}

#[test]
fn a_controller_has_a_range_and_a_curve() {
    let (_folder, mut host) = learned("a range 10 0");
    assert_eq!(turn(&mut host, "7 0 7 127"), ["a: 10", "a: 0"]);
    host.send("/santoor/learn a 7 1 range 0 16129 curve 2");
    assert_eq!(turn(&mut host, "7 10"), ["a: 100"]);
    host.send("/santoor/learn cutoff 8 1 range 200 400; /santoor/learn mute 9 1 range 1 0");
    assert_eq!(turn(&mut host, "8 0 8 64 9 127"), ["cutoff: 200", "cutoff: 283.616", "mute: 0"]);
    assert_says(host.ask("/santoor/learn a 7 1 soft"), &["`pickup`"]);
    assert_says(host.ask("/santoor/learn a 300"), &["from 0 to 127"]);
}

#[test]
fn a_knob_picks_a_value_up_when_it_gets_there() {
    let (_folder, mut host) = learned("a 7 1 pickup; /a 60");
    assert_eq!(turn(&mut host, "7 10 7 50 7 70 7 5"), ["a: 60", "a: 70", "a: 5"]);
    host.ask("/a 100");
    assert_eq!(turn(&mut host, "7 6 7 90 7 100 7 20"), ["a: 100", "a: 20"]);
    host.ask("/a 500");
    assert_eq!(turn(&mut host, "7 100 7 127"), ["a: 127"]);
}

#[test]
fn an_encoder_steps_from_where_the_control_is() {
    for (encoding, up, down) in
        [("", 3, 127), ("offset", 67, 63), ("sign", 3, 65), ("sign-up", 67, 1)]
    {
        let (_folder, mut host) = learned(&format!("a 7 1 relative {encoding}; /a 125"));
        assert_eq!(turn(&mut host, &format!("7 {up} 7 {down}")), ["a: 125", "a: 127", "a: 126"]);
    }
    let (_folder, mut host) = learned("mode 1 1 relative; /santoor/learn open 2 1 relative");
    assert_eq!(turn(&mut host, "1 1 1 9 2 127"), ["mode: 1", "mode: 3", "open: -1"]);
    host.send("/santoor/learn cutoff 3 1 relative steps 4");
    assert_eq!(turn(&mut host, "3 2"), ["cutoff: 1000"]);
}

#[test]
fn two_controllers_make_14_bits() {
    let (_folder, mut host) = learned("a 14bit range 0 16383");
    assert_eq!(turn(&mut host, "39 5 7 64 39 1 39 2"), ["a: 8192", "a: 8193", "a: 8194"]);
    host.send("/santoor/learn a 7 17 14bit range 0 16383 feedback");
    assert_eq!(host.ask(""), ["midi 2 176 7 64", "midi 2 176 39 2"]);
}

#[test]
fn an_encoder_with_a_light_loses_no_step() {
    let (_folder, mut host) = learned("a 7 1 relative feedback");
    host.ask("");
    for value in 1..4 {
        assert_eq!(turn(&mut host, "7 1")[0], format!("a: {value}"));
    }
}

#[test]
fn a_fader_is_sent_what_others_set_and_its_echo_moves_nothing() {
    let (_folder, mut host) = learned("a 7 1 feedback");
    assert_eq!(host.ask(""), ["midi 1 176 7 0"]);
    assert_eq!(turn(&mut host, "7 30"), ["a: 30"]);
    assert_eq!(host.ask("/a 99.7"), ["a: 99.7", "midi 1 176 7 100"]);
    assert_eq!(turn(&mut host, "7 100"), NOTHING);
    assert_eq!(turn(&mut host, "7 100"), ["a: 100"]);

    host.ask("/santoor/learn mute 8 1 feedback 3; /santoor/learn a 7 1 relative feedback");
    assert_eq!(turn(&mut host, "8 127"), ["mute: 1", "midi 3 176 8 127"]);
    assert_eq!(turn(&mut host, "7 1"), ["a: 101", "midi 1 176 7 101"]);
    assert_eq!(turn(&mut host, "7 101"), NOTHING);
    host.controller.reload().unwrap();
    assert!(host.ask("/a 5").contains(&"midi 1 176 7 5".into()));
    host.send("/santoor/learn cutoff pickup feedback; /santoor/midi 1 176 9 0 9 5 7 1; /santoor/unlearn a");
    assert_eq!(allocator_calls(|| host.engine.process(&[], &mut [0.0; 4096])), 0);
}

#[test]
fn a_preset_leaves_learned_controllers_alone() {
    let (folder, mut host) = learned("a 7 1 curve 2");
    write(&folder, "presets/p.preset", "preset 1; learn a 1 1; learn mute 7 1; learn mode 2 1;");
    write(&folder, "presets/q.preset", "preset 2; learn mode 3 1 range 3 0;");
    assert_says(
        host.ask("/santoor/preset/load p"),
        &["`learn a 1 1` is left", "`learn mute 7 1` is left"],
    );
    assert_eq!(turn(&mut host, "1 127 7 127 2 127"), ["a: 127", "mode: 3"]);
    assert_eq!(
        host.ask("/santoor/preset/load q; /santoor/preset/save r; /santoor/preset/load r").len(),
        5
    );
    assert_eq!(turn(&mut host, "2 127 3 127"), ["mode: 0"]);
    assert!(
        read(&folder, "presets/r.preset")
            .ends_with("learn a 7 1 curve 2;\nlearn mode 3 1 range 3 0;\n")
    );
}

#[test]
fn learned_controllers_outlast_edits_and_the_program() {
    let patch = format!("{PATCH}\n[loadbang] -> {{a 1 1, mode 2 1}} -> [s /santoor/learn]");
    let folder = folder(&[("main.wire", &patch), ("other.wire", PATCH)]);
    let settings = Settings::default().with(|it| it.reports_notices = true);
    let start = |patch: &str| Host::with(folder.path().join(patch), &settings);
    let mut host = start("main.wire");
    host.send("/santoor/learn mute 9 1; /santoor/unlearn /mute; /santoor/learn a range 0 2; /santoor/midi 1 177 7 0");
    host.wait_for("`a` follows controller 7 on channel 2");
    let stored = "preset 2;\npatch main;\nlearn a 7 2 range 0 2;\n";
    assert_eq!(read(&folder, "presets/main.controllers"), stored);

    let all = "/santoor/midi 1 176 1 5 9 127 177 7 127 176 3 127; /open 1";
    write(&folder, "main.wire", &patch.replace("mode 2", "mode 3"));
    host.controller.reload().unwrap();
    host.send("/open 0");
    host.wait_for("open: 0");
    for mut host in [host, start("main.wire")] {
        host.send(all);
        assert_eq!(host.wait_for("open"), ["a: 2", "mode: 3", "open: 1"]);
    }
    assert_eq!(read(&folder, "presets/main.controllers"), stored);
    let mut other = start("other.wire");
    other.send(all);
    assert_eq!(other.wait_for("open"), ["open: 1"]);
}
