//! Whole sound files of any format, compressed ones included.

use super::layout::{Container, damaged};
use super::reader::{MAX_WHOLE_SAMPLES, Reader};
use crate::vfs;
use std::io;
use std::panic::{AssertUnwindSafe, catch_unwind};
use std::path::Path;
use symphonia::core::formats::TrackType;
use symphonia::core::io::{MediaSource, MediaSourceStream};

const COMPRESSED: [&str; 4] = ["flac", "ogg", "oga", "mp3"];

pub struct Sound {
    /// In Hz.
    pub rate: u32,
    /// At least one.
    pub channels: usize,
    /// Interleaved.
    pub samples: Vec<f32>,
}

fn is_compressed(path: &Path) -> bool {
    let extension = path.extension().unwrap_or_default();
    COMPRESSED.iter().any(|known| extension.eq_ignore_ascii_case(known))
}

pub fn has_extension(path: &Path) -> bool {
    is_compressed(path) || Container::by_extension(path).is_some()
}

pub fn read(path: &Path) -> io::Result<Sound> {
    if is_compressed(path) {
        let file = vfs::open(path)?;
        return catch_unwind(AssertUnwindSafe(|| decompress(file)))
            .map_err(|_| damaged("a bad frame"))?;
    }
    let mut reader = Reader::open(path, None)?;
    let (rate, channels) = (reader.layout().rate, reader.layout().channels);
    Ok(Sound { rate, channels, samples: reader.read_rest()? })
}

fn decompress(file: Box<dyn MediaSource>) -> io::Result<Sound> {
    let stream = MediaSourceStream::new(file, Default::default());
    let (hint, format_options, tag_options) = Default::default();
    let format = symphonia::default::get_probe().probe(&hint, stream, format_options, tag_options);
    let mut format = format.map_err(damaged)?;
    let track = format.default_track(TrackType::Audio);
    let track = track.and_then(|track| Some((track.id, track.codec_params.as_ref()?.audio()?)));
    let (track, codec) = track.ok_or_else(|| damaged("no sound"))?;
    let decoder = symphonia::default::get_codecs().make_audio_decoder(codec, &Default::default());
    let mut decoder = decoder.map_err(damaged)?;

    let (mut sound, mut chunk) =
        (Sound { rate: 0, channels: 1, samples: Vec::new() }, Vec::<f32>::new());
    while let Some(packet) = format.next_packet().map_err(damaged)? {
        if packet.track_id == track {
            let decoded = decoder.decode(&packet).map_err(damaged)?;
            (sound.rate, sound.channels) =
                (decoded.spec().rate(), decoded.spec().channels().count().max(1));
            decoded.copy_to_vec_interleaved(&mut chunk);
            sound.samples.append(&mut chunk);
        }
        if sound.samples.len() as u64 > MAX_WHOLE_SAMPLES {
            return Err(io::Error::other(format!(
                "it is over the limit of {MAX_WHOLE_SAMPLES} samples"
            )));
        }
    }
    Ok(sound)
}
