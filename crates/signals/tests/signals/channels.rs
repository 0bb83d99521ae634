//! Wires of several channels: what is said where some are lost, and what a reload keeps.

use santoor_testkit::Player;

fn diagnostics(boxes: &[&str], wires: &str) -> Vec<String> {
    let mut player = Player::new(boxes, wires);
    player.play(4);
    player.diagnostics()
}

#[test]
fn a_box_that_drops_channels_says_how_many_it_takes() {
    for (class, taken) in [
        ("lop~ 100", 1),
        ("env~", 1),
        ("expr~ $v1", 1),
        ("snake~ in", 1),
        ("delwrite~ line 10", 1),
        ("delwrite~ line 10 2", 2),
        ("send~ bus 2", 2),
        ("throw~ sum", 2),
        ("tabwrite~ a", 1),
    ] {
        let said = diagnostics(&["sig~ 1 2 3", class, "table a", "catch~ sum 2"], "0>1");
        let is_clear =
            |it: &str| it.contains("main.pd:3") && it.contains(&format!("only {taken} of"));
        assert!(matches!(&said[..], [only] if is_clear(only)), "{class}: {said:?}");
    }
}

#[test]
fn a_box_that_takes_all_channels_says_nothing() {
    for class in [
        "*~ 2",
        "dac~",
        "snake~ out 2",
        "snapshot~",
        "print~",
        "writesf~",
        "tabread4~ a",
        "vd~ line",
    ] {
        let boxes = ["sig~ 1 2 3", class, "table a", "delwrite~ line 10"];
        assert_eq!(diagnostics(&boxes, "0>1"), [""; 0], "{class}");
    }
}

#[test]
fn a_line_keeps_its_channels_when_the_author_adds_one() {
    let boxes = |writer| ["sig~ 1 2", "sig~ 0", writer, "delread~ line 50", "snake~ out", "dac~"];
    let wires = "0>2 3>4 4>5 4.1>5.1";
    let mut player = Player::new(&boxes("delwrite~ line 100 2"), wires);
    player.play(100);
    player.edit(&boxes("delwrite~ line 100 3"), wires);
    let [left, right] = player.play(100);
    assert!(left.iter().all(|sample| (sample - 1.0).abs() < 1e-4));
    assert!(right.iter().all(|sample| (sample - 2.0).abs() < 1e-4));
}

#[test]
fn an_edit_fades_in_on_every_channel_of_a_line_and_of_the_output() {
    let boxes = |source| [source, "delwrite~ line 100 2", "delread~ line 50", "dac~ 1"];
    for wires in ["0>3", "0>1 2>3"] {
        let mut player = Player::new(&boxes("sig~ 1 1"), wires);
        player.play(100);
        player.edit(&boxes("sig~ -1 -1"), wires);
        for channel in player.play(100) {
            let steps = channel.windows(2).map(|pair| (pair[1] - pair[0]).abs());
            assert!(channel[0] > 0.9 && steps.fold(0.0, f32::max) < 0.05, "{wires}");
            assert_eq!(channel.last(), Some(&-1.0));
        }
    }
}

#[test]
fn channels_that_a_message_asked_for_outlive_reloads() {
    let boxes = ["r width", "msg channels $1", "sig~ 1 2", "send~ bus", "receive~ bus", "dac~ 1"];
    let mut player = Player::new(&boxes, "0>1 1>3 2>3 4>5");
    player.ask("width", &[2.0]);
    for _ in 0..3 {
        player.controller.reload().unwrap();
        assert_eq!(player.play(1), [[1.0; 64], [2.0; 64]]);
    }
}

#[test]
fn what_pd_0_56_does_in_another_way_is_said() {
    let said = diagnostics(&["clip~ 1 -1"], "");
    assert!(matches!(&said[..], [only] if only.contains("LOW is above HIGH")), "{said:?}");
    let boxes = ["table a", "tabreceive~ a", "loadbang", "del 2", "msg ; a rename b"];
    let said = diagnostics(&boxes, "2>3 3>4");
    assert!(matches!(&said[..], [only] if only.contains("array that was a")), "{said:?}");
}

#[test]
fn a_number_among_the_names_of_arrays_keeps_its_channel_silent() {
    let boxes =
        ["table a", "loadbang", "msg ; a const 1", "tabread~ a 0 a", "snake~ out 3", "dac~"];
    let mut player = Player::new(&boxes, "1>2 3>4 4.1>5 4.2>5.1");
    assert_eq!(player.play(1), [[0.0; 64], [1.0; 64]]);
    let said = player.diagnostics();
    assert!(matches!(&said[..], [only] if only.contains("no name of an array")), "{said:?}");
}
