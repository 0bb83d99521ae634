//! Seeded random edits to the shipped patches, in both formats. `SANTOOR_SEEDS` sets how many runs each gets.

mod trial;

use santoor_patch::{Format, layout, pd};
use santoor_syntax::{Edit, Tree};
use santoor_testkit::Player;
use std::collections::BTreeMap;
use std::path::Path;
use trial::{Classes, Trial};

const EDITS: usize = 12;

/// The file as editors on other systems save it.
fn variant(text: &str, format: Format, seed: u64) -> Vec<u8> {
    match seed % 5 {
        1 => format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        2 => text.trim_end().replace("\n  ", "\n\t").replace('\n', "\r").into(),
        3 => format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        4 if format == Format::Pd => [text.as_bytes(), b"#X text 5 5 d\xe9j\xe0 vu;\n"].concat(),
        4 => [text.as_bytes(), b"# d\xe9j\xe0 vu\n"].concat(),
        _ => text.into(),
    }
}

#[test]
fn each_edit_gives_its_graph_spares_other_lines_and_is_undone() {
    let runs = std::env::var("SANTOOR_SEEDS").map_or(1, |count| count.parse().unwrap());
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let walk = |folder| walkdir::WalkDir::new(root.join(folder)).sort_by_file_name();
    let files =
        ["patches", "abstractions"].into_iter().flat_map(walk).map(|it| it.unwrap().into_path());
    let (usual, mut counts, mut seed) = (Classes::usual().unwrap(), BTreeMap::new(), 0);
    let mut faults = Vec::new();
    for (file, format) in files.filter_map(|file| Format::of(&file).map(|format| (file, format))) {
        let mut classes = usual.clone();
        let mut document = classes.learn(&file).unwrap();
        let other = if format == Format::Wire {
            layout::arrange(&mut document);
            (Format::Pd, pd::write(&document))
        } else {
            layout::forget(&mut document.root);
            (Format::Wire, santoor_patch::wire::write(&document))
        };
        let versions = [(format, std::fs::read_to_string(&file).unwrap()), other];
        for (format, text) in versions.iter().cycle().take(2 * runs) {
            seed += 1;
            let mut trial = Trial::new(*format, variant(text, *format, seed), &classes, seed);
            match trial.run(EDITS) {
                Ok(made) => made.into_iter().for_each(|kind| {
                    *counts.entry((*format == Format::Pd, kind)).or_insert(0) += 1
                }),
                Err(fault) => faults.push(format!("FAIL {}, seed {seed}: {fault}", file.display())),
            }
        }
    }
    assert!(faults.is_empty(), "{}", faults.join("\n"));
    println!("{counts:?}");
    assert!(counts.len() == 16 && counts.values().all(|&count| count > 50), "{counts:?}");
}

#[test]
fn so_it_is_with_the_rare_forms_of_wire() {
    let runs = std::env::var("SANTOOR_SEEDS").map_or(1, |count| count.parse().unwrap());
    let file = Path::new(env!("CARGO_MANIFEST_DIR")).join("tests/suite/random_edits/forms.wire");
    let (mut classes, text) = (Classes::usual().unwrap(), std::fs::read_to_string(&file).unwrap());
    classes.learn(&file).unwrap();
    let fault = |seed| {
        let mut trial =
            Trial::new(Format::Wire, variant(&text, Format::Wire, seed), &classes, seed);
        trial.run(EDITS).err().map(|fault| format!("FAIL seed {seed}: {fault}"))
    };
    let faults = Vec::from_iter((0..40 * runs).filter_map(fault));
    assert!(faults.is_empty(), "{}", faults.join("\n"));
}

#[test]
fn a_box_that_gains_a_name_or_is_wrapped_keeps_its_state() {
    let counter = |name: &str| format!("[r {name}] -> [f 0] -> [+ 0] -> [print {name}]\n");
    let mut text = format!("{}{}[r c]\n[print d]\n", counter("a"), counter("b"));
    let mut player = Player::wire(&text);
    assert_eq!([player.ask("a", &[1.0]), player.ask("b", &[2.0])], [["a: 1"], ["b: 2"]]);
    let wrap = Edit::Wrap { items: vec![1, 2], name: "part".into(), places: Vec::new() };
    for edit in [Edit::Connect([8, 0, 5, 1]), Edit::Connect([2, 0, 9, 0]), wrap] {
        text = Tree::parse(Format::Wire, &text).unwrap().apply(&[], &[], &edit).unwrap().text;
        player.edit_wire(&text);
        player.play(100);
        assert_eq!(
            [&player.ask("a", &[])[0], &player.ask("b", &[])[0]],
            ["a: 1", "b: 2"],
            "{text}"
        );
    }
}
