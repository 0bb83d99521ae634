//! Whatever is written, in either format, reads back as the same patch.

use crate::atom::Word;
use crate::wire::conventions::symbol;
use crate::{Canvas, Document, Item, ItemKind, Side, Span, Wire, layout, pd, wire};
use proptest::prelude::*;
use proptest::test_runner::{Config, RngSeed};

/// Words that look like the syntax of one format or the other.
const AWKWARD: [&str; 12] =
    ["->", "=>", "end", "sub", "#", "@at", "1", "$1", "floatatom", "f", ";", "é ü"];

fn word() -> impl Strategy<Value = Word> {
    let text = r"[ab1 \[\]{}()\\,;$#@=>.-]{1,4}";
    prop_oneof![
        3 => text.prop_map(Word::Symbol),
        2 => prop::sample::select(&AWKWARD[..]).prop_map(|text| Word::Symbol(text.into())),
        1 => any::<f32>().prop_map(|value| Word::Number(value.into())),
        1 => (0..4_u32).prop_map(Word::Dollar),
        1 => r"\$[0-9][a\[{ ]{1,2}".prop_map(Word::DollarSymbol),
        1 => prop_oneof![Just(Word::Comma), Just(Word::Semicolon)],
    ]
}

/// A recipe, since items cannot be cloned.
#[derive(Clone, Debug)]
enum Sketch {
    Object(Vec<Word>),
    Message(Vec<Word>),
    Comment(Vec<Word>),
    Port(&'static str, i32),
    Subpatch(Vec<Sketch>, Vec<[usize; 4]>),
}

fn sketch() -> impl Strategy<Value = Sketch> {
    let words = || prop::collection::vec(word(), 0..5);
    let port = prop::sample::select(&["inlet", "inlet~", "outlet", "outlet~"][..]);
    let leaf = prop_oneof![
        4 => words().prop_map(Sketch::Object),
        2 => words().prop_map(Sketch::Message),
        1 => words().prop_map(Sketch::Comment),
        2 => (port, 0..3).prop_map(|(class, x)| Sketch::Port(class, x)),
    ];
    leaf.prop_recursive(3, 40, 10, |inner| {
        let wires = prop::collection::vec([0..10_usize, 0..3, 0..10, 0..3], 0..16);
        (prop::collection::vec(inner, 0..10), wires)
            .prop_map(|(items, wires)| Sketch::Subpatch(items, wires))
    })
}

fn item(sketch: &Sketch) -> Item {
    let new = |kind, words: &[Word]| Item::new(kind, words.into(), Span::default());
    match sketch {
        Sketch::Object(words) => new(ItemKind::Object, words),
        Sketch::Message(words) => new(ItemKind::Message, words),
        Sketch::Comment(words) => new(ItemKind::Comment, words),
        Sketch::Port(class, x) => {
            let mut port = new(ItemKind::Object, &[symbol(class)]);
            port.position.x = *x;
            port
        }
        Sketch::Subpatch(sketches, wires) => {
            let items = Vec::from_iter(sketches.iter().map(item));
            let is_box = |at: usize| items.get(at).is_some_and(|it| it.kind != ItemKind::Comment);
            let wires = wires.iter().filter(|ends| is_box(ends[0]) && is_box(ends[2]));
            let wires = wires.map(|ends| Wire::numbered(*ends, Span::default())).collect();
            let inside = Box::new(Canvas { items, wires, ..Canvas::default() });
            new(ItemKind::Subpatch(inside), &["pd", "part"].map(symbol))
        }
    }
}

/// All that can be heard of a canvas: boxes in order, each outlet's wires in order, and ports.
fn behaviour(canvas: &Canvas) -> String {
    let items = canvas.items.iter().map(|item| match item.inside() {
        Some(inside) => behaviour(inside),
        None => format!("{:?} {:?}", item.kind, item.words),
    });
    let mut wires = Vec::from_iter(canvas.wires.iter().map(|wire| wire.ends().unwrap()));
    wires.sort_by_key(|&[from, outlet, ..]| (from, outlet));
    let ports = [Side::Inlet, Side::Outlet].map(|side| canvas.ports(side));
    format!("{:#?} {wires:?} {ports:?}", Vec::from_iter(items))
}

fn document(sketch: &Sketch) -> Document {
    Document {
        root: Canvas { items: vec![item(sketch)], ..Canvas::default() },
        ..Document::default()
    }
}

proptest! {
    #![proptest_config(Config { cases: 400, rng_seed: RngSeed::Fixed(3), ..Config::default() })]

    #[test]
    fn a_wire_file_reads_back_and_writes_again_the_same(sketch in sketch()) {
        let text = wire::write(&document(&sketch));
        let read = wire::read(&text).map_err(|errors| format!("{errors:?} in\n{text}")).unwrap();
        prop_assert_eq!(behaviour(&read.root), behaviour(&document(&sketch).root), "{}", text);
        prop_assert_eq!(wire::write(&read), text);
    }

    #[test]
    fn a_pd_file_reads_back_with_no_box_on_another(sketch in sketch()) {
        let mut arranged = document(&sketch);
        layout::arrange(&mut arranged);
        let text = pd::write(&arranged);
        let read = pd::read(&text).unwrap();
        prop_assert_eq!(behaviour(&read.root), behaviour(&document(&sketch).root), "{}", text);

        let items = read.root.items[0].inside().map_or(&[][..], |inside| &inside.items);
        let font = layout::Font::of(&read);
        let frames = Vec::from_iter(items.iter().map(|item| item.frame(font).at(item)));
        for (index, one) in frames.iter().enumerate() {
            let is_clear = |other: &layout::Rect| {
                one.right() <= other.x || other.right() <= one.x
                    || one.bottom() <= other.y || other.bottom() <= one.y
            };
            prop_assert!(frames[..index].iter().all(is_clear), "{}", text);
        }
    }
}

#[test]
fn ticks_labels_and_private_templates_come_back_from_a_wire_file() {
    let original = pd::read(
        "#N canvas 0 0 450 300 12; #N struct \\$0-mark float y; #N canvas 0 0 450 300 (subpatch) 0;
        #X array a 4 float 0; #X coords 0 1 4 -1 200 140 1 0 0; #X xticks 0 1 2; #X ylabel -1 low \\$1;
        #X restore 9 9 graph; #X yticks 0 0.5 4;",
    );
    let original = original.unwrap();
    assert!(original.skipped.is_empty());
    let mut read = wire::read(&wire::write(&original)).unwrap();
    layout::arrange(&mut read);
    let text = pd::write(&read);
    assert!(text.lines().nth(1).unwrap().starts_with("#N struct \\$0-mark"), "{text}");
    let axes = |document: &crate::Document| {
        [&document.root, document.root.items[0].inside().unwrap()].map(|it| it.axes.clone())
    };
    assert_eq!(axes(&original).map(|records| records.len()), [1, 2]);
    assert_eq!(axes(&pd::read(&text).unwrap()), axes(&original));
}

#[test]
fn the_records_of_an_external_come_back_from_a_wire_file() {
    let records = "#C flags 1 0;\n#C 0 zero;\n#A 1 2;\n#C restore;\n";
    let original = pd::read(&format!("#N canvas 0 0 450 300 12; #X obj 0 0 coll;\n{records}"));
    let original = original.unwrap();
    assert_eq!(original.root.items[0].saved[3], [symbol("#C"), symbol("restore")]);
    let mut read = wire::read(&wire::write(&original)).unwrap();
    layout::arrange(&mut read);
    assert!(pd::write(&read).ends_with(records), "{}", pd::write(&read));
}
