//! The flags of the messages that read and write sound files. Reading them does not allocate.

use crate::prelude::*;
use santoor_files::sound::{Container, Encoding, Layout, Style};
use std::path::Path;

const BAD_SIZE: &str = "a sample must have 2, 3, 4 or 8 bytes";

pub fn container(flag: &str) -> Option<Container> {
    match flag {
        "-wave" => Some(Container::Wave),
        "-aiff" => Some(Container::Aiff),
        "-caf" => Some(Container::Caf),
        "-next" | "-nextstep" => Some(Container::Next),
        _ => None,
    }
}

/// Whether the name asks for a text file of numbers.
pub fn names_text(name: &str) -> bool {
    Path::new(name).extension().is_some_and(|extension| extension.eq_ignore_ascii_case("txt"))
}

/// What a patch says of a file whose header is to be ignored. The order is `b`, `l` or `n`.
pub fn raw_layout(
    cx: &NodeContext,
    [header_bytes, channels, bytes]: [f32; 3],
    order: Symbol,
) -> Result<Layout, &'static str> {
    let big_endian = match cx.text(order).chars().next() {
        Some('b') => true,
        Some('l') => false,
        _ => cfg!(target_endian = "big"),
    };
    Ok(Layout {
        rate: cx.world.rate() as u32,
        channels: channels as usize,
        encoding: Encoding::of_size(bytes as usize, big_endian).ok_or(BAD_SIZE)?,
        header_bytes: (header_bytes as u32).into(),
        frames: u64::MAX,
    })
}

/// A request to write a file, up to and including its name.
pub struct Writing {
    pub file: Symbol,
    pub style: Style,
    /// In Hz.
    pub rate: Option<u32>,
    pub as_text: bool,
    pub normalize: bool,
    pub skip_frames: usize,
    pub max_frames: usize,
}

impl Writing {
    /// Also gives the atoms after the name.
    pub fn parse<'a>(
        cx: &NodeContext,
        mut atoms: &'a [Atom],
    ) -> Result<(Self, &'a [Atom]), &'static str> {
        const USAGE: &str = "give any of -wave, -aiff, -caf, -next, -ascii, -big, -little, -normalize, \
            -bytes N, -rate HZ, -skip N and -nframes N, and then the file's name";
        let (mut kind, mut bytes, mut big_endian, mut rate) = (None, 2, None, None);
        let (mut as_text, mut normalize, mut skip_frames, mut max_frames) =
            (false, false, 0, usize::MAX);
        let file = loop {
            let word = atoms.split_off_first().and_then(|atom| atom.symbol()).ok_or(USAGE)?;
            let mut number = || count(&mut atoms).ok_or(USAGE);
            match cx.text(word).as_str() {
                "-skip" => skip_frames = number()?,
                "-nframes" => max_frames = number()?,
                "-bytes" => bytes = number()?,
                "-rate" | "-r" => {
                    rate = Some(number()?.try_into().ok().filter(|&rate| rate > 0).ok_or(USAGE)?)
                }
                "-normalize" => normalize = true,
                "-big" => big_endian = Some(true),
                "-little" => big_endian = Some(false),
                "-ascii" => as_text = true,
                flag if flag.starts_with('-') => kind = Some(container(flag).ok_or(USAGE)?),
                _ => break word,
            }
        };
        let name = cx.text(file);
        as_text |= kind.is_none() && names_text(&name);
        let kind = kind.or(Container::by_extension(Path::new(&*name))).unwrap_or(Container::Wave);
        let style = Style::new(kind, bytes, big_endian).ok_or(BAD_SIZE)?;
        Ok((Self { file, style, rate, as_text, normalize, skip_frames, max_frames }, atoms))
    }
}

/// Takes the number that follows a flag, which must not be negative.
pub fn count(atoms: &mut &[Atom]) -> Option<usize> {
    atoms.split_off_first()?.float().filter(|count| *count >= 0.0).map(|count| count as usize)
}
