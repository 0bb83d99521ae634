use santoor_testkit::{Player, patch};
use std::fs;

fn run(player: &mut Player, receiver: &str) -> Vec<String> {
    player.controller.send(receiver, &[]).unwrap();
    player.play(1);
    player.printed()
}

#[test]
fn points_survive_a_reload_and_a_change_of_size() {
    let version = |array| {
        patch(&[array, "r set", "msg ; a 0 7 8", "r get", "array get a", "print"], "1>2 3>4 4>5")
    };
    let files: &[(_, &[u8])] = &[("main.pd", &version("table a 2").into_bytes())];
    let mut player = Player::with_files(files, &Default::default());
    run(&mut player, "set");
    for (array, points) in [("table a 2", "print: 7 8"), ("table a 3", "print: 7 8 0")] {
        fs::write(player.folder.path().join("main.pd"), version(array)).unwrap();
        player.controller.reload().unwrap();
        assert_eq!(run(&mut player, "get"), [points]);
    }
}

#[test]
fn an_array_is_written_as_text_and_read_back() {
    let copy = "msg ; a 0 0.5 -2e-07; a write a.txt; b const 9; b read a.txt";
    let boxes = ["table a 2", "table b 3", "r go", copy, "array get b", "print"];
    let mut player = Player::new(&boxes, "2>3 2>4 4>5");
    assert_eq!(run(&mut player, "go"), ["print: 0.5 -2e-07 0"]);
    assert_eq!(fs::read_to_string(player.folder.path().join("a.txt")).unwrap(), "0.5\n-2e-07\n");
}

#[test]
fn a_size_over_the_limit_is_refused_and_the_array_stays() {
    for message in ["msg ; a resize 1e+30", "msg ; a sinesum 1e+30 1"] {
        let boxes = ["table a 5", "r go", message, "array size a", "print"];
        let mut player = Player::new(&boxes, "1>2 1>3 3>4");
        assert_eq!(run(&mut player, "go"), ["print: 5"]);
        assert!(player.diagnostics().concat().contains("limit"));
    }
}

#[test]
fn soundfiler_answers_zero_to_a_raw_format_that_cannot_be() {
    for format in ["0 0 2 l", "0 1e+30 2 l", "0 1 5 l", "1e+30 1 2 l", "-1 1 2 l", "0 1 2"] {
        let read = format!("msg read -skip 1e+30 -raw {format} main.pd a");
        let mut player =
            Player::new(&["table a", "r go", &read, "soundfiler", "print"], "1>2 2>3 3>4");
        assert_eq!(run(&mut player, "go"), ["print: 0"], "{format}");
        assert!(!player.diagnostics().concat().contains("bug"), "{format}");
    }
}

#[test]
fn soundfiler_names_a_text_that_has_more_than_numbers() {
    let boxes =
        ["table a", "r go", "msg read -resize a.txt a", "soundfiler", "b", "array get a", "print"];
    for (text, points, warnings) in
        [("1 2\r\n3\n", "print: 1 2 3", 0), ("1;\nx 3", "print: 1 0 0 3", 1)]
    {
        let mut player = Player::new(&boxes, "1>2 2>3 3>4 4>5 5>6");
        player.save("a.txt", text);
        assert_eq!(run(&mut player, "go"), [points]);
        let said = player.diagnostics();
        assert_eq!(said.len(), warnings);
        assert!(
            said.iter().all(|it| it.contains("a.txt has words, commas or semicolons (2 in all)"))
        );
    }
}

#[test]
fn a_canvas_deletes_its_array_by_name() {
    let edit = "msg ; pd-main.pd array a 3 float; pd-main.pd array a; pd-main.pd array a 5 float";
    let mut player = Player::new(&["r go", edit, "array size a", "print"], "0>1 0>2 2>3");
    assert_eq!(run(&mut player, "go"), ["print: 5"]);
    assert_eq!(player.diagnostics(), [""; 0]);
}
