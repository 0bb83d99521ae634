//! `follow link`, beside Debian's LinkHut on one JACK server. `make check-link` runs these.

use crate::jack::Server;
use crate::live::{Live, Process, wait_until};
use crate::stage::{Stage, finish};
use std::io::{BufRead, BufReader, Write};
use std::process::{Command, Stdio};
use std::sync::{Arc, Mutex};
use std::thread::sleep;
use std::time::Duration;

/// A click on each beat, twice as loud on the first of a bar.
const CLICKS: &str = "[r /do] -> clock = [tempo 90]
    [loadbang] -> {follow link} -> clock
    clock.bpm -> [print bpm]
    clock.beat -> {$2} -> [expr 0.4 + 0.4 * ($f1 == 0)] -> {$1, 0 0 5} -> [vline~] -> [dac~]";
const FRAMES_PER_MS: f64 = 48.0;

/// Link speaks to every network that it finds, and would change the tempo of others there.
fn private_server() -> Server {
    let addresses = finish(Command::new("ip").args(["-brief", "address", "show", "up"])).printed;
    let is_private = addresses.starts_with("lo ") && addresses.lines().count() == 1;
    assert!(is_private, "run this through `make check-link`, and not with:\n{addresses}");
    // LinkHut averages the times of its callbacks, so late ones would move its clicks by milliseconds.
    Server::start_with("--realtime")
}

struct LinkHut {
    process: Process,
    /// The columns of its status line: enabled, peers, quantum, playing, tempo, beats.
    status: Arc<Mutex<Vec<String>>>,
}

impl LinkHut {
    /// It clicks at 120 BPM.
    fn start(server: &Server) -> Self {
        let mut command = server.client(Command::new("LinkHut"));
        command.stdin(Stdio::piped()).stdout(Stdio::piped());
        let mut process = Process(command.spawn().expect("this test needs ableton-link-utils"));
        let lines = BufReader::new(process.0.stdout.take().unwrap()).split(b'\r');
        let status = Arc::<Mutex<Vec<String>>>::default();
        let latest = status.clone();
        std::thread::spawn(move || {
            for line in lines.map_while(Result::ok) {
                let line = String::from_utf8_lossy(&line);
                *latest.lock().unwrap() = line.split('|').map(|it| it.trim().into()).collect();
            }
        });
        let mut hut = Self { process, status };
        hut.wait_for(0, "no");
        hut.press("a ");
        hut.wait_for(0, "yes");
        hut
    }

    fn press(&mut self, keys: &str) {
        for key in keys.bytes() {
            self.process.0.stdin.as_mut().unwrap().write_all(&[key]).unwrap();
            // A key changes the tempo that the last callback has left.
            sleep(Duration::from_millis(100));
        }
    }

    fn wait_for(&self, column: usize, start: &str) {
        wait_until(&format!("LinkHut shows {start} in column {column}"), || {
            self.status.lock().unwrap().get(column)?.starts_with(start).then_some(())
        });
    }
}

/// The frames at which sound starts after a silence.
fn onsets(sound: &[i16]) -> Vec<usize> {
    let is_loud = |&at: &usize| at == 0 || sound[at].unsigned_abs() > 300;
    let loud = Vec::from_iter((0..sound.len()).filter(is_loud));
    loud.windows(2).filter(|pair| pair[1] - pair[0] > 4800).map(|pair| pair[1]).collect()
}

/// Records both. For each of LinkHut's beats, gives how much later santoor's is, and whether they agree on the bar.
fn compare(server: &Server, stage: &Stage) -> Vec<(f64, bool)> {
    let mut recorder = server.client(Command::new("jack_rec"));
    recorder.arg("-f").arg(stage.path("both.wav")).args(["-d", "12", "-B", "4000000"]);
    finish(recorder.args(["santoor:output_1", &server.wait_for_port("LinkHut:")]));
    let both = Vec::from_iter(stage.wav("both.wav").into_samples::<i16>().map(Result::unwrap));
    let [own, other] = [0, 1].map(|at| Vec::from_iter(both.iter().skip(at).step_by(2).copied()));
    let own_onsets = onsets(&own);
    let beat = |due: usize| {
        let at = *own_onsets.iter().min_by_key(|at| at.abs_diff(due)).unwrap();
        // LinkHut starts a bar with 1,568 Hz and the other beats with 1,109 Hz.
        let crossings = other[due..due + 480].windows(2).filter(|it| (it[0] < 0) != (it[1] < 0));
        let is_same_place = (own[at + 10] > 20_000) == (crossings.count() > 26);
        ((at as f64 - due as f64) / FRAMES_PER_MS, is_same_place)
    };
    onsets(&other)
        .into_iter()
        .filter(|due| (9600..own.len() - 9600).contains(due))
        .map(beat)
        .collect()
}

/// Fails unless their beats and bars fall together.
fn assert_in_step(server: &Server, stage: &Stage, what: &str) {
    // Two beats of lead take four to lose.
    sleep(Duration::from_secs(4));
    // 3 ms is what Link's own test plan allows.
    let is_in_step = |&(ms, is_same_place): &(f64, bool)| ms.abs() < 3.0 && is_same_place;
    let mut beats = compare(server, stage);
    // A dropout of the server throws LinkHut off for ten seconds, which may spoil two recordings.
    let mut spare = 0;
    for _ in 0..6 {
        if Vec::from_iter(server.said.try_iter()).iter().any(|line| line.contains("XRun")) {
            spare = 2;
        }
        if spare == 0 || beats.iter().all(is_in_step) {
            break;
        }
        println!("{what}: the server had a dropout, so this is recorded again");
        (beats, spare) = (compare(server, stage), spare - 1);
    }
    assert!(beats.len() >= 16 && beats.iter().all(is_in_step), "{what}: {beats:.2?}");
    beats.sort_by(|one, other| one.0.total_cmp(&other.0));
    let count = beats.len();
    let [least, median, most] = [0, count / 2, count - 1].map(|index| beats[index].0);
    println!(
        "{what}: {count} beats, {median:+.2} ms after LinkHut's, from {least:+.2} to {most:+.2}"
    );
}

fn hear_tempo(live: &Live, bpm: u32) {
    while live.next_print() != format!("bpm: {bpm}") {}
}

#[test]
#[ignore = "needs a network of its own"]
fn the_clock_takes_the_tempo_and_the_bar_of_an_older_session() {
    let (server, stage) = (private_server(), Stage::new(""));
    let mut hut = LinkHut::start(&server);
    sleep(Duration::from_secs(2));
    let live = server.run(&stage, CLICKS, "--no-watch");
    live.hear("following Link, with 1 peer");
    hear_tempo(&live, 120);
    assert_in_step(&server, &stage, "after joining");

    hut.press(&"e".repeat(13));
    hear_tempo(&live, 133);
    live.send("/santoor/reload", &[]);
    live.hear("reloaded");
    assert_in_step(&server, &stage, "after a new tempo and a reload");

    live.send("/do", &["follow".into(), "off".into()]);
    live.hear("left the Link session");
    hut.wait_for(1, "0");
    live.stop();

    // A peer that is left alone starts a new session, and of two as young either may win.
    sleep(Duration::from_secs(2));
    let live = server.run(&stage, CLICKS, "--lookahead 100");
    hear_tempo(&live, 133);
    assert_in_step(&server, &stage, "with a lookahead");
    stage.write("main.wire", "[dac~]");
    live.hear("left the Link session");
    assert!(!live.stop().said.contains("answers"));
}

#[test]
#[ignore = "needs a network of its own"]
fn a_newer_peer_takes_the_tempo_of_the_patch_which_plays_on_when_it_goes() {
    let (server, stage) = (private_server(), Stage::new(""));
    let live = server.run(&stage, CLICKS, "--no-watch");
    live.hear("following Link, with 0 peers");
    sleep(Duration::from_secs(2));
    let mut hut = LinkHut::start(&server);
    hut.wait_for(4, "90");
    assert_in_step(&server, &stage, "after being joined");
    hut.press("q");
    live.hear("following Link, with 0 peers");
    live.send("/do", &["bang".into()]);
    assert_eq!(live.next_print(), "bpm: 90");
}

#[test]
#[ignore = "needs a network of its own"]
fn joining_alone_keeps_the_beat_and_a_recorded_score_replays_it() {
    let (_server, stage) = (private_server(), Stage::new(""));
    stage.write("main.wire", CLICKS.replace("[loadbang]", "[loadbang] -> [delay 900]"));
    let run =
        "run main.wire --device null --osc-in off --record live.wav --record-score live.score";
    stage.santoor(&format!("{run} --channels 1 --seconds 5")).expect(0, &["0 peers"]);
    let render = "render main.wire --score live.score -o again.wav --channels 1 --seconds 5";
    stage.santoor(render).expect(0, &[]);
    let [live, again] = ["live.wav", "again.wav"].map(|name| {
        onsets(&Vec::from_iter(stage.sound(name).iter().map(|sample| (sample * 3e4) as i16)))
    });
    assert_eq!((live.len(), &live), (7, &again));
    let errors =
        (1..).zip(live).map(|(beat, at)| at.abs_diff(beat * 32_000) as f64 / FRAMES_PER_MS);
    let worst = errors.fold(0.0, f64::max);
    println!("alone: the beats moved by {worst:.2} ms at most");
    assert!(worst < 3.0);
}
