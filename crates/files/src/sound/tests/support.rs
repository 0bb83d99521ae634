use crate::Assets;
use crate::sound::{Container, Reader, Sound, Style, Writer, read};
use std::path::Path;
use std::{fs, io};

/// Exact at every sample size.
pub fn ramp(count: usize) -> Vec<f32> {
    (0..count).map(|index| (index % 200) as f32 / 128.0 - 0.75).collect()
}

/// The ramp as integers of this many bytes.
pub fn pcm(count: usize, bytes: usize, big_endian: bool) -> Vec<u8> {
    let stored = |sample: f32| {
        let mut stored = ((sample * 2_f32.powi(31)) as i32).to_be_bytes()[..bytes].to_vec();
        if !big_endian {
            stored.reverse();
        }
        stored
    };
    ramp(count).into_iter().flat_map(stored).collect()
}

pub fn bytes_of(style: Style, channels: usize, samples: &[f32]) -> Vec<u8> {
    let file = tempfile::NamedTempFile::new().unwrap();
    let mut writer = Writer::create(file.path(), style, 44_100, channels).unwrap();
    writer.write(samples).unwrap();
    writer.finish().unwrap();
    fs::read(file.path()).unwrap()
}

pub fn wave(samples: &[f32]) -> Vec<u8> {
    bytes_of(Style::new(Container::Wave, 2, None).unwrap(), 1, samples)
}

/// The file's name does not tell its format.
pub fn with_file<T>(bytes: &[u8], work: impl FnOnce(&Path) -> T) -> T {
    let assets = Assets::new();
    assets.insert("sound", bytes);
    work(&assets.locate(Path::new("sound")).unwrap())
}

pub fn decode(bytes: &[u8]) -> io::Result<Sound> {
    with_file(bytes, read)
}

#[track_caller]
pub fn assert_reads(bytes: &[u8], samples: &[f32], warning: Option<&str>) -> Sound {
    let sound = decode(bytes).unwrap();
    assert_eq!(sound.samples.len(), samples.len(), "{:?}", sound.warnings);
    assert!(sound.samples == samples);
    assert_eq!(sound.warnings.len(), warning.iter().len(), "{:?}", sound.warnings);
    assert!(warning.is_none_or(|part| sound.warnings[0].contains(part)), "{:?}", sound.warnings);
    sound
}

/// A reader knows the length, and gives the same from any frame on as from the start.
#[track_caller]
pub fn assert_seeks(bytes: &[u8]) {
    let Sound { samples, channels, .. } = decode(bytes).unwrap();
    let frames = samples.len() / channels;
    with_file(bytes, |path| {
        let mut reader = Reader::open_counted(path, None).unwrap();
        assert_eq!(reader.layout().frames, frames as u64);
        for frame in [frames / 2, 1, frames + 5, frames - 1, 0] {
            reader.seek(frame as u64).unwrap();
            assert!(reader.read_rest().unwrap() == samples[frame.min(frames) * channels..]);
        }
    });
}

/// The same with [`Reader::jump`], which may round otherwise.
#[track_caller]
pub fn assert_jumps(bytes: &[u8]) {
    let Sound { samples, channels, .. } = decode(bytes).unwrap();
    let frames = samples.len() / channels;
    with_file(bytes, |path| {
        let mut reader = Reader::open(path, None).unwrap();
        assert_eq!(reader.find_length().unwrap(), frames as u64);
        for frame in [frames * 2 / 3, 1, frames - 1, frames / 2, frames + 5, 0] {
            reader.jump(frame as u64).unwrap();
            let (rest, expected) =
                (reader.read_rest().unwrap(), &samples[frame.min(frames) * channels..]);
            assert_eq!(rest.len(), expected.len(), "from {frame}");
            assert!(
                rest.iter().zip(expected).all(|(one, other)| (one - other).abs() < 1e-5),
                "from {frame}"
            );
        }
    });
}

/// Unpadded.
pub fn chunk(id: &[u8], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_le_bytes(), body].concat()
}

pub fn big_chunk(id: &[u8], body: &[u8]) -> Vec<u8> {
    [id, &(body.len() as u32).to_be_bytes(), body].concat()
}

/// The body of a `smpl` chunk with one loop.
pub fn sample_chunk(note: u32, fraction: u32, kind: u32, first: u32, last: u32) -> Vec<u8> {
    [0, 0, 0, note, fraction, 0, 0, 1, 0, 0, kind, first, last, 0, 0].map(u32::to_le_bytes).concat()
}
