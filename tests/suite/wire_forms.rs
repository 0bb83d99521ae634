//! `->>`, `@fields` and the arguments of `[steps]`: they play, and play alike once converted.

use crate::stage::Stage;

/// What the patch prints for the score, which must be the same in both formats.
fn printed(patch: &str, score: &str) -> String {
    let stage = Stage::new("");
    stage.write("a.wire", patch);
    stage.write("a.score", score);
    stage.santoor("convert a.wire -o b.wire").expect(0, &[]);
    stage.santoor("convert a.wire -o c.pd").expect(0, &[]);
    stage.santoor("fmt --check b.wire").expect(0, &[]);
    let [first, others @ ..] = ["a.wire", "b.wire", "c.pd"].map(|file| {
        let ending =
            stage.santoor(&format!("render {file} --score a.score --seconds 0.1 --strict"));
        ending.expect(0, &[]).printed.clone()
    });
    assert_eq!(others, [first.as_str(); 2]);
    first
}

#[test]
fn the_double_arrow_pairs_ports_while_both_last() {
    let chain = "[notein] ->> [poly 2] ->> [pack 0 0 0 7] -> [print all]";
    assert_eq!(printed(chain, "/santoor/midi 1 144 60 100;"), "all: 1 60 100 7\n");
    let stated =
        "[r /x] -> u = [unpack 0 0 0]\nu.0 -> p = [pack 0 0 0 0] -> [print on]\nu.1 ->> p.2";
    assert_eq!(printed(stated, "/x 1 2 3;"), "on: 1 0 2 3\n");
}

#[test]
fn the_fields_of_a_message_box_count_its_selector() {
    let patch = "[r /key] -> {key $root $scale-x \\$5, $2} @fields root scale -> [print k]";
    let printed = printed(patch, "/key F lydian; /key 5 6; /key set add;");
    let expected = "k: key F lydian-x \\$5\nk: lydian\nk: key 5 6-x \\$5\nk: 6\nk: key set add-x \\$5\nk: add\n";
    assert_eq!(printed, expected);
}

#[test]
fn no_word_edits_or_clicks_a_message_box_with_fields() {
    let patch = "[r /x] -> {got $word} @fields word -> [print p]";
    let words = ["click", "addcomma", "addsemi", "adddollar", "adddollsym", "add2", "last"];
    let score =
        "/x click; /x addcomma; /x addsemi; /x adddollar 1; /x adddollsym a; /x add2; /x last;";
    assert_eq!(printed(patch, score), words.map(|word| format!("p: got {word}\n")).concat());
}

#[test]
fn a_mouse_click_gives_a_field_zero() {
    let stage = Stage::new("");
    stage.write("a.wire", "{got $word} @fields word -> [print p]");
    // The box's index and the checksum of its text, as the panel records them.
    stage.write("a.score", "santoor-gui 0 120706 click;");
    let ending = stage.santoor("render a.wire --score a.score --seconds 0.1 --strict");
    assert_eq!(ending.expect(0, &[]).printed, "p: got 0\n");
}

#[test]
fn the_double_arrow_is_a_plain_word_inside_a_box() {
    assert_eq!(
        printed("[loadbang] -> [list append ->> [a]\n b] -> [print p]", ""),
        "p: list ->> [a] b\n"
    );
}

#[test]
fn fields_name_the_inputs_of_expressions_and_ports() {
    let patch = "[r /x] -> parts = [unpack 0 0] @fields low high
parts.high -> sum.octave
parts.low -> sum = [expr $pitch + 12 * $octave] @fields pitch octave:i -> [print sum]
[sig~ 2] -> scaled = [expr~ $in * $gain] @fields in gain:f -> late = [fexpr~ $in[-1]] @fields in
[loadbang] -> {3} -> scaled.gain
late -> level = [snapshot~] -> [print level]
[r /now] -> level";
    assert_eq!(printed(patch, "/x 60 1.9; 50 /now;"), "sum: 72\nlevel: 6\n");
}

#[test]
fn steps_takes_its_pattern_as_arguments() {
    let patch = "[r /x] -> s = [steps 1 - 3] -> [print s]\n[r /new] -> s.pattern";
    assert_eq!(printed(patch, "/x; /x; /x; /x; /new 7 8; /x;"), "s: 1\ns: 3\ns: 1\ns: 8\n");
}

#[test]
fn steps_keeps_a_pattern_that_comes_before_its_loadbang() {
    let stage = Stage::new("");
    stage.write("first.wire", "[loadbang] -> {7 8} -> [outlet]");
    stage.write("a.wire", "[first] -> s.pattern\n[loadbang] -> s = [steps] -> [print s]");
    assert_eq!(stage.santoor("render a.wire --seconds 0.1").expect(0, &[]).printed, "s: 7\n");
}

#[test]
fn playing_a_trap_says_the_way_out() {
    let stage = Stage::new("");
    stage.write("a.wire", "[r /key] -> {key $1 $2}\n[pan~] => [*~ 0.5] => [dac~]");
    stage.write("a.score", "/key F lydian;");
    let phrases = ["`F`, is a selector", "@fields root scale", "a.wire:2: warning", "[gain~]"];
    stage.santoor("render a.wire --score a.score --seconds 0.1").expect(0, &phrases);
}
