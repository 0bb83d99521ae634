//! Plays through ALSA's plug-ins to PulseAudio and PipeWire, as on a desktop.

mod server;

use crate::live::Live;
use crate::stage::{finish, pitches};
use nix::sys::signal::Signal;
use santoor_testkit::measure::{self, assert_near};
use server::{Kind, Server};
use std::path::Path;
use std::time::{Duration, Instant};

const RECOVERY: Duration = Duration::from_secs(3);
/// Each `/step` raises the pitch by a tone, and prints it 100 ms later.
const STEPS: &str = "[r /step] -> pitch = [f 60] -> [+ 2] -> pitch.1
                     pitch -> [mtof] -> [osc~] -> [*~ 0.5] => [dac~]
                     pitch -> [pipe 100] -> [print]";
/// Plays a tone on the left, and its left input on the right.
const LOOP: &str = "[osc~ 440] -> [*~ 0.5] -> [dac~ 1]\n[adc~ 1] -> [dac~ 2]";

fn step(live: &Live, pitch: u8) {
    live.send("/step", &[]);
    assert_eq!(live.next_print(), format!("print: {pitch}"));
}

/// A field of a `stat` file, numbered as in proc(5).
fn stat(folder: &Path, field: usize) -> Option<u64> {
    let text = std::fs::read_to_string(folder.join("stat")).ok()?;
    text.rsplit_once(") ")?.1.split(' ').nth(field - 3)?.parse().ok()
}

/// The share of a core that the whole process uses meanwhile.
fn cpu_share(live: &Live, meanwhile: impl FnOnce()) -> f64 {
    const TICKS_PER_SECOND: f64 = 100.0;
    let folder = format!("/proc/{}", live.process.0.id());
    let ticks = || [14, 15].map(|field| stat(folder.as_ref(), field).unwrap()).iter().sum::<u64>();
    let (before, started) = (ticks(), Instant::now());
    meanwhile();
    (ticks() - before) as f64 / TICKS_PER_SECOND / started.elapsed().as_secs_f64()
}

/// How often the main thread has gone to sleep.
fn sleeps(live: &Live) -> f64 {
    let status = std::fs::read_to_string(format!("/proc/{}/status", live.process.0.id())).unwrap();
    let count = status.lines().find_map(|line| line.strip_prefix("voluntary_ctxt_switches:"));
    count.unwrap().trim().parse().unwrap()
}

/// The medians of the level and pitch of twentieths of a second, which a dropout does not move.
fn tone(sound: &[f32], channel: usize) -> [f64; 2] {
    let samples = Vec::from_iter(sound.iter().skip(channel).step_by(2).copied());
    let level = |part: &[f32]| measure::rms(part) * 2_f64.sqrt();
    [level, |part: &[f32]| measure::pitch(part, 48_000.0)].map(|measure| {
        let mut values = Vec::from_iter(samples.chunks_exact(2400).map(measure));
        values.sort_by(f64::total_cmp);
        values[values.len() / 2]
    })
}

#[track_caller]
fn assert_tone(sound: &[f32], channel: usize, pitch: f64) {
    let [level, heard] = tone(sound, channel);
    assert_near(level, 0.5, 0.02);
    assert_near(heard, pitch, 0.1);
}

#[track_caller]
fn assert_back(server: &Server, since: Instant, pitch: u8) {
    let (heard, sound) = server.listen(1.0);
    println!("the sound was back after {:?}", heard - since);
    assert!(heard - since < RECOVERY, "{:?}", heard - since);
    assert_eq!(pitches(&sound, 2), [pitch]);
}

fn a_sine_takes_under_a_twentieth_of_a_core_at_normal_priority(kind: Kind) {
    let server = Server::started(kind);
    let live = server.run("[osc~ 440] -> [*~ 0.5] => [dac~]", "");
    let (sleeps_before, started) = (sleeps(&live), Instant::now());
    let share = cpu_share(&live, || {
        let (_, sound) = server.listen(5.0);
        (0..2).for_each(|channel| assert_tone(&sound, channel, 69.0));
    });
    println!("it took {share:.3} of a core");
    assert!(share < 0.05, "{share}");
    let polls_per_second = (sleeps(&live) - sleeps_before) / started.elapsed().as_secs_f64();
    assert!(polls_per_second < 60.0, "{polls_per_second}");

    let threads = std::fs::read_dir(format!("/proc/{}/task", live.process.0.id())).unwrap();
    let priorities = Vec::from_iter(threads.filter_map(|thread| stat(&thread.ok()?.path(), 40)));
    // PipeWire's library raises a thread of its own, to a higher priority than santoor would.
    assert!(priorities.contains(&0) && !priorities.contains(&10), "{priorities:?}");
    live.stop();
}

fn the_sound_comes_back_with_its_state_after_each_restart(kind: Kind) {
    let mut server = Server::started(kind);
    let live = server.run(STEPS, "");
    step(&live, 60);
    assert_tone(&server.listen(1.0).1, 0, 60.0);
    for (signal, pitch) in [(Signal::SIGKILL, 62), (Signal::SIGTERM, 64)] {
        server.end(signal);
        live.hear("the sound device is gone");
        step(&live, pitch);
        let share = cpu_share(&live, || std::thread::sleep(Duration::from_secs(2)));
        assert!(share < 0.15, "{share} of a core with no server");
        let listening = server.start();
        assert_back(&server, listening, pitch);
        live.hear("the sound device is now");
    }
    let said = live.stop().said;
    let counts = said.split("dropouts in the sound: ").skip(1);
    let mut counts = counts.map(|rest| rest.split_once(';').unwrap().0.parse::<u32>().unwrap());
    assert!(counts.all(|count| count < 500), "{said}");
}

fn a_frozen_server_stops_neither_the_patch_nor_sigterm(kind: Kind) {
    let mut server = Server::started(kind);
    let mut live = server.run(STEPS, "--record out.wav");
    step(&live, 60);
    // After the longer freeze the stream has been given up, and a new one waits for the server.
    for (seconds, pitch) in [(0, 62), (6, 64)] {
        server.signal(Signal::SIGSTOP);
        live.hear("the sound device is gone: it does not answer");
        std::thread::sleep(Duration::from_secs(seconds));
        step(&live, pitch);
        server.signal(Signal::SIGCONT);
        assert_back(&server, Instant::now(), pitch);
        live.hear("the sound device is now");
    }
    server.signal(Signal::SIGSTOP);
    live.hear("the sound device is gone");
    std::thread::sleep(Duration::from_secs(6));
    live.process.terminate();
    live.ending().expect(0, &[]);
    let recording = server.stage.sound("out.wav");
    assert_tone(&recording[recording.len() - 5 * 96_000..], 0, 64.0);
}

fn sigterm_ends_a_run_whose_server_has_just_died_or_frozen(kind: Kind) {
    for signal in [Signal::SIGKILL, Signal::SIGSTOP] {
        let mut server = Server::started(kind);
        let mut live = server.run(&format!("{STEPS}\n[adc~]"), "");
        step(&live, 60);
        server.signal(signal);
        live.process.terminate();
        live.ending().expect(0, &[]);
    }
}

fn the_input_is_heard_and_comes_back_too(kind: Kind) {
    let mut server = Server::started(kind);
    // With no other source, the server's default input is what its sink plays.
    let live = server.run(LOOP, "--buffer 2048");
    assert_tone(&server.listen(3.0).1, 1, 69.0);
    server.end(Signal::SIGKILL);
    server.start();
    live.hear("the input device is now");
    assert_tone(&server.listen(3.0).1, 1, 69.0);
    live.stop();
}

macro_rules! on_each_server {
    ($($test:ident),*) => {
        mod pulseaudio {
            $(#[test] fn $test() { super::$test(super::Kind::PulseAudio) })*
        }
        mod pipewire {
            $(#[test] fn $test() { super::$test(super::Kind::PipeWire) })*
        }
    };
}

on_each_server!(
    a_sine_takes_under_a_twentieth_of_a_core_at_normal_priority,
    the_sound_comes_back_with_its_state_after_each_restart,
    a_frozen_server_stops_neither_the_patch_nor_sigterm,
    sigterm_ends_a_run_whose_server_has_just_died_or_frozen,
    the_input_is_heard_and_comes_back_too
);

#[test]
fn an_input_at_another_rate_keeps_its_pitch() {
    let server = Server::started(Kind::PipeWire);
    let listed = finish(&mut server.private(server.stage.command("devices"))).printed;
    assert!(listed.contains("slow (Slow): 44100 Hz"), "{listed}");
    let live = server.run(LOOP, "--input-device slow --buffer 2048");
    assert!(live.announcement.contains("48000 Hz"), "{}", live.announcement);
    assert_tone(&server.listen(3.0).1, 1, 69.0);
    live.stop();
}

#[test]
fn a_server_that_refuses_or_does_not_answer_is_named_as_the_cause() {
    let mut server = Server::started(Kind::PulseAudio);
    let check = |server: &Server, cause: &str| {
        let santoor = |line| finish(&mut server.private(server.stage.command(line)));
        let refusal = "cannot open the sound device";
        santoor("run chimes.pd --osc-in off").expect(3, &[refusal, cause, "--device null"]);
        let demo = santoor("demo starter --seconds 0.1");
        demo.expect(0, &[refusal, cause, "starter-demo.wav"]);
        assert!(!demo.said.contains("no sound device"), "{}", demo.said);
    };
    server.signal(Signal::SIGSTOP);
    check(&server, "it does not answer");
    let listed = finish(&mut server.private(server.stage.command("devices")));
    let unanswered = "--host alsa --device\n  none: it does not answer";
    assert!(listed.expect(0, &[]).printed.contains(unanswered), "{}", listed.printed);
    server.end(Signal::SIGKILL);
    check(&server, "Connection refused");
}
