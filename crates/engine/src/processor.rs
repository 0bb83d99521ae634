//! The half that makes sound: an [`Instance`] behind the controller's queues.
#![warn(missing_docs)]

use crate::buffers::Interleaved;
use crate::command::{Command, SharedCounters};
use crate::event_queue::EventScheduler;
use crate::instance::{EventSource, Instance, OpenBlock};
use rtrb::{Consumer, Producer};
use santoor_messages::read_parameters;
use santoor_runtime::World;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// Computes a patch's sound. It belongs on the audio thread, where it takes no lock and, unless
/// the patch asks for something that must, neither allocates nor touches a file.
pub struct Engine {
    instance: Instance,
    queues: Queues,
}

pub(crate) struct Queues {
    pub scheduler: EventScheduler,
    pub reports: Producer<u8>,
    pub commands: Consumer<Box<Command>>,
    pub returns: Producer<Box<Command>>,
    pub counters: Arc<SharedCounters>,
}

impl Engine {
    pub(crate) fn new(world: Box<World>, queues: Queues) -> Self {
        Self { instance: Instance::new(world), queues }
    }

    /// Fills `output` with interleaved frames, any number of them. `input` is interleaved too, and
    /// counts as silent where it is too short. Samples are finite but not clipped.
    ///
    /// Input reaches the output at once while every call is a multiple of 64 frames, and 64 frames
    /// later otherwise.
    pub fn process(&mut self, input: &[f32], output: &mut [f32]) {
        let mut buffers = Interleaved::new(self.instance.channels(), input, output);
        self.instance.process(&mut buffers, &mut self.queues);
        self.flush_reports();
    }

    #[doc(hidden)]
    pub fn channels(&self) -> [usize; 2] {
        self.instance.channels()
    }

    #[doc(hidden)]
    pub fn world(&self) -> &World {
        self.instance.world()
    }

    /// Hands the controller as many reports as its queue holds. True if more are waiting.
    #[doc(hidden)]
    pub fn flush_reports(&mut self) -> bool {
        let world = self.instance.world();
        let mut outbox = world.outbox.borrow_mut();
        if !outbox.pending().is_empty() {
            let written = self.queues.reports.write(outbox.pending()).unwrap_or(0);
            outbox.consume(written);
        }
        let (counters, (symbols, bytes)) = (&self.queues.counters, world.symbols.borrow().size());
        counters.symbols.store(symbols, Relaxed);
        counters.symbol_bytes.store(bytes, Relaxed);
        counters.dropped_reports.store(outbox.dropped, Relaxed);
        !outbox.pending().is_empty()
    }
}

impl EventSource for Queues {
    fn before_block(&mut self, instance: &mut Instance) {
        while !self.returns.is_full()
            && let Ok(mut command) = self.commands.pop()
        {
            match &mut *command {
                Command::Patch(swap) => instance.swap_patch(swap),
                Command::Score(score) => instance.swap_score(score),
                Command::Array(operation) => operation.run(instance.world()),
                Command::Telemetry(request) => {
                    instance.world().swap_telemetry(request);
                    if let Some(filled) = request {
                        read_parameters(instance.world(), &mut filled.readings);
                    }
                }
            }
            // There is room: this is the only producer.
            let _ = self.returns.push(command);
        }
    }

    fn deliver(&mut self, block: &mut OpenBlock<'_>) {
        self.counters.frame.store(block.end_frame(), Relaxed);
        if let count @ 1.. = self.scheduler.deliver(block) {
            self.counters.events.fetch_add(count, Relaxed);
        }
    }
}
