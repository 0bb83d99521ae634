//! `[soundfiler]`, which has finished with a file by the time it answers, as in Pd.

use super::contents::{self, may_scan};
use arrayvec::ArrayVec;
use santoor_files::sound::{Encoding, Layout, Reader, Writer};
use santoor_files::write_file;
use santoor_patch::atom::number;
use santoor_runtime::OPENING_WORK;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::sound_flags::{self, Writing, count};
use santoor_runtime::shared::table::Table;
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;

const MAX_ARRAYS: usize = 64;

type Tables<'a> = ArrayVec<&'a Table, MAX_ARRAYS>;
type Sizes = ArrayVec<usize, MAX_ARRAYS>;
type Arrays = ArrayVec<Vec<f32>, MAX_ARRAYS>;

/// A file's layout and how many frames were moved. `None` after a failure, which is reported.
type Outcome = Option<(Layout, usize)>;

pub struct Soundfiler {
    /// `l` and `b`.
    byte_orders: [Symbol; 2],
}

class! {
    /// Loads sound files into arrays and saves arrays as sound files, a channel to an array.
    /// Live, the sound goes on meanwhile, and later messages wait.
    Soundfiler as "soundfiler" {
        new();
        inlets {
            /// What to do.
            command {
                /// `read FLAGS FILE ARRAYS`. `-resize` fits the arrays to the file and `-maxsize N`
                /// limits that, `-skip N` leaves frames out, `-ascii` reads numbers from text, and
                /// `-raw HEADER CHANNELS BYTES b|l|n` overrides the header.
                read(arguments: &[Atom]) => read,
                /// `write FLAGS FILE ARRAYS`. The flags are `-wave`, `-aiff`, `-caf`, `-next`,
                /// `-ascii`, `-big`, `-little`, `-bytes N`, `-rate HZ`, `-skip N`, `-nframes N` and
                /// `-normalize`. Integer samples that would clip are always normalized.
                write(arguments: &[Atom]) => write,
            }
        }
        outlets {
            /// How many frames were read or written; 0 after a failure.
            frames,
            /// The file's rate, header size, channels, bytes in a sample, and byte order.
            format,
        }
    }
}

impl Soundfiler {
    fn new(cx: &mut BuildContext) -> Self {
        Self { byte_orders: ["l", "b"].map(|text| cx.intern(text)) }
    }

    fn read(&self, cx: &mut MessageContext, arguments: &[Atom]) {
        let outcome = ReadRequest::parse(cx, arguments).and_then(|request| {
            let name = cx.text(request.file);
            if request.as_text {
                request.load_text(cx, &name)
            } else {
                request.load_file(cx, &name)
            }
        });
        self.answer(cx, outcome);
    }

    fn write(&self, cx: &mut MessageContext, arguments: &[Atom]) {
        let outcome = save(cx, arguments);
        self.answer(cx, outcome);
    }

    fn answer(&self, cx: &mut MessageContext, outcome: Outcome) {
        let (numbers, big_endian, frames) = outcome.map_or(([0; 4], false, 0), |(file, frames)| {
            let Layout { rate, header_bytes, channels, encoding, .. } = file;
            let numbers = [rate.into(), header_bytes, channels as u64, encoding.bytes as u64];
            (numbers, encoding.big_endian, frames)
        });
        let [rate, header, channels, bytes] = numbers.map(|number| Atom::from(number as f32));
        let order = self.byte_orders[usize::from(big_endian)].into();
        cx.send_list(1, &[rate, header, channels, bytes, order]);
        cx.send_float(0, frames as f32);
    }
}

fn reported<T>(cx: &NodeContext, result: Result<T, impl Display>) -> Option<T> {
    result.map_err(|error| cx.error(error)).ok()
}

fn report_io_error<T>(
    cx: &NodeContext,
    verb: &str,
    path: &Path,
    result: io::Result<T>,
) -> Option<T> {
    result.map_err(|error| cx.error(format_args!("cannot {verb} {}: {error}", path.display()))).ok()
}

fn find_tables<'a>(cx: &NodeContext<'a>, names: &[Atom]) -> Option<Tables<'a>> {
    if names.len() > MAX_ARRAYS || names.iter().any(|name| name.symbol().is_none()) {
        cx.error(format_args!("give only names of arrays after the file, at most {MAX_ARRAYS}"));
        return None;
    }
    names.iter().map(|name| Some(Table::find(cx, name.symbol()?)?.1)).collect()
}

/// How Pd describes a text file of numbers.
fn text_layout(cx: &NodeContext, channels: usize, frames: usize) -> Option<Layout> {
    let (rate, encoding) = (cx.world.rate() as u32, Encoding::of_size(4, false)?);
    Some(Layout { rate, channels, encoding, header_bytes: 0, frames: frames as u64 })
}

#[derive(Default)]
struct ReadRequest<'a> {
    file: Symbol,
    tables: Tables<'a>,
    skip_frames: usize,
    resize: bool,
    max_frames: Option<usize>,
    raw: Option<Layout>,
    as_text: bool,
}

impl<'a> ReadRequest<'a> {
    fn parse(cx: &NodeContext<'a>, mut atoms: &[Atom]) -> Option<Self> {
        let flags = reported(cx, Self::take_flags(cx, &mut atoms))?;
        Some(Self { tables: find_tables(cx, atoms)?, ..flags })
    }

    fn take_flags(cx: &NodeContext, atoms: &mut &[Atom]) -> Result<Self, &'static str> {
        const USAGE: &str = "give any of -resize, -maxsize N, -skip N, -ascii and \
            -raw HEADER CHANNELS BYTES b|l|n, then the file's name, then the arrays";
        let mut request = Self::default();
        loop {
            let word = atoms.split_off_first().and_then(|atom| atom.symbol()).ok_or(USAGE)?;
            match cx.text(word).as_str() {
                "-skip" => request.skip_frames = count(atoms).ok_or(USAGE)?,
                "-maxsize" => request.max_frames = Some(count(atoms).ok_or(USAGE)?),
                "-resize" => request.resize = true,
                "-ascii" => request.as_text = true,
                "-raw" => {
                    let mut number = || count(atoms).map(|count| count as f32).ok_or(USAGE);
                    let numbers = [number()?, number()?, number()?];
                    let order = atoms.split_off_first().and_then(|atom| atom.symbol());
                    request.raw = Some(sound_flags::raw_layout(cx, numbers, order.ok_or(USAGE)?)?);
                }
                // The file itself says what it is.
                flag if sound_flags::container(flag).is_some() => {}
                flag if flag.starts_with('-') => return Err(USAGE),
                name => {
                    request.as_text |= request.raw.is_none() && sound_flags::names_text(name);
                    request.raw.take_if(|_| request.as_text);
                    return Ok(Self { file: word, ..request });
                }
            }
        }
    }

    /// The size that each array is to have for a file of this length, and how many frames to read.
    fn sizes(&self, cx: &NodeContext, file_frames: u64) -> Option<(Sizes, usize)> {
        let file_frames = usize::try_from(file_frames).unwrap_or(usize::MAX);
        let mut frames = file_frames.saturating_sub(self.skip_frames);
        if let Some(max_frames) = self.max_frames.filter(|&max_frames| max_frames < frames) {
            cx.warn(format_args!("only {max_frames} of {frames} frames are read, by -maxsize"));
            frames = max_frames;
        }
        // Pd counts the header of a raw file when it sizes the arrays.
        let header_frames = self.raw.map_or(0, |raw| raw.header_bytes as usize / raw.frame_bytes());
        let room = frames.saturating_add(header_frames).min(self.max_frames.unwrap_or(usize::MAX));
        let size = |table: &Table| table.samples.length(cx);
        // Pd also resizes arrays that differ in size.
        let resize = self.resize
            || self.max_frames.is_some()
            || self.tables.windows(2).any(|pair| size(pair[0]) != size(pair[1]));
        let sizes = Sizes::from_iter(
            self.tables.iter().map(|table| if resize { room.max(1) } else { size(table) }),
        );
        let held: usize = self.tables.iter().map(|table| table.samples.capacity(cx)).sum();
        let total = sizes.iter().fold(0, |total: usize, size| total.saturating_add(*size));
        if !cx.may_resize_shared(held, total) {
            return None;
        }
        if !may_scan(cx, total) {
            let _it_was_held_before = cx.may_resize_shared(total, held);
            return None;
        }
        let frames = sizes.iter().copied().fold(frames, usize::min);
        Some((sizes, frames))
    }

    /// Has the worker `fill` silent arrays of these sizes, which then take the place of the old ones together.
    fn replace_arrays<T: Send>(
        &self,
        cx: &NodeContext,
        sizes: &Sizes,
        fill: impl FnOnce(&mut Arrays) -> T + Send,
    ) -> T {
        let (mut arrays, result) = cx.world.offload(|| {
            let mut arrays = sizes.iter().map(|&size| vec![0.0; size]).collect();
            let result = fill(&mut arrays);
            (arrays, result)
        });
        self.tables.iter().zip(&mut arrays).for_each(|(table, samples)| table.swap(cx, samples));
        cx.world.offload(|| drop(arrays));
        result
    }

    fn load_file(&self, cx: &NodeContext, name: &str) -> Outcome {
        let (raw, skip_frames) = (self.raw, self.skip_frames);
        let (opened, path) = cx.open_file(name, |path| (Reader::open_counted(&path, raw), path))?;
        let mut reader = report_io_error(cx, "read", &path, opened)?;
        let layout = *reader.layout();
        while let Some(warning) = reader.take_warning() {
            cx.warn(format_args!("{}: {warning}", path.display()));
        }
        let Some((sizes, frames)) = self.sizes(cx, layout.frames) else {
            cx.world.offload(|| drop((reader, path)));
            return None;
        };
        let read = self.replace_arrays(cx, &sizes, move |arrays| {
            read_frames(&mut reader, skip_frames, frames, arrays).map_err(|error| (path, error))
        });
        read.map_or_else(
            |(path, error)| report_io_error(cx, "read", &path, Err(error)),
            |()| Some((layout, frames)),
        )
    }

    fn load_text(&self, cx: &NodeContext, name: &str) -> Outcome {
        let (channels, skip_frames) = (self.tables.len(), self.skip_frames);
        if channels == 0 {
            cx.error("name an array for each column of the text");
            return None;
        }
        let (values, unread) = cx.read_text_file(name, |text| {
            let (text, mut unread) = (text.replace([';', ','], " ; "), 0);
            let numbers = text.split_whitespace().map(number::parse);
            let numbers = numbers.inspect(|number| unread += usize::from(number.is_none()));
            (Vec::from_iter(numbers.map(|number| number.unwrap_or(0.0) as f32)), unread)
        })?;
        if unread > 0 {
            cx.warn(format_args!(
                "{name} has words, commas or semicolons ({unread} in all), which are read as 0; write only numbers and spaces"
            ));
        }
        // For text alone, Pd applies -maxsize before -skip.
        let layout = text_layout(
            cx,
            channels,
            (values.len() / channels).min(self.max_frames.unwrap_or(usize::MAX)),
        )?;
        let (sizes, frames) = self.sizes(cx, layout.frames)?;
        self.replace_arrays(cx, &sizes, move |arrays| {
            let rest = values.get(skip_frames.saturating_mul(channels)..).unwrap_or(&[]);
            deinterleave(&rest[..frames * channels], channels, arrays, 0);
        });
        Some((layout, frames))
    }
}

fn read_frames(
    reader: &mut Reader,
    skip_frames: usize,
    frames: usize,
    arrays: &mut Arrays,
) -> io::Result<()> {
    reader.seek(skip_frames as u64)?;
    let (channels, mut done) = (reader.layout().channels, 0);
    while done < frames && !arrays.is_empty() {
        let samples = reader.read(frames - done)?;
        if samples.is_empty() {
            return Err(io::Error::other("it has become shorter meanwhile"));
        }
        deinterleave(samples, channels, arrays, done);
        done += samples.len() / channels;
    }
    Ok(())
}

/// Copies each channel of interleaved frames to its array, from the index `start` on.
fn deinterleave(samples: &[f32], channels: usize, arrays: &mut Arrays, start: usize) {
    for (channel, points) in arrays.iter_mut().enumerate().take(channels) {
        let frames = samples.chunks_exact(channels);
        points[start..].iter_mut().zip(frames).for_each(|(point, frame)| *point = frame[channel]);
    }
}

fn save(cx: &NodeContext, arguments: &[Atom]) -> Outcome {
    let (writing, names) = reported(cx, Writing::parse(cx, arguments))?;
    let tables = find_tables(cx, names)?;
    let shortest = tables.iter().map(|table| table.samples.length(cx)).min().unwrap_or(0);
    let frames = shortest.saturating_sub(writing.skip_frames).min(writing.max_frames);
    if frames == 0 {
        cx.error("there is nothing to write; name an array, and check -skip and -nframes");
        return None;
    }
    if !may_scan(cx, frames.saturating_mul(tables.len())) || !cx.spend(OPENING_WORK) {
        return None;
    }
    let name = cx.text(writing.file);
    let mut path = cx.file_to_write(&name)?;
    if !writing.as_text {
        path = writing.style.named(path);
    } else if !sound_flags::names_text(&name) {
        path.add_extension("txt");
    }
    let range = writing.skip_frames..writing.skip_frames + frames;
    let channels =
        Arrays::from_iter(tables.iter().map(|table| table.samples.copy(cx, range.clone(), frames)));
    let text_layout = text_layout(cx, channels.len(), frames)?;
    let is_dry_run = cx.world.suppresses_side_effects();
    let written =
        cx.world.offload(|| write_channels(&path, &writing, channels, text_layout, is_dry_run));
    Some((report_io_error(cx, "write", &path, written)?, frames))
}

/// With `is_dry_run`, it only says how the file would be laid out.
fn write_channels(
    path: &Path,
    writing: &Writing,
    channels: Arrays,
    text_layout: Layout,
    is_dry_run: bool,
) -> io::Result<Layout> {
    let (gain, frames) = (gain(writing, &channels), 0..text_layout.frames as usize);
    let frame = |index: usize| channels.iter().map(move |channel| channel[index] * gain);
    if writing.as_text {
        if !is_dry_run {
            write_file(path, |output| {
                frames
                    .flat_map(frame)
                    .try_for_each(|sample| writeln!(output, "{}", number::show(sample.into())))
            })?;
        }
        return Ok(text_layout);
    }
    let mut writer = Writer::create(
        path,
        writing.style,
        writing.rate.unwrap_or(text_layout.rate),
        channels.len(),
    )?;
    if is_dry_run {
        return Ok(writer.abandon());
    }
    for index in frames {
        writer.write(&frame(index).collect::<ArrayVec<_, MAX_ARRAYS>>())?;
    }
    writer.finish()
}

/// Normalizing aims at the greatest 16-bit sample, whatever the file's sample size.
fn gain(writing: &Writing, channels: &Arrays) -> f32 {
    let peak = channels.iter().map(|channel| contents::peak(channel)).fold(0.0, f32::max);
    let would_clip = peak > 1.0 && !writing.as_text && !writing.style.is_float();
    if peak > 0.0 && (writing.normalize || would_clip) {
        (32_767.0 / (32_768.0 * f64::from(peak))) as f32
    } else {
        1.0
    }
}
