//! `--compress`, and the Opus files that `render` writes.

use super::{played, project, put, put_tones, tone};
use crate::stage::Stage;
use santoor_files::sound::{self, Sound};
use std::fs;

fn with_chunks(mut wav: Vec<u8>, chunks: &[(&str, Vec<u8>)]) -> Vec<u8> {
    for (name, body) in chunks {
        wav.extend([name.as_bytes(), &(body.len() as u32).to_le_bytes(), body].concat());
    }
    let size = wav.len() as u32 - 8;
    wav[4..8].copy_from_slice(&size.to_le_bytes());
    wav
}

fn words(numbers: &[u32]) -> Vec<u8> {
    numbers.iter().flat_map(|number| number.to_le_bytes()).collect()
}

/// A root of 62.5, two markers of which one has a label, and perhaps a loop that goes back and forth.
fn chunks(loops: u32) -> [(&'static str, Vec<u8>); 3] {
    [
        ("smpl", words(&[0, 0, 0, 62, 1 << 31, 0, 0, loops, 0, 0, 1, 1001, 9000, 0, 0])),
        ("cue ", words(&[2, 7, 0, 0, 0, 0, 5003, 8, 0, 0, 0, 0, 11])),
        ("LIST", [&b"adtllabl"[..], &words(&[12, 7]), b"big hit\0"].concat()),
    ]
}

fn noise_db(sound: &[f32], copy: &[f32]) -> f32 {
    let noise: f32 = sound.iter().zip(copy).map(|(a, b)| (a - b).powi(2)).sum();
    10.0 * (noise / sound.iter().map(|a| a * a).sum::<f32>()).log10()
}

/// The first bytes of a file in `game.santoor`, and its sound.
fn packed(stage: &Stage, name: &str) -> (String, Sound) {
    let _open = santoor_files::pack::locate(&stage.path("game.santoor"), false).unwrap();
    let path = stage.path("game.santoor").join(name);
    (santoor_files::read_start_of_text(&path, 4).unwrap(), sound::read(&path).unwrap())
}

#[test]
fn each_sound_gets_a_safe_coding_and_keeps_its_length_rate_root_loop_and_markers() {
    let main = "[sampler~ s -lazy]\n[convolve~ room.wav]\narray a 1
        {read -resize table.wav a, read -raw 44 1 2 l raw.wav a} -> [soundfiler]";
    let stage = project(&[
        ("main.wire", main),
        ("s/pad.sfz", "<region> sample=../pad.wav loop_mode=loop_continuous"),
    ]);
    let plain = || tone(300.0, 48_000, 12_345);
    let cases = [
        ("s/plain.wav", plain(), "OggS"),
        ("s/marked.wav", with_chunks(tone(300.0, 44_100, 12_345), &chunks(0)), "OggS"),
        ("s/low.wav", tone(300.0, 22_050, 12_345), "OggS"),
        ("s/high.wav", tone(300.0, 96_000, 54_321), "OggS"),
        ("s/low-and-bright.wav", tone(10_000.0, 22_050, 12_345), "fLaC"),
        ("s/looped.wav", with_chunks(plain(), &chunks(1)), "fLaC"),
        ("s/cycle.wav", tone(48.0, 48_000, 1000), "fLaC"),
        ("s/ramp.wav", tone(0.5, 48_000, 24_000), "fLaC"),
        ("pad.wav", plain(), "fLaC"),
        ("room.wav", plain(), "fLaC"),
        ("table.wav", plain(), "fLaC"),
        ("raw.wav", plain(), "RIFF"),
    ];
    cases.iter().for_each(|(name, bytes, _)| put(&stage, name, bytes));
    let ending = stage.santoor("pack main.wire -o game.santoor --compress");
    for (name, _, signature) in cases {
        let (sound, (start, copy)) =
            (sound::read(&stage.path(name)).unwrap(), packed(&stage, name));
        assert_eq!(start, signature, "{name}: {}", ending.said);
        assert_eq!((copy.rate, copy.samples.len()), (sound.rate, sound.samples.len()), "{name}");
        assert_eq!(copy.sampler, sound.sampler, "{name}");
        let limit_db = if signature == "OggS" { -30.0 } else { f32::NEG_INFINITY };
        assert!(noise_db(&sound.samples, &copy.samples) <= limit_db, "{name}");
    }
    let info = packed(&stage, "s/looped.wav").1.sampler;
    assert_eq!((info.root, info.sustain_loop.unwrap().frames), (Some(62.5), 1001..9001));
    assert_eq!(
        Vec::from_iter(info.markers.iter().map(|it| (it.frame, &*it.name))),
        [(11, "8"), (5003, "big hit")]
    );
    ending.expect(
        0,
        &["4 sounds as Opus: 183.0 kB to", "7 sounds as lossless FLAC", "1 sound unchanged"],
    );
}

#[test]
fn a_sound_that_a_message_loops_whole_stays_lossless() {
    let main = "{loop hum 1, loop fan 1, loop coin 0} -> [sampler~ s]
        {open wind.wav, loop 1, play} -> [stream~]
        {loop 1} -> [stream~ rain.wav]
        {open line.wav, loop 0, play} -> [stream~]";
    let stage = project(&[("main.wire", main)]);
    let (looped, others) = ("s/hum/a.wav s/fan.wav wind.wav rain.wav", "s/coin.wav line.wav");
    put_tones(&stage, &format!("{looped} {others}"));
    stage.santoor("pack main.wire -o game.santoor --compress").expect(0, &["2 sounds as Opus"]);
    for name in looped.split(' ') {
        let (sound, copy) = (sound::read(&stage.path(name)).unwrap(), packed(&stage, name).1);
        assert!(copy.samples == sound.samples, "{name}");
    }
}

#[test]
fn a_compressed_stream_seeks_loops_and_reports_at_the_same_times() {
    let main = "[loadbang] -> {open a.wav, loop 100 300, seek 50, play} -> s = [stream~] => [dac~]
        s.status -> status = [t a b]
        status -> [print]
        clock = [timer 1 samp] -> [print]
        status.1 -> clock.1";
    let stage = project(&[("main.wire", main)]);
    put(&stage, "a.wav", with_chunks(tone(300.0, 44_100, 88_200), &chunks(0)));
    stage.santoor("pack main.wire -o game.santoor --compress").expect(0, &["1 sound as Opus"]);
    let [(printed, sound), (printed_again, copy)] =
        ["main.wire", "game.santoor"].map(|it| played(&stage, it));
    assert!(printed.contains("marker") && printed.contains("wrap"), "{printed}");
    assert_eq!(printed_again, printed);
    assert!(noise_db(&sound, &copy) < -30.0, "{}", noise_db(&sound, &copy));
    assert!(fs::metadata(stage.path("game.santoor")).unwrap().len() < 176_400 / 8);
}

#[test]
fn a_render_to_opus_has_its_exact_length_and_the_bit_rate_that_was_asked_for() {
    let stage = project(&[("main.wire", "[noise~] -> [lop~ 500] => [dac~]")]);
    let expected = played(&stage, "main.wire").1;
    let [low, high] = [64, 192].map(|kbps| {
        stage
            .santoor(&format!("render main.wire --seconds 0.6 -o a.opus --bitrate {kbps}"))
            .expect(0, &[]);
        let copy = sound::read(&stage.path("a.opus")).unwrap().samples;
        assert_eq!(copy.len(), expected.len());
        let actual_kbps = fs::metadata(stage.path("a.opus")).unwrap().len() as f32 * 8.0 / 600.0;
        assert!((0.7..1.5).contains(&(actual_kbps / kbps as f32)), "{actual_kbps}");
        noise_db(&expected, &copy)
    });
    assert!(high < low - 6.0 && low < -10.0, "{low} {high}");
    stage.santoor("render main.wire -o a.wav --bitrate 64").expect(1, &["only for Opus"]);
    stage.santoor("render main.wire -o a.opus --channels 4").expect(1, &["mono or stereo"]);
}
