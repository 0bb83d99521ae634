//! After a save, a patch sounds as if the edited version had been there all along.

use santoor_testkit::measure::{largest_step, peak};
use santoor_testkit::{Player, allocator_calls, offline};

const VOICE: &str = "[inlet] -> note = [unpack f f]
    note.1 -> [/ 100] -> [envelope~ 1 1 1 1] -> amp = [*~] -> [outlet~]
    note.0 -> [sig~] -> amp.1";

fn player(text: &str) -> Player {
    let settings = offline().with(|it| it.reports_notices = true);
    Player::with_files(
        &[("main.wire", text.as_bytes()), ("voice.wire", VOICE.as_bytes())],
        &settings,
    )
}

/// Plays `before`, makes the edit, and plays `after`. The level must be `wanted` once the edit has settled and at the
/// end, both in the edited patch and in one that had the edit from its start.
#[track_caller]
fn assert_levels(text: &str, [from, to]: [&str; 2], [before, after]: [&str; 2], wanted: [f32; 2]) {
    let edited = text.replace(from, to);
    assert_ne!(text, edited);
    for is_saved in [false, true] {
        let mut player = player(if is_saved { text } else { &edited });
        player.play(100);
        player.perform(before, 0.4);
        if is_saved {
            player.edit_wire(&edited);
            assert_eq!(allocator_calls(|| player.engine.process(&[], &mut [0.0; 128])), 0);
        }
        let levels = [player.play(24), player.perform(after, 0.4)].map(|it| *it[0].last().unwrap());
        let is_near =
            levels.iter().zip(wanted).all(|(level, wanted)| (level - wanted).abs() < 1e-4);
        assert!(is_near, "{levels:?}, not {wanted:?}; saved: {is_saved}");
        assert_eq!(player.diagnostics(), [""; 0]);
    }
}

#[track_caller]
fn assert_level(text: &str, edit: [&str; 2], before: &str, wanted: f32) {
    assert_levels(text, edit, [before, ""], [wanted; 2]);
}

const FADER: &str =
    "fader = [hsl] @max 1 @init 0.8 @receive /level -> [* 0.5] -> [glide~] -> [dac~]";

#[test]
fn an_edit_behind_a_control_gets_its_present_value() {
    for (score, level) in
        [("", 0.8), ("/level 0.4;", 0.4), ("/level 0;", 0.0), ("/level 0.8;", 0.8)]
    {
        assert_level(FADER, ["* 0.5", "* 0.25"], score, level / 4.0);
        assert_level(FADER, ["[* 0.5]", "[expr $f1 * 2] -> [t a] -> [change]"], score, level * 2.0);
        assert_level(FADER, ["[glide~]", "{$1 20} -> [line~]"], score, level / 2.0);
        assert_level(FADER, ["[glide~]", "{$1 20} -> [line] -> [sig~]"], score, level / 2.0);
        assert_level(FADER, ["[glide~]", "[glide~ 10]"], score, level / 2.0);
        assert_level(FADER, ["[dac~]", "[dac~]\nfader -> [glide~] -> [dac~]"], score, level * 1.5);
        assert_level(
            FADER,
            ["-> [glide~]", "-> [s gain]\n[r gain] -> [glide~]"],
            score,
            level / 2.0,
        );
        assert_level(
            FADER,
            ["[dac~]", "[dac~]\n[r /level] -> [* 0] -> [sig~] -> [dac~]"],
            score,
            level / 2.0,
        );
    }
}

#[test]
fn a_first_value_counts_only_until_its_control_is_moved() {
    for (score, level) in [("", 0.1), ("/level 0.4;", 0.2), ("/level 0.8;", 0.4)] {
        assert_level(FADER, ["@init 0.8", "@init 0.2"], score, level);
    }
}

#[test]
fn a_new_path_from_a_fader_that_is_down_makes_no_sound_at_all() {
    let mut player = player(FADER);
    player.perform("/level 0;", 0.2);
    player.edit_wire(&format!("{FADER}\nfader -> [envelope~ 5 50 1] -> [dac~]\nfader -> [select 0].1\nfader -> [t b] -> [f 0]"));
    assert_eq!(peak(&player.play(100)[0]), 0.0);
}

#[test]
fn what_came_from_outside_is_sent_through_an_edit() {
    let pair = "[r /pair] -> both = [unpack f f] -> sum = [+] -> [sig~] -> [dac~]\nboth.1 -> sum.1";
    assert_level(pair, ["[+]", "[*]"], "/pair 2 3;", 6.0);
    assert_level(pair, ["both =", "{$2 1} -> both ="], "/pair 2 3;", 4.0);
    assert_level(pair, ["-> sum.1", "-> [* 2] -> sum.1"], "/pair 2 3;", 8.0);
    let routed = "[r synth] -> it = [route a b]\nit.a -> [* 2] -> [sig~] -> [dac~]\nit.b -> [* 10] -> [sig~] -> [dac~]";
    assert_level(routed, ["* 2", "* 3"], "/synth/a 1; 10 /synth/b 2;", 23.0);
    assert_level(routed, ["route a b", "route b a"], "/synth/a 1; 10 /synth/b 2;", 22.0);
    let named = "[r /set] -> {; gain $1}\n[r gain] -> [sig~] -> [dac~]";
    assert_level(named, ["{; gain $1}", "[+ 1] -> {; gain $1}"], "/set 2;", 3.0);
    assert_level(named, ["[sig~]", "[* 4] -> [sig~]"], "/set 2;", 8.0);
}

#[test]
fn a_name_gets_its_last_value_though_nothing_received_it_for_a_while() {
    let text = "[loadbang] -> {1} -> out = [sig~] -> [dac~]\n[r /gain] -> out";
    let mut player = player(text);
    player.ask("/gain", &[0.25]);
    for (edited, level) in [(text.replace("[r /gain] -> out", ""), 1.0), (text.into(), 0.25)] {
        player.edit_wire(&edited);
        assert_eq!(player.play(30)[0].last(), Some(&level));
    }
}

#[test]
fn a_later_message_to_the_same_inlet_stays() {
    let two = "[r /a] -> [* 2] -> out = [line~] -> [dac~]\n[r /b] -> out";
    assert_level(two, ["* 2", "* 3"], "/a 1; 10 /b 5;", 5.0);
    assert_level(two, ["* 2", "* 3"], "/b 5; 10 /a 1;", 3.0);
    let gate = "[r /on] -> go = [t b b] -> {1 5} -> out = [vline~] -> [dac~]\ngo.1 -> [delay 50] -> {0 5} -> out";
    assert_level(gate, ["{1 5}", "{0.5 5}"], "/on;", 0.0);
    let late = "[r /x] -> gate = [spigot] -> [* 2] -> [sig~] -> [dac~]\n[r /open] -> gate.1";
    assert_level(late, ["[r /x]", "[r /x] -> [+ 1]"], "/x 1; 10 /open 1;", 0.0);
}

#[test]
fn an_edited_constant_is_combined_with_what_has_been_played() {
    let packed = "[r /x] -> both = [pack f f] -> [expr $f1 * $f2] -> [sig~] -> [dac~]\n[loadbang] -> {2} -> both.1";
    assert_levels(packed, ["{2}", "{5}"], ["/x 3;", "/x 4;"], [15.0, 20.0]);
    let envelope = "[r /gate] -> [envelope~ 5 50 0.5 10] -> [dac~]";
    assert_levels(envelope, ["0.5", "0.25"], ["/gate 1;", "/gate 0;"], [0.25, 0.0]);
    assert_levels(envelope, ["0.5", "0.25"], ["/gate 1; 100 /gate 0;", "/gate 1;"], [0.0, 0.25]);
}

#[test]
fn a_cut_wire_takes_its_value_with_it() {
    let text = "[r /x] -> half = [* 0.5] -> out = [sig~ 7] -> [dac~]";
    assert_level(text, ["] -> out", "]\nout"], "/x 4;", 7.0);
    assert_level(text, ["] -> half", "]\nhalf"], "/x 4;", 7.0);
    let two = format!("{text}\n[r /y]");
    assert_level(&two, ["[r /x] ->", "[r /x]\n[r /y] -> [+ 0] ->"], "/y 2; 10 /x 4;", 1.0);
}

#[test]
fn no_event_is_fired_again() {
    let counter = "[r /go] -> count = [f] -> [+ 1] -> count.1\ncount -> [sig~] -> [dac~]";
    assert_levels(
        counter,
        ["[r /go]", "[r /go] -> [t b]"],
        ["/go; 1 /go; 1 /go;", "/go;"],
        [2.0, 3.0],
    );
    let mut player = player(
        "[r /go] -> [* 2] -> out = [t f b] -> [s /out]\nout.1 -> [delay 10] -> [print]\nout -> [noteout]",
    );
    player.perform("/go 1;", 0.1);
    assert_eq!((player.sent().len(), player.printed().len()), (2, 1));
    player.edit_wire("[r /go] -> [* 3] -> out = [t f b] -> [s /out]\nout.1 -> [delay 10] -> [print]\nout -> [noteout]");
    player.play(100);
    assert_eq!((player.sent(), player.printed()), (vec![], vec![]));
}

#[test]
fn a_trigger_that_is_sent_again_is_followed_by_its_delayed_end() {
    let gate = "go = [t b b] -> {1 5} -> out = [line~] -> [dac~]\ngo.1 -> [delay 50] -> {0 5} -> out\n\
        go.1 -> [delay 20] -> {0.5 5} -> out";
    let steps = format!("step = [r /step] -> [select 0] -> {gate}");
    assert_levels(
        &steps,
        ["select 0", "select 1"],
        ["/step 0; 100 /step 1;", "/step 1;"],
        [0.0; 2],
    );
    assert_level("hit = [r /hit]", ["[r /hit]", &format!("[r /hit] -> {gate}")], "/hit;", 0.0);
    assert_level(
        "go = [tgl] @init 1 @receive /on",
        ["go = [tgl] @init 1 @receive /on", &format!("[tgl] @init 1 @receive /on -> {gate}")],
        "/on 0;",
        0.0,
    );
}

#[test]
fn the_first_tick_of_the_silent_loadbang_is_not_heard() {
    let text = "[loadbang] -> [metro 100] -> count = [f] -> [+ 1] -> count.1\nfirst = [select 0]\ncount -> first";
    for voice in ["{1 5, 0 100 5} -> [vline~]", "{60} -> note = [makenote 1 100]\nnote.1 -> [sig~]"]
    {
        let mut player = player(text);
        player.play(200);
        player.edit_wire(&format!("{text} -> {voice} -> [dac~]"));
        assert_eq!(peak(&player.play(200)[0]), 0.0, "{voice}");
    }
}

#[test]
fn a_first_value_that_comes_late_does_not_replace_a_played_one() {
    let text = "[loadbang] -> {; /gain 1}\n[r /gain] -> [sig~] -> [dac~]";
    assert_level(text, ["[sig~]", "[pipe 10] -> [sig~]"], "/gain 0.25;", 0.25);
    assert_level(text, ["[loadbang]", "[loadbang] -> [delay 10]"], "/gain 0.25;", 0.25);
}

#[test]
fn an_edit_is_heard_through_a_bang_that_came_later() {
    let text = "[r /x] -> [* 2] -> both = [*] -> [sig~] -> [dac~]\n[r /y] -> order = [t b f] -> both\norder.1 -> both.1";
    assert_level(text, ["* 2", "* 3"], "/x 5; 10 /y 7;", 105.0);
}

#[test]
fn what_was_appended_stays_and_a_toggle_records_nothing() {
    let text = "[r /set] -> store = [list store].1\n[r /do] -> store -> [print]\ngo = [tgl] @receive /on\n\
        array take 2 = 5 6\n[r /ask] -> [array get take] -> [print]";
    let mut player = player(text);
    player.perform("/set 1; 5 /do append 2; /on 1;", 0.1);
    player.edit_wire(
        &(text.replace("[r /set]", "[r /set] -> [list]") + "\ngo -> [t b] -> [tabwrite~ take]"),
    );
    assert_eq!(
        [player.ask("/do", &[]), player.ask("/ask", &[])].concat(),
        ["print: 1 2", "print: 5 6"]
    );
}

#[test]
fn a_metronome_runs_if_its_toggle_is_on() {
    let text = "go = [tgl] @init 1 @receive /go -> [metro 20] -> [s /a]";
    let edits = [
        text.replace("20", "30"),
        format!("{text}\ngo -> [metro 30] -> [s /b]").replace("[s /a]", "[f]"),
    ];
    for (edited, (score, ticks)) in edits
        .iter()
        .flat_map(|it| [("/go 0;", 0), ("/go 0; 5 /go 1;", 10), ("", 10)].map(|case| (it, case)))
    {
        let mut player = player(text);
        player.perform(score, 0.1);
        player.edit_wire(edited);
        player.play(50);
        player.sent();
        player.play(225);
        assert_eq!(player.sent().len(), ticks, "{score} {edited}");
    }
}

const POLY: &str =
    "[r /note] -> shift = [unpack f f] -> [+ 0] -> slots = [poly 4 1] -> note = [pack f f f]
    note -> [clone -s 1 voice 4] -> [dac~]
    shift.1 -> slots.1
    slots.1 -> note.1
    slots.2 -> note.2";
const CHORD: [&str; 2] =
    ["/note 1 100; /note 2 100; /note 4 100;", "/note 1 0; /note 2 0; /note 4 0;"];

#[test]
fn held_notes_end_when_they_are_released() {
    for (from, to, held) in [
        ("poly 4", "poly 2", 7.0),
        ("4", "2", 3.0),
        ("4", "8", 7.0),
        ("[+ 0]", "[+ 12]", 7.0),
        ("note -> [clone", "note -> [t l] -> [clone", 7.0),
        ("[+ 0]", "[+ 0] -> [moses 2]", 0.0),
        ("-s 1 voice 4", "voice 5", 0.0),
        ("note -> [clone", "[clone", 0.0),
        ("[r /note] -> ", "[r /note]\n", 0.0),
        (
            "slots = [poly 4 1]",
            "slots = [t f f f]\nslots.1 -> [f].1\nnote.0 -> [t l]\n[inlet] ",
            0.0,
        ),
    ] {
        let mut player = player(POLY);
        player.perform(CHORD[0], 0.1);
        let edited = POLY.replace(from, to);
        player.edit_wire(&if to.contains("[t f f f]") {
            edited.replace("shift.1 -> slots.1", "")
        } else {
            edited
        });
        let levels =
            [player.play(100), player.perform(CHORD[1], 0.1)].map(|it| *it[0].last().unwrap());
        assert_eq!(levels, [held, 0.0], "{from} to {to}");
        assert_eq!(player.diagnostics(), [""; 0], "{from} to {to}");
    }
}

#[test]
fn boxes_keep_their_state_in_and_out_of_a_subpatch() {
    let flat = "[r /go] -> count = [f] -> [+ 1] -> count.1\ncount -> [sig~] -> mix = [+~] -> [dac~]\n[phasor~ 0.25] -> mix.1";
    let nested = "[r /go] -> inner -> [dac~]\nsub inner\n[inlet] -> count = [f] -> [+ 1] -> count.1\n\
        count -> [sig~] -> mix = [+~] -> [outlet~]\n[phasor~ 0.25] -> mix.1\nend";
    let [mut edited, mut untouched] = [flat; 2].map(player);
    for text in [nested, flat, nested] {
        edited.edit_wire(text);
        let [ends, expected] = [&mut edited, &mut untouched]
            .map(|it| *it.perform("/go; 1 /go;", 0.2)[0].last().unwrap());
        assert_eq!(ends, expected);
    }
}

#[test]
fn arrays_keep_what_was_recorded_when_they_are_resized() {
    let text = "array take 4\n[r /ask] -> [array get take] -> [print]";
    let mut player = player(text);
    player.ask("take", &[0.0, 1.0, 2.0, 3.0, 4.0]);
    for (size, points) in [("6", "1 2 3 4 0 0"), ("3", "1 2 3"), ("2 = 7 8", "7 8")] {
        player.edit_wire(&text.replace('4', size));
        assert_eq!(player.ask("/ask", &[]), [format!("print: {points}")]);
    }
    assert!(player.notices()[2].contains("lost the state of"));
}

#[test]
fn boxes_that_messages_made_fade_and_are_named_as_lost() {
    let text = "sub made\nend\n[r /make] -> {; pd-made obj 0 0 sig~ 1; pd-made obj 0 9 dac~; pd-made connect 0 0 1 0; pd dsp 0; pd dsp 1}";
    let mut player = player(text);
    let mut sound = player.perform("/make;", 0.2)[0].split_off(4800);
    player.edit_wire(text);
    sound.append(&mut player.play(30)[0]);
    assert!(sound[0] == 1.0 && sound.last() == Some(&0.0) && largest_step(&sound) < 0.01);
    assert_eq!(
        player.notices(),
        ["main.wire: reloaded: lost the state of the boxes that messages made"]
    );
}

#[test]
fn a_reload_says_what_changed_and_prints_only_what_is_new() {
    let text = "[loadbang] -> {ready} -> [print]\nfader = [hsl] @init 5 @receive /x -> [print level]\nfader -> tone = [osc~ 1] -> [dac~]";
    let mut player = player(text);
    assert_eq!(player.ask("/x", &[9.0]).len(), 3);
    let steps = [
        (text.to_owned(), "no box or wire has changed", vec![]),
        (
            text.replace("@init 5", "@init 6"),
            "changed [hsl /x]; kept the running value of [hsl /x]",
            vec![],
        ),
        (
            text.replace("{ready}", "{steady}").replace("[osc~ 1]", "[saw~]"),
            "{ready} to {steady}; added [saw~]; removed [osc~ 1]",
            vec!["print: steady"],
        ),
        (
            text.replace("{ready}", "{steady}").replace("[osc~ 1] -> ", "[saw~]\n"),
            "changed wires",
            vec![],
        ),
    ];
    for (edited, said, printed) in steps {
        player.edit_wire(&edited);
        player.play(1);
        let notices = player.notices();
        assert!(
            notices.len() == 1
                && notices[0].starts_with("main.wire: reloaded: ")
                && notices[0].contains(said),
            "{notices:?}"
        );
        assert_eq!(player.printed(), printed);
    }
}
