//! The worker's side of a box's voices: keeps their buffers full.

use super::buffer::{Buffer, Generation, MAX_STEMS, PAGE_FRAMES};
use super::clip::{Clip, take_flaw};
use super::render::add_stem;
use super::route::{Leg, Route};
use super::source::Source;
use crate::stream::diagnostics::DiagnosticSender;
use crate::stream::worker::Job;
use rtrb::{Consumer, Producer};
use std::sync::Arc;
use std::sync::atomic::Ordering::Acquire;

/// Starts the filling of a buffer, or changes its route.
pub struct Request {
    pub route: Route,
    pub buffer: Arc<Buffer>,
    pub generation: Generation,
    /// The first frame that is new.
    pub from: i64,
}

struct Task {
    /// Its `from` is the next frame to compute.
    request: Request,
    sources: Vec<(Arc<Clip>, Vec<Source>)>,
}

impl Task {
    /// How far it is ahead of the sound, or `None` if there is nothing to do.
    fn lead(&self) -> Option<i64> {
        let Request { route, buffer, from, .. } = &self.request;
        let position = buffer.position.load(Acquire);
        (position.max(*from) < route.end() && buffer.has_room(*from)).then_some(from - position)
    }

    /// What the sound has passed already is left out, so that the stems keep time.
    fn fill_page(&mut self, diagnostics: &mut DiagnosticSender) {
        let Request { route, buffer, generation, from } = &mut self.request;
        let first = buffer.position.load(Acquire).max(*from);
        *from = first + PAGE_FRAMES as i64;
        let is_ahead = |leg: &&Leg| leg.passage.end + leg.clip.reach > first as f64;
        let ahead = || route.legs.iter().filter(is_ahead);
        self.sources.retain(|(clip, _)| ahead().any(|leg| Arc::ptr_eq(&leg.clip, clip)));
        let mut pages = vec![vec![[0.0; 2]; PAGE_FRAMES]; route.stems()];
        for Leg { clip, passage, .. } in
            ahead().filter(|leg| leg.passage.start - leg.clip.reach < *from as f64)
        {
            let known = self.sources.iter().position(|(known, _)| Arc::ptr_eq(known, clip));
            let index = known.unwrap_or_else(|| {
                self.sources.push((clip.clone(), clip.take_sources()));
                self.sources.len() - 1
            });
            for ((stem, source), page) in
                clip.stems.iter().zip(&mut self.sources[index].1).zip(&mut pages)
            {
                let Some(stem) = stem else { continue };
                add_stem(passage, stem, source, first, page);
                if let Some((severity, text)) = take_flaw(stem, source) {
                    diagnostics.push(severity, text);
                }
            }
        }
        for stem in 0..MAX_STEMS {
            match pages.get(stem) {
                Some(page) => buffer.write(stem, first, page),
                None if buffer.has_stem(stem) => {
                    buffer.write(stem, first, &[[0.0; 2]; PAGE_FRAMES])
                }
                None => {}
            }
        }
        buffer.set_filled(*generation, *from);
    }
}

pub struct Filler {
    rate: u32,
    requests: Consumer<Request>,
    /// The audio thread takes a new voice's buffer from here, so that it need not allocate one.
    blanks: Producer<Arc<Buffer>>,
    diagnostics: DiagnosticSender,
    tasks: Vec<Task>,
}

impl Filler {
    pub fn new(
        rate: u32,
        requests: Consumer<Request>,
        blanks: Producer<Arc<Buffer>>,
        diagnostics: DiagnosticSender,
    ) -> Self {
        let mut filler = Self { rate, requests, blanks, diagnostics, tasks: Vec::new() };
        filler.supply_blanks();
        filler
    }

    fn supply_blanks(&mut self) {
        for _ in 0..self.blanks.slots() {
            let _ = self.blanks.push(Arc::new(Buffer::new(self.rate)));
        }
    }

    fn accept(&mut self, request: Request) {
        match self.tasks.iter_mut().find(|it| Arc::ptr_eq(&it.request.buffer, &request.buffer)) {
            Some(Task { request: earlier, .. }) => {
                *earlier = Request { from: request.from.min(earlier.from), ..request };
                earlier.buffer.set_filled(earlier.generation, earlier.from);
            }
            None => self.tasks.push(Task { request, sources: Vec::new() }),
        }
    }
}

impl Job for Filler {
    fn step(&mut self) -> bool {
        while let Ok(request) = self.requests.pop() {
            self.accept(request);
        }
        self.supply_blanks();
        // A voice only lets go of its buffer, and it is freed here.
        self.tasks.retain(|task| Arc::strong_count(&task.request.buffer) > 1);
        let leads = self.tasks.iter_mut().filter_map(|task| Some((task.lead()?, task)));
        let neediest = leads.min_by_key(|(lead, _)| *lead);
        neediest.map(|(_, task)| task.fill_page(&mut self.diagnostics)).is_some()
    }

    fn is_finished(&self) -> bool {
        self.requests.is_abandoned()
    }
}
