//! What is written here, and by hound, reads back.

use super::support::{bytes_of, decode, ramp, wave};
use crate::sound::{Container, Style};
use hound::{SampleFormat, WavSpec, WavWriter};
use std::io;

const CONTAINERS: [Container; 4] =
    [Container::Wave, Container::Aiff, Container::Caf, Container::Next];

#[test]
fn every_style_reads_back_as_it_was_written() {
    for container in CONTAINERS {
        for (bytes, big_endian) in [2, 3, 4, 8].into_iter().flat_map(|n| [(n, false), (n, true)]) {
            for channels in [1, 2, 5, 64] {
                let style = Style::new(container, bytes, Some(big_endian)).unwrap();
                let samples = ramp(channels * 301);
                let sound = decode(&bytes_of(style, channels, &samples))
                    .unwrap_or_else(|error| panic!("{style:?}, {channels} channels: {error}"));
                assert_eq!((sound.rate, sound.channels), (44_100, channels), "{style:?}");
                assert!(sound.samples == samples, "{style:?}, {channels} channels");
            }
        }
    }
}

#[test]
fn integers_of_every_width_from_another_writer_are_scaled_alike() {
    for bits_per_sample in [8, 16, 24, 32] {
        let sample_format = SampleFormat::Int;
        let spec = WavSpec { channels: 2, sample_rate: 8000, bits_per_sample, sample_format };
        let mut bytes = io::Cursor::new(Vec::new());
        let mut writer = WavWriter::new(&mut bytes, spec).unwrap();
        for quarters in [-4, -1, 0, 2] {
            writer.write_sample(quarters << (bits_per_sample - 3)).unwrap();
        }
        writer.finalize().unwrap();
        assert_eq!(decode(bytes.get_ref()).unwrap().samples, [-1.0, -0.25, 0.0, 0.5]);
    }
}

#[test]
fn odd_and_trailing_chunks_are_not_sound() {
    let plain = wave(&ramp(10));
    let (format, data) = plain.split_at(36);
    let marked = [format, b"note\x03\0\0\0abc\0", data, b"cue \x04\0\0\0\x7f\x7f\x7f\x7f"].concat();
    assert_eq!(decode(&marked).unwrap().samples, ramp(10));
}

#[test]
fn rf64_takes_its_length_from_the_long_field() {
    let plain = wave(&ramp(10));
    let lengths = [0, 20, 10].map(u64::to_le_bytes).concat();
    let parts: &[&[u8]] = &[
        b"RF64\xff\xff\xff\xffWAVEds64\x1c\0\0\0",
        &lengths,
        &[0; 4],
        &plain[12..40],
        &[0xff; 4],
        &plain[44..],
        b"LIST\0\0\0\0",
    ];
    assert_eq!(decode(&parts.concat()).unwrap().samples, ramp(10));
}

#[test]
fn a_recording_that_was_cut_off_gives_what_is_there() {
    assert_eq!(decode(&wave(&ramp(100))[..44 + 61]).unwrap().samples, ramp(30));
}

#[test]
fn a_damaged_header_gives_an_error_or_no_more_than_the_file_holds() {
    for container in CONTAINERS {
        let whole = bytes_of(Style::new(container, 4, None).unwrap(), 2, &ramp(8));
        for (at, byte) in (0..whole.len()).flat_map(|at| [(at, 0), (at, 0xff)]) {
            let mut changed = whole.clone();
            changed[at] = byte;
            for sound in [decode(&changed), decode(&whole[..at])].into_iter().flatten() {
                assert!(sound.channels > 0 && sound.samples.len() <= whole.len());
            }
        }
    }
}
