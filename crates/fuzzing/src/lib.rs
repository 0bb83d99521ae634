//! What the fuzz targets do with their bytes. Seeded tests run the same functions on damaged samples.
//!
//! Arbitrary text is only read and built, never played, and the patches that are played hold no box
//! that reaches a file or a network.

use santoor_engine::{Controller, Engine, Settings, Value, classes};
use santoor_files::{self as files, Assets};
use santoor_host::framing::Unframer;
use santoor_host::packet;
use santoor_inspect::check::check;
use santoor_inspect::drawing;
use santoor_inspect::resolve_ports::resolve_ports;
use santoor_patch::{layout, pd, preset, score, timeline, wire};
use santoor_runtime::Class;
use santoor_runtime::report::Report;
use std::fmt::Write;
use std::path::Path;

const OUTWARD_CLASSES: &[&str] = &["#", "net", "file", "writesf~"];
const OUTWARD_MESSAGES: &[&str] = &["write", "folder"];
#[rustfmt::skip]
const WORDS: &[&str] = &[
    "0", "1", "2", "3", "-1", "0.5", "7", "64", "100", "440", "4096", "-1e+30", "1e+30", "1e-30", "t", "t", "u", "f", "s",
    "b", "l", "a", "p", "\\$0", "\\$1", "\\$f1", "\\$v1", "\\$x1", "\\$y1", "+", "/", "\\,", "-k", "-s", "float", "array",
    "pd-main.pd", "voice", "major", "obj", "connect", "clear",
];

fn inspect(name: &str, bytes: &[u8]) {
    let assets = Assets::new();
    assets.insert(name, bytes);
    let Some(file) = assets.locate(Path::new(name)) else { return };
    check(std::slice::from_ref(&file), &[]);
    if let Ok(found) = resolve_ports(&file, &Default::default()) {
        let mut document = found.document;
        let text = wire::write(&document);
        assert!(
            wire::read(&text).is_ok() || document.root.items.is_empty(),
            "cannot read back:\n{text}"
        );
        layout::arrange(&mut document);
        assert!(pd::read(&pd::write(&document)).is_ok());
        drawing::draw(&document, name);
    }
}

/// Reads, checks, converts and draws a `.pd` file.
pub fn pd_file(bytes: &[u8]) {
    inspect("main.pd", bytes);
}

/// The same for a `.wire` file.
pub fn wire_file(bytes: &[u8]) {
    inspect("main.wire", bytes);
}

/// Reads it as a score, a timeline, a preset, an SFZ file and an expression.
pub fn text_file(bytes: &[u8]) {
    let text = String::from_utf8_lossy(bytes);
    let _ = (score::read(&text), timeline::read(&text));
    let _ = preset::read(&text).map(|(preset, _)| preset::read(&preset.to_string()));
    let assets = Assets::new();
    assets.insert("bank.sfz", bytes);
    assets
        .locate(Path::new("bank.sfz"))
        .map(|file| files::bank::Collection::load(&file, &Default::default()));
    let formula = text.replace(['\\', ';'], " ").replace('$', "\\$").replace(',', " \\, ");
    let boxes = ["expr", "expr~", "fexpr~"]
        .map(|class| format!("#X obj 0 0 {class} {formula};\n"))
        .concat();
    let patch = format!(
        "#N canvas 0 0 9 9 12;\n#X obj 0 0 loadbang;\n{boxes}#X obj 0 0 table t 4;\n#X connect 0 0 1 0;\n"
    );
    open(&patch, "").iter_mut().for_each(|player| play(player, 2));
}

/// Reads it as a MIDI file, and the start of it as a sound file.
pub fn binary_file(bytes: &[u8]) {
    let assets = Assets::new();
    assets.insert("file", bytes);
    let Some(file) = assets.locate(Path::new("file")) else { return };
    if let Ok(sequence) = files::midi::read(&file) {
        assert!(sequence.events.is_sorted_by_key(|event| event.ms));
    }
    if let Ok(mut reader) = files::sound::Reader::open(&file, None) {
        let channels = reader.layout().channels;
        for _ in 0..100 {
            assert!(reader.read(4096).unwrap_or_default().len().is_multiple_of(channels));
        }
    }
}

fn open(main: &str, voice: &str) -> Option<(Engine, Controller)> {
    let assets = Assets::new();
    assets.insert("main.pd", main.as_bytes());
    assets.insert("voice.pd", voice.as_bytes());
    let settings = Settings::default().with(|it| {
        it.assets = Some(assets);
        it.real_time = false;
        it.max_work = 200;
        it.max_memory = 16;
        it.max_depth = 100;
    });
    santoor_engine::open("main.pd", &settings).ok()
}

fn play((engine, controller): &mut (Engine, Controller), blocks: usize) {
    let mut sound = vec![0.0; blocks * 128];
    engine.process(&[], &mut sound);
    assert!(sound.iter().all(|sample| sample.is_finite()));
    while let Some(report) = controller.poll() {
        assert!(
            !matches!(&report, Report::Problem(diagnostic) if diagnostic.message.contains("a bug of its own")),
            "{report:?}"
        );
    }
}

/// Takes it as a datagram and as a TCP stream, and delivers what is in it.
pub fn osc_packet(bytes: &[u8]) {
    const PATCH: &str = "#N canvas 0 0 9 9 12;\n#X obj 0 0 r /a/b;\n#X obj 0 0 oscparse;\n#X obj 0 0 print;\n#X obj 0 0 notein;
        #X obj 0 0 hsl 128 15 0 127 0 0 empty a empty 0 0 0 10 0 0 0 0 1;\n#X connect 0 0 1 0;\n#X connect 1 0 2 0;\n";
    let Some(mut player) = open(PATCH, "") else { return };
    let mut messages = Vec::from_iter(packet::messages(bytes).flatten());
    let _ = Unframer::default()
        .feed(bytes, |packet| messages.extend(packet::messages(packet).flatten()));
    for packet::Message { address, values, .. } in messages {
        packet::encode(&address, &values, false);
        let _ = player.1.send(&address, &values);
    }
    let _ = player
        .1
        .send("/a/b", &Vec::from_iter(bytes.iter().map(|&byte| Value::Number(byte.into()))));
    play(&mut player, 1);
}

fn generated(bytes: &[u8]) -> String {
    let is_inward = |name: &&str| !OUTWARD_CLASSES.iter().any(|start| name.starts_with(start));
    let classes = Vec::from_iter(classes::classes().flat_map(|class| {
        class.names.iter().copied().filter(is_inward).map(move |name| (name, class))
    }));
    let mut text = String::from(
        "#N canvas 0 0 9 9 12;\n#X obj 0 0 loadbang;\n#X obj 0 0 metro 2;\n#X obj 0 0 dac~;\n#X obj 0 0 noise~;\n#X connect 0 0 1 0;\n",
    );
    let mut boxes = vec![None::<&Class>; 4];
    for [kind, first, second, third, rest @ ..] in
        bytes.as_chunks::<8>().0.iter().map(|step| step.map(usize::from)).take(60)
    {
        let words = String::from_iter(
            rest.iter().take(kind / 4 % 5).flat_map(|word| [" ", WORDS[word % WORDS.len()]]),
        );
        let (count, target) = (boxes.len(), first % boxes.len());
        let _ = match (kind % 4, boxes[target]) {
            (0, _) => writeln!(
                text,
                "#X connect {} {} {target} {};",
                second % count,
                third % 3,
                third / 3 % 4
            ),
            (1, Some(class)) => {
                let methods = class.inlets.iter().enumerate().flat_map(|(inlet, port)| {
                    port.methods.iter().map(move |method| (inlet, method.selector))
                });
                let methods =
                    Vec::from_iter(methods.filter(|(_, name)| !OUTWARD_MESSAGES.contains(name)));
                let (inlet, selector) =
                    methods.get(second % methods.len().max(1)).copied().unwrap_or((0, ""));
                boxes.push(None);
                writeln!(
                    text,
                    "#X msg 0 0 {selector}{words};\n#X connect {} 0 {count} 0;\n#X connect {count} 0 {target} {inlet};",
                    third % 2
                )
            }
            _ => {
                let (name, class) = classes[(256 * first + second) % classes.len()];
                boxes.push(Some(class));
                writeln!(text, "#X obj {third} 0 {name}{words};")
            }
        };
    }
    text
}

/// Plays a patch and an abstraction that the bytes describe, and reloads them.
pub fn whole_patch(bytes: &[u8]) {
    let (main, voice) = bytes.split_at(bytes.len() / 32 * 24);
    if let Some(mut player) = open(&generated(main), &generated(voice)) {
        play(&mut player, 4);
        let _ = player.1.reload();
        play(&mut player, 2);
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use fastrand::Rng;

    const ROUNDS: u64 = 60;

    fn on_damaged(sample: &[u8], target: fn(&[u8])) {
        for mut random in (0..ROUNDS).map(Rng::with_seed) {
            let mut bytes = sample.to_vec();
            for _ in 0..random.usize(1..8) {
                let [from, to] = [(); 2].map(|()| random.usize(..bytes.len()));
                bytes[to] = if random.bool() { bytes[from] } else { random.u8(..) };
            }
            target(&bytes);
        }
    }

    #[test]
    fn damaged_files_and_packets_harm_nothing() {
        on_damaged(include_bytes!("../../../patches/chimes/voice.pd"), pd_file);
        on_damaged(include_bytes!("../../../patches/starter/main.wire"), wire_file);
        on_damaged(
            b"if($f1 > 2, t[$f2 % 3], pow(-1, 0.5)); 100 /a 1; <region> sample=a.wav key=c4",
            text_file,
        );
        on_damaged(include_bytes!("../../../tests/sounds/flac/69.flac"), binary_file);
        on_damaged(include_bytes!("../../../tests/sounds/alac/69.caf"), binary_file);
        on_damaged(include_bytes!("../../../tests/sounds/mp3/69.mp3"), binary_file);
        on_damaged(&packet::encode("/a/{b,c}*", &[1.0.into(), "x".into()], false), osc_packet);
    }

    #[test]
    fn random_patches_play() {
        for mut random in (0..ROUNDS).map(Rng::with_seed) {
            whole_patch(&Vec::from_iter(std::iter::repeat_with(|| random.u8(..)).take(480)));
        }
    }
}
