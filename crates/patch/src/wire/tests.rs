//! The `.wire` reader: what each form means, and what errors say.

use super::read;
use crate::atom::Words;
use crate::{Canvas, Item, Port};

fn root(text: &str) -> Canvas {
    read(text).unwrap().root
}

fn labels(canvas: &Canvas) -> Vec<String> {
    canvas.items.iter().map(Item::label).collect()
}

fn wires(text: &str) -> Vec<[usize; 4]> {
    let numbered = root(text).wires.into_iter().map(|wire| {
        let (outlet, inlet) = wire.numbers().unwrap();
        [wire.from, outlet, wire.to, inlet]
    });
    numbered.collect()
}

fn errors(text: &str) -> Vec<(u32, String)> {
    read(text).unwrap_err().into_iter().map(|error| (error.span.line, error.message)).collect()
}

#[test]
fn boxes_and_wires_are_made_in_written_order() {
    let text = "wire 1\na.1 -> (b = [f], [pack f f].1)\n(b, {1}) ->\n\n  a = [t b b] -> b";
    assert_eq!(labels(&root(text)), ["[f]", "[pack f f]", "{1}", "[t b b]"]);
    assert_eq!(wires(text), [[3, 1, 0, 0], [3, 1, 1, 1], [0, 0, 3, 0], [2, 0, 3, 0], [3, 0, 0, 0]]);
}

#[test]
fn a_box_holds_what_is_typed_in_pd() {
    let canvas = root(
        "[expr t[$f1] # 2; $f2]\n{a\\ b\\ , \\} ] $1;\r\n x 2} # so\n[floatatom]\n[\\floatatom]",
    );
    let expected = [
        "[expr t[$f1] # 2; $f2]",
        "a comment",
        "{a\\ b\\ , } ] $1; x 2}",
        "[floatatom 5 0 0 0 - - - 0]",
        "[floatatom]",
    ];
    assert_eq!(labels(&canvas), expected);
    assert_eq!(canvas.items[4].class(), Some("floatatom"));
}

#[test]
fn keywords_are_names_where_a_name_could_stand() {
    assert_eq!(
        wires("sub = [f]\nend = [f]\narray = [f]\nsub -> end\nend.0 -> array\narray->sub").len(),
        3
    );
}

#[test]
fn a_name_in_mid_chain_goes_to_both_wires() {
    let canvas = root("[a].x -> [b].y => [c]");
    let between = Port::Between("y".into());
    assert_eq!(
        [&canvas.wires[0].outlet, &canvas.wires[0].inlet],
        [&Port::Name("x".into()), &between]
    );
    assert_eq!((&canvas.wires[1].outlet, canvas.wires[1].arrow), (&between, crate::Arrow::Signals));
}

#[test]
fn ports_count_in_written_order_unless_numbered() {
    let canvas =
        root("sub s\n[inlet]\n[outlet]\n[inlet~]\n[inlet] @port 0\n[declare -path lib]\nend");
    let inside = canvas.items[0].inside().unwrap();
    assert_eq!(Vec::from_iter(inside.items.iter().map(|item| item.position.x)), [1, 0, 2, 0, 0]);
    assert_eq!(Words(&canvas.declarations[0].words).to_string(), "-path lib");
}

#[test]
fn an_array_gets_a_graph_and_its_values_may_wrap() {
    let canvas = root("array $0-wave 4 = 0 1\n  0 -1\narray other = 5 6");
    let array = |index: usize| &canvas.items[index].inside().unwrap().items[0];
    assert_eq!(Words(&array(0).saved[0]).to_string(), "0 0 1 0 -1");
    assert_eq!(Words(&array(1).words).to_string(), "other 2 float 1");
}

#[test]
fn a_slider_gets_a_length_with_a_pixel_at_its_first_value() {
    let canvas = root("[hsl] @max 1 @init 0.3\n  @receive level @label Main level -> [print]");
    let expected =
        "[hsl 131 18 0 1 0 1 empty level Main\\ level 0 -8 0 10 #fcfcfc #000000 #000000 3900 1]";
    assert_eq!(labels(&canvas), [expected, "[print]"]);
}

#[test]
fn one_run_reports_each_error_once() {
    let text = "tone = [osc~ 440 -> [dac~]\ntone -> [f].1 -> [f]\n[f] [f] -> late = [f]\nlate -> fitler\n\
        filter = [hsl] @mni 3\nfilter = {1\nsub 3\nend\nend\narray a 1 = 1 2\nsub open\n[f] ->";
    let expected = [
        (1, "never closed"),
        (2, "mid-chain"),
        (3, "expected `->`, `=>` or the end of the line, found `[`"),
        (4, "did you mean `filter`"),
        (5, "did you mean `@min`"),
        (6, "expected `}`"),
        (7, "the name of the subpatch"),
        (9, "no `sub`"),
        (10, "2 values"),
        (11, "expected `end`"),
        (12, "the end of the file"),
    ];
    let found = errors(text);
    assert_eq!(found.len(), expected.len(), "{found:#?}");
    for ((line, message), (wanted_line, part)) in found.iter().zip(expected) {
        assert!(*line == wanted_line && message.contains(part), "{line}: {message}");
    }
}

#[test]
fn other_files_and_endless_ones_are_rejected() {
    assert!(errors("#N canvas 0 0 1 1 12;")[0].1.contains("Pd's format"));
    assert!(errors("wire 2")[0].1.contains("newer"));
    assert!(errors(" \n")[0].1.contains("empty"));
    assert!(errors(&"sub a\n".repeat(10_000))[0].1.contains("limit"));
    assert_eq!(errors(&"[\n".repeat(10_000)).len(), 101);
}
