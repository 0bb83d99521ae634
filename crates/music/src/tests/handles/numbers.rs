//! IDs with many digits, and banks whose names are numbers.

use super::support::{game, perform, status};
use crate::tests::{sampler_with, wav};
use santoor_testkit::{Player, offline};

#[test]
fn neighbours_beyond_24_bits_are_different_sounds() {
    let mut player = game("");
    let messages = "start 16777216 flat -pan -1; start 16777217 flat -pan 1; 10 release 16777217 5";
    let [left, right] = perform(&mut player, messages, 0.1);
    assert_eq!([left[2000], right[2000]], [0.5, 0.0]);
    assert_eq!(status(&mut player, "ended"), ["16777217 released"]);
}

/// What leaves the chain for each message.
fn passed(chain: &str, messages: &str) -> String {
    let mut player = Player::wire(&format!("[r /do] -> {chain} -> [s /out]"));
    player.perform(&String::from_iter(messages.split(';').map(|it| format!("/do {it};"))), 0.01);
    assert_eq!(player.diagnostics(), [""; 0]);
    status(&mut player, "").join(", ")
}

#[test]
fn boxes_that_match_or_carry_an_id_keep_its_digits() {
    let both = "16777216; 16777217";
    for (chain, messages, expected) in [
        ("[route 16777217]", "16777216 a; 16777217 b", "b"),
        ("[route 16777216]", "16777216 a; 16777217 b", "a"),
        ("[select 4294967295] -> {1}", "4294967294; 4294967295; 4294967296", "1"),
        ("[select 1000010000] -> {1}", "1000009984; 1000010000", "1"),
        ("[select 1700000000001] -> {1}", "1700000000000; 1700000000001", "1"),
        ("[select 0] -> {1}", "16777216 16777217; 16777217 16777217", "1"),
        ("[change]", "16777216; 16777217; 16777217", "16777216, 16777217"),
        ("{16777217, id $1}", "16777219", "16777217, id 16777219"),
        ("[t f] -> [f] -> [pack f 1] -> [unpack] -> [pipe 1]", both, "16777216, 16777217"),
        (
            "[list prepend 16777219] -> [list store] -> [list split 2]",
            "16777217",
            "16777219 16777217",
        ),
        ("[poly 2]", "16777216 1; 16777217 1; 16777217 0", "1, 2, 2"),
        ("[makenote 1 1]", "16777217", "16777217, 16777217"),
        ("[bag]", "16777216 1; 16777217 1; 16777217 0; flush", "16777216"),
    ] {
        assert_eq!(passed(chain, messages), expected, "{chain}");
    }
    let search = "[loadbang] -> {0 16777216, 1 16777217} -> line = [list split 1]
        [text define ids]
        line.1 -> [text set ids 1e9]
        [r /do] -> [text search ids] -> [s /out]";
    let mut player = Player::wire(search);
    player.perform("/do 16777217;", 0.01);
    assert_eq!(status(&mut player, ""), ["1"]);
}

#[test]
fn what_is_computed_still_matches_as_in_pd() {
    for (factor, key) in
        [("0.1", "0.1"), ("1e+20", "1e+20"), ("1e+11", "1e+11"), ("3e+09", "3e+09")]
    {
        assert_eq!(passed(&format!("[* {factor}] -> [select {key}] -> {{1}}"), "1"), "1", "{key}");
    }
}

#[test]
fn a_number_names_the_bank_that_reads_as_it() {
    let names =
        ["s/0042.wav", "s/1e3.wav", "s/7.wav", "s/007.wav", "s/20240117/a.wav", "s/1.10.wav"];
    let files = Vec::from_iter(
        (1..).zip(names).map(|(nth, name)| (name, wav(&[nth as f32 / 8.0; 480], 48_000, 1))),
    );
    let mut player = sampler_with("s", &files, &offline());
    assert!(matches!(&player.diagnostics()[..], [line] if line.contains("write `\\007`")));
    let banks = [
        ("0042", 1),
        ("\\0042", 1),
        ("1e3", 2),
        ("7", 3),
        ("\\007", 4),
        ("20240117", 5),
        ("1.10", 6),
    ];
    for (bank, nth) in banks {
        let level = nth as f32 / 8.0;
        assert_eq!(perform(&mut player, &format!("start 1 {bank}"), 0.02)[0][9], level, "{bank}");
        player.edit_wire(&format!(
            "[r /do] -> player = [sampler~ s] => [dac~]\n[r /box] -> {{play {bank}}} -> player"
        ));
        player.play(50);
        assert_eq!(player.perform("/box bang;", 0.02)[0][9], level, "{bank}");
    }
    let [left, _] = perform(&mut player, "loop 42 1; play \\0042", 0.1);
    assert_eq!(left[4000], 0.125);
}
