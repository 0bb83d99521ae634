//! The short ways that messages take must give what the general ones do.

use santoor_testkit::{Player, offline, patch};

/// What is printed when the message box, which is box 1, is sent at loadbang. The boxes count from 2.
#[track_caller]
fn printed(text: &str, boxes: &[&str], wires: &str) -> Vec<String> {
    let text = format!("msg {text}");
    let mut player = Player::new(&[&["loadbang", &text], boxes].concat(), &format!("0>1 {wires}"));
    player.play(1);
    assert_eq!(player.diagnostics(), [""; 0]);
    player.printed().iter().map(|line| line.replace("print: ", "")).collect()
}

fn numbers(range: std::ops::Range<usize>) -> String {
    Vec::from_iter(range.map(|number| number.to_string())).join(" ")
}

/// Whether a patch that allows this much nesting gets to print.
fn fits(max_depth: u32, boxes: &[&str], wires: &str) -> bool {
    let settings = offline().with(|it| it.max_depth = max_depth);
    let mut player = Player::with_files(&[("main.pd", patch(boxes, wires).as_bytes())], &settings);
    player.play(1);
    let is_cut = player.diagnostics().iter().any(|line| line.contains("stack overflow"));
    assert_eq!(is_cut, player.printed().is_empty());
    !is_cut
}

#[test]
fn a_chain_counts_towards_the_limit_on_nesting_box_by_box() {
    let (boxes, wires) = (["loadbang", "f", "+ 1", "t f", "print"], "0>1 1>2 2>3 3>4");
    assert!(fits(5, &boxes, wires) && !fits(4, &boxes, wires));
}

#[test]
fn what_one_branch_has_nested_does_not_count_for_the_next() {
    let outlets = ["loadbang", "t b b", "f", "f", "f", "f", "print"];
    assert!(fits(5, &outlets, "0>1 1.1>2 2>3 1>4 4>5 5>6"));
    let wires = ["loadbang", "f", "f", "f", "f", "print"];
    assert!(fits(4, &wires, "0>1 1>2 0>3 3>4 4>5"));
    let receivers = ["loadbang", "s a", "r a", "f", "print", "r a", "f"];
    assert!(fits(4, &receivers, "0>1 2>3 3>4 5>6"));
    let turns = ["loadbang", "msg 100", "until", "f", "f", "t b b", "print"];
    assert!(fits(6, &turns, "0>5 5.1>1 1>2 2>3 5>4 4>6"));
}

#[test]
fn controls_that_send_to_each_other_by_name_are_cut_off() {
    let toggle = |names| format!("tgl 15 0 {names} empty 0 0 0 10 0 0 0 0 1");
    let (first, second) = (toggle("b a"), toggle("a b"));
    assert!(!fits(50, &["loadbang", "s a", &first, &second], "0>1"));
}

#[test]
fn a_send_follows_a_name_as_its_receivers_come_and_go() {
    let toggle = "tgl 15 0 empty empty empty 0 0 0 10 0 0 0 0 1";
    let boxes = ["route to", "s a", toggle, "print first", toggle, "print second", "route 1 2"];
    let text = "to 1, 1 receive a, to 2, 2 receive a, to 3, 1 receive b, to 4, 2 receive b, to 5";
    assert_eq!(
        printed(text, &boxes, "1>2 2>3 2.1>8 8>4 8.1>6 4>5 6>7"),
        ["first: 2", "second: 3", "first: 3", "second: 4"]
    );
}

#[test]
fn a_receiver_may_unbind_itself_while_the_others_wait() {
    let toggle = "tgl 15 0 empty a empty 0 0 0 10 0 0 0 0 1";
    let boxes = ["s a", "r a", "print", toggle, "msg receive b"];
    assert_eq!(printed("1, 2", &boxes, "1>2 3>4 5>6 6>5"), ["1", "2"]);
}

#[test]
fn a_box_finds_an_array_that_has_been_deleted_and_made_again() {
    let boxes = ["r index", "tabread t", "print", "pd sub", "delay 100"];
    let make =
        |value| format!("msg ; pd-sub clear; pd-sub obj 0 0 table t 4; t 0 {value}; index 0");
    let (first, second) = (make(5), make(6));
    let mut player =
        Player::new(&[&boxes[..], &[&first, &second, "loadbang"]].concat(), "0>1 1>2 7>5 7>4 4>6");
    player.play(100);
    assert_eq!(player.printed(), ["print: 5", "print: 6"]);
}

#[test]
fn a_number_keeps_all_its_digits_through_boxes_that_only_pass_it_on() {
    let boxes = ["r in", "t f", "msg $1", "pack f 1", "unpack", "s a", "r a", "f", "s /out"];
    let mut player = Player::new(&boxes, "0>1 1>2 2>3 3>4 4>5 6>7 7>8");
    player.ask("in", &[4_000_000_001.0]);
    assert_eq!(player.events()[0].message, [4_000_000_001.0.into()]);
}

#[test]
fn message_boxes_expand_alike_whatever_their_form() {
    let boxes = |text| [text, "print", "r a", "print a"];
    let output = |input, text| printed(input, &boxes(text), "1>2 2>3 4>5");
    assert_eq!(output("7 8", "msg $2"), ["8"]);
    assert_eq!(output("symbol x", "msg $1"), ["x"]);
    assert_eq!(output("7 8", "msg list $2 $0 $1"), ["8 0 7"]);
    assert_eq!(output("7", "msg ; a set $1;"), ["a: set 7"]);
    assert_eq!(output("7", "msg ; a $1, 2"), ["a: 7", "a: 2"]);
    assert_eq!(output("7", "msg ; a"), [""; 0]);
    assert_eq!(output("7 -2 0.5", "msg x$1-$2$3$y"), ["x7--20.5$y"]);
}

#[test]
fn lists_are_whole_on_both_sides_of_the_length_that_fits_the_stack() {
    for length in 14..19 {
        let (rest, all) = (numbers(1..length), [numbers(0..length)]);
        for maker in ["msg $1", "pack f", "list append"] {
            assert_eq!(printed("0", &[&format!("{maker} {rest}"), "print"], "1>2 2>3"), all);
        }
        assert_eq!(printed(&rest, &["list prepend 0", "print"], "1>2 2>3"), all);
    }
}

#[test]
fn a_trigger_converts_each_kind_of_message() {
    let output =
        |input| printed(input, &["t b f s l a", "print"], "1>2 2>3 2.1>3 2.2>3 2.3>3 2.4>3");
    assert_eq!(output("bang"), ["bang", "bang", "symbol symbol", "0", "bang"]);
    assert_eq!(output("3"), ["3", "3", "symbol float", "3", "bang"]);
    assert_eq!(output("list x 2"), ["list x 2", "list x 2", "symbol x", "0", "bang"]);
}

#[test]
fn whole_numbers_are_formatted_with_and_without_padding() {
    let output = |format| printed("0, 7.9, -12, 3e+09", &[format, "print"], "1>2 2>3").join(" ");
    let texts = |format| output(format).replace("symbol ", "");
    assert_eq!(texts("makefilename %d"), "0 7 -12 2147483647");
    assert_eq!(texts("makefilename %.3d"), "000 007 -012 2147483647");
}

#[test]
fn an_osc_packet_is_read_back_with_each_length_of_string_and_blob() {
    let boxes = ["oscformat -f sbi abc d", "oscparse", "list trim", "print"];
    for words in ["x 0 5", "xyz 1 9 5", "wxyz 4 1 2 3 4 -5 0.5 été"] {
        let output = printed(&format!("list {words}"), &boxes, "1>2 2>3 3>4 4>5");
        assert_eq!(output, [format!("abc d {words}")]);
    }
}

fn parsed(packet: &[&[u8]]) -> Vec<String> {
    let bytes = Vec::from_iter(packet.concat().iter().map(u8::to_string)).join(" ");
    printed(&bytes, &["oscparse", "list trim", "print"], "1>2 2>3 3>4")
}

#[test]
fn oscparse_reads_every_type_that_the_osc_input_reads() {
    let packet = [
        &b"/all\0\0\0\0,hSctNI[i]mrTF\0\0"[..],
        &(-5_i64).to_be_bytes(),
        b"ab\0\0\0\0\0x",
        b"\0\0\0\x05\x80\0\0\0",
        &7_i32.to_be_bytes(),
        b"\x01\x90\x3c\x40\x01\x02\x03\xff",
    ];
    assert_eq!(parsed(&packet), ["all -5 ab x 5.5 7 1 144 60 64 1 2 3 255 1 0"]);
    assert_eq!(parsed(&[b"/go/on\0\0"]), ["go on"]);
}

#[test]
fn bytes_that_are_no_text_get_a_warning() {
    let boxes = ["r in", "list tosymbol", "list fromsymbol", "print"];
    let mut player = Player::new(&boxes, "0>1 1>2 2>3");
    assert_eq!(player.ask("in", &[195.0, 169.0]), ["print: 195 169"]);
    assert_eq!(player.diagnostics(), [""; 0]);
    player.ask("in", &[233.0, 65.0]);
    assert!(player.diagnostics().concat().contains("symbols are UTF-8"));
}

#[test]
fn a_range_of_an_array_in_a_scalar_is_written_and_read() {
    let boxes = [
        "loadbang",
        "msg traverse pd-data, next",
        "pointer",
        "t b b b p",
        "msg 6",
        "array size -s holder points",
        "msg 7 x 9 10 11",
        "array set -s holder points 3",
        "array get -s holder points 1 5",
        "print",
    ];
    let main = patch(&boxes, "0>1 1>2 2>3 3.3>5.1 3.3>7.2 3.3>8.2 3.2>4 4>5 3.1>6 6>7 3>8 8>9");
    let text = format!(
        "#N struct holder array points point;\n#N struct point float x float y;\n{main}\
         #N canvas 0 0 1 1 data 0;\n#X scalar holder \\; 0 1 \\; 0 2 \\; 0 3 \\; 0 4 \\; \\;;\n#X restore 0 0 pd data;\n"
    );
    let mut player = Player::with_files(&[("main.pd", text.as_bytes())], &offline());
    player.play(1);
    assert_eq!(player.diagnostics(), [""; 0]);
    assert_eq!(player.printed(), ["print: 2 3 7 0 9"]);
}
