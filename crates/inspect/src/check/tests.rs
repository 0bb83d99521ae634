//! Compares what the checker expects of a message with what the classes really do with it.

use super::check;
use santoor_engine::classes;
use santoor_patch::Severity;
use santoor_rules::{Diagnostics, SourceMap};
use santoor_runtime::prelude::*;
use santoor_runtime::{Loader, Precedence};
use santoor_testkit::{Player, offline, patch};
use std::collections::BTreeSet;

#[test]
fn it_finds_a_missing_method_just_where_the_runtime_does() {
    let plain =
        ["bang", "1", "symbol x", "list", "list 1", "list x", "1 2", "1 x", "list x 1", "x"];
    let classes = classes::classes().filter(|class| !class.names[0].starts_with('#'));
    let (mut rejected, mut taken) = (0, 0);
    // A bang would keep `[until]` busy for the whole budget.
    for class in classes.filter(|class| class.names[0] != "until") {
        let (mut boxes, mut wires) = (vec!["loadbang".to_owned()], String::new());
        for (inlet, port) in class.inlets.iter().enumerate().filter(|(_, port)| !port.counted) {
            let typed = port.methods.iter().filter(|method| {
                let is_basic = ["float", "symbol", "anything", "write"].contains(&method.selector);
                !is_basic
                    && method
                        .arguments
                        .iter()
                        .any(|argument| ["number", "symbol"].contains(&argument.kind))
            });
            let named = typed.flat_map(|method| {
                ["", " 1", " x", " x 1"].map(|tail| format!("{}{tail}", method.selector))
            });
            for message in plain.map(String::from).into_iter().chain(named) {
                wires += &format!("0>{0} {0}>{1}.{inlet} ", boxes.len(), boxes.len() + 1);
                boxes.extend([format!("msg {message}"), class.names[0].into()]);
            }
        }
        let text = patch(&Vec::from_iter(boxes.iter().map(String::as_str)), &wires);
        let mut player = Player::with_files(&[("main.pd", text.as_bytes())], &offline());
        let line = |text: &String| -> u32 {
            text.split_once(".pd:").unwrap().1.split(':').next().unwrap().parse().unwrap()
        };
        let lines = |texts: Vec<String>, phrases: [&str; 2]| -> BTreeSet<u32> {
            let matching =
                texts.iter().filter(|text| phrases.iter().any(|phrase| text.contains(phrase)));
            matching.map(line).collect()
        };
        let found = check(&[player.folder.path().join("main.pd")], &[]);
        let found = Vec::from_iter(found.iter().map(|one| one.diagnostic.to_string()));
        let unmade = lines(found.clone(), ["bad arguments", "bad arguments"]);
        let predicted = lines(found, ["no method", "wrong arguments"]);
        let actual = &lines(player.diagnostics(), ["no method", "bad arguments"]) - &unmade;
        // The runtime blames the target, which is on the line after its message.
        let actual: BTreeSet<_> = actual.iter().map(|line| line - 1).collect();
        let differing = predicted
            .symmetric_difference(&actual)
            .map(|line| (&boxes[*line as usize - 2], actual.contains(line)));
        assert_eq!(Vec::from_iter(differing), [], "in {}", class.names[0]);
        rejected += actual.len();
        taken += boxes.len() / 2 - actual.len();
    }
    assert!(rejected > 500 && taken > 500, "{rejected} and {taken}");
}

#[test]
fn a_field_of_a_scalar_is_no_missing_name() {
    let player =
        Player::new(&["text get -s note words", "array size -s note parts", "text get gone"], "");
    let found = check(&[player.folder.path().join("main.pd")], &[]);
    let found = Vec::from_iter(found.iter().map(|one| one.diagnostic.to_string()));
    assert!(matches!(&found[..], [only] if only.contains("`gone`")), "{found:?}");
}

struct Foreign;

class! {
    /// Has the class name of every external's box.
    Foreign as "#external" | "foreign" {
        new();
        inlets {
            /// Takes all.
            input {
                /// Does nothing.
                anything(message: Message) => ignore,
            }
        }
        outlets {
            /// Might give anything.
            output,
        }
    }
}

impl Foreign {
    fn new(_: &mut BuildContext) -> Self {
        Self
    }

    fn ignore(&self, _: &mut MessageContext, _: Message) {}
}

#[test]
fn an_external_may_have_any_name_and_send_any_message() {
    let severities = |text: &str| {
        let (player, mut registry) = (Player::wire(text), classes::registry());
        registry.add(Foreign::CLASS, Precedence::Class).unwrap();
        let (file, loader) = (player.folder.path().join("main.wire"), Loader::new(<_>::default()));
        let world = santoor_engine::build(offline(), registry.into(), loader, &file).unwrap();
        let (source_map, mut found) = (SourceMap::new(&world), Diagnostics::default());
        santoor_rules::check_text(&source_map, &mut found);
        Vec::from_iter(found.list.iter().map(|one| one.severity))
    };
    let (error, warning) = (&[Severity::Error][..], &[Severity::Warning][..]);
    for (text, without, with) in [
        ("[BOX]\n[s level]", warning, &[][..]),
        ("[BOX wave]\n[tabread wave]", error, &[]),
        ("[BOX]\n[tabread wave]", error, warning),
        ("[BOX]\n{open made.wav} -> [readsf~]", error, warning),
        ("[BOX] -> {stale text} -> [+]", error, &[]),
    ] {
        assert_eq!(severities(&text.replace("BOX", "print")), without, "{text}");
        assert_eq!(severities(&text.replace("BOX", "foreign")), with, "{text}");
    }
}

#[test]
fn our_own_versions_are_pointed_out_only_where_they_play() {
    let found = |text: &str, abstraction: &str| {
        let files = [("main.wire", text.as_bytes()), (abstraction, b"[inlet]")];
        let player = Player::with_files(&files, &offline());
        let found = check(&[player.folder.path().join("main.wire")], &[]);
        assert!(found.iter().all(|one| one.raw.severity == Severity::Warning));
        Vec::from_iter(found.iter().map(|one| one.diagnostic.to_string()))
    };
    for (name, advice, can_be_replaced) in [
        ("rev3~", "own, add Pd's `extra` folder with --path", true),
        ("sigmund~", "give --externals, and add Pd's `extra` folder", false),
        ("abl_link~", "install abl_link~, and load it with --externals and --path", true),
    ] {
        let said = found(&format!("[{name}]"), "other.wire");
        assert!(matches!(&said[..], [only] if only.contains(advice)), "{said:?}");
        assert_eq!(
            found(&format!("[{name}]"), &format!("{name}.wire")).is_empty(),
            can_be_replaced
        );
    }
    assert_eq!(found("[freeverb~]\n[zexy/z~ 4]", "other.wire"), [""; 0]);
}
