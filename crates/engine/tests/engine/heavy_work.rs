//! Live, work that outlasts a callback leaves no gap, and gives what it gives in a render.

use crate::show::{FRAMES, Show};
use santoor_engine::Settings;
use santoor_runtime::TelemetryRequest;
use santoor_testkit::measure::{RATE, rms};
use santoor_testkit::{is_overload_warning, offline};
use std::time::{Duration, Instant};

/// Takes many callbacks on any machine, and then prints `long: bang`.
const LONG_JOB: &str = "
    [r go] -> order = [t b b]
    order.1 -> {3000000} -> [until] -> f = [f] -> [+ 1] -> f.1
    order.0 -> [print long]
";

/// Nothing of this size may be allocated or freed in a callback.
const LARGE_BYTES: usize = 1 << 20;

#[test]
fn later_events_wait_for_a_long_cascade_and_logical_time_catches_up() {
    let patch = format!("{LONG_JOB} [loadbang] -> [metro 7] -> [s /tick]\n[r next] -> [s /next]");
    let play = |settings: &Settings| {
        let mut show = Show::with_files(&patch, &[], settings);
        show.player.controller.send_at(500, "go", &[]).unwrap();
        show.player.controller.send_at(1000, "next", &[]).unwrap();
        let callbacks = show.play_until_printed("long: bang");
        show.play(20);
        show.catch_up();
        show.assert_no_gap();
        assert_eq!(show.allocator_calls, 0);
        (callbacks, show.player.sent()[..12].to_vec())
    };
    let (live, rendered) = (play(&Settings::default()), play(&offline()));
    assert!(live.0 > rendered.0, "the job was never suspended");
    assert_eq!(live.1, rendered.1);
}

#[test]
fn a_profile_charges_a_suspended_cascade_for_its_work_and_not_for_its_waiting() {
    // Only some blocks are timed, so the job starts in each of eight in turn.
    for block in 1..=8 {
        let mut show = Show::live(&LONG_JOB.replace("3000000", "1000000"));
        let controller = &mut show.player.controller;
        // With one slot, it takes the costs of all boxes.
        let costs = vec![0.0];
        controller
            .request_telemetry(Some(TelemetryRequest { costs, ..Default::default() }))
            .unwrap();
        controller.send_at(64 * block, "go", &[]).unwrap();
        let mut in_callbacks = Duration::ZERO;
        while show.printed.is_empty() && show.diagnostics.is_empty() {
            let started = Instant::now();
            show.callback();
            in_callbacks += started.elapsed();
            std::thread::sleep(Duration::from_millis(2));
        }
        show.player.controller.request_telemetry(None).unwrap();
        show.play(2);
        let charged = show.player.controller.take_telemetry()[0].costs[0];
        assert!(
            charged > 0.0 && charged <= in_callbacks.as_secs_f32(),
            "{charged} s of {in_callbacks:?}"
        );
    }
}

#[test]
fn a_ramp_runs_on_while_messages_are_behind_and_a_late_one_is_played_whole() {
    let mut show = Show::live(&format!(
        "{LONG_JOB} [loadbang] -> {{1 100000}} -> ramp = [vline~] -> [dac~ 2]\norder.0 -> {{0, 1 10}} -> ramp"
    ));
    show.send("go");
    show.play_until_printed("long: bang");
    show.play(4);
    let ramp = &show.sound[1];
    let late =
        (1..ramp.len()).find(|&at| ramp[at] > 0.002 && ramp[at - 1] < ramp[at] - 1e-3).unwrap() - 1;
    assert!(late > 2 * FRAMES);
    for (frame, sample) in ramp[..late - 1].iter().enumerate() {
        assert!(
            (f64::from(*sample) - (frame + 1) as f64 / RATE / 100.0).abs() < 1e-6,
            "at {frame}"
        );
    }
    let rising = ramp[late..].iter().take_while(|sample| **sample < 0.999).count();
    assert!((478..=481).contains(&rising), "{rising}");
}

#[test]
fn a_long_cascade_from_a_signal_box_lets_time_and_events_go_on() {
    let mut show = Show::live(
        "[bang~] -> {300000} -> [until] -> f = [f] -> [+ 1] -> f.1\n[loadbang] -> [del 5] -> [print]",
    );
    show.play_until_printed("print: bang");
    assert_eq!(show.diagnostics, [""; 0]);
    show.assert_no_gap();
}

#[test]
fn dropping_an_engine_lets_a_short_job_finish_and_cuts_an_endless_one() {
    let bytes_written = |count: &str| {
        let patch = format!(
            "[r file] -> file = [file handle]\n[r go] -> {{{count}}} -> [until] -> {{1}} -> file"
        );
        let mut show =
            Show::with_files(&patch, &[], &Settings::default().with(|it| it.max_work = u32::MAX));
        let path = show.player.folder.path().join("bytes");
        let length = || std::fs::metadata(&path).map_or(0, |file| file.len());
        show.send(&format!("file open {} c", path.display()));
        show.send("go");
        while length() == 0 {
            show.player.play(1);
        }
        let before = length();
        drop(show.player.engine);
        (before, length())
    };
    assert_eq!(bytes_written("20").1, 20);
    let (before, after) = bytes_written("bang");
    assert!(after > before);
}

#[test]
fn each_kind_of_runaway_is_cut_off_and_named() {
    for runaway in [
        "[until] -> f = [f] -> [+ 1] -> f.1",
        "d = [del 0] -> d",
        "[until] -> {read song.txt} -> [text define song]",
        "[until] -> {symbol song.txt} -> [file size]",
        "[until] -> {; pd-made clear; pd-made obj 0 0 osc~}\nsub made\nend",
    ] {
        let settings = Settings::default().with(|it| it.max_work = 5000);
        let patch = format!("[r ping] -> [print]\n[r go] -> {runaway}");
        let mut show = Show::with_files(&patch, &[("song.txt", b"1 2;")], &settings);
        show.send("go");
        show.play_until_reported("runaway");
        show.send("ping");
        show.play_until_printed("print: bang");
        show.assert_no_gap();
        assert!(show.diagnostics[0].contains("main.wire:"), "{:?}", show.diagnostics);
    }
}

#[test]
fn messages_that_never_catch_up_are_reported_and_can_still_be_stopped() {
    let patch = "
        [r run] -> [metro 1] -> {200000} -> [until] -> f = [f] -> [+ 1] -> f.1
        [r run] -> [print]
        [r run] -> [s /run]
    ";
    let mut show =
        Show::with_files(patch, &[], &Settings::default().with(|it| it.max_work = 1 << 30));
    show.send("run 1");
    show.play_until(|show| show.diagnostics.iter().any(|it| is_overload_warning(it)));
    let (now, sound) = (show.player.engine.world().now(), show.player.engine.world().sound_time());
    show.player.controller.send_at(show.player.controller.frame(), "run", &[0.0.into()]).unwrap();
    show.play_until_printed("print: 0");
    show.assert_no_gap();
    let waited_ms = show.player.sent()[1].split(' ').next().unwrap().parse::<f64>().unwrap() / RATE
        * 1000.0
        - now.ms_since(Default::default());
    assert!(waited_ms < 10.0 && sound.ms_since(now) > 250.0, "{waited_ms}");
    show.catch_up();
}

#[test]
fn an_engine_can_change_threads_and_be_dropped_in_the_middle_of_a_cascade() {
    for job in [LONG_JOB, "[r go] -> [until] -> {read song.txt} -> [text define song]"] {
        let mut show = Show::with_files(job, &[("song.txt", b"1 2;")], &Settings::default());
        show.send("go");
        show.play(1);
        let play_on = move || {
            show.play(1);
            show
        };
        let show = std::thread::spawn(play_on).join().unwrap();
        assert!(show.player.engine.world().has_messages_due() && show.printed.is_empty());
        show.assert_no_gap();
    }
}

#[test]
fn large_arrays_lists_texts_and_files_go_to_the_worker_and_give_what_a_render_gives() {
    let patch = "
        array a 16
        array b 16
        [phasor~ 1] -> [*~ 0] -> [tabread4~ a] -> [*~ 0] -> [dac~ 2]
        [r sound] -> [soundfiler] -> show = [print]
        [r sum] -> [array sum a] -> show
        [r max] -> [array max b] -> show
        [r half] -> [array quantile b] -> show
        [r get] -> [array get a] -> store = [list store].1
        [r store] -> store -> copies = [t l l] -> [list length] -> show
        copies.1 -> [array set b]
        [r text] -> [text define song]
        [r lines] -> [text size song] -> show
        [r line] -> [text get song] -> show
        [r find] -> [text search song 1] -> show
        [r file] -> [file handle] -> [list length] -> show
        [r done] -> [print done]
    ";
    let messages = "a resize 400000, a const 0.25, sum, a sinesum 524288 1 0.5, a normalize 0.5, \
        sound write -bytes 4 take.wav a a, sound read -resize take.wav a b, max, get, store prepend 1 2, \
        store delete 0, store bang, half 0.5, a write a.txt, b read a.txt, max, sound read -ascii -resize a.txt b, \
        a resize 10, sum, text read song.txt, text sort -r, lines, line 0, find list word77777, text write copy.txt, \
        text read copy.txt, line 1, file open FOLDER/copy.txt, file 500000, done";
    let song = String::from_iter((0..100_000).map(|line| format!("{line} word{line};\n")));
    let play = |settings: &Settings| {
        let mut show = Show::with_files(patch, &[("song.txt", song.as_bytes())], settings);
        let messages = messages.replace("FOLDER", show.player.folder.path().to_str().unwrap());
        messages.split(',').for_each(|message| show.send(message));
        show.play_until_printed("done: bang");
        show.assert_no_gap();
        assert_eq!(show.diagnostics, [""; 0]);
        show
    };
    let (live, rendered) = (play(&Settings::default()), play(&offline()));
    assert_eq!(live.printed, rendered.printed);
    assert_eq!(live.printed[..3], ["print: 100000", "print: 524291", "print: 524291"]);
    assert!(
        rendered.largest_allocation > LARGE_BYTES && live.largest_allocation < LARGE_BYTES,
        "{}",
        live.largest_allocation
    );
}

#[test]
fn the_old_plan_plays_until_the_new_one_is_ready_even_if_a_cascade_turns_dsp_off_and_on() {
    let patch = format!(
        "{LONG_JOB}
        [clone voice 500] -> [dac~ 2]
        sub made
        end
        [r edit] -> {{; pd dsp 0; go bang; pd-made obj 0 0 sig~ 0.5; pd-made obj 0 0 dac~ 2; pd-made connect 0 0 1 0; pd dsp 1}}"
    );
    let voice = b"[osc~ 300] -> [lop~ 900] -> [*~ 0] -> [outlet~]";
    let mut show = Show::with_files(&patch, &[("voice.wire", voice)], &Settings::default());
    show.send("edit");
    show.play_until(|show| show.sound[1].last() == Some(&0.5));
    assert_eq!(show.printed, ["long: bang"]);
    show.assert_no_gap();
    assert!(show.largest_allocation < LARGE_BYTES, "{}", show.largest_allocation);

    show.catch_up();
    show.allocator_calls = 0;
    show.play(100);
    assert_eq!((show.allocator_calls, show.diagnostics), (0, vec![]));
}

#[test]
fn a_change_of_block_size_leaves_the_rest_playing() {
    let voice = b"
        [r size] -> {set $1} -> [block~ 64]
        [inlet~] -> forward = [rfft~] => back = [rifft~] -> [delwrite~ $0-line 10]
        [delread~ $0-line 5] -> [throw~ $0-bus]
        [catch~ $0-bus] -> [outlet~]
    ";
    let patch = "[osc~ 100] -> [clone voice 200] -> [dac~ 2]";
    let mut show = Show::with_files(patch, &[("voice.wire", voice)], &Settings::default());
    for size in [512, 16, 128, 2048, 64] {
        show.send(&format!("size {size}"));
        show.catch_up();
        show.play(40);
        let sound = &show.sound[1];
        assert!(rms(&sound[sound.len() - 4800..]) > 100.0, "at {size}");
    }
    show.assert_no_gap();
    assert_eq!(show.diagnostics, [""; 0]);
}
