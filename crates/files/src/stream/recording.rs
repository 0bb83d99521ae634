//! Writes a sound file behind where it is being played.

use super::diagnostics::{DiagnosticSender, Trouble};
use super::packet::{Name, PACKET_SAMPLES, Packet};
use super::worker::{Disk, Job, JobRunner};
use crate::search::resolve;
use crate::sound::{Style, Writer};
use crate::write_sandbox::WriteSandbox;
use rtrb::{Consumer, Producer, RingBuffer};
use std::io;
use std::path::PathBuf;

/// Room for a last packet and the order to close, so that a take can always be ended.
const SLOTS_TO_CLOSE: usize = 2;

pub struct Target {
    pub name: Name,
    pub style: Style,
    /// In Hz.
    pub rate: u32,
}

#[expect(clippy::large_enum_variant, reason = "the audio thread cannot box a packet")]
enum Order {
    Open(Target),
    Write(Packet),
    Close,
    /// Closes a file, unless nothing was recorded: a version of a patch that is loaded and then
    /// set aside in a reload must not wipe out the last take.
    Leave,
}

pub struct Recording {
    channels: usize,
    is_open: bool,
    packet: Packet,
    orders: Producer<Order>,
    diagnostics: Consumer<Trouble>,
    runner: JobRunner,
}

impl Recording {
    pub fn new(
        disk: &Disk,
        real_time: bool,
        (folder, write_sandbox): (PathBuf, WriteSandbox),
        channels: usize,
        frames_behind: usize,
    ) -> io::Result<Self> {
        let (orders, inbox) =
            RingBuffer::new(JobRunner::packets(real_time, channels * frames_behind));
        let (sender, diagnostics) = DiagnosticSender::new();
        let job =
            Writing { folder, write_sandbox, channels, inbox, diagnostics: sender, file: None };
        let runner = disk.hire(real_time, Box::new(job))?;
        Ok(Self { channels, is_open: false, packet: Packet::EMPTY, orders, diagnostics, runner })
    }

    fn send(&mut self, order: Order, slots_to_keep: usize) -> bool {
        let sent = self.orders.slots() > slots_to_keep && self.orders.push(order).is_ok();
        self.runner.call();
        sent
    }

    fn send_packet(&mut self, slots_to_keep: usize) -> bool {
        let packet = std::mem::replace(&mut self.packet, Packet::EMPTY);
        self.send(Order::Write(packet), slots_to_keep)
    }

    /// Closes any file before. False if the disk is too far behind to take another.
    pub fn open(&mut self, target: Target) -> bool {
        self.close();
        self.is_open = self.send(Order::Open(target), SLOTS_TO_CLOSE);
        self.is_open
    }

    pub fn close(&mut self) {
        self.end_with(Order::Close);
    }

    /// Like [`Recording::close`], but an empty take replaces no file.
    pub fn leave(&mut self) {
        self.end_with(Order::Leave);
    }

    fn end_with(&mut self, order: Order) {
        if std::mem::take(&mut self.is_open) {
            self.send_packet(1);
            self.send(order, 0);
        }
    }

    /// Has `give` fill in `frames` interleaved frames, in runs, each with the index of its first.
    /// False if the disk is so far behind that some were lost.
    pub fn record(&mut self, frames: usize, mut give: impl FnMut(usize, &mut [f32])) -> bool {
        let (mut done, mut is_whole) = (0, true);
        while done < frames {
            let start = self.packet.length;
            let run = (frames - done).min((PACKET_SAMPLES - start) / self.channels);
            self.packet.length += run * self.channels;
            give(done, &mut self.packet.samples[start..self.packet.length]);
            done += run;
            if self.packet.length + self.channels > PACKET_SAMPLES {
                is_whole &= self.send_packet(SLOTS_TO_CLOSE);
            }
        }
        is_whole
    }

    pub fn take_trouble(&mut self) -> Option<Trouble> {
        self.diagnostics.pop().ok()
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.leave();
    }
}

struct Writing {
    folder: PathBuf,
    write_sandbox: WriteSandbox,
    channels: usize,
    inbox: Consumer<Order>,
    diagnostics: DiagnosticSender,
    file: Option<(PathBuf, Writer)>,
}

impl Writing {
    fn obey(&mut self, order: Order) -> Result<(), (PathBuf, io::Error)> {
        match (order, self.file.take()) {
            (Order::Open(Target { name, style, rate }), _) => {
                let path = style.named(resolve(&self.folder, &name));
                match self
                    .write_sandbox
                    .check(&path)
                    .and_then(|()| Writer::create(&path, style, rate, self.channels))
                {
                    Ok(writer) => self.file = Some((path, writer)),
                    Err(error) => return Err((path, error)),
                }
            }
            (Order::Write(packet), Some((path, mut writer))) => {
                if let Err(error) = writer.write(&packet.samples[..packet.length]) {
                    // Saves the take so far if that can be done. The first error says more.
                    let _ = writer.finish();
                    return Err((path, error));
                }
                self.file = Some((path, writer));
            }
            (Order::Leave, Some((_, writer))) if writer.is_empty() => {}
            (Order::Close | Order::Leave, Some((path, writer))) => {
                writer.finish().map_err(|error| (path, error))?;
            }
            (_, None) => {}
        }
        Ok(())
    }
}

impl Job for Writing {
    fn step(&mut self) -> bool {
        let Ok(order) = self.inbox.pop() else { return false };
        if let Err((path, error)) = self.obey(order) {
            self.diagnostics.send(format_args!("cannot write {}: {error}", path.display()));
        }
        true
    }

    fn is_over(&self) -> bool {
        self.inbox.is_abandoned() && self.file.is_none() && self.inbox.is_empty()
    }
}
