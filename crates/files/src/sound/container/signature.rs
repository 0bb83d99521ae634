//! Tells a file's format by its first bytes, since its name is often wrong.

use super::header::Header;
use super::{aiff, caf, legacy, matlab, next, wave};
use crate::sound::damage::unsupported;
use crate::sound::input::Input;
use std::io;
use std::path::Path;

const MAX_TAGS: usize = 16;

#[derive(Clone, Copy)]
pub enum Format {
    /// With the function that reads its header.
    Container(fn(&mut Input, u64) -> io::Result<Header>),
    Flac,
    Ogg,
    Mpeg,
}

/// The offset of each signature, its bytes, and what it stands for. `Err` names a format that is not read.
const SIGNATURES: &[(usize, &[u8], Result<Format, &str>)] = &[
    (8, b"WAVE", Ok(Format::Container(wave::read))),
    (0, b"riff", Ok(Format::Container(wave::read))),
    (8, b"AIF", Ok(Format::Container(aiff::read))),
    (0, b"caff", Ok(Format::Container(caf::read))),
    (0, b".snd", Ok(Format::Container(next::read))),
    (0, b"dns.", Ok(Format::Container(next::read))),
    (0, b".sd\0", Ok(Format::Container(next::read))),
    (0, b"\0ds.", Ok(Format::Container(next::read))),
    (0, b"fLaC", Ok(Format::Flac)),
    (28, b"Speex", Err("Speex")),
    (0, b"OggS", Ok(Format::Ogg)),
    (4, b"ftyp", Err("MP4 (M4A)")),
    (0, b"\xff\xf1", Err("AAC")),
    (0, b"\xff\xf9", Err("AAC")),
    (0, b"\x1a\x45\xdf\xa3", Err("Matroska (WebM)")),
    (0, b"\x30\x26\xb2\x75", Err("Windows Media")),
    (0, b"wvpk", Err("WavPack")),
    (0, b"MAC ", Err("Monkey's Audio")),
    (0, b"#!AMR", Err("AMR")),
    (0, b"DSD ", Err("DSD")),
    (8, b"sfbk", Err("SoundFont")),
    (8, b"REX2", Err("REX2")),
    (8, b"8SVX", Ok(Format::Container(legacy::svx))),
    (8, b"16SV", Ok(Format::Container(legacy::svx))),
    (0, b"NIST", Ok(Format::Container(legacy::nist))),
    (0, b"Creative", Ok(Format::Container(legacy::voc))),
    (0, b"\x64\xa3", Ok(Format::Container(legacy::ircam))),
    (2, b"\xa3\x64", Ok(Format::Container(legacy::ircam))),
    (0, b" paf", Ok(Format::Container(legacy::paris))),
    (0, b"fap ", Ok(Format::Container(legacy::paris))),
    (0, b"MATLAB", Ok(Format::Container(matlab::read_5))),
    (0, b"\0\0\0\0\x01\0\0\0\x01\0\0\0", Ok(Format::Container(matlab::read_4))),
    (0, b"\0\0\x03\xe8\0\0\0\x01", Ok(Format::Container(matlab::read_4))),
    (0, b"PVF1", Ok(Format::Container(legacy::pvf))),
    (0, b"Extended Ins", Err("FastTracker XI")),
    (0, b"ALawSound", Ok(Format::Container(legacy::psion))),
    (0, b"2BIT", Ok(Format::Container(legacy::avr))),
    (0, b"\xf0\x7e", Err("MIDI Sample Dump")),
    (0, b"\x01\x04", Ok(Format::Container(legacy::mpc2000))),
    (8, b"\0\x02\0\0", Ok(Format::Container(legacy::htk))),
];

/// The format, and where it starts.
pub fn identify(input: &mut Input, path: &Path) -> io::Result<(Format, u64)> {
    let start = skip_tags(input)?;
    let bytes = input.read(start, 40)?;
    // The layer is never 0. 0xfe would be the byte-order mark of a text.
    if matches!(bytes[..], [0xff, sync @ 0xe0..0xfe, ..] if sync & 6 != 0) {
        return Ok((Format::Mpeg, start));
    }
    let known = SIGNATURES.iter().find(|(offset, signature, _)| {
        bytes.get(*offset..).is_some_and(|rest| rest.starts_with(signature))
    });
    // The compressed formats can be picked up after stray bytes, so there the name outweighs a
    // signature that is short enough to be chance.
    let extension = path.extension().unwrap_or_default().to_ascii_lowercase();
    let mut find = |format, name: &[u8; 4]| {
        input.find(start, &[*name]).map(|found| found.first().map(|&start| (format, start)))
    };
    let by_name = match extension.to_str() {
        _ if bytes.is_empty() || known.is_some_and(|(_, signature, _)| signature.len() > 2) => None,
        Some("flac") => find(Format::Flac, b"fLaC")?,
        Some("ogg" | "oga" | "opus") => find(Format::Ogg, b"OggS")?,
        Some("mp2" | "mp3") => Some((Format::Mpeg, start)),
        _ => None,
    };
    match (by_name, known, &bytes[..]) {
        _ if bytes.starts_with(b"version https://git-lfs") => {
            Err(io::Error::other("it is a Git LFS pointer and not the sound; run `git lfs pull`"))
        }
        (Some(found), ..) => Ok(found),
        (_, Some((.., Ok(format))), _) => Ok((*format, start)),
        (_, Some((.., Err(name))), _) => Err(unsupported(format_args!("the {name} format"))),

        (.., []) => Err(io::Error::other("it is empty")),
        _ => Err(io::Error::other(
            "it is no WAV, AIFF, CAF, NeXT, FLAC, Ogg or MP3 file; save it as a WAV",
        )),
    }
}

/// Taggers put ID3v2 before any kind of file.
fn skip_tags(input: &mut Input) -> io::Result<u64> {
    let mut start = 0;
    for _ in 0..MAX_TAGS {
        let [b'I', b'D', b'3', _, _, flags, a, b, c, d] = input.read(start, 10)?[..] else { break };
        let size = [a, b, c, d].into_iter().fold(0, |size, byte| size << 7 | u64::from(byte & 127));
        let footer = if flags & 0x10 == 0 { 0 } else { 10 };
        start += 10 + size + footer;
    }
    Ok(start)
}
