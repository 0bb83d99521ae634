//! A program written against this release, which uses all of its Rust API.

use santoor::{Assets, Controller, Diagnostic, Engine, Event, Report, Settings, Severity, Value};
use std::fmt::{Debug, Display};
use std::hash::Hash;
use std::panic::{RefUnwindSafe, UnwindSafe};
use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::time::Duration;

const PATCH: &str = "[r /say] -> ([print heard], [s /said])
[adc~ 1] -> [*~ 2] -> [dac~ 1]
[sig~ 0.25] -> [dac~ 3]
array steps 4 = 0 2 4 7
";

const _: () = {
    const fn movable<T: Send + Unpin + 'static>() {}
    const fn data<T>()
    where
        T: Clone + Debug + Send + Sync + Unpin + UnwindSafe + RefUnwindSafe + 'static,
    {
    }
    const fn comparable<T: PartialEq>() {}
    const fn key<T: Eq + Hash>() {}
    const fn copy<T: Copy>() {}
    const fn default<T: Default>() {}
    const fn error<T: std::error::Error>() {}
    const fn word<T: Display + From<f64> + for<'a> From<&'a str>>() {}

    movable::<(Engine, Controller)>();
    data::<(Settings, Assets, Value, Diagnostic, Severity, Event, Report)>();
    comparable::<(Value, Event, Report)>();
    key::<(Diagnostic, Severity)>();
    copy::<Severity>();
    default::<(Settings, Assets)>();
    error::<Diagnostic>();
    word::<Value>();
};

// Exact signatures, since a call alone would still compile after some changes that break others.
type Outcome<T = ()> = Result<T, Diagnostic>;
const _: fn(PathBuf, &Settings) -> Outcome<(Engine, Controller)> = santoor::open;
const _: fn(&mut Engine, &[f32], &mut [f32]) = Engine::process;
const _: fn(&mut Controller, &str, &[Value]) -> Outcome = Controller::send;
const _: fn(&mut Controller, u64, &str, &[Value]) -> Outcome = Controller::send_at;
const _: fn(&Controller) -> u64 = Controller::frame;
const _: fn(&mut Controller, String) -> Outcome<Duration> = Controller::play_score;
const _: fn(&mut Controller, &str, usize, &[f32]) -> Outcome = Controller::write_array;
const _: fn(&mut Controller, &str, Vec<f32>) -> Outcome = Controller::replace_array;
const _: fn(&mut Controller, &str) -> Outcome = Controller::request_array;
const _: fn(&mut Controller) -> Outcome = Controller::reload;
const _: fn(&mut Controller) -> Option<Report> = Controller::poll;
const _: fn() -> Assets = Assets::new;
const _: fn(&Assets, &'static Path, Arc<[u8]>) = Assets::insert;
const _: fn(&Value) -> Option<f64> = Value::as_number;
#[cfg(feature = "cli")]
const _: fn(fn() -> usize) -> std::process::ExitCode = santoor::command_line;

fn settings(patch: &str) -> (Settings, Assets) {
    let (mut settings, assets) = (Settings::default(), Assets::new());
    assets.insert("main.wire", patch.as_bytes());
    settings.assets = Some(assets.clone());
    (settings.input_channels, settings.output_channels, settings.real_time) = (1, 3, false);
    (settings, assets)
}

fn play(engine: &mut Engine, controller: &mut Controller, frames: usize) -> Vec<Report> {
    engine.process(&[], &mut vec![0.0; 3 * frames]);
    std::iter::from_fn(|| controller.poll()).collect()
}

#[test]
fn settings_have_their_fields_and_defaults() {
    let it = Settings::default();
    let channels: [usize; 2] = [it.input_channels, it.output_channels];
    let paths: [Vec<PathBuf>; 3] = [it.search_paths, it.preload_paths, it.write_paths];
    let switches: [bool; 2] = [it.real_time, it.reports_received];
    let numbers: [u32; 5] =
        [it.sample_rate, it.max_depth, it.max_work, it.max_event_rate, it.max_memory];
    let assets: Option<Assets> = it.assets;
    assert_eq!(channels, [0, 2]);
    assert!(paths.iter().all(Vec::is_empty) && assets.is_none());
    assert_eq!(switches, [true, false]);
    assert_eq!(numbers, [48_000, 1000, 250_000, 50_000, 4096]);
}

#[test]
fn values_convert_and_show() {
    let (number, symbol): (Value, Value) = (1234567890123.5.into(), "two words".into());
    assert_eq!(number, Value::Number(1234567890123.5_f64));
    assert_eq!(symbol, Value::Symbol(String::from("two words")));
    assert_eq!([number.as_number(), symbol.as_number()], [Some(1234567890123.5), None]);
    assert_eq!(format!("{number} {symbol}"), "1234567890123.5 two words");
}

#[test]
fn sound_passes_through_on_another_thread() -> Outcome {
    let (mut engine, controller) = santoor::open("main.wire", &settings(PATCH).0)?;
    let audio = std::thread::spawn(move || {
        let mut output = [9.0; 3 * 64];
        engine.process(&[0.125; 64], &mut output);
        output
    });
    assert_eq!(audio.join().unwrap()[..], [0.25, 0.0, 0.25].repeat(64));
    assert_eq!(controller.frame(), 64);
    Ok(())
}

#[test]
fn messages_go_in_and_come_out_at_their_frames() -> Outcome {
    let (mut settings, assets) = settings(PATCH);
    settings.reports_received = true;
    assets.insert("scores/one.score", b"10 /say;".to_vec());
    let (mut engine, mut controller) = santoor::open(Path::new("main.wire"), &settings)?;
    controller.send_at(100, "/say", &["later".into(), 2.0.into()])?;
    controller.send("/say", &[1.0.into()])?;
    assert_eq!(controller.play_score("scores/one.score")?, Duration::from_millis(10));

    let (mut printed, mut sent, mut received) = (Vec::<String>::new(), Vec::new(), Vec::new());
    let parts = |Event { frame, receiver, message, .. }| -> (u64, String, Vec<Value>) {
        (frame, receiver, message)
    };
    for report in play(&mut engine, &mut controller, 1024) {
        match report {
            Report::Print(line) => printed.push(line),
            Report::Sent(event) => sent.push(parts(event)),
            Report::Received(event) => received.push(parts(event)),
            _ => {}
        }
    }
    let events = |name: &str| {
        [(0, vec![1.0.into()]), (100, vec!["later".into(), 2.0.into()]), (480, vec![])]
            .map(|(frame, words)| (frame, name.to_owned(), words))
    };
    assert_eq!(printed, ["heard: 1", "heard: later 2", "heard: bang"]);
    assert_eq!(sent, events("/said"));
    assert_eq!(received, events("/say"));
    Ok(())
}

#[test]
fn arrays_are_written_replaced_and_read() -> Outcome {
    let (mut engine, mut controller) = santoor::open("main.wire", &settings(PATCH).0)?;
    controller.write_array("steps", 2, &[3.0])?;
    controller.request_array("steps")?;
    let array = |samples: &[f32]| Report::Array { name: "steps".into(), samples: samples.to_vec() };
    let mut answer = |controller: &mut Controller| {
        (0..100).find_map(|_| play(&mut engine, controller, 64).pop())
    };
    assert_eq!(answer(&mut controller), Some(array(&[0.0, 2.0, 3.0, 7.0])));
    controller.replace_array("steps", vec![5.0, 6.0])?;
    controller.request_array("steps")?;
    assert_eq!(answer(&mut controller), Some(array(&[5.0, 6.0])));
    Ok(())
}

#[test]
fn a_reload_takes_a_changed_asset_and_refuses_a_broken_one() -> Outcome {
    let (mut settings, assets) = settings("[r /say] -> [voice]");
    settings.search_paths.push("library".into());
    assets.insert("library/voice.wire", *b"[inlet] -> [print old]");
    let (mut engine, mut controller) = santoor::open("main.wire", &settings)?;
    assets.insert("library/voice.wire", *b"[inlet] -> [print new]");
    controller.reload()?;
    assets.insert("main.wire", *b"nowhere ->");
    assert!(controller.reload().is_err());
    play(&mut engine, &mut controller, 4096);
    controller.send("/say", &[])?;
    assert_eq!(play(&mut engine, &mut controller, 64), [Report::Print("new: bang".into())]);
    Ok(())
}

#[test]
fn diagnostics_have_a_place() -> Result<(), Box<dyn std::error::Error + Send + Sync>> {
    let (settings, _) = settings("\n[loadbang] -> {nonsense} -> [+ 1]");
    let (mut engine, mut controller) = santoor::open("main.wire", &settings)?;
    let Some(Report::Problem(diagnostic)) = play(&mut engine, &mut controller, 64).pop() else {
        panic!("nothing is reported");
    };
    let Diagnostic { severity, file, line, subject, message, .. } = diagnostic.clone();
    let (file, line, subject, message): (PathBuf, Option<u32>, Option<String>, String) =
        (file, line, subject, message);
    assert_eq!((severity, line, subject.as_deref()), (Severity::Error, Some(2), Some("[+ 1]")));
    assert!(file.ends_with("main.wire"));
    assert_eq!(diagnostic.to_string(), format!("{}:2: error: [+ 1]: {message}", file.display()));
    assert_eq!([Severity::Warning as i32, Severity::Error as i32], [0, 1]);

    let error = santoor::open("missing.wire", &settings).err().unwrap();
    assert_eq!((error.file, error.line), ("missing.wire".into(), None));
    Ok(())
}
