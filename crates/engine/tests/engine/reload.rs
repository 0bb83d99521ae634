//! Edits to a playing patch, made through the library's own calls.

use santoor_testkit::{Player, assert_same_sound, offline, patch};

const FADE_BLOCKS: usize = 15;

#[test]
fn phases_ramps_filters_and_echoes_carry_on_though_every_index_moves() {
    let boxes = [
        "loadbang",
        "metro 31",
        "msg 1 3, 0 20 3",
        "vline~",
        "osc~ 441",
        "*~",
        "lop~ 900",
        "delwrite~ $0-echo 50",
        "delread~ $0-echo 45",
        "dac~",
    ];
    let wires = "0>1 1>2 2>3 4>5 3>5.1 5>6 6>7 8>9 6>9.1";
    let (mut edited, mut untouched) = (Player::new(&boxes, wires), Player::new(&boxes, wires));
    assert_eq!(edited.play(53), untouched.play(53));
    edited.edit(
        &[&["osc~ 441", "lop~ 900"], &boxes[..]].concat(),
        "0>1 2>3 3>4 4>5 6>7 5>7.1 7>8 8>9 10>11 8>11.1",
    );
    let (sound, expected) = (edited.play(100).concat(), untouched.play(100).concat());
    assert!(expected[..1000].iter().any(|sample| sample.abs() > 0.01));
    assert_eq!(sound, expected);
}

#[test]
fn an_edited_frequency_takes_effect_without_a_jump_in_phase() {
    let mut player = Player::new(&["phasor~ 3", "dac~"], "0>1");
    player.play(10);
    player.edit(&["phasor~ 6", "dac~"], "0>1");
    player.play(FADE_BLOCKS);
    let expected: Vec<_> =
        (960..1024).map(|frame| (640.0 * 3.0 + frame as f32 * 6.0) / 48_000.0).collect();
    assert_same_sound(&player.play(1)[0], &expected, "the ramp");
}

#[test]
fn a_number_that_has_been_played_stays_and_any_other_takes_the_edit() {
    let boxes = |first, second| ["r a", first, "r b", second, "dac~"];
    let mut player = Player::new(&boxes("sig~ 1", "sig~ 2"), "0>1 2>3 1>4 3>4.1");
    player.ask("a", &[10.0]);
    player.edit(&boxes("sig~ 4", "sig~ 3"), "0>1 2>3 1>4 3>4.1");
    player.play(FADE_BLOCKS);
    assert_eq!(player.play(1).map(|channel| channel[0]), [10.0, 3.0]);
}

#[test]
fn counters_and_pending_clocks_go_on_and_a_new_clock_counts_from_the_edit() {
    let counter = ["loadbang", "metro 100", "f", "+ 1", "print count"];
    let mut player = Player::new(&counter, "0>1 1>2 2>3 3>2.1 2>4");
    player.play(180);
    assert_eq!(player.printed(), ["count: 0", "count: 1", "count: 2"]);
    player.edit(
        &[&counter[..], &["delay 80", "print new"]].concat(),
        "0>1 1>2 2>3 3>2.1 2>4 0>5 5>6",
    );
    assert_eq!(player.printed(), [""; 0], "the new version's loadbang");
    player.play(44);
    assert_eq!(player.printed(), [""; 0]);
    player.play(31);
    assert_eq!(player.printed(), ["count: 3", "new: bang"]);
}

#[test]
fn arrays_and_symbols_made_while_playing_survive() {
    let boxes =
        ["table t 2", "r ask", "array get t", "print", "r name", "makefilename take-%d", "symbol"];
    let wires = "1>2 2>3 4>5 5>6.1 1>6 6>3";
    let mut player = Player::new(&boxes, wires);
    player.ask("t", &[0.0, 5.0, 6.0]);
    player.ask("name", &[7.0]);
    player.edit(&[&boxes[..], &["f"]].concat(), wires);
    assert_eq!(player.ask("ask", &[]), ["print: 5 6", "print: symbol take-7"]);
}

#[test]
fn voices_keep_their_state_and_dollar_zero_when_their_abstraction_is_edited() {
    let voice = |extra: &[&str]| {
        let boxes = ["inlet", "f", "r ask", "pack f $0 $1", "print"];
        patch(&[&boxes, extra].concat(), "0>1.1 2>1 1>3 3>4")
    };
    let main = patch(&["r store", "clone voice 2"], "0>1");
    let mut player = Player::with_files(
        &[("main.pd", main.as_bytes()), ("voice.pd", voice(&[]).as_bytes())],
        &offline(),
    );
    player.ask("store", &[1.0, 9.0]);
    let before = player.ask("ask", &[]);
    assert_eq!(before, ["print: 9 1005 1", "print: 0 1004 0"]);
    player.save("voice.pd", &voice(&["f 3"]));
    player.save("other.pd", &patch(&[], ""));
    player.edit(&["other", "r store", "clone voice 2"], "1>2");
    assert_eq!(player.ask("ask", &[]), before);
}

#[test]
fn a_broken_edit_is_refused_and_the_old_patch_plays_on() {
    let mut player = Player::new(&["sig~ 0.5", "dac~", "already-unknown"], "0>1");
    for (text, cause) in
        [("#N canvas 0 0 1 1 12;\n#X obj", "cut off"), (&patch(&["sgi~", "dac~"], ""), "sgi~")]
    {
        player.save("main.pd", text);
        let error = player.controller.reload().unwrap_err();
        assert!(error.line == Some(2) && error.message.contains(cause), "{error}");
        assert_eq!(player.play(1)[0][0], 0.5);
    }
    player.edit(&["sig~ 0.25", "dac~", "already-unknown"], "0>1");
    player.play(FADE_BLOCKS);
    assert_eq!(player.play(1)[0][0], 0.25);
}

#[test]
fn the_swap_neither_allocates_nor_frees_on_the_audio_thread() {
    let boxes =
        ["loadbang", "metro 1", "f", "noise~", "delwrite~ d 100", "vd~ d", "dac~", "table t 1000"];
    let mut player = Player::new(&boxes, "0>1 1>2 3>4 5>6");
    let mut frames = [0.0; 256];
    for round in 0..20 {
        let mut boxes = boxes;
        boxes[4] = ["delwrite~ d 100", "delwrite~ d 100", "delwrite~ d 50"][round % 3];
        player.edit(&boxes, "0>1 1>2 3>4 5>6");
        assert_eq!(santoor_testkit::allocator_calls(|| player.engine.process(&[], &mut frames)), 0);
    }
    assert!(frames.iter().any(|sample| *sample != 0.0));
}

#[test]
fn names_that_were_set_by_message_survive_more_than_one_reload() {
    let boxes = [
        "r rename",
        "msg receive late",
        "hsl",
        "print slider",
        "symbol shared",
        "value",
        "r ask",
        "value shared",
        "print value",
        "msg ; t rename u",
        "table t 1",
        "array get u",
        "print array",
    ];
    let wires = "0>1 1>2 2>3 0>4 4>5.1 6>7 7>8 0>9 6>11 11>12 6>5 5>8";
    let mut player = Player::new(&boxes, wires);
    player.ask("rename", &[]);
    player.ask("shared", &[4.0]);
    player.ask("u", &[0.0, 9.0]);
    for _ in 0..2 {
        player.edit(&boxes, wires);
        assert_eq!(player.ask("late", &[3.0]), ["slider: 3"]);
        assert_eq!(player.ask("ask", &[]), ["value: 4", "array: 9", "value: 4"]);
    }
}

#[test]
fn a_name_keeps_its_value_when_another_box_comes_to_hold_it() {
    let mut player = Player::new(&["r ask", "value v", "print", "r set", "value v"], "0>1 1>2 3>4");
    player.ask("set", &[5.0]);
    player.edit(&["value v", "r set", "r ask", "value v", "print"], "1>0 2>3 3>4");
    assert_eq!(player.ask("ask", &[]), ["print: 5"]);
}

#[test]
fn a_reload_writes_no_file_and_sends_nothing_out() {
    let orders = "msg ; t write array.txt; x write text.txt; /hello 1; \
        sf write sound.wav t; sf write -ascii numbers.txt t; rec open take.wav, start, stop";
    let boxes = [
        "loadbang",
        orders,
        "table t 4",
        "text define x",
        "r sf",
        "soundfiler",
        "r rec",
        "writesf~",
        "msg 60",
        "noteout",
    ];
    let wires = "0>1 4>5 6>7 0>8 8>9";
    let mut player = Player::new(&boxes, wires);
    let sent = |player: &mut Player| {
        player.play(1);
        let reports = std::iter::from_fn(|| player.controller.poll());
        reports.filter(|report| matches!(report, santoor_runtime::report::Report::Sent(_))).count()
    };
    assert_eq!(sent(&mut player), 2);
    let files = ["array.txt", "text.txt", "sound.wav", "numbers.txt", "take.wav"];
    files.iter().for_each(|name| std::fs::remove_file(player.folder.path().join(name)).unwrap());
    player.edit(&boxes, wires);
    assert_eq!(sent(&mut player), 0);
    assert_eq!(player.folder.path().read_dir().unwrap().count(), 1);
}

#[test]
fn a_held_note_keeps_its_voice_when_the_author_adds_voices() {
    let boxes = |poly| ["r note", poly, "sig~", "dac~"];
    let mut player = Player::new(&boxes("poly 2"), "0>1 1>2 2>3");
    player.ask("note", &[60.0, 100.0]);
    player.ask("note", &[64.0, 100.0]);
    player.edit(&boxes("poly 4"), "0>1 1>2 2>3");
    player.play(30);
    player.ask("note", &[60.0, 0.0]);
    assert_eq!(player.play(1)[0], [1.0; 64]);
}
