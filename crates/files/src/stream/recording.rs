//! Writes a sound file from a ring that the audio thread fills.

use super::diagnostics::{DiagnosticSender, DiagnosticText};
use super::packet::{Name, PACKET_SAMPLES, Packet};
use super::worker::{Disk, Job, JobRunner};
use crate::search::resolve;
use crate::sound::{Style, Writer};
use crate::write_sandbox::WriteSandbox;
use rtrb::{Consumer, Producer, RingBuffer};
use std::io;
use std::path::PathBuf;

/// Room for a last packet and the command to close, so that a take can always be ended.
const SLOTS_TO_CLOSE: usize = 2;
const PUBLISHES_PER_SECOND: u64 = 10;

#[derive(Clone, Copy)]
pub struct Target {
    pub name: Name,
    pub style: Style,
    /// In Hz.
    pub rate: u32,
    pub channels: usize,
}

#[expect(clippy::large_enum_variant, reason = "the audio thread cannot box a packet")]
enum Command {
    Open(Target),
    Write(Packet),
    Close,
    /// Closes a file, unless nothing was recorded: a version of a patch that is loaded and then
    /// set aside in a reload must not wipe out the last take.
    CloseUnlessEmpty,
}

pub struct Recording {
    /// The file that is open.
    target: Option<Target>,
    /// Whether nothing has been recorded to it.
    is_empty: bool,
    packet: Packet,
    commands: Producer<Command>,
    diagnostics: Consumer<DiagnosticText>,
    runner: JobRunner,
}

impl Recording {
    pub fn new(
        disk: &Disk,
        real_time: bool,
        (folder, write_sandbox): (PathBuf, WriteSandbox),
        samples_behind: usize,
    ) -> io::Result<Self> {
        let (commands, inbox) = RingBuffer::new(JobRunner::packets(real_time, samples_behind));
        let (sender, diagnostics) = DiagnosticSender::new();
        let job = WriteJob { folder, write_sandbox, inbox, diagnostics: sender, file: None };
        let runner = disk.spawn(real_time, Box::new(job))?;
        Ok(Self {
            target: None,
            is_empty: true,
            packet: Packet::EMPTY,
            commands,
            diagnostics,
            runner,
        })
    }

    fn send(&mut self, command: Command, slots_to_keep: usize) -> bool {
        let sent = self.commands.slots() > slots_to_keep && self.commands.push(command).is_ok();
        self.runner.wake();
        sent
    }

    fn send_packet(&mut self, slots_to_keep: usize) -> bool {
        let packet = std::mem::replace(&mut self.packet, Packet::EMPTY);
        self.send(Command::Write(packet), slots_to_keep)
    }

    /// Closes any file before. False if the disk is too far behind to take another.
    pub fn open(&mut self, target: Target) -> bool {
        self.close();
        self.is_empty = true;
        self.target = self.send(Command::Open(target), SLOTS_TO_CLOSE).then_some(target);
        self.target.is_some()
    }

    /// The file that is open, and whether it is still empty.
    pub fn target(&self) -> Option<(&Target, bool)> {
        self.target.as_ref().map(|target| (target, self.is_empty))
    }

    pub fn close(&mut self) {
        self.end_with(Command::Close);
    }

    /// Like [`Recording::close`], but an empty take replaces no file.
    pub fn leave(&mut self) {
        self.end_with(Command::CloseUnlessEmpty);
    }

    fn end_with(&mut self, command: Command) {
        if self.target.take().is_some() {
            self.send_packet(1);
            self.send(command, 0);
        }
    }

    /// Calls `fill` for `frames` silent frames, in interleaved runs, each with the index of its first.
    /// False if the disk is so far behind that some were lost.
    pub fn record(&mut self, frames: usize, mut fill: impl FnMut(usize, &mut [f32])) -> bool {
        let Some(channels) = self.target.as_ref().map(|it| it.channels) else { return false };
        let (mut done, mut is_whole) = (0, true);
        self.is_empty = false;
        while done < frames {
            let start = self.packet.length;
            let run = (frames - done).min((PACKET_SAMPLES - start) / channels);
            self.packet.length += run * channels;
            fill(done, &mut self.packet.samples[start..self.packet.length]);
            done += run;
            if self.packet.length + channels > PACKET_SAMPLES {
                is_whole &= self.send_packet(SLOTS_TO_CLOSE);
            }
        }
        is_whole
    }

    pub fn take_diagnostic(&mut self) -> Option<DiagnosticText> {
        self.diagnostics.pop().ok()
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        self.leave();
    }
}

struct WriteJob {
    folder: PathBuf,
    write_sandbox: WriteSandbox,
    inbox: Consumer<Command>,
    diagnostics: DiagnosticSender,
    file: Option<(PathBuf, Writer)>,
}

/// The file is made whole under its name with the first frames, and then at intervals.
fn append(writer: &mut Writer, samples: &[f32]) -> io::Result<()> {
    let intervals = |writer: &Writer| {
        (writer.layout().frames * PUBLISHES_PER_SECOND).div_ceil(writer.layout().rate.max(1).into())
    };
    let before = intervals(writer);
    writer.write(samples)?;
    if intervals(writer) > before { writer.publish() } else { Ok(()) }
}

/// Gives `error` back, which says more than a second failure would.
fn keep_take(writer: Writer, error: io::Error) -> io::Error {
    let _ = writer.salvage();
    error
}

impl WriteJob {
    fn handle(&mut self, command: Command) -> Result<(), (PathBuf, io::Error)> {
        match (command, self.file.take()) {
            (Command::Open(Target { name, style, rate, channels }), _) => {
                let path = style.named(resolve(&self.folder, &name));
                match self
                    .write_sandbox
                    .check(&path)
                    .and_then(|()| Writer::create(&path, style, rate, channels))
                {
                    Ok(writer) => self.file = Some((path, writer)),
                    Err(error) => return Err((path, error)),
                }
            }
            (Command::Write(packet), Some((path, mut writer))) => {
                if let Err(error) = append(&mut writer, &packet.samples[..packet.length]) {
                    return Err((path, keep_take(writer, error)));
                }
                self.file = Some((path, writer));
            }
            (Command::CloseUnlessEmpty, Some((_, writer))) if writer.is_empty() => {}
            (Command::Close | Command::CloseUnlessEmpty, Some((path, mut writer))) => {
                let finished = match writer.publish() {
                    Ok(()) => writer.finish().map(drop),
                    Err(error) => Err(keep_take(writer, error)),
                };
                finished.map_err(|error| (path, error))?;
            }
            (_, None) => {}
        }
        Ok(())
    }
}

impl Job for WriteJob {
    fn step(&mut self) -> bool {
        let Ok(command) = self.inbox.pop() else { return false };
        if let Err((path, error)) = self.handle(command) {
            self.diagnostics.send(format_args!("cannot write {}: {error}", path.display()));
        }
        true
    }

    fn is_finished(&self) -> bool {
        self.inbox.is_abandoned() && self.file.is_none() && self.inbox.is_empty()
    }
}
