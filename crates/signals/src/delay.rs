//! Delay lines. A reader that is sorted before its writer cannot go shorter than one block.

use crate::prelude::*;
use santoor_dsp::Chunk;
use santoor_dsp::delay::DelayLine;

pub const CLASSES: &[&Class] = &[Writer::CLASS, Reader::CLASS, Tap::CLASS];

struct Writer {
    line: Store<DelayLine>,
    length_ms: f32,
}

class! {
    /// Records a signal into a named delay line of the given length in milliseconds.
    Writer as "delwrite~" {
        new(name: Symbol = Symbol::EMPTY, length: f32 = 0.0);
        inlets {
            /// The signal to delay.
            input: Signal {
                /// Silences all that the line holds.
                clear() => clear,
            }
        }
        state { line }
        hooks { signal: Self }
    }
}

impl Writer {
    fn new(creation: &mut Creation, name: Symbol, length_ms: f32) -> Self {
        creation.bind(name, 0);
        Self { line: Store::default(), length_ms }
    }

    fn clear(&self, cx: &mut Context) {
        let samples = &mut self.line.edit(cx).samples;
        if cx.spend(samples.len() / 16) {
            samples.fill(0.0);
        }
    }
}

impl Kernel for Writer {
    const HAS_SAMPLE: bool = true;
    /// Its readers set the limit.
    const LEAD: usize = usize::MAX;

    fn sample(&self, site: &Site, _: &Format, [input, _]: [f32; 2]) -> f32 {
        self.line.edit(site).write_sample(input);
        0.0
    }

    fn samples(&self, site: &Site, _: &Format, [input, _]: &[Chunk; 2], out: &mut [f32]) {
        self.line.edit(site).write_samples(&input[..out.len()]);
    }

    fn prepare(&self, link: &mut Link) {
        let Format { frames, rate, .. } = link.format;
        let asked = ((self.length_ms * rate * 0.001) as u32 as usize).max(1);
        let reach = asked.next_multiple_of(4) + frames;
        let held = self.line.read(link).reach;
        if link.may_resize(held, reach) {
            self.line.edit(link).fit(reach, frames);
        }
        link.changes(Resource::DelayLine, Some(link.node.id));
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        for (this, site, lane) in batch.objects::<Self>() {
            this.line.edit(&site).write(simd, lane.input(0).samples());
        }
    }
}

/// A reader's way to its line.
struct Source {
    name: Symbol,
    writer: Cell<Option<NodeId>>,
    /// The samples that the writer has yet to write when the reader runs.
    lag: Cell<usize>,
    /// Whether the writer is on the same canvas, and so runs just as often.
    is_beside: Cell<bool>,
}

impl Source {
    fn new(name: Symbol) -> Self {
        Self { name, writer: Cell::new(None), lag: Cell::new(0), is_beside: Cell::new(false) }
    }

    fn prepare(&self, link: &mut Link) {
        let writer = link.find::<Writer>(self.name).map(|(node, _)| node);
        if writer.is_none() && self.name != Symbol::EMPTY {
            link.error(format_args!("there is no [delwrite~ {}]", link.text(self.name)));
        }
        let later = writer.filter(|writer| writer.rank > link.node.rank);
        self.lag.set(later.map_or(0, |node| Site { node, ..**link }.format().frames));
        self.is_beside.set(writer.is_some_and(|writer| writer.canvas == link.node.canvas));
        self.writer.set(writer.map(|writer| writer.id));
        link.shares(Resource::DelayLine, self.writer.get());
    }

    /// `None` also if the line is shorter than a block.
    #[inline(always)]
    fn line<'a>(&self, site: &'a Site, frames: usize) -> Option<std::cell::Ref<'a, DelayLine>> {
        let writer = site.world.node(self.writer.get()?)?.get::<Writer>()?;
        Some(writer.line.read(site)).filter(|line| line.reach >= frames)
    }
}

struct Reader {
    source: Source,
}

class! {
    /// Reads a delay line, a whole number of samples back.
    Reader as "delread~" {
        new(name: Symbol = Symbol::EMPTY, delay: f32 = 0.0);
        inlets {
            /// In milliseconds.
            delay: Level {}
        }
        outlets {
            /// The delayed signal.
            out: Signal,
        }
        hooks { signal: Self }
    }
}

impl Reader {
    fn new(creation: &mut Creation, name: Symbol, delay_ms: f32) -> Self {
        creation.start_level(0, delay_ms);
        Self { source: Source::new(name) }
    }

    #[inline(always)]
    fn frames_back(&self, line: &DelayLine, format: &Format, delay_ms: f32) -> usize {
        let delay = (f64::from(delay_ms * format.samples_per_ms()) + 0.5) as u32 as usize;
        format.frames.saturating_add(delay.saturating_sub(self.source.lag.get())).min(line.reach)
    }
}

impl Kernel for Reader {
    const HAS_SAMPLE: bool = true;

    fn sample(&self, site: &Site, format: &Format, [delay_ms, _]: [f32; 2]) -> f32 {
        self.source
            .line(site, 1)
            .map_or(0.0, |line| line.sample(self.frames_back(&line, format, delay_ms)))
    }

    fn lead(&self, site: &Site, format: &Format, [delay_ms, _]: [f32; 2]) -> usize {
        let line = self.source.line(site, 1).filter(|_| self.source.is_beside.get());
        line.map_or(1, |line| {
            let back = self.frames_back(&line, format, delay_ms);
            if self.source.lag.get() > 0 { back } else { line.reach + 1 - back }
        })
    }

    fn samples(&self, site: &Site, format: &Format, [delay_ms, _]: &[Chunk; 2], out: &mut [f32]) {
        let written_since = if self.source.lag.get() > 0 { 0 } else { out.len() - 1 };
        if let Some(line) = self.source.line(site, 1) {
            line.read_samples(self.frames_back(&line, format, delay_ms[0]) + written_since, out);
        }
    }

    fn prepare(&self, link: &mut Link) {
        self.source.prepare(link);
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let format = batch.format;
        for (this, site, mut lane) in batch.objects::<Self>() {
            let Some(line) = this.source.line(&site, format.frames) else {
                lane.silence();
                continue;
            };
            line.read(
                simd,
                this.frames_back(&line, &format, lane.level(0)),
                lane.output(0).samples(),
            );
        }
    }
}

struct Tap {
    source: Source,
}

class! {
    /// Reads a delay line between its samples, at a delay that may glide.
    Tap as "delread4~" | "vd~" {
        new(name: Symbol = Symbol::EMPTY);
        inlets {
            /// In milliseconds.
            delay: Signal {}
        }
        outlets {
            /// The delayed signal.
            out: Signal,
        }
        hooks { signal: Self }
    }
}

impl Tap {
    fn new(_: &mut Creation, name: Symbol) -> Self {
        Self { source: Source::new(name) }
    }
}

impl Kernel for Tap {
    fn prepare(&self, link: &mut Link) {
        self.source.prepare(link);
    }

    #[inline(always)]
    fn run<S: Simd>(simd: S, batch: Batch) {
        let (frames, samples_per_ms) = (batch.format.frames, batch.format.samples_per_ms());
        for (this, site, mut lane) in batch.objects::<Self>() {
            let (delays, lag) = (lane.input(0), this.source.lag.get() as f32);
            match this.source.line(&site, frames) {
                Some(line) => line.tap(
                    simd,
                    delays.chunks(),
                    (samples_per_ms, lag),
                    lane.output(0).chunks(),
                    frames,
                ),
                None => lane.silence(),
            }
        }
    }
}
