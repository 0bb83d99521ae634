//! `start` and its flags, and `vary`.

use super::support::{game, perform, status};
use crate::tests::{sampler_with, wav};
use santoor_testkit::measure::*;
use santoor_testkit::offline;

#[test]
fn a_start_with_a_note_sounds_as_play_does() {
    for (bank, note) in [("tone", 67), ("kit", 60), ("kit", 69)] {
        let played = perform(&mut game(""), &format!("1.1 play {bank} {note} 0.6 -0.3"), 0.1);
        let start = format!("1.1 start a {bank} -pan -0.3 -note {note} -gain 0.6");
        let started = perform(&mut game(""), &start, 0.1);
        assert!(peak(&played[1]) > 0.05 && onset(&started[0]) == onset(&played[0]));
        (0..2).for_each(|side| {
            santoor_testkit::assert_same_sound(&started[side], &played[side], bank)
        });
    }
}

#[test]
fn pitch_and_offset() {
    for bank in ["tone", "kit -note 69"] {
        let [left, _] = perform(&mut game(""), &format!("start 1 {bank} -pitch -4.5"), 0.3);
        assert_near(pitch(&left, RATE), 64.5, 0.01);
    }
    let [left, _] = perform(&mut game(""), "start 1 rise -offset 500", 0.1);
    assert_eq!(left[480], 0.51);
    assert!(largest_step(&left) < 0.01 && left[0] == 0.0);
    let [left, _] = perform(&mut game(""), "loop rise 1; start 1 rise -offset 7250", 0.1);
    assert_eq!(left[480], 0.26);
}

#[test]
fn with_no_note_every_file_is_a_variation_at_its_own_pitch() {
    let names = ["s/hit/hit_20.wav", "s/hit/hit_A4.wav", "s/hit/hit_90.wav"];
    let mut files = Vec::from_iter(
        (1..).zip(names).map(|(nth, name)| (name, wav(&[nth as f32 / 4.0; 480], 48_000, 1))),
    );
    let region = |(key, name): (u8, &str)| format!("<region> key={key} sample={}\n", &name[2..]);
    files.push(("s/kit.sfz", String::from_iter((40..).zip(names).map(region)).into()));
    for bank in ["hit", "kit"] {
        let starts = vec![format!("20 start 1 {bank}"); 30].join(";");
        let [left, _] = perform(&mut sampler_with("s", &files, &offline()), &starts, 0.62);
        let heard = Vec::from_iter(left.chunks(960).skip(1).map(|part| {
            assert!(part[470] > 0.2 && peak(&part[490..]) < 1e-3, "{bank} is transposed");
            (part[240] * 4.0).round()
        }));
        assert!(heard.windows(2).all(|pair| pair[0] != pair[1]));
        assert!([1.0, 2.0, 3.0].iter().all(|level| heard.contains(level)));
    }
}

#[test]
fn vary_spreads_pitch_and_level_alike_in_every_render() {
    for (bank, message) in [("tone", "start 1 tone"), ("tone", "play tone"), ("kit", "play kit 69")]
    {
        let messages =
            format!("vary {bank} 2 6;") + &vec![format!("{message}; 100 stop 0"); 24].join(";");
        let [[left, _], [again, _]] = [(); 2].map(|()| perform(&mut game(""), &messages, 2.4));
        assert!(left == again);
        let plain = rms(&perform(&mut game(""), message, 0.1)[0]);
        let semitones = Vec::from_iter(left.chunks(4800).map(|part| pitch(part, RATE) - 69.0));
        let levels = Vec::from_iter(left.chunks(4800).map(|part| decibels(rms(part) / plain)));
        for (offsets, most) in [(semitones, 2.0), (levels, 6.0)] {
            assert!(offsets.iter().all(|offset| offset.abs() < most * 1.02), "{offsets:?}");
            assert!([1.0, -1.0].iter().all(|sign| offsets.iter().any(|it| it * sign > most / 2.0)));
        }
    }
}

#[test]
fn what_is_wrong_is_named() {
    for (message, part) in [
        ("start 1 flat -loud 1", "`-loud` is no flag"),
        ("start 1 flat -gain", "after `-gain`"),
        ("start 1 flat -offset -5", "-offset must be from 0"),
        ("start 1 flat -pitch 500", "from -120 to 120"),
        ("set 1 pan 5 1", "from -1 to 1"),
        ("vary flta 1 1", "no bank named `flta`"),
        ("start 1 lost", "no bank named `lost`"),
        ("start 1 lost -note 60", "no bank named `lost`"),
        ("start 1.5 flat", "an ID is"),
        ("set 1 speed 2 0", "gain|pitch|pan"),
        ("set 1 gain 2 -1", "0 ms or more"),
        ("release 16777217 10", "no sound has started with the ID 16777217"),
        ("vary flat 100 0", "up to 48 semitones"),
        ("unload flat", "-lazy"),
    ] {
        let mut player = game("");
        assert_eq!(peak(&perform(&mut player, message, 0.01)[0]), 0.0);
        let diagnostics = player.diagnostics();
        assert!(diagnostics.len() == 1 && diagnostics[0].contains(part), "{diagnostics:?}");
        assert!(diagnostics[0].contains("main.wire:1"));
        assert_eq!(status(&mut player, "ended").len(), message.starts_with("start 1 ").into());
    }
}
