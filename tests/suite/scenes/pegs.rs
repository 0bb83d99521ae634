use super::{KEYS, Take, USUAL, folder, is_in, play_in, scale};
use santoor_testkit::answer::scratch_copy;
use santoor_testkit::measure::*;
use std::collections::BTreeSet;

fn play(score: &str, seconds: f64) -> Take {
    play_in(&folder("pegs"), USUAL, score, seconds)
}

fn notes(take: &Take) -> Vec<[i32; 2]> {
    take.sent("/note")
        .iter()
        .map(|sent| [0, 1].map(|word| sent.words[word].parse().unwrap()))
        .collect()
}

fn cues(take: &Take) -> Vec<String> {
    take.sent("/cue")
        .iter()
        .map(|sent| format!("{} {}", sent.seconds, sent.words.join(" ")))
        .collect()
}

#[test]
fn music_goes_on_and_a_new_state_takes_over_at_the_next_bar_with_no_click() {
    let menu = play("300 /music menu; 1000 /music menu;", 20.0);
    assert!(
        menu.level(0.0, 0.3) == 0.0
            && (1..19).all(|at| menu.level(at.into(), f64::from(at + 1)) > 0.01)
    );
    assert_eq!(cues(&menu), [0.3, 8.3, 16.3].map(|at| format!("{at} F major-pentatonic 65 89")));

    let changed = play("300 /music menu; 2500 /music tense;", 6.0);
    let difference = changed.less(&menu);
    assert!(difference.level(0.0, 4.3) == 0.0 && difference.level(4.3, 4.4) > 0.01);
    assert_eq!(cues(&changed)[1], "4.3 A harmonic-minor 57 84");
    let undisturbed = largest_step(&play("/music tense;", 2.0).mono).max(largest_step(&menu.mono));
    assert!(largest_step(&changed.mono) <= 1.5 * undisturbed);
}

#[test]
fn winning_plays_a_stinger_on_the_next_beat() {
    let [calm, won] = ["", "700 /music win;"].map(|win| play(&format!("/music play; {win}"), 2.1));
    assert!(won.less(&calm).level(0.0, 1.0) == 0.0 && won.less(&calm).level(1.0, 1.1) > 0.02);
    assert_eq!(cues(&won)[1], "2 C lydian 67 96");
}

#[test]
fn cues_go_out_on_every_pass_and_act_on_their_very_sample() {
    let take = play("/music play; 3999.97917; /peg regular; /shot; 0.02083 /peg regular;", 20.1);
    let first_pass =
        ["0 C major 60 88", "4 F major 65 89", "8 D minor 62 86", "12 G mixolydian 62 91"];
    assert_eq!(cues(&take), [&first_pass[..], &["16 C major 60 88", "20 F major 65 89"]].concat());
    assert_eq!(Vec::from_iter(notes(&take).iter().map(|note| note[0])), [60, 65]);
}

#[test]
fn all_keys_work_in_five_scales_of_which_one_is_a_line_of_the_patch() {
    let copy = scratch_copy(&folder("pegs"));
    let choices =
        Vec::from_iter(KEYS.iter().flat_map(|key| {
            ["major", "minor", "dorian", "lydian", "gypsy"].map(|name| (*key, name))
        }));
    let lines = (0..).zip(&choices).map(|(index, (key, name))| {
        format!("{} cue {key} {name} 60 71;\n", f64::from(index) / 4.0)
    });
    std::fs::write(copy.path().join("segments/play.txt"), String::from_iter(lines)).unwrap();
    let shots = format!("/shot; {} 125 ", "/peg regular;".repeat(7)).repeat(choices.len());
    let take = play_in(copy.path(), USUAL, &format!("/music play; 50 {shots}"), 7.6);
    assert_eq!(notes(&take).len(), 7 * choices.len());
    for (shot, (key, name)) in notes(&take).chunks(7).zip(choices) {
        let expected = Vec::from_iter((60..72).filter(|&note| is_in(note, key, name)));
        assert!(
            shot.iter().map(|note| note[0]).eq(expected) && scale(name).len() == 7,
            "{key} {name}"
        );
    }
}

#[test]
fn each_hit_of_a_shot_plays_the_next_note_from_the_nearest_file() {
    let score = "/music play; /shot; /peg regular; /peg orange; /peg regular; /peg regular; /shot; /peg orange;";
    assert_eq!(notes(&play(score, 0.1)), [[60, 62], [62, 68], [64, 62], [65, 62], [60, 56]]);
    let [three, four] = [3, 4].map(|hits| {
        play(
            &format!("{} 2000 {}", "/peg regular;".repeat(3), "/peg regular;".repeat(hits - 3)),
            2.5,
        )
    });
    assert_near(four.less(&three).pitch(2.0, 2.5, [40.0, 100.0]), 65.0, 0.03);
    let files = |bank| folder("pegs").join("sounds").join(bank).read_dir().unwrap().count();
    assert_eq!([files("regular"), files("orange")], [5, 4]);
}

#[test]
fn a_thousand_hits_are_all_in_the_scale_of_their_moment_and_a_third_peg_needs_only_files() {
    let copy = scratch_copy(&folder("pegs"));
    std::fs::rename(copy.path().join("sounds/fanfare"), copy.path().join("sounds/green")).unwrap();
    let hit = |index: usize| {
        let extra = match index {
            _ if index % 250 == 249 => {
                ["/music tense;", "/music menu;", "/music play;"][index / 250 % 3]
            }
            _ if index.is_multiple_of(11) => "/shot;",
            _ => "",
        };
        format!(
            "{} /peg {}; {extra}",
            (index * 7919 % 1000) as f64 / 13.0,
            ["regular", "orange", "green"][index % 3]
        )
    };
    let take = play_in(
        copy.path(),
        USUAL,
        &format!("/music play; {}", String::from_iter((0..1000).map(hit))),
        39.0,
    );
    let (mut scales, cues) = (BTreeSet::new(), take.sent("/cue"));
    assert_eq!(notes(&take).len(), 1000);
    for (sent, [note, _]) in take.sent("/note").into_iter().zip(notes(&take)) {
        let cue = &cues.iter().rfind(|cue| cue.seconds <= sent.seconds).unwrap().words;
        assert!(is_in(note, &cue[0], &cue[1]), "{note} in {cue:?}");
        scales.insert(&cue[1]);
    }
    assert!(scales.len() >= 4);
}
