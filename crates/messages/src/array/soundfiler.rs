//! `[soundfiler]`, which has finished with a file by the time it answers, as in Pd.

use super::contents::{self, may_scan};
use arrayvec::ArrayVec;
use santoor_files::sound::{Cache, Encoding, Layout, Reader, Shelf, Writer};
use santoor_files::{self as files, write_file};
use santoor_patch::atom::number;
use santoor_runtime::prelude::*;
use santoor_runtime::shared::sound_flags::{self, OPENING_WORK, Writing, count};
use santoor_runtime::shared::table::Table;
use std::cell::{OnceCell, RefCell};
use std::fmt::Display;
use std::io::{self, Write};
use std::path::Path;
use std::sync::Arc;

const MAX_ARRAYS: usize = 64;

type Tables<'a> = ArrayVec<&'a Table, MAX_ARRAYS>;

/// A file's layout and how many frames were moved. `None` after a failure, which is reported.
type Outcome = Option<(Layout, usize)>;

pub struct Soundfiler {
    /// Filled only when playing live.
    shelf: OnceCell<Arc<Shelf>>,
    /// `l` and `b`.
    byte_orders: [Symbol; 2],
}

class! {
    /// Loads sound files into arrays and saves arrays as sound files, a channel to an array.
    /// When playing live, files that the patch names are decoded while it loads.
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
        hooks { loadbang: preload }
    }
}

impl Soundfiler {
    fn new(creation: &mut Creation) -> Self {
        Self { shelf: OnceCell::new(), byte_orders: ["l", "b"].map(|text| creation.intern(text)) }
    }

    fn preload(&self, cx: &mut Context) {
        if cx.world.settings.real_time && !cx.world.is_live() {
            let (cache, symbols) = (cx.common::<RefCell<Cache>>(), cx.world.symbols.borrow());
            self.shelf.get_or_init(|| {
                cache.borrow_mut().shelf(
                    cx.search_folders(),
                    symbols.texts(),
                    &cx.world.settings.preload_paths,
                )
            });
        }
    }

    fn read(&self, cx: &mut Context, arguments: &[Atom]) {
        let outcome = Reading::parse(cx, arguments).and_then(|reading| {
            let name = cx.text(reading.file);
            if reading.as_text {
                return reading.load_text(cx, &name);
            }
            let shelf = self.shelf.get().filter(|_| reading.raw.is_none());
            match shelf.and_then(|shelf| shelf.get(&name)) {
                Some(file) => reading.load_samples(cx, file.layout, &file.samples),
                None => reading.load_file(cx, &name),
            }
        });
        self.answer(cx, outcome);
    }

    fn write(&self, cx: &mut Context, arguments: &[Atom]) {
        let outcome = save(cx, arguments);
        self.answer(cx, outcome);
    }

    fn answer(&self, cx: &mut Context, outcome: Outcome) {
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

fn reported<T>(site: &Site, result: Result<T, impl Display>) -> Option<T> {
    result.map_err(|problem| site.error(problem)).ok()
}

fn attempt<T>(site: &Site, verb: &str, path: &Path, result: io::Result<T>) -> Option<T> {
    result
        .map_err(|error| site.error(format_args!("cannot {verb} {}: {error}", path.display())))
        .ok()
}

fn find_tables<'a>(site: &Site<'a>, names: &[Atom]) -> Option<Tables<'a>> {
    if names.len() > MAX_ARRAYS || names.iter().any(|name| name.symbol().is_none()) {
        site.error(format_args!("give only names of arrays after the file, at most {MAX_ARRAYS}"));
        return None;
    }
    names.iter().map(|name| Some(Table::find(site, name.symbol()?)?.1)).collect()
}

/// How Pd describes a text file of numbers.
fn text_layout(site: &Site, channels: usize, frames: usize) -> Option<Layout> {
    let (rate, encoding) = (site.world.rate() as u32, Encoding::of_size(4, false)?);
    Some(Layout { rate, channels, encoding, header_bytes: 0, frames: frames as u64 })
}

#[derive(Default)]
struct Reading<'a> {
    file: Symbol,
    tables: Tables<'a>,
    skip_frames: usize,
    resize: bool,
    max_frames: Option<usize>,
    raw: Option<Layout>,
    as_text: bool,
}

impl<'a> Reading<'a> {
    fn parse(site: &Site<'a>, mut atoms: &[Atom]) -> Option<Self> {
        let flags = reported(site, Self::take_flags(site, &mut atoms))?;
        Some(Self { tables: find_tables(site, atoms)?, ..flags })
    }

    fn take_flags(site: &Site, atoms: &mut &[Atom]) -> Result<Self, &'static str> {
        const USAGE: &str = "give any of -resize, -maxsize N, -skip N, -ascii and \
            -raw HEADER CHANNELS BYTES b|l|n, then the file's name, then the arrays";
        let mut reading = Self::default();
        loop {
            let word = atoms.split_off_first().and_then(|atom| atom.symbol()).ok_or(USAGE)?;
            match site.text(word).as_str() {
                "-skip" => reading.skip_frames = count(atoms).ok_or(USAGE)?,
                "-maxsize" => reading.max_frames = Some(count(atoms).ok_or(USAGE)?),
                "-resize" => reading.resize = true,
                "-ascii" => reading.as_text = true,
                "-raw" => {
                    let mut number = || count(atoms).map(|count| count as f32).ok_or(USAGE);
                    let numbers = [number()?, number()?, number()?];
                    let order = atoms.split_off_first().and_then(|atom| atom.symbol());
                    reading.raw =
                        Some(sound_flags::raw_layout(site, numbers, order.ok_or(USAGE)?)?);
                }
                // The file itself says what it is.
                flag if sound_flags::container(flag).is_some() => {}
                flag if flag.starts_with('-') => return Err(USAGE),
                name => {
                    reading.as_text |= reading.raw.is_none() && sound_flags::names_text(name);
                    reading.raw.take_if(|_| reading.as_text);
                    return Ok(Self { file: word, ..reading });
                }
            }
        }
    }

    /// Sizes and clears the arrays for a file of this length, and says how many frames to read.
    fn make_room(&self, site: &Site, file_frames: u64) -> Option<usize> {
        let file_frames = usize::try_from(file_frames).unwrap_or(usize::MAX);
        let mut frames = file_frames.saturating_sub(self.skip_frames);
        if let Some(max_frames) = self.max_frames.filter(|&max_frames| max_frames < frames) {
            site.warn(format_args!("only {max_frames} of {frames} frames are read, by -maxsize"));
            frames = max_frames;
        }
        // Pd counts the header of a raw file when it sizes the arrays.
        let header_frames = self.raw.map_or(0, |raw| raw.header_bytes as usize / raw.frame_bytes());
        let room = frames.saturating_add(header_frames).min(self.max_frames.unwrap_or(usize::MAX));
        let size = |table: &Table| table.samples.read(site).len();
        // Pd also resizes arrays that differ in size.
        let resize = self.resize
            || self.max_frames.is_some()
            || self.tables.windows(2).any(|pair| size(pair[0]) != size(pair[1]));
        for table in &self.tables {
            if resize && !contents::resize(site, table, room) || !may_scan(site, size(table)) {
                return None;
            }
            table.samples.edit(site).fill(0.0);
            frames = frames.min(size(table));
        }
        Some(frames)
    }

    /// Deals interleaved frames out to the arrays, from the index `start` on.
    fn deal(&self, site: &Site, samples: &[f32], channels: usize, start: usize) {
        for (channel, table) in self.tables.iter().enumerate().take(channels) {
            let mut points = table.samples.edit(site);
            let frames = samples.chunks_exact(channels);
            points[start..]
                .iter_mut()
                .zip(frames)
                .for_each(|(point, frame)| *point = frame[channel]);
        }
    }

    fn load_samples(&self, site: &Site, layout: Layout, samples: &[f32]) -> Outcome {
        let frames = self.make_room(site, layout.frames)?;
        let rest = samples.get(self.skip_frames.saturating_mul(layout.channels)..).unwrap_or(&[]);
        self.deal(site, &rest[..frames * layout.channels], layout.channels, 0);
        Some((layout, frames))
    }

    fn load_file(&self, site: &Site, name: &str) -> Outcome {
        site.note_blocking("reads a file");
        let path = site.find_file(name).filter(|_| site.spend(OPENING_WORK))?;
        let mut reader = attempt(site, "read", &path, Reader::open(&path, self.raw))?;
        let layout = *reader.layout();
        let (frames, mut done) = (self.make_room(site, layout.frames)?, 0);
        attempt(site, "read", &path, reader.seek(self.skip_frames as u64))?;
        while done < frames && !self.tables.is_empty() {
            let samples = attempt(site, "read", &path, reader.read(frames - done))?;
            self.deal(site, samples, layout.channels, done);
            done += samples.len() / layout.channels;
        }
        Some((layout, frames))
    }

    fn load_text(&self, site: &Site, name: &str) -> Outcome {
        if self.tables.is_empty() {
            site.error("name an array for each column of the text");
            return None;
        }
        site.note_blocking("reads a file");
        let path = site.find_file(name).filter(|_| site.spend(OPENING_WORK))?;
        let text = attempt(site, "read", &path, files::read_text(&path))?;
        let values: Vec<_> = (text.replace([';', ','], " 0 ").split_whitespace())
            .map(|word| number::parse(word).unwrap_or(0.0) as f32)
            .collect();
        // For text alone, Pd applies -maxsize before -skip.
        let frames = (values.len() / self.tables.len()).min(self.max_frames.unwrap_or(usize::MAX));
        self.load_samples(site, text_layout(site, self.tables.len(), frames)?, &values)
    }
}

fn save(site: &Site, arguments: &[Atom]) -> Outcome {
    let (writing, names) = reported(site, Writing::parse(site, arguments))?;
    let tables = find_tables(site, names)?;
    site.note_blocking("writes a file");
    let arrays: Vec<_> = tables.iter().map(|table| table.samples.read(site)).collect();
    let shortest = arrays.iter().map(|array| array.len()).min().unwrap_or(0);
    let frames = shortest.saturating_sub(writing.skip_frames).min(writing.max_frames);
    if frames == 0 {
        site.error("there is nothing to write; name an array, and check -skip and -nframes");
        return None;
    }
    if !may_scan(site, frames.saturating_mul(arrays.len())) || !site.spend(OPENING_WORK) {
        return None;
    }
    let channels: Vec<_> =
        arrays.iter().map(|array| &array[writing.skip_frames..][..frames]).collect();
    let gain = gain(&writing, &channels);
    let frame = |index: usize| channels.iter().map(move |channel| channel[index] * gain);
    let name = site.text(writing.file);
    let mut path = site.file_to_write(&name)?;

    if writing.as_text {
        if !sound_flags::names_text(&name) {
            path.add_extension("txt");
        }
        if !site.world.is_rehearsing() {
            let written = write_file(&path, |output| {
                let mut samples = (0..frames).flat_map(frame);
                samples.try_for_each(|sample| writeln!(output, "{}", number::show(sample.into())))
            });
            attempt(site, "write", &path, written)?;
        }
        return Some((text_layout(site, channels.len(), frames)?, frames));
    }
    let (path, rate) = (writing.style.named(path), writing.rate);
    let rate = rate.unwrap_or(site.world.rate() as u32);
    let written =
        Writer::create(&path, writing.style, rate, channels.len()).and_then(|mut writer| {
            if site.world.is_rehearsing() {
                return Ok(writer.abandon());
            }
            for index in 0..frames {
                writer.write(&frame(index).collect::<ArrayVec<_, MAX_ARRAYS>>())?;
            }
            writer.finish()
        });
    Some((attempt(site, "write", &path, written)?, frames))
}

/// Normalizing aims at the greatest 16-bit sample, whatever the file's sample size.
fn gain(writing: &Writing, channels: &[&[f32]]) -> f32 {
    let peak = channels.iter().map(|channel| contents::peak(channel)).fold(0.0, f32::max);
    let would_clip = peak > 1.0 && !writing.as_text && !writing.style.is_float();
    if peak > 0.0 && (writing.normalize || would_clip) {
        (32_767.0 / (32_768.0 * f64::from(peak))) as f32
    } else {
        1.0
    }
}
