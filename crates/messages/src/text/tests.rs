//! The line index, files and limits. The probes compare the rest with Pd.

use proptest::prelude::*;
use santoor_testkit::Player;

proptest! {
    #![proptest_config(ProptestConfig::with_cases(24))]

    #[test]
    fn lines_are_found_after_any_edits(edits in prop::collection::vec((0..3, 0..6_usize, 1..5_usize), 1..30)) {
        let (mut model, mut script) = (Vec::<String>::new(), String::from("msg "));
        for (serial, (kind, line, length)) in edits.into_iter().enumerate() {
            let words = vec![serial.to_string(); length].join(" ");
            script += &match kind {
                0 => format!("; set-at {line}; set {words}"),
                1 => format!("; insert-at {line}; insert {words}"),
                _ => format!("; delete {line}"),
            };
            match (kind, line < model.len()) {
                (0, true) => model[line] = words,
                (0 | 1, _) => model.insert(line.min(model.len()), words),
                (_, true) => drop(model.remove(line)),
                _ => {}
            }
        }
        script.extend((0..=model.len()).map(|line| format!("; get {line}")));
        let boxes = [
            "loadbang", &script, "text define t", "text set t", "r set", "r set-at", "text insert t", "r insert",
            "r insert-at", "text delete t", "r delete", "text get t", "r get", "print",
        ];
        let printed = Player::new(&boxes, "0>1 4>3 5>3.1 7>6 8>6.1 10>9 12>11 11>13").printed();
        model.push("bang".into());
        prop_assert_eq!(printed, model.iter().map(|line| format!("print: {line}")).collect::<Vec<_>>());
    }
}

#[test]
fn a_text_is_written_as_pd_writes_it() {
    let script = "msg add a 1.5, add b, add2 c, write plain.txt, write bare.txt cr";
    let player = Player::new(&["loadbang", script, "textfile"], "0>1 1>2");
    let read = |name| std::fs::read_to_string(player.folder.path().join(name)).unwrap();
    assert_eq!([read("plain.txt"), read("bare.txt")], ["a 1.5;\nb;\nc ", "a 1.5\nb\nc "]);
}

#[test]
fn a_missing_file_is_reported_and_the_text_is_kept() {
    let script = "msg add kept, read absent.txt, rewind, bang";
    let mut player = Player::new(&["loadbang", script, "textfile", "print"], "0>1 1>2 2>3");
    assert_eq!(player.printed(), ["print: kept"]);
    assert!(player.diagnostics()[0].contains("absent.txt"));
}
