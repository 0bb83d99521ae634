//! Bytes in and out of each class.

use santoor_patch::atom::value::Value;
use santoor_testkit::Player;

fn ask(player: &mut Player, receiver: &str, numbers: &[f64]) -> String {
    player
        .controller
        .send(receiver, &Vec::from_iter(numbers.iter().map(|&x| Value::from(x))))
        .unwrap();
    player.play(1);
    player.printed().join(", ")
}

/// What a box gives for these bytes, with its outlets lettered from the left.
fn outputs_for(text: &str, outlets: usize, port: u8, bytes: &[u8]) -> String {
    let wires = ["0>1", "0.1>2", "0.2>3"][..outlets].join(" ");
    let mut player = Player::new(&[text, "print a", "print b", "print c"], &wires);
    assert_eq!(player.diagnostics(), [""; 0]);
    let numbers = Vec::from_iter([&[port], bytes].concat().into_iter().map(f64::from));
    ask(&mut player, "/santoor/midi", &numbers)
}

#[test]
fn each_input_gives_its_messages_from_right_to_left() {
    for (text, outlets, port, bytes, expected) in [
        ("notein", 3, 1, &[0x92, 60, 100][..], "c: 3, b: 100, a: 60"),
        ("notein", 3, 2, &[0x80, 60, 64], "c: 17, b: 0, a: 60"),
        ("notein 2", 2, 1, &[0x90, 1, 1, 0x91, 60, 9, 61, 0], "b: 9, a: 60, b: 0, a: 61"),
        ("notein", 1, 1, &[0x90, 60, 0xF8, 100, 0xF6, 61, 100], "a: 60"),
        ("notein", 1, 1, &[0x90, 59, 0x90, 60, 100], "a: 60"),
        ("ctlin", 3, 1, &[0xB0, 7, 99], "c: 1, b: 7, a: 99"),
        ("ctlin 0", 2, 1, &[0xB1, 7, 99, 0, 5], "b: 2, a: 5"),
        ("ctlin 7 17", 1, 2, &[0xB1, 7, 1, 0xB0, 7, 2], "a: 2"),
        ("ctlin -1 2", 2, 1, &[0xB0, 7, 1, 0xB1, 8, 2], "b: 8, a: 2"),
        ("pgmin", 2, 1, &[0xCF, 0, 127], "b: 16, a: 1, b: 16, a: 128"),
        ("bendin", 2, 1, &[0xE0, 1, 64], "b: 1, a: 8193"),
        ("touchin 1", 1, 1, &[0xD0, 33], "a: 33"),
        ("polytouchin", 3, 1, &[0xA0, 60, 33], "c: 1, b: 60, a: 33"),
        ("midiin", 2, 3, &[0xC0, 0xF8, 5], "b: 3, a: 192, b: 3, a: 5"),
        ("sysexin", 1, 1, &[0xC0, 5, 0xF0, 1, 0xFE, 2, 0xF7, 3], "a: 240, a: 1, a: 2, a: 247"),
        ("midirealtimein", 2, 1, &[0xC0, 0xFA, 5], "b: 0, a: 250"),
        ("r #songposin", 1, 1, &[0xF2, 1, 2, 3, 4], "a: 257 0"),
    ] {
        assert_eq!(outputs_for(text, outlets, port, bytes), expected, "[{text}] of {bytes:?}");
    }
}

#[test]
fn each_output_sends_bytes_in_range_to_the_port_of_its_channel() {
    for (text, numbers, expected) in [
        ("noteout", &[60.9, 100.0][..], "1 144 60 100"),
        ("noteout 0", &[200.0, -5.0], "1 144 127 0"),
        ("noteout 3", &[60.0, 1.0, 18.0], "2 145 60 1"),
        ("ctlout 3 38", &[64.0], "3 181 3 64"),
        ("pgmout", &[1.0], "1 192 0"),
        ("pgmout 16", &[500.0], "1 207 127"),
        ("bendout", &[-0.5], "1 224 0 64"),
        ("bendout", &[9000.0], "1 224 127 127"),
        ("bendout", &[-8191.0], "1 224 1 0"),
        ("touchout 2", &[9.0], "1 209 9"),
        ("polytouchout", &[9.0, 60.0], "1 160 60 9"),
        ("midiout", &[248.0], "1 248"),
        ("midiout 2", &[192.0, 5.0], "2 192, 2 5"),
    ] {
        let mut player = Player::new(&["r in", text, "r /santoor/midiout", "print -n"], "0>1 2>3");
        assert_eq!(ask(&mut player, "in", numbers), expected, "[{text}]");
    }
}

#[test]
fn bad_ports_and_bytes_are_refused_whole() {
    for numbers in
        [[0.0, 248.0, 248.0], [17.0, 248.0, 248.0], [1.0, 248.0, 256.0], [1.0, 248.0, 0.5]]
    {
        let mut player = Player::new(&["midirealtimein", "print"], "0>1");
        assert_eq!(ask(&mut player, "/santoor/midi", &numbers), "");
        assert!(player.diagnostics()[0].contains("a port from 1 to 16"));
    }
}
