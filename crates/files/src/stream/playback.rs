//! Reads a sound file ahead of where it is playing.

use super::diagnostics::{DiagnosticSender, DiagnosticText};
use super::packet::{Name, PACKET_SAMPLES, Packet};
use super::worker::{Disk, Job, JobRunner};
use crate::search::find_file;
use crate::sound::{Layout, Reader};
use rtrb::{Consumer, Producer, RingBuffer};
use santoor_platform::thread;
use std::io;
use std::path::PathBuf;
use std::time::Duration;

/// The worker is woken once in this many packets, to spare the audio thread system calls.
const PACKETS_PER_WAKE: usize = 4;
/// What is decoded in one step on the way to an onset: about a millisecond's work.
const SKIPPED_SAMPLES_PER_STEP: u64 = 1 << 14;

#[derive(Clone, Copy)]
pub struct Source {
    pub name: Name,
    pub onset_frames: u64,
    pub raw: Option<Layout>,
}

/// Counts requests, so that what was read for an earlier one can be told apart and dropped.
type Generation = u32;

/// A file to read, or none to close the last.
type Request = (Generation, Option<Source>);

/// What was read in one go. An empty packet ends a file.
struct Delivery {
    generation: Generation,
    packet: Packet,
    channels: usize,
    rate: Option<u32>,
}

/// Frames that follow each other in a file.
pub struct Run<'a> {
    /// How many of the frames that were asked for came before.
    pub start: usize,
    /// Interleaved.
    pub samples: &'a [f32],
    /// Those of the file, up to the most that the stream takes.
    pub channels: usize,
    /// In Hz. A raw file has none.
    pub rate: Option<u32>,
}

pub enum Progress {
    Playing,
    /// The disk has fallen behind. Playing goes on later from where it stopped.
    Starved,
    Ended,
}

pub struct Playback {
    requests: Producer<Request>,
    /// The newest request, while the ring has no room for it.
    unsent: Option<Request>,
    generation: Generation,
    packets: Consumer<Delivery>,
    /// The samples of the first packet that have been played.
    position: usize,
    packets_since_wake: usize,
    diagnostics: Consumer<DiagnosticText>,
    runner: JobRunner,
}

impl Playback {
    pub fn new(
        disk: &Disk,
        real_time: bool,
        folders: Vec<PathBuf>,
        max_channels: usize,
        samples_ahead: usize,
    ) -> io::Result<Self> {
        let (requests, inbox) = RingBuffer::new(2);
        let (outbox, packets) = RingBuffer::new(JobRunner::packets(real_time, samples_ahead));
        let (sender, diagnostics) = DiagnosticSender::new();
        let job = ReadJob {
            folders,
            max_channels,
            real_time,
            inbox,
            outbox,
            diagnostics: sender,
            generation: 0,
            file: None,
            onset: None,
        };
        Ok(Self {
            requests,
            unsent: None,
            generation: 0,
            packets,
            position: 0,
            packets_since_wake: 0,
            diagnostics,
            runner: disk.spawn(real_time, Box::new(job))?,
        })
    }

    /// Switches to another file, or to none.
    pub fn cue(&mut self, source: Option<Source>) {
        self.generation = self.generation.wrapping_add(1);
        self.position = 0;
        self.unsent = Some((self.generation, source));
        self.keep_up();
    }

    /// Sends a waiting request, and drops the packets of earlier ones.
    pub fn keep_up(&mut self) {
        let mut needs_wake = false;
        if !self.requests.is_full()
            && let Some(request) = self.unsent.take()
        {
            needs_wake = self.requests.push(request).is_ok();
        }
        while self.packets.peek().is_ok_and(|it| it.generation != self.generation) {
            needs_wake = true;
            self.drop_packet();
        }
        if needs_wake {
            self.runner.wake();
        }
    }

    /// Sleeps until the file that was cued has begun to arrive, or for a second or so.
    pub fn wait(&mut self) {
        for _ in 0..5000 {
            self.keep_up();
            if self.packets.peek().is_ok_and(|it| it.generation == self.generation) {
                break;
            }
            thread::sleep(Duration::from_micros(200));
        }
    }

    fn drop_packet(&mut self) {
        if let Ok(chunk) = self.packets.read_chunk(1) {
            chunk.commit_all();
        }
    }

    /// Gives `take` up to `frames` frames.
    pub fn play(&mut self, frames: usize, mut take: impl FnMut(Run)) -> Progress {
        let mut done = 0;
        while done < frames {
            if self.packets.is_empty() && self.runner.is_inline() {
                self.runner.wake();
            }
            let &Delivery { ref packet, channels, rate, .. } = match self.packets.peek() {
                Ok(delivery) if delivery.generation == self.generation => delivery,
                _ => return Progress::Starved,
            };
            if packet.length == 0 {
                return Progress::Ended;
            }
            let end = packet.length.min(self.position + (frames - done) * channels);
            take(Run { start: done, samples: &packet.samples[self.position..end], channels, rate });
            done += (end - self.position) / channels;
            self.position = end % packet.length;
            if self.position == 0 {
                self.drop_packet();
                self.packets_since_wake = (self.packets_since_wake + 1) % PACKETS_PER_WAKE;
                if self.packets_since_wake == 0 {
                    self.runner.wake();
                }
            }
        }
        Progress::Playing
    }

    pub fn take_diagnostic(&mut self) -> Option<DiagnosticText> {
        self.diagnostics.pop().ok()
    }
}

struct ReadJob {
    folders: Vec<PathBuf>,
    max_channels: usize,
    real_time: bool,
    inbox: Consumer<Request>,
    outbox: Producer<Delivery>,
    diagnostics: DiagnosticSender,
    generation: Generation,
    /// Until its end has been sent. A file that could not be opened has no reader, only an end.
    file: Option<(Source, Option<Reader>)>,
    /// The frame that the reader is still on its way to.
    onset: Option<u64>,
}

impl ReadJob {
    fn open(&mut self, Source { name, raw, .. }: Source) -> Option<Reader> {
        let Some(path) = find_file(&self.folders, &name) else {
            self.diagnostics.send(format_args!(
                "cannot find the file {name}; put it beside the patch, or add its folder with --path"
            ));
            return None;
        };
        Reader::open(&path, raw)
            .map_err(|error| self.diagnostics.send(format_args!("cannot read {name}: {error}")))
            .ok()
    }

    /// A compressed file is decoded up to its onset. Live that takes many steps, so other streams go on.
    fn reach_onset(&mut self) -> bool {
        let (Some(onset), Some((source, file))) = (self.onset.take(), &mut self.file) else {
            return true;
        };
        let result = match file {
            Some(reader) if self.real_time => reader.seek_towards(onset, SKIPPED_SAMPLES_PER_STEP),
            Some(reader) => reader.seek(onset).map(|()| true),
            None => Ok(true),
        };
        match result {
            Ok(is_there) => self.onset = Some(onset).filter(|_| !is_there),
            Err(error) => {
                self.diagnostics.send(format_args!("cannot read {}: {error}", source.name));
                *file = None;
            }
        }
        self.onset.is_none()
    }
}

/// Further channels of the file are dropped.
fn next_packet(reader: &mut Reader, channels: usize) -> io::Result<Packet> {
    let (mut packet, file_channels) = (Packet::EMPTY, reader.layout().channels);
    let frames = reader.read(PACKET_SAMPLES / channels)?.chunks_exact(file_channels);
    packet.length = frames.len() * channels;
    for (to, from) in packet.samples.chunks_exact_mut(channels).zip(frames) {
        to.iter_mut().zip(from).for_each(|(to, from)| *to = *from);
    }
    Ok(packet)
}

impl Job for ReadJob {
    fn step(&mut self) -> bool {
        let request = std::iter::from_fn(|| self.inbox.pop().ok()).last();
        if let Some((generation, source)) = request {
            self.generation = generation;
            self.file = source.map(|source| (source, self.open(source)));
            self.onset = source.map(|source| source.onset_frames);
        }
        if !self.reach_onset() {
            return true;
        }
        let Some((Source { name, raw, .. }, reader)) =
            self.file.as_mut().filter(|_| !self.outbox.is_full())
        else {
            return request.is_some();
        };
        let layout = reader.as_ref().map(Reader::layout);
        let channels = layout.map_or(1, |it| it.channels.min(self.max_channels));
        let rate = layout.map(|it| it.rate).filter(|_| raw.is_none());
        let read = reader.as_mut().map_or(Ok(Packet::EMPTY), |file| next_packet(file, channels));
        let packet = read.unwrap_or_else(|error| {
            self.diagnostics.send(format_args!("cannot read on in {name}: {error}"));
            Packet::EMPTY
        });
        while let Some(warning) = reader.as_mut().and_then(Reader::take_warning) {
            self.diagnostics.warn(format_args!("{name}: {warning}"));
        }
        if packet.length == 0 {
            self.file = None;
        }
        self.outbox.push(Delivery { generation: self.generation, packet, channels, rate }).is_ok()
    }

    fn is_finished(&self) -> bool {
        self.inbox.is_abandoned()
    }
}

#[cfg(test)]
mod tests {
    use super::*;
    use crate::{Assets, sound};
    use std::path::Path;

    #[test]
    fn the_way_to_a_late_onset_leaves_other_streams_their_turns() {
        let assets = Assets::new();
        assets.insert("long.ogg", include_bytes!("../../../../tests/sounds/ogg/69.ogg").repeat(20));
        let path = assets.locate(Path::new("long.ogg")).unwrap();
        let ((mut requests, inbox), (outbox, mut packets)) =
            (RingBuffer::new(1), RingBuffer::new(1));
        let mut job = ReadJob {
            folders: vec![path.parent().unwrap().into()],
            max_channels: 1,
            real_time: true,
            inbox,
            outbox,
            diagnostics: DiagnosticSender::new().0,
            generation: 0,
            file: None,
            onset: None,
        };
        let source =
            Source { name: Name::from("long.ogg").unwrap(), onset_frames: 100_000, raw: None };
        assert!(requests.push((1, Some(source))).is_ok());
        let steps = (1..100).find(|_| job.step() && !packets.is_empty()).unwrap();
        assert!(steps > 5, "{steps}");
        let Packet { samples, length, .. } = packets.pop().unwrap().packet;
        assert!(
            length > 0
                && sound::read(&path).unwrap().samples[100_000..].starts_with(&samples[..length])
        );
    }
}
