//! Plays through the device callback, with no device.

use crate::Layout;
use crate::callback::{DeviceCallback, MAX_BUFFER_FRAMES};
use crate::event_sender::TimestampingSender;
use crate::looped_file::LoopedFile;
use crate::osc::Listener;
use crate::output_stage::OutputStage;
use crate::resampler::Resampler;
use crate::watcher::Watcher;
use crate::{capture, record_ring};
use cpal::{FromSample, I24, SizedSample, U24};
use rosc::{OscMessage, OscPacket};
use santoor_engine::Settings;
use santoor_runtime::report::Report;
use santoor_testkit::measure::{Spectrum, assert_near, decibels, rms};
use santoor_testkit::{Player, allocator_calls, is_overload_warning, patch};
use std::hint::black_box;
use std::net::{Ipv4Addr, UdpSocket};
use std::path::Path;
use std::time::{Duration, Instant};

const STEREO: Layout = Layout { rate_hz: 48_000, channels: 2 };

#[test]
fn the_counter_sees_allocations_and_frees() {
    let mut held = None;
    assert_eq!(allocator_calls(|| held = Some(black_box(Box::new(1)))), 1);
    assert_eq!(allocator_calls(|| drop(black_box(held))), 1);
}

/// Fails unless this thread has been unparked, or soon is.
#[track_caller]
fn assert_unparked() {
    let (started, timeout) = (Instant::now(), Duration::from_secs(60));
    std::thread::park_timeout(timeout);
    assert!(started.elapsed() < timeout);
}

#[test]
fn a_report_and_a_save_each_unpark_the_polling_thread() {
    let folder = tempfile::tempdir().unwrap();
    let file = folder.path().join("main.wire");
    std::fs::write(&file, "[r ping] -> [print]").unwrap();
    let settings = Settings::default().with(|it| it.real_time = false);
    let (engine, mut controller) = santoor_engine::open(&file, &settings).unwrap();
    assert!(!engine.has_unread_reports());
    let mut stage = OutputStage::new(engine, STEREO, None, None);
    stage.polling_thread = Some(std::thread::current());
    controller.send("ping", &[]).unwrap();
    stage.process(&mut [0.0; 128]);
    assert_unparked();

    let mut watcher = Watcher::new(std::iter::empty()).unwrap();
    watcher.set_sources(&[file.clone()].into()).unwrap();
    std::fs::write(&file, "[print]").unwrap();
    assert_unparked();
}

/// Plays a benchmark patch as a live host would, inside a patch that prints the OSC that it gets.
/// Returns the allocator calls in its callbacks, from the first on.
fn allocator_calls_while_playing(bench: &Path) -> u32 {
    const CALLBACKS: usize = 800;
    let folder = tempfile::tempdir().unwrap();
    let wrapper = folder.path().join("stage.pd");
    std::fs::write(
        &wrapper,
        patch(&["main", "r sfx", "list prepend", "print received"], "1>2 2>3"),
    )
    .unwrap();
    let settings = Settings::default().with(|it| it.search_paths = vec![bench.into()]);
    let (engine, mut controller) = santoor_engine::open(wrapper, &settings).unwrap();
    let sender = TimestampingSender::new(controller.sender(), STEREO.rate_hz);
    let listener = Listener::udp((Ipv4Addr::LOCALHOST, 0).into(), sender).unwrap();
    let game = UdpSocket::bind((Ipv4Addr::LOCALHOST, 0)).unwrap();
    let (tap, _consumer) = record_ring::connect(STEREO);
    let mut stage = OutputStage::new(engine, STEREO, None, None);
    (stage.tap, stage.polling_thread) = (Some(tap), Some(std::thread::current()));
    let mut callback = DeviceCallback::new(stage, 0);

    let (mut calls, mut callbacks, mut sent, mut received, mut sounded) = (0, 0, 0, 0, false);
    let give_up = Instant::now() + Duration::from_secs(120);
    while callbacks < CALLBACKS || received < 100 {
        assert!(Instant::now() < give_up, "only {received} packets reached the patch");
        if sent == received {
            // A new symbol each time, and now and then an address that nothing receives.
            let addresses = [format!("/sfx/coin{sent}"), format!("/stray/{sent}")];
            for addr in addresses.into_iter().take(1 + usize::from(sent % 50 == 0)) {
                let message = OscMessage { addr, args: vec![7.into(), 0.5_f32.into(), "a".into()] };
                let packet = rosc::encoder::encode(&OscPacket::Message(message)).unwrap();
                game.send_to(&packet, listener.address).unwrap();
            }
            sent += 1;
        }
        std::thread::sleep(Duration::from_micros(100));
        let buffer = &mut [0_i16; 2 * 700][..2 * [256, 700, 33][callbacks % 3]];
        calls += allocator_calls(|| callback.fill(buffer));
        sounded |= buffer.iter().any(|&sample| sample != 0);
        callbacks += 1;
        while let Some(report) = controller.poll() {
            match report {
                Report::Print(line) if line == format!("received: list coin{received} 7 0.5 a") => {
                    received += 1
                }
                Report::Problem(diagnostic) if !is_overload_warning(&diagnostic.message) => {
                    assert!(diagnostic.message.contains("/stray"), "{diagnostic}")
                }
                _ => {}
            }
        }
    }
    assert!(sounded, "{} is silent", bench.display());
    calls
}

#[test]
fn the_callback_never_allocates_while_the_benchmarks_play_and_osc_arrives() {
    let benches = Path::new(concat!(env!("CARGO_MANIFEST_DIR"), "/../.."))
        .join("tests/bench")
        .read_dir()
        .unwrap();
    let benches = benches.map(|entry| entry.unwrap().path());
    let counts =
        Vec::from_iter(benches.map(|bench| (allocator_calls_while_playing(&bench), bench)));
    assert_eq!(counts.len(), 14);
    assert!(counts.iter().all(|(calls, _)| *calls == 0), "{counts:#?}");
}

fn callback(boxes: &[&str], wires: &str, frames: Option<u64>) -> DeviceCallback {
    DeviceCallback::new(OutputStage::new(Player::new(boxes, wires).engine, STEREO, frames, None), 0)
}

#[test]
fn every_sample_format_is_clipped_to_its_range() {
    fn extremes<T: SizedSample + FromSample<f32>>() -> [T; 2] {
        let mut frame = [T::EQUILIBRIUM; 2];
        callback(&["sig~ -1.5", "sig~ 1.5", "dac~"], "0>2 1>2.1", None).fill(&mut frame);
        frame
    }
    assert_eq!(extremes::<i8>(), [i8::MIN, i8::MAX]);
    assert_eq!(extremes::<u8>(), [0, u8::MAX]);
    assert_eq!(extremes::<i16>(), [i16::MIN, i16::MAX]);
    assert_eq!(extremes::<u16>(), [0, u16::MAX]);
    assert_eq!(extremes::<I24>().map(I24::inner), [-(1 << 23), (1 << 23) - 1]);
    assert_eq!(extremes::<U24>().map(U24::inner), [0, (1 << 24) - 1]);
    assert_eq!(extremes::<i32>().map(|sample| sample >> 16), [-0x8000, 0x7fff]);
    assert_eq!(extremes::<u32>().map(|sample| sample >> 16), [0, 0xffff]);
    assert_eq!(extremes::<i64>().map(|sample| sample >> 48), [-0x8000, 0x7fff]);
    assert_eq!(extremes::<u64>().map(|sample| sample >> 48), [0, 0xffff]);
    assert_eq!(extremes::<f32>().map(|sample| (sample * 1e4).round()), [-1e4, 1e4]);
    assert_eq!(extremes::<f64>().map(|sample| (sample * 1e4).round()), [-1e4, 1e4]);
}

#[test]
fn the_callback_size_changes_neither_the_sound_nor_its_end() {
    let play = |callback_frames: usize| {
        let mut callback = callback(&["phasor~ 441", "dac~"], "0>1 0>1.1", Some(3001));
        let mut sound = vec![1_f32; 2 * 5000];
        sound.chunks_mut(2 * callback_frames).for_each(|buffer| callback.fill(buffer));
        sound
    };
    let sound = play(64);
    assert_eq!(sound.iter().rposition(|&sample| sample != 0.0), Some(2 * 3001 - 1));
    assert!([1, 100, 513, 5000].into_iter().all(|frames| play(frames) == sound));
}

/// Carries a sine of 1 kHz on the right channel to an engine at 48 kHz for a minute, in simulated time.
/// The input's clock is fast by `drift`, and callbacks are up to 2 ms late. Returns the last second.
fn resampled(input_hz: u32, drift: f64, [input_frames, output_frames]: [usize; 2]) -> Vec<f32> {
    let (mut producer, mut consumer, xruns) = capture::connect(STEREO, Some(output_frames as u32));
    let mut resampler = Resampler::new(Layout { rate_hz: input_hz, ..STEREO }, 48_000).unwrap();
    let (start, true_hz) = (Instant::now(), f64::from(input_hz) * (1.0 + drift));
    let (mut input, mut output) = (vec![0_f32; 2 * input_frames], vec![0.0; 2 * output_frames]);
    let (mut inputs, mut outputs, mut calls, mut heard) = (0, 0, 0, Vec::new());
    let due = |count: usize, frames: usize, hz: f64| {
        let lateness = (count * 7919 % 11) as f64 * 2e-4;
        start + Duration::from_secs_f64(((count + 1) * frames) as f64 / hz + lateness)
    };
    while heard.len() < 60 * 48_000 {
        let (captured, played) =
            (due(inputs, input_frames, true_hz), due(outputs, output_frames, 48_000.0));
        if captured < played {
            for (frame, index) in input.chunks_mut(2).zip(inputs * input_frames..) {
                frame[1] = (std::f64::consts::TAU * 1000.0 * index as f64 / true_hz).sin() as f32;
            }
            calls += allocator_calls(|| resampler.push(&input, &mut producer, captured));
            inputs += 1;
        } else {
            calls += allocator_calls(|| {
                consumer.begin(output_frames, played);
                consumer.read(&mut output);
            });
            assert!(output.iter().step_by(2).all(|&left| left == 0.0));
            heard.extend(output.iter().skip(1).step_by(2));
            outputs += 1;
        }
    }
    assert_eq!((calls, xruns.count.total()), (0, 0), "allocator calls, and gaps");
    heard.split_off(heard.len() - 48_000)
}

#[test]
fn an_input_with_its_own_rate_and_clock_arrives_in_tune_with_no_gap_or_allocation() {
    for (input_hz, drift, frames) in [
        (44_100, 1e-3, [441, 256]),
        (48_000, -1e-3, [512, 512]),
        (96_000, 5e-5, [257, 1024]),
        (16_000, -3e-4, [160, 200]),
    ] {
        let sound = resampled(input_hz, drift, frames);
        let spectrum = Spectrum::of(&sound, 48_000.0);
        assert_near(spectrum.strongest_hz(20.0, 20_000.0), 1000.0, 0.05);
        assert_near(rms(&sound), 0.5_f64.sqrt(), 1e-3);
        let noise = spectrum.greatest(20.0, 950.0).max(spectrum.greatest(1050.0, 24_000.0));
        let noise = decibels(noise / spectrum.greatest(950.0, 1050.0));
        assert!(noise < -85.0, "{noise} dB from {input_hz} Hz");
    }
}

#[test]
fn input_flows_in_the_largest_callbacks() {
    let frames = MAX_BUFFER_FRAMES;
    let (mut producer, mut consumer, _) =
        capture::connect(Layout { channels: 1, ..STEREO }, Some(frames));
    let mut sound = vec![0.5; frames as usize];
    (0..2).for_each(|_| producer.push(&sound));
    consumer.begin(sound.len(), Instant::now());
    consumer.read(&mut sound);
    assert!(sound.iter().all(|&sample| sample == 0.5));
}

#[test]
fn a_looped_file_reaches_the_callback_with_no_allocation_and_an_empty_ring_is_counted() {
    let path = concat!(env!("CARGO_MANIFEST_DIR"), "/../../tests/sounds/flac/69.flac");
    let file = LoopedFile::open(path.as_ref()).unwrap();
    let layout = Layout { rate_hz: STEREO.rate_hz, ..file.layout };
    let (mut consumer, feed) = file.start(layout.rate_hz, 0).unwrap();
    let mut too_much = vec![1.0; 2 * layout.rate_hz as usize];
    consumer.read(&mut too_much);
    assert_eq!((feed.gaps.total(), rms(&too_much)), (1, 0.0));

    let settings = Settings::default().with(|it| it.input_channels = 1);
    let player = Player::with_files(&[("main.wire", b"[adc~ 1] -> [dac~]")], &settings);
    let mut stage =
        OutputStage::new(player.engine, STEREO, None, Some(capture::connect(layout, None).1));
    stage.looped_file = Some(consumer);
    let (mut callback, mut sound) = (DeviceCallback::new(stage, 0), vec![0_f32; 2 * 40_000]);
    assert_eq!(allocator_calls(|| sound.chunks_mut(512).for_each(|part| callback.fill(part))), 0);
    // The file lasts 0.3 s.
    assert!(rms(&sound[60_000..]) > 0.1 && feed.gaps.total() == 1);
}
