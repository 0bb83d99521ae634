use super::{Take, USUAL, all_differ, folder, play_file, play_in};
use crate::stage::Stage;
use santoor::{Report, Settings};
use santoor_testkit::allocator_calls;
use santoor_testkit::measure::*;
use std::collections::BTreeMap;
use std::time::Duration;

const DEMO_SECONDS: f64 = 63.0;
/// The latency of the limiter, with room to spare.
const LATENCY: f64 = 0.01;

fn play(score: &str, seconds: f64) -> Take {
    play_in(&folder("arena"), USUAL, score, seconds)
}

fn demo() -> String {
    std::fs::read_to_string(folder("arena").join("demo.score")).unwrap()
}

fn told(take: &Take, address: &str) -> Vec<String> {
    let line = |sent: &&super::Sent| format!("{:.2} {}", sent.seconds, sent.words.join(" "));
    take.sent(address).iter().map(line).collect()
}

/// How much louder the right is than the left, in dB.
fn balance(take: &Take, from: f64, to: f64) -> f64 {
    decibels(rms(during(&take.right, from, to)) / rms(during(&take.left, from, to)))
}

/// In dB.
fn band(take: &Take, [from, to]: [f64; 2], [low_hz, high_hz]: [f64; 2]) -> f64 {
    10.0 * take.spectrum(from, to).energy(low_hz, high_hz).log10()
}

#[track_caller]
fn assert_parts_at(take: &Take, other: &Take, seconds: f64) {
    let difference = take.less(other);
    let [before, after] = [(0.0, seconds), (seconds, seconds + LATENCY + 0.05)]
        .map(|(from, to)| difference.level(from, to));
    assert!(before < 1e-5 && after > 0.005, "{before} before {seconds} s, and {after} after");
}

#[test]
fn each_surface_has_its_own_sound_and_no_step_is_like_the_last() {
    let [grass, gravel, metal, stone] = ["grass", "gravel", "metal", "stone"].map(|surface| {
        let take = play(&format!("/step {surface}; 1000 ").repeat(3), 3.0);
        assert!(all_differ(&[0.0, 1.0, 2.0].map(|at| during(&take.mono, at, at + 0.3))));
        take
    });
    let treble =
        |take| band(take, [0.0, 3.0], [3000.0, 12e3]) - band(take, [0.0, 3.0], [300.0, 1500.0]);
    assert!(treble(&grass) > treble(&gravel) + 3.0 && treble(&gravel) > treble(&stone) + 3.0);
    let ring = |take: &Take| take.level(0.2, 0.3) / take.level(0.0, 0.1);
    assert!(ring(&metal) > 2.0 * ring(&stone));
}

#[test]
fn an_emitter_is_heard_where_it_is_until_it_is_released() {
    let take = play(
        "/world/start 16777216 drone 5 0 0; /world/start 16777217 blast 0 0 -900;
         3000 /world/move 16777216 10 0 0; 3000 /world/listener 20 0 0;
         2000 /world/release 16777216 100;",
        11.0,
    );
    assert!(balance(&take, 0.5, 3.0) > 10.0 && balance(&take, 6.5, 8.0) < -10.0);
    assert_near(decibels(take.level(0.5, 3.0) / take.level(3.5, 6.0)), 6.0, 1.0);
    assert!(take.level(10.5, 11.0) < 1e-5);
    let ends = Vec::from_iter(take.sent("/ended").iter().map(|sent| sent.words.join(" ")));
    assert_eq!(ends, ["16777217 finished", "16777216 released"]);
}

#[test]
fn the_engine_follows_its_rpm_and_its_place_and_bends_as_it_comes_closer() {
    let drive = |rpm: f64, place| {
        let take = play(&format!("/car/move {place}; /rpm {rpm}; 1500 /rpm 0;"), 4.0);
        assert!(take.level(3.5, 4.0) < 1e-5);
        let firing_hz = take.spectrum(0.3, 1.5).strongest_hz(0.85 * rpm / 30.0, 1.15 * rpm / 30.0);
        (firing_hz, take)
    };
    let [(slow_hz, slow), (fast_hz, fast)] = [drive(1500.0, "-6 0 0"), drive(4500.0, "6 0 0")];
    assert_near(slow_hz, 50.0, 0.2);
    assert_near(fast_hz, 150.0, 0.2);
    assert!(balance(&slow, 0.3, 1.5) < -10.0 && balance(&fast, 0.3, 1.5) > 10.0);
    assert!(fast.level(0.3, 1.5) > 1.2 * slow.level(0.3, 1.5));
    assert!(fast.spectrum(0.3, 1.5).centroid_hz() > 2.0 * slow.spectrum(0.3, 1.5).centroid_hz());

    let moves = (0..30).map(|step| format!("/car/move 0 0 {} 0 0 20; 50 ", step - 40));
    let coming = play(&format!("/rpm 4500; {} /rpm 0;", String::from_iter(moves)), 1.5);
    assert_near(coming.spectrum(0.3, 1.4).strongest_hz(130.0, 175.0), 150.0 * 343.0 / 323.0, 0.5);
}

#[test]
fn the_music_changes_on_bars_through_its_bridge_and_finds_its_way_back() {
    let calm = play("/music explore;", 3.0);
    let score = "/music explore; 700 /music fight; 4000 /music win; 6000 /music off;";
    let take = play(score, 16.0);
    assert_parts_at(&take, &calm, 2.0);
    let states = ["0.00 explore", "4.00 fight", "6.00 win", "10.00 explore", "10.70 off"];
    assert_eq!(told(&take, "/playing"), states);
    assert!((1..44).map(|at| f64::from(at) / 4.0).all(|at| take.level(at, at + 0.25) > 0.005));
    assert!(take.level(15.5, 16.0) < 1e-5);
}

#[test]
fn the_threat_brings_in_the_drums_and_then_the_melody() {
    let [bed, drums, all] =
        [0.0, 0.5, 1.0].map(|threat| play(&format!("/threat {threat}; /music fight;"), 4.0));
    let gain = |one, other, hz| band(one, [2.0, 4.0], hz) - band(other, [2.0, 4.0], hz);
    let (cymbals, melody) = ([8000.0, 16e3], [600.0, 1500.0]);
    assert!(gain(&drums, &bed, cymbals) > 20.0 && gain(&all, &drums, cymbals) < 1.0);
    assert!(gain(&all, &drums, melody) > 4.0);
}

#[test]
fn the_stinger_waits_for_the_beat() {
    let [calm, stung] =
        ["", "1100 /stinger alarm;"].map(|more| play(&format!("/music explore; {more}"), 2.0));
    assert_parts_at(&stung, &calm, 1.5);
    assert!(stung.level(1.5, 2.0) > 2.0 * calm.level(1.5, 2.0));
}

#[test]
fn a_line_ducks_the_music_and_is_reported_when_it_is_over() {
    let [alone, under] =
        ["", "1000 /say clear;"].map(|more| play(&format!("/music fight; {more}"), 6.0));
    // The radio has no bass.
    let dip = |span| band(&under, span, [30.0, 100.0]) - band(&alone, span, [30.0, 100.0]);
    assert_near(dip([1.3, 1.9]), -9.0, 1.5);
    assert_near(dip([5.0, 6.0]), 0.0, 0.2);

    let said = under.sent("/said");
    assert!(said.len() == 1 && said[0].words == ["clear"]);
    let (voice, end) = (play("1000 /say clear;", 4.0), said[0].seconds);
    assert!(voice.level(end - 0.05, end) > 0.01 && voice.level(end + 2.0 * LATENCY, 4.0) < 1e-4);
}

#[test]
fn a_line_that_is_cut_off_is_reported_by_its_own_name() {
    let said = told(&play("/say hit; 100 /say sweep; 100 /say clear;", 4.0), "/said");
    assert_eq!(said[..2], ["0.10 hit", "0.20 sweep"]);
    assert!(said.len() == 3 && said[2].ends_with("clear"), "{said:?}");
}

#[test]
fn a_pause_holds_the_game_and_leaves_the_menu_its_sounds() {
    let game =
        "/world/start 1 blast 0 0 -20; /world/start 2 drone 3 0 0; /car/move -5 0 0; /rpm 3000;
        /say sweep; /hurt 1;";
    let straight = play(game, 3.0);
    let paused = play(&format!("{game} 500 /pause 1; 2000 /menu move; 1000 /pause 0;"), 6.0);
    assert!(paused.level(2.0, 2.5) < 1e-4);
    let click = play("2500 /menu move;", 3.0);
    assert!(click.level(2.5, 2.6) > 0.01 && paused.less(&click).level(2.5, 3.0) < 1e-4);
    assert_near(decibels(paused.level(4.0, 6.0) / straight.level(1.0, 3.0)), 0.0, 1.0);
    for address in ["/said", "/ended"] {
        let [early, late] = [&straight, &paused].map(|take| take.sent(address)[0].seconds);
        assert_near(late - early, 3.0, 0.1);
    }
}

#[test]
fn a_shot_a_step_and_the_car_ring_on_only_inside_the_hall() {
    for sound in ["/world/start 1 shot 0 0 -2;", "/step stone;", "/rpm 3000; 200 /rpm 0;"] {
        let [outside, inside] = [0, 1].map(|zone| play(&format!("/zone {zone}; 500 {sound}"), 3.0));
        assert!(inside.level(1.3, 1.6) > 5.0 * outside.level(1.3, 1.6), "{sound}");
        assert_near(decay_seconds(during(&inside.mono, 1.2, 3.0)), 2.0, 0.5);
        let tail = |side| during(side, 1.3, 2.0);
        assert!(correlation(tail(&inside.left), tail(&inside.right)).abs() < 0.5, "{sound}");
    }
}

#[test]
fn snapshots_lie_over_the_players_own_levels_and_come_off_in_any_order() {
    // Without the heartbeat, and too quiet for the compressor.
    let music = "/bus/effects -80; /bus/music -12; /threat 1; /music fight;";
    let plain = play(music, 9.0);
    for (first, second, between_db) in [("hurt", "pause", -6.0), ("pause", "hurt", -3.0)] {
        let events = "500 /hurt 1; 1000 /pause 1;";
        let take = play(&format!("{music} {events} 1500 /{first} 0; 3000 /{second} 0;"), 9.0);
        let change = |span, hz| band(&take, span, hz) - band(&plain, span, hz);
        // Below the muffle.
        let middle = [260.0, 330.0];
        for (span, db) in [([0.8, 1.5], -3.0), ([2.0, 3.0], -6.0), ([5.0, 6.0], between_db)] {
            assert_near(change(span, middle), db, 1.0);
            assert!(change(span, [4000.0, 16e3]) < -25.0);
        }
        assert!(take.less(&plain).level(8.5, 9.0) < 0.01 * plain.level(8.5, 9.0));
    }
}

#[test]
fn the_demo_ends_each_sound_that_it_starts_and_is_the_same_from_its_pack() {
    let (score, mut live, mut most) = (demo(), BTreeMap::new(), 0);
    for line in score.lines() {
        let mut words = line.split(' ').skip_while(|word| !word.starts_with('/'));
        match (words.next(), words.next(), words.next()) {
            (Some("/world/start"), Some(id), Some(bank)) => {
                let is_loop = !["shot", "zap", "blast"].contains(&bank);
                assert_eq!(live.insert(id, is_loop), None);
            }
            (Some("/world/release"), Some(id), _) => *live.get_mut(id).unwrap() = false,
            _ => continue,
        }
        most = most.max(live.values().filter(|is_live| **is_live).count());
    }
    assert!(most >= 200 && live.len() >= 500);

    let take = play(&score, DEMO_SECONDS);
    let mut ended = Vec::from_iter(take.sent("/ended").iter().map(|sent| &sent.words[0]));
    ended.sort();
    assert!(ended.iter().eq(Vec::from_iter(live.keys())));
    assert_eq!(take.sent("/said").len(), score.matches("/say ").count());
    assert!(peak(&take.left).max(peak(&take.right)) < 1.0);
    assert!((0..60).map(f64::from).all(|at| take.level(at, at + 1.0) > 0.003));

    let stage = Stage::new("");
    stage.santoor("new game --from arena").expect(0, &[]);
    stage.santoor("pack game/main.wire -o arena.santoor").expect(0, &[]);
    std::fs::remove_dir_all(stage.path("game")).unwrap();
    let packed = play_file(&stage.path("arena.santoor"), USUAL, &score, DEMO_SECONDS);
    assert!(packed.left == take.left && packed.right == take.right);
    assert_eq!(told(&packed, "/ended"), told(&take, "/ended"));
}

#[test]
fn the_demo_never_calls_the_allocator_on_the_audio_thread() {
    let settings = Settings::default();
    let (mut engine, mut controller) =
        santoor::open(folder("arena").join("main.wire"), &settings).unwrap();
    controller.play_score(folder("arena").join("demo.score")).unwrap();
    let (mut buffer, mut calls, mut lines) = ([0.0; 2 * 512], 0, 0);
    for _ in 0..(DEMO_SECONDS * RATE) as usize / 512 {
        calls += allocator_calls(|| engine.process(&[], &mut buffer));
        while let Some(report) = controller.poll() {
            lines += usize::from(matches!(report, Report::Sent(it) if it.receiver == "/said"));
        }
        // Lets the streams' thread run. If it is late all the same, that must not allocate either.
        std::thread::sleep(Duration::from_micros(200));
    }
    assert!(calls == 0 && lines > 0, "{calls} calls, and {lines} lines said");
}

#[test]
fn the_patch_is_under_sixty_lines_and_the_scene_under_three_megabytes() {
    let files =
        walkdir::WalkDir::new(folder("arena")).into_iter().map(|it| it.unwrap().into_path());
    let (mut lines, mut bytes) = (0, 0);
    for file in files.filter(|it| it.is_file()) {
        bytes += file.metadata().unwrap().len();
        if file.extension().is_some_and(|it| it == "wire" || it == "pd") {
            lines += std::fs::read_to_string(file).unwrap().lines().count();
        }
    }
    assert!((1..60).contains(&lines) && bytes < 3_000_000, "{lines} lines, {bytes} bytes");
}
