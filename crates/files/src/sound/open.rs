//! Chooses the decoder for a file.

use super::codec::adpcm::Adpcm;
use super::codec::alac::Alac;
use super::codec::decoder::{Decoder, Spec};
use super::codec::flac::Flac;
use super::codec::packets::Packets;
use super::codec::pcm::Pcm;
use super::container::header::{Coding, Header};
use super::container::signature::{Format, identify};
use super::damage::{Warnings, cut_off};
use super::input::Input;
use super::layout::{Encoding, Layout};
use super::sampler_info::SamplerInfo;
use std::io;
use std::path::Path;

const MAX_CHANNELS: usize = 1024;

pub(super) struct Opened {
    pub decoder: Box<dyn Decoder>,
    pub layout: Layout,
    pub sampler: SamplerInfo,
}

pub(super) fn open(path: &Path, warnings: &mut Warnings) -> io::Result<Opened> {
    let mut input = Input::open(path)?;
    let ((format, start), end) = (identify(&mut input, path)?, input.bytes);
    let mut packets = match format {
        Format::Container(read_header) => {
            let header = read_header(&mut input, start)?;
            return open_contained(input, header, warnings);
        }
        Format::Flac => {
            let (flac, sampler) = Flac::new(input, start)?;
            return compressed(flac.spec, flac, sampler);
        }
        Format::Ogg => Packets::ogg(input, start..end)?,
        Format::Mpeg => Packets::mpeg(input, start..end)?,
    };
    let sampler = packets.sampler_info();
    compressed(packets.spec(), packets, sampler)
}

/// The file is taken to be laid out like this, whatever its header says.
pub(super) fn open_raw(path: &Path, layout: Layout) -> io::Result<Opened> {
    let input = Input::open(path)?;
    check_channels(layout.channels)?;
    let present = input.bytes.saturating_sub(layout.header_bytes) / layout.frame_bytes() as u64;
    let layout = Layout { frames: layout.frames.min(present), ..layout };
    Ok(Opened { decoder: Box::new(Pcm::new(input, layout)?), layout, sampler: Default::default() })
}

fn open_contained(mut input: Input, header: Header, warnings: &mut Warnings) -> io::Result<Opened> {
    let Header { rate, channels, coding, data, sampler } = header;
    check_channels(channels)?;
    let extent = data.extent(&mut input, warnings)?;
    let mut layout = |encoding, frames_in: &dyn Fn(u64) -> u64| {
        let frames = frames_in(extent.end - extent.start);
        let promised = data.promised_bytes().map(frames_in).filter(|&promised| promised > frames);
        warnings.extend(promised.map(|promised| cut_off(frames, promised)));
        Layout { rate, channels, encoding, header_bytes: extent.start, frames }
    };
    match coding {
        Coding::Pcm(encoding) => {
            let layout = layout(encoding, &|bytes| bytes / (channels * encoding.bytes) as u64);
            Ok(Opened { decoder: Box::new(Pcm::new(input, layout)?), layout, sampler })
        }
        Coding::Adpcm(blocks) => {
            let layout = layout(Encoding::DECODED, &|bytes| blocks.frames_in(bytes));
            let layout = Layout { header_bytes: 0, ..layout };
            Ok(Opened { decoder: Box::new(Adpcm::new(input, blocks, extent)), layout, sampler })
        }
        Coding::Alac { cookie, packet_table } => {
            let (alac, spec) = Alac::new(input, extent, &cookie, packet_table)?;
            compressed(spec, alac, sampler)
        }
        Coding::Mpeg => {
            let packets = Packets::mpeg(input, extent)?;
            compressed(packets.spec(), packets, sampler)
        }
    }
}

/// Its length is unknown until it has been decoded, whatever its header says.
fn compressed(
    Spec { rate, channels }: Spec,
    decoder: impl Decoder + 'static,
    mut sampler: SamplerInfo,
) -> io::Result<Opened> {
    check_channels(channels)?;
    let rate = sampler.rate.take().unwrap_or(rate);
    let layout =
        Layout { rate, channels, encoding: Encoding::DECODED, header_bytes: 0, frames: u64::MAX };
    Ok(Opened { decoder: Box::new(decoder), layout, sampler })
}

fn check_channels(channels: usize) -> io::Result<()> {
    if !(1..=MAX_CHANNELS).contains(&channels) {
        return Err(io::Error::other(format!("it must have 1 to {MAX_CHANNELS} channels")));
    }
    Ok(())
}
