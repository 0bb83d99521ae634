//! Presets, as a program that embeds the engine uses them.

use santoor_engine::{Controller, Engine, Settings, Value, open};
use santoor_files::Assets;
use santoor_runtime::report::Report;
use santoor_testkit::{allocations, offline};
use std::path::{Path, PathBuf};
use std::time::{Duration, Instant};
use tempfile::TempDir;

/// A host, which keeps what it is told as lines.
pub struct Host {
    pub engine: Engine,
    pub controller: Controller,
    pub requests: Vec<String>,
}

pub fn folder(files: &[(&str, &str)]) -> TempDir {
    let folder = tempfile::tempdir().unwrap();
    files.iter().for_each(|(name, text)| write(&folder, name, text));
    folder
}

pub fn write(folder: &TempDir, name: &str, text: &str) {
    let path = folder.path().join(name);
    std::fs::create_dir_all(path.parent().unwrap()).unwrap();
    std::fs::write(path, text).unwrap();
}

pub fn read(folder: &TempDir, name: &str) -> String {
    std::fs::read_to_string(folder.path().join(name)).unwrap()
}

impl Host {
    pub fn with(patch: impl AsRef<Path>, settings: &Settings) -> Self {
        let (engine, controller) = open(patch, settings).unwrap();
        Self { engine, controller, requests: Vec::new() }
    }

    pub fn new(folder: &TempDir, patch: &str) -> Self {
        Self::with(folder.path().join(patch), &offline())
    }

    /// Messages are parted by semicolons, and a word may have `_` for a space.
    pub fn send(&mut self, messages: &str) {
        for message in messages.split(';').filter(|message| !message.trim().is_empty()) {
            let mut words = message.split_whitespace();
            let word =
                |it: &str| it.parse().map_or(Value::Symbol(it.replace('_', " ")), Value::Number);
            let address = words.next().unwrap();
            self.controller.send(address, &Vec::from_iter(words.map(word))).unwrap();
        }
    }

    pub fn poll(&mut self) -> Vec<String> {
        let mut lines = Vec::new();
        while let Some(report) = self.controller.poll() {
            match report {
                Report::Print(line) | Report::Notice(line) => lines.push(line),
                Report::Problem(problem) => lines.push(problem.message),
                Report::Sent(event) if event.receiver == "/santoor/midiout" => lines.push(format!(
                    "midi {}",
                    Vec::from_iter(event.message.iter().map(Value::to_string)).join(" ")
                )),
                Report::Sent(event) => self.requests.push(event.receiver),
                _ => {}
            }
        }
        lines
    }

    /// Sends, plays for 40 ms, and returns the lines.
    pub fn ask(&mut self, messages: &str) -> Vec<String> {
        self.send(messages);
        let turn = |_| {
            self.engine.process(&[], &mut [0.0; 1280]);
            self.poll()
        };
        (0..3).flat_map(turn).collect()
    }

    /// For a live engine, whose worker takes its time.
    pub fn wait_for(&mut self, phrase: &str) -> Vec<String> {
        let (start, mut lines) = (Instant::now(), Vec::<String>::new());
        while !lines.iter().any(|line| line.contains(phrase)) {
            assert!(start.elapsed() < Duration::from_secs(60), "no `{phrase}` in {lines:?}");
            self.engine.process(&[], &mut [0.0; 512]);
            lines.extend(self.poll());
            std::thread::sleep(Duration::from_millis(1));
        }
        lines
    }
}

#[track_caller]
pub fn assert_says(lines: Vec<String>, phrases: &[&str]) {
    let has_each = lines.iter().zip(phrases).all(|(line, phrase)| line.contains(phrase));
    assert!(has_each && lines.len() == phrases.len(), "{lines:?}");
}

const NOTHING: [&str; 0] = [];
const LEVEL: &str = "[hsl] @max 1 @receive level -> [print level]";

#[test]
fn a_recall_keeps_its_turn_among_the_hosts_messages() {
    let folder =
        folder(&[("main.wire", LEVEL), ("presets/2 old.preset", "preset 1; set level 0.5;")]);
    let mut host = Host::new(&folder, "main.wire");
    assert_eq!(host.ask("/santoor/preset/load 2_old; /level 1"), ["level: 0.5", "level: 1"]);
    assert_eq!(host.ask("/santoor/preset/program 2; /santoor/preset/program 3"), ["level: 0.5"]);
    assert_eq!(host.requests[..2], ["/santoor/preset/load", "/santoor/preset/program"]);
    let lines =
        host.ask("/level 0.25; /santoor/preset/save new; /level 0; /santoor/preset/load new");
    assert_eq!(lines, ["level: 0.25", "level: 0", "level: 0.25"]);
    assert_eq!(host.ask("/santoor/preset/save gone; /santoor/preset/delete gone"), NOTHING);
    assert_eq!(host.controller.preset_names(), ["2 old", "new"]);
    for _ in 0..2 {
        assert_says(host.ask("/santoor/preset/delete gone"), &["cannot delete"]);
    }
    host.controller
        .send_at(host.controller.frame(), "/santoor/preset/load", &["new".into()])
        .unwrap();
    assert_eq!(host.ask(""), ["level: 0.25"]);
}

#[test]
fn presets_are_read_from_assets_and_not_written_there() {
    let assets = Assets::new();
    assets.insert(
        "music/main.wire",
        format!("{LEVEL}\n[loadbang] -> {{1-a}} -> [s /santoor/preset/load]").into_bytes(),
    );
    assets.insert("music/presets/1-a.preset", *b"preset 2; patch main; set level 0.5;");
    let settings = offline().with(|it| it.assets = Some(assets));
    let mut host = Host::with("music/main.wire", &settings);
    assert_eq!(host.ask(""), ["level: 0.5"]);
    assert_eq!(host.ask("/santoor/preset/program 1"), ["level: 0.5"]);
    let lines = host.ask("/santoor/preset/save b; /santoor/preset/delete 1-a");
    assert_says(lines, &["assets are read-only"; 2]);
}

const VOICE: &str = "[r /voice] -> [route $1] -> [hsl] @send $0-gain\n[r $0-gain] -> [print $1]
[r /keep] -> [route $1] -> kept.1\nstate = [savestate]\nstate.saving -> kept = [list] -> state
state -> [print state]";
const RIG: &str = "[r /tone] -> [hsl] -> [print tone]\n[r /tone] -> [floatatom]\n[bng] -> [print bang]
[floatatom] -> [print untouched]\n[r /on] -> on = [tgl] -> [print on]\n[voice 1]\n[voice 2]
array steps 4\narray other 2\n[text define $0-notes]
[loadbang] -> [list append steps $0-notes] -> [s /santoor/preset/include]
[r /steps] -> [s steps]\n[r /notes] -> [s $0-notes]
show = [r /show]\nshow -> [array get steps] -> [print steps]\nshow -> [text tolist $0-notes] -> [print notes]";

#[test]
fn a_preset_holds_a_whole_rig_and_outlasts_edits() {
    let folder = folder(&[("main.wire", RIG), ("voice.wire", VOICE)]);
    let mut host = Host::new(&folder, "main.wire");
    host.ask(
        "/tone 5; /on 1; /voice 1 10; /voice 2 20; /keep 1 a 1; /keep 2 b_c 2; /steps 0 1 0.1 3",
    );
    let notes = ["set", "60", "a b", ";", "x", ",", "$1", ";", "open"];
    let notes = notes.map(|it| it.parse().map_or(it.into(), Value::Number));
    host.controller.send("/notes", &notes).unwrap();
    let shown = host.ask("/show; /santoor/preset/save rig");
    assert_eq!(
        read(&folder, "presets/rig.preset"),
        "preset 2;\npatch main;\nset ./hsl(print_tone) 5;\nset ./floatatom(print_untouched) 0;\nset ./on 1;
set ./voice(1)/gain 10;\nset ./voice(2)/gain 20;\nstate ./voice(1)/state a 1;\nstate ./voice(2)/state b\\ c 2;
text ./notes;\nline 60 a\\ b;\nline x \\, \\$1;\nwords open;\narray steps;\npoints 1 0.1 3 0;\n"
    );

    // Other boxes come first, so that every `$0` is another number.
    let edited = RIG.replace("[voice 1]\n[voice 2]", "[voice 3]\n[voice 2]\n[voice 1]");
    let edited =
        edited.replace("[print tone]", "[* 1] -> [print tone]").replace("steps 4", "steps 9");
    write(&folder, "main.wire", &format!("[tgl]\n{edited}"));
    let mut host = Host::new(&folder, "main.wire");
    let lines = host.ask("/santoor/preset/load rig");
    assert_says(lines, &["state: list a 1", "state: list b\\ c 2", "tone: 5", "on: 1", "10", "20"]);
    assert_eq!(host.ask("/show"), shown);
    assert_eq!(
        host.ask("/santoor/preset/recall array steps 1 0 7; /santoor-recall/set/on 0").len(),
        1
    );
    assert_eq!(host.ask("/show"), shown);

    write(&folder, "main.wire", "[voice 2]");
    let lines = Host::new(&folder, "main.wire").ask("/santoor/preset/load rig");
    let missing = lines.iter().filter(|line| line.ends_with("and the patch has not"));
    assert_eq!(missing.count(), 7, "{lines:?}");
}

#[test]
fn each_copy_of_a_clone_has_its_place_and_glides() {
    let voice = "[inlet] -> [nbx] @label Gain -> [print gain]";
    let folder = folder(&[("main.wire", "[r /set] -> [clone voice 2]"), ("voice.wire", voice)]);
    let mut host = Host::new(&folder, "main.wire");
    host.ask("/set 1 30; /santoor/preset/save a; /set 1 0");
    assert!(
        read(&folder, "presets/a.preset")
            .ends_with("set ./voice/0/Gain 0;\nset ./voice/1/Gain 30;\n")
    );
    assert_eq!(host.ask("/santoor/preset/load a 12"), ["gain: 10", "gain: 20", "gain: 30"]);
}

#[test]
fn patches_in_one_folder_keep_to_their_own() {
    let folder = folder(&[
        ("a.wire", LEVEL),
        ("b.wire", "[hsl] @receive level -> [print b]\n[hsl] @receive rate -> [print rate]"),
        ("presets/2-old.preset", "preset 1; set rate 3; set gone 1;"),
    ]);
    let [mut a, mut b] = ["a.wire", "b.wire"].map(|patch| Host::new(&folder, patch));
    a.ask("/level 1; /santoor/preset/save 1-verse; /santoor/preset/save 3-solo; /santoor/preset/save 2-old");
    b.ask("/level 2; /santoor/preset/save 1-verse");
    assert!(read(&folder, "presets/b/1-verse.preset").contains("patch b;\nset level 2;"));
    assert!(read(&folder, "presets/2-old.preset").starts_with("preset 1;"));
    assert_eq!(a.ask("/santoor/preset/delete 2-old; /santoor/preset/program 2"), NOTHING);
    assert_eq!(a.controller.preset_names(), ["1-verse", "3-solo"]);
    assert_eq!(b.controller.preset_names(), ["1-verse", "2-old"]);
    assert_eq!(a.ask("/santoor/preset/program 1"), ["level: 1"]);
    assert_eq!(b.ask("/santoor/preset/program 3; /santoor/preset/program 1"), ["b: 2", "rate: 0"]);
    assert_says(
        a.ask("/santoor/preset/load 2-old"),
        &["no parameter `rate`", "no parameter `gone`"],
    );
    let lines = b.ask("/santoor/preset/load 3-solo; /santoor/preset/delete 3-solo");
    assert_says(lines, &["a preset of `a`", "is not deleted"]);

    std::fs::rename(folder.path().join("a.wire"), folder.path().join("c.wire")).unwrap();
    assert_eq!(Host::new(&folder, "c.wire").controller.preset_names(), ["1-verse", "3-solo"]);
}

#[test]
fn names_are_in_any_script_and_stay_in_the_folder() {
    let folder = folder(&[("main.wire", LEVEL), ("presets/Cafe\u{301} 100%.preset", "preset 1;")]);
    let mut host = Host::new(&folder, "main.wire");
    for name in ["शाम_का_राग", "AC/DC:_who's_next?", "Caf\u{e9}_100%", "v1.5_(live)", "7"]
    {
        let lines = host.ask(&format!("/santoor/preset/save {name}; /santoor/preset/load {name}"));
        assert_eq!(lines, ["level: 0"], "{name}");
    }
    let names = ["7", "AC/DC: who's next?", "Caf\u{e9} 100%", "v1.5 (live)", "शाम का राग"];
    assert_eq!(host.controller.preset_names(), names);
    for name in ["", "__", "..", "../main", "/tmp/a", ".a"] {
        for verb in ["save", "load", "delete"] {
            assert_says(
                host.ask(&format!("/santoor/preset/{verb} {name}")),
                &["a preset's name is"],
            );
        }
    }
    let entries = |path: PathBuf| path.read_dir().unwrap().count();
    assert_eq!([folder.path().into(), folder.path().join("presets")].map(entries), [2, 5]);
    assert_says(host.ask("/santoor/preset/save two words"), &["extra words"]);
}

#[test]
fn a_long_array_is_saved_live_without_allocating_and_a_longer_is_refused() {
    let patch = format!(
        "{LEVEL}\narray take 1000000\narray more 300000\n[text define t]\n[r /take] -> [s take]
         [sig~ 0.25] -> recorder = [tabwrite~ take]\n[loadbang] -> recorder
         [r /read] -> [tabread take] -> [print read]\nstate = [savestate]\nstate.saving -> {{1 2}} -> state"
    );
    let folder = folder(&[("main.wire", &patch)]);
    let settings = Settings::default().with(|it| it.reports_notices = true);
    let mut host = Host::with(folder.path().join("main.wire"), &settings);
    host.send("/take const 0.25; /santoor/preset/include take t; /read 0");
    host.wait_for("read: 0.25");
    let play_until = |host: &mut Host, phrase: &str| {
        let (start, mut calls) = (Instant::now(), 0);
        while !host.poll().iter().any(|line| line.contains(phrase)) {
            assert!(start.elapsed() < Duration::from_secs(60), "no `{phrase}`");
            calls += allocations(|| host.engine.process(&[], &mut [0.0; 512])).calls;
            std::thread::sleep(Duration::from_millis(1));
        }
        calls
    };
    host.send("/santoor/preset/save long; /take 999999 1");
    assert_eq!(play_until(&mut host, "saved"), 0);
    host.send("/santoor/preset/load long");
    assert_eq!(play_until(&mut host, "level: 0"), 0);
    host.send("/read 999999");
    assert_eq!(host.wait_for("read"), ["read: 0.25"]);
    host.send("/santoor/preset/include more; /santoor/preset/save long");
    host.wait_for("over the limit of 1200000 points");
    assert!(!read(&folder, "presets/long.preset").contains("more"));
}

#[test]
fn a_save_that_asks_for_itself_is_cut_off() {
    let patch = "state = [savestate]\nstate.saving -> {loop} -> [s /santoor/preset/save]";
    let folder = folder(&[("main.wire", patch)]);
    let lines = Host::new(&folder, "main.wire").ask("/santoor/preset/save a");
    assert_says(lines, &["stack overflow"]);
}

#[test]
fn more_controls_are_recalled_than_the_queue_holds_messages() {
    let voice = "[r /set] -> [tgl] -> [s count]\n".repeat(100);
    let patch = "[clone voice 400]\n[r count] -> [t b] -> sum = [f] -> [+ 1] -> sum.1\n[r /ask] -> [t b] -> last = [f] -> [print]\nsum -> last.1";
    let folder = folder(&[("main.wire", patch), ("voice.wire", &voice)]);
    let mut host = Host::new(&folder, "main.wire");
    assert_eq!(host.ask("/santoor/preset/save a; /set 1; /santoor/preset/load a"), NOTHING);
    assert_eq!(host.ask("/ask"), ["print: 79999"]);
}
