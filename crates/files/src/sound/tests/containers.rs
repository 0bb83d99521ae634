//! WAV, AIFF and CAF files as other programs leave them.

use super::support::*;
use crate::sound::{Container, LoopDirection, SampleLoop, SamplerInfo, Style};

fn format(tag: u16, channels: u16, block_bytes: u16, bits: u16) -> Vec<u8> {
    [tag, channels, 8000, 0, 0, 0, block_bytes, bits].map(u16::to_le_bytes).concat()
}

/// Its outer length is wrong, as it is in many files.
fn riff(chunks: &[&[u8]]) -> Vec<u8> {
    [b"RIFF\x08\0\0\0WAVE", &chunks.concat()[..]].concat()
}

/// The format and the data of 100 frames.
fn plain_chunks() -> [Vec<u8>; 2] {
    [chunk(b"fmt ", &format(1, 1, 2, 16)), chunk(b"data", &pcm(100, 2, false))]
}

/// At 8,000 Hz in mono.
fn aiff(bits: u8, code: &[u8], rest: &[&[u8]]) -> Vec<u8> {
    let common = [b"\0\x01\0\0\0\x64\0", &[bits][..], b"\x40\x0b\xfa\0\0\0\0\0\0\0", code].concat();
    let form: &[u8] = if code.is_empty() { b"FORM\0\0\0\0AIFF" } else { b"FORM\0\0\0\0AIFC" };
    [form, &big_chunk(b"COMM", &common), &rest.concat()].concat()
}

fn sound_chunk(samples: &[u8]) -> Vec<u8> {
    big_chunk(b"SSND", &[&[0; 8], samples].concat())
}

#[test]
fn a_flaw_in_a_chunk_that_holds_no_sound_does_no_harm() {
    let [plain, data] = plain_chunks();
    let others: [&[u8]; 11] = [
        &chunk(b"\xa9art", &[0; 2 << 20]),
        b"bext\x04\0\0\0\0\0\0\0\0\0metadata by a recorder",
        &chunk(b"fact", &[0; 8]),
        &chunk(b"LIST", b""),
        &chunk(b"LIST", b"INFOINAM\x03\0\0\0ab\0"),
        &[&chunk(b"LIST", b"odd")[..], b" "].concat(),
        b"LIST\xff\xff\xff\x7fINFO",
        b"LIST\x09\0\0\0INFO",
        b"LIST\x02\0\0\0INFO",
        &chunk(b"smpl", &[0xff; 7]),
        &[0; 5],
    ];
    for other in others {
        for chunks in [[other, &plain, &data], [&plain, other, &data], [&plain, &data, other]] {
            assert_reads(&riff(&chunks), &ramp(100), None);
        }
    }
    assert_reads(&riff(&[&data, &plain]), &ramp(100), None);
    let tagged = [b"ID3\x03\0\0\0\0\0\x02ab", &riff(&[&plain, &data])[..], b"TAG", &[b' '; 125]];
    assert_reads(&tagged.concat(), &ramp(100), None);
    for spare in [1, 2, 4, 24, 100] {
        let long = chunk(b"fmt ", &[format(1, 1, 2, 16), vec![0; spare]].concat());
        assert_reads(&riff(&[&long, &data]), &ramp(100), None);
    }
}

#[test]
fn many_channels_after_a_junk_chunk_are_counted() {
    let chunks: [&[u8]; 3] = [
        &chunk(b"JUNK", &[0; 28]),
        &chunk(b"fmt ", &format(1, 36, 108, 24)),
        &chunk(b"data", &pcm(360, 3, false)),
    ];
    assert_eq!(assert_reads(&riff(&chunks), &ramp(360), None).channels, 36);
    assert_seeks(&riff(&chunks));
}

#[test]
fn rifx_and_wave64_are_read() {
    let big = big_chunk(b"fmt ", &[1, 2, 0, 8000, 0, 0, 6, 24].map(u16::to_be_bytes).concat());
    let rifx = [b"RIFX\0\0\0\0WAVE", &big[..], &big_chunk(b"data", &pcm(100, 3, true))].concat();
    let sound = assert_reads(&rifx, &ramp(100), None);
    assert_eq!((sound.rate, sound.channels), (8000, 2));

    let long_chunk = |id: &[u8], body: &[u8]| {
        let padding = &[0; 8][..body.len().wrapping_neg() % 8];
        [id, &[0xf3; 12], &(24 + body.len() as u64).to_le_bytes(), body, padding].concat()
    };
    let wave64 = [
        long_chunk(b"riff", &[1; 16]),
        long_chunk(b"fmt ", &format(1, 1, 2, 16)),
        long_chunk(b"\xbc\x94\x5f\x92", b"odd"),
        long_chunk(b"data", &pcm(99, 2, false)),
        long_chunk(b"list", b"text"),
    ];
    assert_reads(&wave64.concat(), &ramp(99), None);
}

#[test]
fn twenty_four_bits_in_four_bytes_are_found_at_either_end_or_as_floats() {
    let high = pcm(100, 4, false);
    let words = high.as_chunks().0.iter();
    let low =
        Vec::from_iter(words.flat_map(|&word| (i32::from_le_bytes(word) >> 8 | 1).to_le_bytes()));
    let floats = Vec::from_iter(ramp(100).into_iter().flat_map(f32::to_le_bytes));
    for samples in [high, low, floats] {
        let file = riff(&[&chunk(b"fmt ", &format(1, 1, 4, 24)), &chunk(b"data", &samples)]);
        let sound = decode(&file).unwrap();
        assert_eq!(sound.samples.len(), 100);
        assert!(
            sound.samples.iter().zip(ramp(100)).all(|(read, right)| (read - right).abs() < 1e-6)
        );
    }
}

#[test]
fn a_wrong_length_of_the_data_gives_what_is_there_and_a_warning() {
    let places =
        [(Container::Wave, 40), (Container::Aiff, 42), (Container::Caf, 60), (Container::Next, 8)];
    for (container, length_at) in places {
        let mut file = bytes_of(Style::new(container, 2, None).unwrap(), 2, &ramp(200));
        assert_reads(&file[..file.len() - 5], &ramp(196), Some("98 of the 100 frames"));
        file[length_at..][..4].fill(0);
        assert_reads(&file, &ramp(200), Some("length as 0"));
    }
    let [plain, _] = plain_chunks();
    let samples = pcm(5000, 2, false);
    assert_reads(&riff(&[&plain, b"data\xff\xff\xff\xff", &samples]), &ramp(5000), None);
    assert_reads(&riff(&[&plain, b"data\x14\0\0\0", &samples]), &ramp(10), Some("9980 bytes"));
    assert_reads(&riff(&[&plain, b"data\0\0\0\0", &chunk(b"LIST", b"INFO")]), &[], None);
    let after_pause = riff(&[&plain, b"data\x14\0\0\0", &samples[..20], &[0; 9000], &samples]);
    assert_reads(&after_pause, &ramp(10), Some("19000 bytes"));
    assert_reads(&after_pause[..9000], &ramp(10), None);
    let data = chunk(b"data", &samples);
    assert_reads(&riff(&[&plain, b"data\0\0\0\0", &data]), &ramp(5000), None);
    assert_reads(&riff(&[&plain, &data, &data]), &ramp(5000), Some("joined"));
    assert_reads(&wave(&ramp(5000)).repeat(2), &ramp(5000), Some("joined"));
    assert_reads(&riff(&[&chunk(b"fmt ", &format(3, 1, 2, 16)), &data]), &ramp(5000), None);
}

#[test]
fn aiff_has_every_size_and_order_and_may_be_aligned_to_blocks() {
    let codings: [(u8, &[u8], bool); 9] = [
        (8, b"", true),
        (12, b"", true),
        (24, b"NONE\0\0", true),
        (16, b"twos", true),
        (32, b"in32\0\0", true),
        (16, b"sowt\0\0", false),
        (24, b"sowt\0\0", false),
        (24, b"42ni\0\0", false),
        (32, b"sowt\0\0", false),
    ];
    for (bits, code, big_endian) in codings {
        let data = sound_chunk(&pcm(100, bits.div_ceil(8).into(), big_endian));
        assert_eq!(assert_reads(&aiff(bits, code, &[&data]), &ramp(100), None).rate, 8000);
    }
    let aligned =
        big_chunk(b"SSND", &[b"\0\0\0\x03\0\0\x02\0pad", &pcm(100, 2, true)[..]].concat());
    assert_reads(&aiff(16, b"", &[&aligned]), &ramp(100), None);
}

#[test]
fn caf_may_have_odd_chunks_with_or_without_padding_and_an_unknown_length() {
    let mut file = bytes_of(Style::new(Container::Caf, 3, Some(false)).unwrap(), 1, &ramp(100));
    file[56..64].fill(0xff);
    for other in [&b"info\0\0\0\0\0\0\0\x03abc"[..], b"chan\0\0\0\0\0\0\0\x03abc\0"] {
        assert_reads(&[&file[..52], other, &file[52..]].concat(), &ramp(100), None);
    }
}

/// The values are libsndfile's.
#[test]
fn adpcm_decodes_to_the_bit_and_its_last_block_may_be_short() {
    let ima: (u16, &[u8], &[i16], [usize; 2]) = (
        0x11,
        b"\x10\x27\x1e\0\0\xf0\x05\0\x71\xf3\x2a\x94\x77\x08\xc5\x6e",
        &[
            10000, -4096, 10048, -4074, 10268, -4028, 10488, -4034, 10058, -4028, 9750, -3967,
            10030, -4041, 10489, -4171, 10305, -3940,
        ],
        [8, 2],
    );
    let microsoft: (u16, &[u8], &[i16], [usize; 2]) = (
        2,
        b"\x01\x05\x21\0\x45\x01\xe8\x03\x18\xfc\x84\x03\x7c\xfc\x17\xf8\x9c\x30\x6e\x12\xef\0\x12\xef\0\x12\xef\0",
        &[900, -900, 1000, -1000, 1133, 1209, 1237, -3248, 1159, -16167, 1267, -26412, 1705, -32768, 2253, -32768, 2605, -32768, 2957, -32256, 3388, -28060, 3679, -25684, 3970, -23353, 4316, -18723, 4564, -15734, 4812, -13060],
        [17, 10],
    );
    for (tag, block, values, [short_bytes, short_samples]) in [ima, microsoft] {
        let head = chunk(b"fmt ", &[format(tag, 2, block.len() as u16, 4), vec![0; 4]].concat());
        let file = riff(&[&head, &chunk(b"data", &[block, block, &block[..short_bytes]].concat())]);
        let values = [values, values, &values[..short_samples]].concat();
        assert_reads(
            &file,
            &Vec::from_iter(values.iter().map(|&it| f32::from(it) / 32768.0)),
            None,
        );
        assert_seeks(&file);
    }
}

#[test]
fn what_is_not_read_is_named() {
    let [_, data] = plain_chunks();
    let ogg = |packet: &[u8]| [b"OggS", &[0; 24][..], packet].concat();
    let files: [(&[u8], &str); 8] = [
        (&ogg(b"\x01vorbis\0\0\0\0\x0a"), "more than 8 channels"),
        (&ogg(b"OpusHead\x01\x04\0\0\0\0\0\0\0\0\x02"), "Opus that is not"),
        (&riff(&[&chunk(b"fmt ", &format(0x31, 1, 65, 0)), &data]), "WAV with GSM 6.10 is not"),
        (&aiff(16, b"MAC3", &[&sound_chunk(&[0; 8])]), "`MAC3` is not supported"),
        (b"\0\0\0\x20ftypM4A ", "M4A"),
        (&riff(&[&data]), "no `fmt ` chunk"),
        (b"version https://git-lfs.github.com/spec/v1\n", "Git LFS"),
        (b"", "empty"),
    ];
    for (file, name) in files {
        let error = decode(file).err().unwrap().to_string();
        assert!(error.contains(name), "{error}");
    }
}

fn info(root: f32, frames: std::ops::Range<u64>, direction: LoopDirection) -> SamplerInfo {
    SamplerInfo {
        root: Some(root),
        sustain_loop: Some(SampleLoop { frames, direction }),
        ..Default::default()
    }
}

#[test]
fn a_wav_gives_its_root_and_loop_from_before_or_after_the_data() {
    let [plain, data] = plain_chunks();
    let sample = chunk(b"smpl", &sample_chunk(57, 1 << 30, 2, 10, 49));
    let instrument = chunk(b"inst", &[64, 25, 0, 0, 127, 1, 127]);
    let of = |chunks: &[&[u8]], warning| assert_reads(&riff(chunks), &ramp(100), warning).sampler;
    let expected = info(57.25, 10..50, LoopDirection::Backward);
    assert_eq!(of(&[&plain, &sample, &data], None), expected);
    assert_eq!(of(&[&plain, &data, &instrument, &sample], None), expected);
    let detuned = SamplerInfo { root: Some(63.75), ..Default::default() };
    assert_eq!(of(&[&plain, &data, &instrument], None), detuned);

    let looped = |first, last| chunk(b"smpl", &sample_chunk(60, 0, 0, first, last));
    assert_eq!(
        of(&[&plain, &data, &looped(0, 100)], None),
        info(60.0, 0..100, LoopDirection::Forward)
    );
    assert_eq!(of(&[&plain, &data, &looped(0, 0)], None).sustain_loop, None);
    assert_eq!(of(&[&plain, &data, &looped(200, 300)], Some("loop")).sustain_loop, None);
    for length in 0..60 {
        assert_eq!(of(&[&plain, &data, &sample[..length]], None).sustain_loop, None);
    }
}

#[test]
fn an_aiff_gives_its_root_and_the_loop_between_two_markers() {
    let markers = big_chunk(b"MARK", b"\0\x02\0\x07\0\0\0\x50\x02to\0\0\x03\0\0\0\x14\x03beg");
    let instrument =
        big_chunk(b"INST", b"\x45\xf6\0\x7f\x01\x7f\0\0\0\x02\0\x03\0\x07\0\0\0\0\0\0");
    let file = aiff(16, b"", &[&instrument, &sound_chunk(&pcm(100, 2, true)), &markers]);
    let sound = assert_reads(&file, &ramp(100), None);
    assert_eq!(sound.sampler, info(69.1, 20..80, LoopDirection::Alternate));
}

#[test]
fn the_formats_of_older_machines_are_read() {
    let padded = |parts: &[&[u8]], size| [parts.concat(), vec![0; size]].concat()[..size].to_vec();
    let nist = b"NIST_1A\n   1024\nchannel_count -i 1\nsample_rate -i 8000\nsample_n_bytes -i 2\n\
        sample_byte_format -s2 10\nend_head\n";
    let voice = big_chunk(b"VHDR", &padded(&[&[0; 12], b"\x1f\x40\x01"], 20));
    let voc = b"Creative Voice File\x1a\x1a\0\x14\x01\x1f\x11";
    let words = |words: &[u32]| Vec::from_iter(words.iter().flat_map(|word| word.to_le_bytes()));
    let matrix = |columns, [tag, value]: [u32; 2]| {
        words(&[14, 0, 6, 8, 6, 0, 5, 8, 1, columns, 0x1_0001, 97, tag, value])
    };
    let headers = [
        (padded(&[b"\x64\xa3\x02\0\x45\xfa\0\0\0\0\0\x01\0\0\0\x02"], 1024), true),
        (padded(&[b"\x64\xa3\x03\0\0\0\xfa\x45\x01\0\0\0\x02"], 1024), false),
        (padded(&[nist], 1024), true),
        (padded(&[b"fap \0\0\0\0\x01\0\0\0\x40\x1f\0\0\0\0\0\0\x01"], 2048), false),
        (padded(&[b"2BIT", &[0; 11], b"\x10\xff\xff", &[0; 4], b"\xff\0\x1f\x40"], 128), true),
        (padded(&[b"\x01\x04", &[b' '; 17], &[0; 21], b"\x40\x1f"], 42), false),
        ([b"FORM\0\0\0\x0016SV", &voice[..], b"BODY\0\0\0\xc8"].concat(), true),
        (b"PVF1\n1 8000 16\n".into(), true),
        ([100, 1250, 0x2_0000].map(u32::to_be_bytes).concat(), true),
        (
            [&voc[..], b"\x05\x02\0\0a\0\x09\xd4\0\0\x40\x1f\0\0\x10\x01\x04\0\0\0\0\0"].concat(),
            false,
        ),
        (
            [words(&[0, 1, 1, 0, 0]), 8000_f64.to_le_bytes().into(), words(&[30, 1, 100, 0, 0])]
                .concat(),
            false,
        ),
        (
            [
                padded(&[b"MATLAB 5.0"], 126),
                b"IM".into(),
                matrix(1, [0x2_0004, 8000]),
                matrix(100, [3, 200]),
            ]
            .concat(),
            false,
        ),
    ];
    for (header, big_endian) in headers {
        let sound = assert_reads(&[header, pcm(100, 2, big_endian)].concat(), &ramp(100), None);
        assert_eq!((sound.rate, sound.channels), (8000, 1));
    }
}
