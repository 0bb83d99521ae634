//! Reads the boxes that pages show. It goes to the audio thread and back, and brings only what has changed.
//!
//! There it fills buffers that were made here, and leaves for the next turn what they cannot hold. It allocates only to
//! list a canvas that messages have changed, which has allocated too.

use super::state::{BoxState, BoxValue, digits};
use super::version::Version;
use crate::scalars::ScalarBuffer;
use rustc_hash::{FxHashMap, FxHasher};
use santoor_engine::WorldReader;
use santoor_engine::listing::{CanvasKey, Listing};
use santoor_messages::{ShownValue, appearance_of, shown_value, takes_keys};
use santoor_patch::atom::{Atom, Word};
use santoor_patch::lexer::Lexer;
use santoor_runtime::prelude::{NodeContext, State};
use santoor_runtime::shared::table::Table;
use santoor_runtime::{NodeId, World};
use std::fmt::{self, Write};
use std::hash::Hasher;
use std::ops::Range;
use std::sync::Arc;

const TEXT_BYTES: usize = 1 << 16;
const MAX_BOX_BYTES: usize = 1 << 14;
const MAX_SHOWN_ATOMS: usize = 2000;
/// All arrays share this many samples in a turn, so a long one takes several.
const SAMPLES_PER_TURN: usize = 1 << 17;
const MIN_ARRAY_SAMPLES: usize = 1 << 12;
const SCALAR_CAPACITY: Range<usize> = 1 << 10..1 << 17;
/// What reading a box counts as at a checkpoint.
const BOX_WORK: usize = 4;

/// What one page shows of the playing version.
#[derive(Default)]
pub struct Watch {
    /// An array has the width of its graph, and any other box 0.
    pub boxes: Vec<(NodeId, usize)>,
    pub canvases: Vec<CanvasKey>,
}

struct WatchedBox {
    node: NodeId,
    /// Stands for what was last brought of it, but for an array's points.
    digest: Option<u64>,
    width: usize,
    size: usize,
    columns: Vec<(f32, f32)>,
    next_column: usize,
    /// Whether each column has been read once.
    is_scanned: bool,
}

struct WatchedCanvas {
    key: CanvasKey,
    fingerprint: Option<u64>,
    listing: Option<Listing>,
    scalars: Option<(usize, ScalarBuffer)>,
}

struct Change {
    index: usize,
    /// Without its words or points.
    value: BoxValue,
    words: Range<usize>,
    appearance: Range<usize>,
}

pub struct Readout {
    boxes: Vec<WatchedBox>,
    /// Where the last turn ran out of room.
    first_box: usize,
    samples_per_array: usize,
    canvases: Vec<WatchedCanvas>,
    changes: Vec<Change>,
    text: String,
    /// Whether the patch has a box that reports keys.
    pub takes_keys: bool,
}

/// Writes to a string up to a length, and drops the rest.
struct Limited<'a>(&'a mut String, usize);

impl Write for Limited<'_> {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        self.0.push_str(&text[..text.floor_char_boundary(self.1.saturating_sub(self.0.len()))]);
        Ok(())
    }
}

fn words(text: &str) -> Vec<Word> {
    Lexer::new(text).map(|(word, _)| word).collect()
}

impl WatchedBox {
    /// Goes on from the last turn. True if a column has changed.
    fn scan(&mut self, cx: &NodeContext, table: &Table, samples: usize) -> bool {
        let size = table.samples.length(cx);
        let count = if size <= 2 * self.width { size } else { self.width };
        let mut has_changed = std::mem::replace(&mut self.size, size) != size;
        self.columns.resize(count, (0.0, 0.0));
        let start_of = |column: usize| (column as u64 * size as u64 / count as u64) as usize;
        for _ in 0..(samples as u64 * count as u64 / size as u64).max(1).min(count as u64) {
            let (column, mut span) = (self.next_column % count, (f32::MAX, f32::MIN));
            table.samples.read_in_parts(cx, start_of(column)..start_of(column + 1), |_, part| {
                span = part.iter().fold(span, |(low, high), it| (low.min(*it), high.max(*it)));
            });
            cx.world.checkpoint(size / count / 16);
            has_changed |= std::mem::replace(&mut self.columns[column], span) != span;
            self.next_column = column + 1;
            self.is_scanned |= self.next_column == count;
        }
        has_changed
    }

    /// `None` if it is as it was.
    fn read(
        &mut self,
        cx: NodeContext,
        index: usize,
        text: &mut String,
        samples: usize,
    ) -> Option<Change> {
        let (shown, appearance, mut hasher) =
            (shown_value(cx), appearance_of(cx), FxHasher::default());
        let value = match shown {
            ShownValue::None => BoxValue::None,
            ShownValue::Number(value, range) => {
                let (low, high) = range.ends().unwrap_or_default();
                [value, low, high].iter().for_each(|it| hasher.write_u64(it.to_bits()));
                hasher.write(range.kind().as_bytes());
                BoxValue::Number(value, range)
            }
            ShownValue::Press(serial) => {
                hasher.write_u64(serial.cascade());
                BoxValue::Press(serial.cascade())
            }
            ShownValue::Levels(levels) => {
                levels.iter().for_each(|it| hasher.write_u32(it.to_bits()));
                BoxValue::Levels(levels)
            }
            ShownValue::Atoms(all) => {
                all.read(&cx).iter().take(MAX_SHOWN_ATOMS).for_each(|it| it.digest(&mut hasher));
                BoxValue::Words(Vec::new())
            }
            ShownValue::Points(table) => {
                if self.scan(&cx, table, samples) {
                    self.digest = None;
                }
                self.is_scanned.then(|| BoxValue::Points(self.size, Vec::new()))?
            }
        };
        appearance.inspect(|it| it.read(&cx).digest(&mut hasher));
        if self.digest.replace(hasher.finish()) == self.digest {
            return None;
        }
        let start = text.len();
        let mut out = Limited(text, start + MAX_BOX_BYTES);
        // Writing to a string cannot fail.
        if let ShownValue::Atoms(all) = shown {
            let count = all.read(&cx).len();
            for at in 0..count.min(MAX_SHOWN_ATOMS) {
                let atom = all.read(&cx).get(at).copied();
                let _ = match atom {
                    Some(Atom::Float(value)) => write!(out, "{} ", digits(value)),
                    _ => write!(out, "{} ", cx.show(atom.as_slice())),
                };
            }
            let _ = out.write_str(if count > MAX_SHOWN_ATOMS { "..." } else { "" });
        }
        let middle = out.0.len();
        // These are too few for `show` to let the sound in, which it must not while they are open.
        appearance.inspect(|it| _ = write!(out, "{}", cx.show(it.read(&cx).atoms())));
        Some(Change { index, value, words: start..middle, appearance: middle..text.len() })
    }
}

impl WorldReader for Readout {
    fn read(&mut self, world: &World) {
        self.takes_keys = takes_keys(world);
        for watched in &mut self.canvases {
            let Some(canvas) = watched.key.find(world) else { continue };
            let fingerprint = Listing::fingerprint(world, canvas);
            if watched.fingerprint.replace(fingerprint) != Some(fingerprint) {
                watched.listing = Some(Listing::of(world, canvas));
            }
            watched.scalars.iter_mut().for_each(|(_, buffer)| buffer.read(world, canvas));
            let count = canvas.boxes.borrow().len();
            world.checkpoint(count);
        }
        for index in (self.first_box..self.boxes.len()).chain(0..self.first_box) {
            if self.text.len() + MAX_BOX_BYTES > TEXT_BYTES {
                self.first_box = index;
                break;
            }
            let watched = &mut self.boxes[index];
            let Some(node) = world.node(watched.node).filter(|it| !it.is_deleted.get()) else {
                continue;
            };
            let cx = NodeContext { world, node };
            self.changes.extend(watched.read(cx, index, &mut self.text, self.samples_per_array));
            world.checkpoint(BOX_WORK);
        }
    }
}

impl Readout {
    /// Its first turn brings all that these watch, but for the boxes that it takes over from the `old` one.
    pub fn new(playing: &Version, watches: &[Arc<Watch>], old: Option<Self>) -> Self {
        let old = old.into_iter().flat_map(|it| it.boxes);
        let mut old = FxHashMap::from_iter(old.map(|it| ((it.node, it.width), it)));
        let (mut widths, mut keys) = (FxHashMap::default(), Vec::new());
        for watch in watches {
            widths.extend(watch.boxes.iter().copied());
            keys.extend(&watch.canvases);
        }
        keys.sort_by_key(|key: &CanvasKey| (key.owner, key.copy));
        keys.dedup();
        let arrays = widths.values().filter(|width| **width > 0).count();
        let watched_box = |(node, width): (NodeId, usize)| {
            let (width, columns) = (width.max(1), Vec::with_capacity(2 * width));
            old.remove(&(node, width)).unwrap_or(WatchedBox {
                node,
                digest: None,
                width,
                size: 0,
                columns,
                next_column: 0,
                is_scanned: false,
            })
        };
        let watched_canvas = |key| {
            let listing = playing.listing(key);
            let scalars =
                listing.filter(|it| it.has_scalars).map(|_| scalar_buffer(SCALAR_CAPACITY.start));
            WatchedCanvas {
                key,
                fingerprint: listing.map(|it| it.fingerprint),
                listing: None,
                scalars,
            }
        };
        Self {
            changes: Vec::with_capacity(widths.len()),
            boxes: widths.into_iter().map(watched_box).collect(),
            first_box: 0,
            samples_per_array: (SAMPLES_PER_TURN / arrays.max(1)).max(MIN_ARRAY_SAMPLES),
            canvases: keys.into_iter().map(watched_canvas).collect(),
            text: String::with_capacity(TEXT_BYTES),
            takes_keys: false,
        }
    }

    pub fn take_states(&mut self) -> Vec<(NodeId, BoxState)> {
        let state = |Change { index, value, words: span, appearance }| {
            let watched: &WatchedBox = &self.boxes[index];
            let columns = watched.columns.iter().map(|&(low, high)| (low.into(), high.into()));
            let value = match value {
                BoxValue::Words(_) => BoxValue::Words(words(&self.text[span])),
                BoxValue::Points(size, _) => BoxValue::Points(size, columns.collect()),
                other => other,
            };
            let appearance = words(&self.text[appearance]);
            let messages =
                appearance.split(|word| *word == Word::Semicolon).filter(|it| !it.is_empty());
            (watched.node, BoxState { value, appearance: messages.map(Vec::from).collect() })
        };
        let states = self.changes.drain(..).map(state).collect();
        self.text.clear();
        states
    }

    pub fn take_listings(&mut self) -> impl Iterator<Item = (CanvasKey, Arc<Listing>)> {
        self.canvases.iter_mut().filter_map(|it| Some((it.key, it.listing.take()?.into())))
    }

    /// A buffer that was too small is made larger for the next turn.
    pub fn take_scalars(&mut self) -> impl Iterator<Item = (CanvasKey, ScalarBuffer)> {
        self.canvases.iter_mut().filter_map(|watched| {
            let (capacity, buffer) = watched.scalars.take()?;
            let grows = buffer.is_cut_short() && capacity < SCALAR_CAPACITY.end;
            watched.scalars = Some(scalar_buffer(if grows { 2 * capacity } else { capacity }));
            (!grows).then_some((watched.key, buffer))
        })
    }
}

fn scalar_buffer(capacity: usize) -> (usize, ScalarBuffer) {
    (capacity, ScalarBuffer::with_capacity(capacity))
}
