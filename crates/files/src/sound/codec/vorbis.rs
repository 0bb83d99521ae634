//! Vorbis, and its order of channels, which Opus shares.
//!
//! lewton decodes it. symphonia 0.6 mixes up the channels of 5.1, and garbles those that are not coupled.

use crate::sound::damage::damaged;
use lewton::audio::{PreviousWindowRight, read_audio_packet_generic};
use lewton::header::{IdentHeader, SetupHeader, read_header_ident, read_header_setup};
use std::cell::RefCell;
use std::io;
use std::sync::{Arc, Weak};
use symphonia::core::packet::Packet;

const IDENTIFICATION_BYTES: usize = 30;

/// For each channel in WAV's order, which symphonia gives, its place in Ogg's.
pub const OGG_PLACES: [&[usize]; 8] = [
    &[0],
    &[0, 1],
    &[0, 2, 1],
    &[0, 1, 2, 3],
    &[0, 2, 1, 3, 4],
    &[0, 2, 1, 5, 3, 4],
    &[0, 2, 1, 6, 5, 3, 4],
    &[0, 2, 1, 7, 5, 6, 3, 4],
];

/// A stream's first and third packet, and what they say.
struct Headers {
    bytes: Vec<u8>,
    identification: IdentHeader,
    setup: SetupHeader,
}

thread_local! {
    /// Building the codebooks is most of the time and memory that a file takes to open. Stems have the
    /// same ones, as has a file that is opened again for a loop.
    static HEADERS_IN_USE: RefCell<Vec<Weak<Headers>>> = const { RefCell::new(Vec::new()) };
}

impl Headers {
    fn read(bytes: &[u8]) -> io::Result<Self> {
        let (first, third) = bytes.split_at(IDENTIFICATION_BYTES.min(bytes.len()));
        let identification = read_header_ident(first).map_err(damaged)?;
        let IdentHeader { audio_channels, blocksize_0, blocksize_1, .. } = identification;
        let setup = read_header_setup(third, audio_channels, (blocksize_0, blocksize_1));
        Ok(Self { bytes: bytes.into(), identification, setup: setup.map_err(damaged)? })
    }
}

pub struct Vorbis {
    headers: Arc<Headers>,
    overlap: PreviousWindowRight,
}

impl Vorbis {
    /// `check` is called before headers are read that are not known yet.
    pub fn new(bytes: &[u8], check: impl FnOnce() -> io::Result<()>) -> io::Result<Self> {
        let known = HEADERS_IN_USE.with_borrow_mut(|in_use| {
            in_use.retain(|headers| headers.strong_count() > 0);
            in_use.iter().filter_map(Weak::upgrade).find(|headers| headers.bytes == bytes)
        });
        let headers = match known {
            Some(headers) => headers,
            None => {
                check()?;
                let headers = Arc::new(Headers::read(bytes)?);
                HEADERS_IN_USE.with_borrow_mut(|in_use| in_use.push(Arc::downgrade(&headers)));
                headers
            }
        };
        Ok(Self { headers, overlap: PreviousWindowRight::new() })
    }

    pub fn reset(&mut self) {
        self.overlap = PreviousWindowRight::new();
    }

    pub fn decode(&mut self, packet: &Packet, samples: &mut Vec<f32>) -> io::Result<()> {
        let (Headers { identification, setup, .. }, overlap) = (&*self.headers, &mut self.overlap);
        let channels: &Vec<Vec<f32>> =
            &read_audio_packet_generic(identification, setup, &packet.data, overlap)
                .map_err(damaged)?;
        let places = OGG_PLACES[channels.len() - 1];
        let frame = |frame: usize| places.iter().map(move |&place| channels[place][frame]);
        samples.extend((packet.trim_start.get() as usize..channels[0].len()).flat_map(frame));
        Ok(())
    }
}
