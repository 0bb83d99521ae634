//! `[readsf~]`, `[writesf~]` and `[soundfiler]`, live and offline.

use santoor_engine::Settings;
use santoor_files::sound::{self, Container, Style, Writer};
use santoor_testkit::{Player, offline, patch};
use std::thread::sleep;
use std::time::Duration;

/// Never 0, so that a gap shows.
fn ramp(frames: usize) -> Vec<f32> {
    (1..=frames).map(|frame| frame as f32).collect()
}

fn wave(samples: &[f32]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let style = Style::new(Container::Wave, 4, None).unwrap();
    let mut writer = Writer::create(file.path(), style, 48_000, 1).unwrap();
    writer.write(samples).unwrap();
    writer.finish().unwrap();
    std::fs::read(file.path()).unwrap()
}

fn player(boxes: &[&str], wires: &str, samples: &[f32], settings: &Settings) -> Player {
    let (main, sound) = (patch(boxes, wires), wave(samples));
    Player::with_files(&[("main.pd", main.as_bytes()), ("ramp.wav", &sound)], settings)
}

/// Plays until the patch prints, and returns what was heard without the gaps.
fn played_until_done(player: &mut Player) -> Vec<f32> {
    let mut played = Vec::new();
    for _ in 0..100_000 {
        let [left, _] = player.play(8);
        played.extend(left.into_iter().filter(|sample| *sample != 0.0));
        if !player.printed().is_empty() {
            return played;
        }
        sleep(Duration::from_micros(100));
    }
    panic!("the file never ended");
}

const READER: [&str; 4] = ["r cue", "readsf~", "dac~", "print"];
const READER_WIRES: &str = "0>1 1>2 1.1>3";

fn cue(player: &mut Player, file: &str, onset: f64) {
    player.controller.send("cue", &["open".into(), file.into(), onset.into()]).unwrap();
    player.controller.send("cue", &["start".into()]).unwrap();
}

#[test]
fn a_file_longer_than_the_buffer_plays_whole_from_the_last_of_many_cues() {
    let samples = ramp(150_000);
    for settings in [offline(), Settings::default()] {
        let mut player = player(&READER, READER_WIRES, &samples, &settings);
        cue(&mut player, "ramp.wav", 0.0);
        player.play(50);
        (1..=20).for_each(|onset| cue(&mut player, "ramp.wav", onset.into()));
        assert!(played_until_done(&mut player) == samples[20..]);
    }
}

#[test]
fn a_missing_file_is_reported_with_its_box_and_still_ends() {
    for settings in [offline(), Settings::default()] {
        let mut player = player(&READER, READER_WIRES, &[], &settings);
        cue(&mut player, "gone.wav", 0.0);
        assert_eq!(played_until_done(&mut player), [0.0; 0]);
        let diagnostics = player.diagnostics().concat();
        assert!(
            diagnostics.contains("main.pd:3") && diagnostics.contains("gone.wav"),
            "{diagnostics}"
        );
    }
}

#[test]
fn a_file_plays_on_through_a_reload() {
    let samples = ramp(100_000);
    for settings in [offline(), Settings::default()] {
        let mut player = player(&READER, READER_WIRES, &samples, &settings);
        cue(&mut player, "ramp.wav", 0.0);
        let [mut played, _] = player.play(20);
        played.retain(|sample| *sample != 0.0);
        player.controller.reload().unwrap();
        played.extend(played_until_done(&mut player));
        assert!(played == samples);
    }
}

#[test]
fn a_recording_is_whole_once_the_patch_is_dropped() {
    let boxes = [
        "loadbang",
        "msg open ramp.wav, 1",
        "readsf~",
        "msg open -bytes 4 take, start",
        "writesf~ 3",
    ];
    for settings in [offline(), Settings::default()] {
        let mut player = player(&boxes, "0>1 1>2 0>3 3>4 2>4.2", &ramp(200), &settings);
        player.play(101);
        let Player { engine, controller, folder, .. } = player;
        drop((engine, controller));
        let take = sound::read(&folder.path().join("take.wav")).unwrap();
        assert_eq!((take.channels, take.samples.len()), (3, 3 * 101 * 64));
        let last: Vec<_> = take.samples.iter().skip(2).step_by(3).copied().take(200).collect();
        assert_eq!(last, ramp(200));
    }
}

#[test]
fn a_file_that_cannot_be_made_is_reported() {
    let mut player =
        Player::new(&["loadbang", "msg open no/such/take.wav, start", "writesf~"], "0>1 1>2");
    player.play(40);
    let diagnostics = player.diagnostics();
    assert!(
        matches!(&diagnostics[..], [only] if only.contains("no/such/take.wav")),
        "{diagnostics:?}"
    );
}

#[test]
fn soundfiler_reads_a_file_live_as_it_is_then() {
    let boxes =
        ["r go", "msg read ramp.wav a", "soundfiler", "array sum a", "print", "table a 9", "b"];
    let wires = "0>1 1>2 2>6 6>3 3>4";
    let mut player = player(&boxes, wires, &ramp(3), &Settings::default());
    let read = |player: &mut Player| {
        player.controller.send("go", &[]).unwrap();
        let mut printed = std::iter::repeat_with(|| (player.play(1), player.printed()).1).flatten();
        (printed.next().unwrap(), player.diagnostics().concat())
    };
    assert_eq!(read(&mut player), ("print: 6".into(), String::new()));

    std::fs::write(player.folder.path().join("ramp.wav"), wave(&ramp(4))).unwrap();
    assert_eq!(read(&mut player), ("print: 10".into(), String::new()));
}

#[test]
fn streaming_and_loading_a_named_file_do_not_allocate_live() {
    let boxes = [
        "r go",
        "msg open ramp.wav 3, 1, open gone.wav, open ramp.wav, 1",
        "readsf~",
        "msg open -bytes 3 take.aif, start",
        "writesf~",
        "msg read -resize -skip 2 ramp.wav a; a sinesum 8 1; a normalize",
        "soundfiler",
        "table a 9000",
    ];
    let mut player =
        player(&boxes, "0>1 1>2 0>3 3>4 2>4 0>5 5>6", &ramp(5000), &Settings::default());
    for _ in 0..3 {
        player.controller.send("go", &[]).unwrap();
        assert_eq!(
            santoor_testkit::allocator_calls(|| player.engine.process(&[], &mut [0.0; 128 * 100])),
            0
        );
    }
}

fn take(player: Player) -> sound::Sound {
    let Player { engine, controller, folder, .. } = player;
    drop((engine, controller));
    sound::read(&folder.path().join("take.wav")).unwrap()
}

#[test]
fn a_recording_has_the_channels_of_all_its_wires() {
    let boxes =
        ["loadbang", "msg open -bytes 4 take, start", "sig~ 1 2 3", "sig~ 4 5", "writesf~ 2"];
    for settings in [offline(), Settings::default()] {
        let mut player = player(&boxes, "0>1 1>4 2>4 3>4.1", &[], &settings);
        player.play(50);
        player.controller.reload().unwrap();
        player.play(50);
        assert_eq!(player.diagnostics(), [""; 0]);
        let take = take(player);
        assert_eq!(take.channels, 5);
        assert!(take.samples == [1.0, 2.0, 3.0, 4.0, 5.0].repeat(6400));
    }
}

#[test]
fn a_recording_keeps_its_channels_and_says_so_when_its_wire_changes() {
    let boxes = [
        "loadbang",
        "msg open -bytes 4 take, start",
        "r width",
        "msg channels $1",
        "sig~ 1 2 3",
        "send~ wire 2",
        "receive~ wire",
        "writesf~",
    ];
    for (width, frame) in [(1.0, [1.0, 0.0]), (3.0, [1.0, 2.0])] {
        let mut player = Player::new(&boxes, "0>1 1>7 2>3 3>5 4>5 6>7");
        player.play(10);
        player.ask("width", &[width]);
        player.play(20);
        let diagnostics = player.diagnostics();
        let warnings = diagnostics.iter().filter(|it| it.contains("but take has 2"));
        assert_eq!(warnings.count(), 1, "{diagnostics:?}");
        let take = take(player);
        assert_eq!((take.channels, take.samples.len()), (2, 2 * 31 * 64));
        assert_eq!(take.samples[take.samples.len() - 2..], frame);
    }
}

#[test]
fn one_wire_plays_a_file_live_and_is_silent_in_the_channels_that_it_lacks() {
    let (boxes, samples) = (["r cue", "readsf~ -m 2", "dac~ 1", "print"], ramp(100_000));
    let mut player = player(&boxes, READER_WIRES, &samples, &Settings::default());
    cue(&mut player, "ramp.wav", 0.0);
    let [mut played, right] = player.play(20);
    assert!(right.iter().all(|sample| *sample == 0.0));
    played.retain(|sample| *sample != 0.0);
    player.controller.send("cue", &["channels".into(), 7.0.into()]).unwrap();
    played.extend(played_until_done(&mut player));
    assert!(played == samples);
}

#[test]
fn a_file_at_another_rate_is_named_once() {
    for (rate, warnings) in [(48_000, 0), (44_100, 1)] {
        let settings = offline().with(|it| it.sample_rate = rate);
        let mut player = player(&READER, READER_WIRES, &ramp(500), &settings);
        for _ in 0..3 {
            cue(&mut player, "ramp.wav", 0.0);
            assert_eq!(played_until_done(&mut player), ramp(500));
            player.controller.reload().unwrap();
        }
        let diagnostics = player.diagnostics();
        assert_eq!(diagnostics.len(), warnings, "{diagnostics:?}");
        let is_clear = |it: &String| it.contains("ramp.wav is at 48000 Hz and plays at 44100 Hz");
        assert!(diagnostics.iter().all(is_clear), "{diagnostics:?}");
    }
}
