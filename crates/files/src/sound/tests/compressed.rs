//! FLAC, Ogg, MP3 and ALAC, whole and damaged.

use super::support::*;
use crate::sound::{LoopDirection, SampleLoop};
use symphonia::core::checksum::{Crc8Ccitt, Crc16Ansi, Crc32};
use symphonia::core::io::Monitor;

macro_rules! tone {
    ($path:literal) => {
        include_bytes!(concat!("../../../../../tests/sounds/", $path))
    };
}

/// Each holds 0.3 s of 440 Hz at half of full scale.
const TONES: [&[u8]; 5] = [
    tone!("flac/69.flac"),
    tone!("alac/69.caf"),
    tone!("mp3/69.mp3"),
    tone!("ogg/69.ogg"),
    tone!("opus/69.opus"),
];

/// The ramp in 16-bit mono, in frames that hold their samples as they are.
fn flac_frames(sizes: &[usize], is_variable: bool) -> Vec<Vec<u8>> {
    let (samples, mut time) = (pcm(sizes.iter().sum(), 2, true), 0);
    let frame = |(index, &size): (usize, &usize)| {
        let number = char::from_u32(if is_variable { time } else { index } as u32).unwrap();
        let mut frame = vec![0xff, 0xf8 | u8::from(is_variable), 0x70, 0x08];
        frame.extend(number.to_string().bytes().chain((size as u16 - 1).to_be_bytes()));
        let (mut short, mut long) = (Crc8Ccitt::new(0), Crc16Ansi::new(0));
        short.process_buf_bytes(&frame);
        frame.extend([short.crc(), 0x02].iter().chain(&samples[2 * time..][..2 * size]));
        long.process_buf_bytes(&frame);
        frame.extend(long.crc().to_be_bytes());
        time += size;
        frame
    };
    sizes.iter().enumerate().map(frame).collect()
}

fn flac(block_sizes: [u16; 2], total: u64, blocks: &[(u8, &[u8])], frames: &[Vec<u8>]) -> Vec<u8> {
    let packed = 8000 << 44 | 15 << 36 | total;
    let info =
        [&block_sizes.map(u16::to_be_bytes).concat(), &[0; 6][..], &packed.to_be_bytes(), &[0; 16]]
            .concat();
    let mut file = b"fLaC".to_vec();
    for (kind, body) in [&[(0, &info[..])], blocks, &[(0x81, &[0; 4][..])]].concat() {
        file.extend([&[kind], &(body.len() as u32).to_be_bytes()[1..], body].concat());
    }
    [file, frames.concat()].concat()
}

#[test]
fn flac_may_have_any_block_sizes_whatever_its_header_says() {
    for sizes in [&[100, 100, 37][..], &[5], &[17, 4000, 1, 300], &[50_000, 65_535]] {
        let total: usize = sizes.iter().sum();
        for promised in [[100, 100], [37, 100], [5, 5], [0, 0], [16, 65_535]] {
            for is_variable in [false, true] {
                let file = flac(promised, total as u64, &[], &flac_frames(sizes, is_variable));
                assert_eq!(assert_reads(&file, &ramp(total), None).rate, 8000);
            }
        }
    }
}

#[test]
fn a_tag_or_padding_around_a_stream_is_not_sound() {
    let ends: [&[u8]; 3] =
        [&[b"TAG", &[b'x'; 125][..]].concat(), b"APETAGEX\xff\xf8\xff", &[0; 3000]];
    for (tone, end) in TONES.into_iter().flat_map(|tone| ends.map(|end| (tone, end))) {
        let tagged = [b"ID3\x04\0\0\0\0\0\x03\xff\xfb\x90", tone, end].concat();
        assert_reads(&tagged, &decode(tone).unwrap().samples, None);
    }
}

#[test]
fn a_damaged_flac_frame_is_silent_and_a_damaged_end_is_left_out() {
    let frames = flac_frames(&[100; 4], false);
    let mut expected = ramp(400);
    expected[100..200].fill(0.0);
    for at in [0, 4, 50] {
        let mut frames = frames.clone();
        frames[1][at] ^= 1;
        assert_reads(&flac([100; 2], 400, &[], &frames), &expected, Some("damaged at frame 100"));
    }
    for (total, warning) in [(400, "300 of the 400 frames"), (0, "ends after 300 frames")] {
        let file = flac([100; 2], total, &[], &frames);
        for lost in [1, 2, 100] {
            assert_reads(&file[..file.len() - lost], &ramp(300), Some(warning));
        }
    }
}

#[test]
fn flac_gives_the_loop_of_its_source_or_of_its_comments() {
    let frames = flac_frames(&[100], false);
    let of =
        |block| assert_reads(&flac([100; 2], 100, &[block], &frames), &ramp(100), None).sampler;
    let expected = Some(SampleLoop { frames: 10..50, direction: LoopDirection::Forward });
    let kept = [b"riff", &chunk(b"smpl", &sample_chunk(62, 0, 0, 10, 49))[..]].concat();
    assert_eq!((of((2, &kept)).root, of((2, &kept)).sustain_loop), (Some(62.0), expected.clone()));
    let [start, length] = [&b"LoopStart=10"[..], b"LOOPLENGTH=40"].map(|text| chunk(b"", text));
    let comments = [&chunk(b"", b"encoder")[..], b"\x02\0\0\0", &start, &length].concat();
    assert_eq!(of((4, &comments)).sustain_loop, expected);
    assert_eq!(of((4, &comments[..20])).sustain_loop, None);
}

#[test]
fn every_codec_gives_the_tone_at_its_length_from_any_frame() {
    for tone in TONES {
        let sound = decode(tone).unwrap();
        assert_eq!((sound.samples.len() as u32, sound.warnings.len()), (sound.rate * 3 / 10, 0));
        let error = sound.samples.iter().enumerate().map(|(frame, sample)| {
            let phase = std::f32::consts::TAU * 440.0 * frame as f32 / sound.rate as f32;
            (sample - 0.5 * phase.sin()).powi(2)
        });
        assert!(error.sum::<f32>() / (sound.samples.len() as f32) < 1e-3);
        assert_seeks(tone);
    }
}

/// Each holds a sweep of 4 s, in Ogg with a page for every tenth of a second.
const SWEEPS: [&[u8]; 3] =
    [include_bytes!("sweep.ogg"), include_bytes!("sweep.opus"), include_bytes!("sweep.mp3")];

#[test]
fn a_jump_finds_the_length_and_the_frames_that_decoding_all_would() {
    let flac = flac([1000; 2], 0, &[], &flac_frames(&[1000; 200], false));
    for whole in SWEEPS.into_iter().chain([&flac[..]]) {
        assert_jumps(whole);
        assert_jumps(&whole[..whole.len() * 4 / 5]);
    }
    // These are decoded all the way.
    assert_jumps(TONES[1]);
    for link in &SWEEPS[..2] {
        (2..5).for_each(|count| assert_jumps(&link.repeat(count)));
    }
}

#[test]
fn a_jump_passes_over_damage_that_lies_on_its_way() {
    let mut file = SWEEPS[0].to_vec();
    let page = memchr::memmem::find_iter(&file, b"OggS").nth(8).unwrap();
    file[page + 40] ^= 1;
    assert!(decode(&file).unwrap().warnings[0].contains("damaged"));
    with_file(&file, |path| {
        let mut reader = crate::sound::Reader::open(path, None).unwrap();
        reader.jump(170_000).unwrap();
        assert!(reader.read_rest().unwrap() == decode(SWEEPS[0]).unwrap().samples[170_000..]);
        assert_eq!(reader.take_warning(), None);
    });
}

#[test]
fn a_chain_of_ogg_streams_plays_on_until_the_rate_changes() {
    let [.., vorbis, opus] = TONES;
    for link in [vorbis, opus] {
        assert_reads(&link.repeat(3), &decode(link).unwrap().samples.repeat(3), None);
    }
    let first = decode(vorbis).unwrap().samples;
    assert_reads(&[vorbis, opus].concat(), &first, Some("48000 Hz"));
    assert_reads(&vorbis.repeat(2)[..2 * vorbis.len() - 10], &first, Some("cut off"));
}

#[test]
fn a_stream_that_is_cut_off_gives_its_start_and_says_so() {
    for tone in TONES {
        let whole = decode(tone).unwrap().samples;
        for length in (0..tone.len()).step_by(97) {
            if let Ok(sound) = decode(&tone[..length]) {
                assert!(whole.starts_with(&sound.samples));
                assert!(
                    sound.samples.len() == whole.len() || !sound.warnings.is_empty(),
                    "{length}"
                );
            }
        }
    }
}

/// 0.4 s at 48 kHz in pages of 60 ms: 300 Hz on the left, 500 Hz on the right and 700 Hz in the centre.
const THREE_TONES: &[u8] = include_bytes!("three_tones.ogg");

#[test]
fn each_channel_of_vorbis_has_its_own_sound() {
    let sound = decode(THREE_TONES).unwrap();
    assert_eq!((sound.channels, sound.samples.len(), sound.warnings.len()), (3, 57_600, 0));
    let errors = sound.samples.iter().enumerate().map(|(index, sample)| {
        let cycles = [300.0, 500.0, 700.0][index % 3] * (index / 3) as f32 / 48_000.0;
        (sample - 0.5 * (std::f32::consts::TAU * cycles).sin()).powi(2)
    });
    assert!(errors.sum::<f32>() / 57_600.0 < 1e-3);
}

#[test]
fn a_damaged_page_of_ogg_is_named_however_short_it_is() {
    let pages = Vec::from_iter(memchr::memmem::find_iter(THREE_TONES, b"OggS"));
    for page in &pages[3..pages.len() - 1] {
        let mut file = THREE_TONES.to_vec();
        file[page + 60] ^= 1;
        let warnings = decode(&file).unwrap().warnings;
        assert!(
            matches!(&warnings[..], [only] if only.contains("damaged at frame")),
            "{warnings:?}"
        );
    }
}

#[test]
fn rounded_times_in_the_pages_of_ogg_lose_no_sound() {
    let pages = Vec::from_iter(memchr::memmem::find_iter(THREE_TONES, b"OggS"));
    let mut file = THREE_TONES.to_vec();
    let page = &mut file[pages[4]..pages[5]];
    let time = u64::from_le_bytes(page[6..14].try_into().unwrap());
    page[6..14].copy_from_slice(&(time - 40).to_le_bytes());
    page[22..26].fill(0);
    let mut checksum = Crc32::new(0);
    checksum.process_buf_bytes(page);
    page[22..26].copy_from_slice(&checksum.crc().to_le_bytes());
    assert_reads(&file, &decode(THREE_TONES).unwrap().samples, None);
}
