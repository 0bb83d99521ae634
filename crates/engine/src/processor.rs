//! The half that makes sound: an [`Instance`] behind the controller's queues.
#![warn(missing_docs)]

use crate::buffers::{HostBuffers, Interleaved};
use crate::command::{Command, SharedCounters};
use crate::event_queue::EventScheduler;
use crate::framing::BlockSource;
use crate::instance::{EventSource, Instance, OpenBlock};
use crate::live::{Live, Resources};
use crate::plugin_port::{PluginEvents, PluginPort};
use crate::routing;
use crate::swap::{Change, Swap};
use rtrb::{Consumer, Producer};
use santoor_messages::read_parameters;
use santoor_patch::atom::value::{Value, ValueRef};
use santoor_runtime::World;
use std::collections::VecDeque;
use std::io::Write;
use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;

/// Computes a patch's sound. It belongs on the audio thread, where it takes no lock and touches no file. If
/// [`Settings::real_time`](crate::Settings::real_time) is set, messages that would make a call late go on in the next.
pub struct Engine {
    driver: Driver,
    reports: Producer<u8>,
    counters: Arc<SharedCounters>,
    /// Only a plug-in has one.
    pub(crate) port: Option<Box<PluginPort>>,
}

enum Driver {
    Synchronous(Instance, Box<Queues>),
    Live(Live),
}

pub(crate) struct Queues {
    pub scheduler: EventScheduler,
    pub plugin_events: Option<PluginEvents>,
    pub commands: Consumer<Box<Command>>,
    pub returns: Producer<Box<Command>>,
    /// The versions that wait for a beat. Other commands pass them.
    pub waiting: VecDeque<Box<Command>>,
    pub faded_out: Producer<Box<World>>,
    pub counters: Arc<SharedCounters>,
}

impl Engine {
    pub(crate) fn new(world: Box<World>, queues: Queues, reports: Producer<u8>) -> Self {
        let resources =
            world.settings.real_time.then(|| Resources::new(&world.settings)).transpose();
        let resources = resources.unwrap_or_else(|error| {
            world.host().warn(format_args!("heavy messages and files will hold the sound up: they cannot be set aside here ({error})"));
            None
        });
        let (counters, instance) = (queues.counters.clone(), Instance::new(world));
        let driver = match resources {
            Some(resources) => Driver::Live(Live::new(instance, queues, resources)),
            None => Driver::Synchronous(instance, queues.into()),
        };
        Self { driver, reports, counters, port: None }
    }

    /// Fills `output` with interleaved frames, any number of them. `input` is interleaved too, and
    /// counts as silent where it is too short. Samples are finite but not clipped.
    ///
    /// Input reaches the output at once while every call is a multiple of 64 frames, and 64 frames
    /// later otherwise.
    pub fn process(&mut self, input: &[f32], output: &mut [f32]) {
        self.process_buffers(&mut Interleaved::new(self.channels(), input, output));
    }

    /// Like [`Engine::process`], for any layout.
    #[doc(hidden)]
    pub fn process_buffers(&mut self, buffers: &mut impl HostBuffers) {
        let frame = match &mut self.driver {
            Driver::Synchronous(instance, queues) => {
                // Offline, what another thread sends during a call can wait for the next.
                if queues.is_idle(instance.world()) && !instance.world().settings.real_time {
                    instance.process(buffers, &mut ());
                } else {
                    instance.process(buffers, &mut **queues);
                }
                instance.frame()
            }
            Driver::Live(live) => {
                live.process(buffers);
                live.frame()
            }
        };
        self.counters.frame.store(frame, Relaxed);
        self.flush_reports();
    }

    #[doc(hidden)]
    pub fn channels(&self) -> [usize; 2] {
        self.world().settings.channels()
    }

    #[doc(hidden)]
    pub fn world(&self) -> &World {
        self.driver.world()
    }

    #[doc(hidden)]
    pub fn plugin_port(&mut self) -> Option<&mut PluginPort> {
        self.port.as_deref_mut()
    }

    /// Whether the messages of every block so far have ended.
    #[doc(hidden)]
    pub fn is_at_rest(&self) -> bool {
        match &self.driver {
            Driver::Synchronous(..) => true,
            Driver::Live(live) => live.is_at_rest(),
        }
    }

    /// Runs a message on this thread, between two blocks, for a host that has stopped asking for sound. False, with
    /// nothing done, unless the engine [is at rest](Engine::is_at_rest).
    #[doc(hidden)]
    pub fn send_now(&mut self, receiver: &str, message: &[Value]) -> bool {
        let (world, is_at_rest) = (self.world(), self.is_at_rest());
        if is_at_rest {
            world.begin_call();
            let words = message.iter().map(ValueRef::of);
            routing::deliver_here(world, receiver, words, world.host().node.origin);
            self.flush_reports();
        }
        is_at_rest
    }

    /// Whether the controller has yet to take some reports from its queue.
    #[doc(hidden)]
    pub fn has_unread_reports(&self) -> bool {
        self.reports.slots() < self.reports.buffer().capacity()
    }

    /// Hands the controller as many reports as its queue holds. True if more are waiting.
    #[doc(hidden)]
    pub fn flush_reports(&mut self) -> bool {
        let mut outbox = self.driver.world().outbox.borrow_mut();
        if !outbox.pending().is_empty() {
            let written = self.reports.write(outbox.pending()).unwrap_or(0);
            if let Some(port) = &mut self.port {
                port.copy_midi(outbox.pending(), written);
            }
            outbox.consume(written);
        }
        self.counters.dropped_reports.store(outbox.dropped, Relaxed);
        !outbox.pending().is_empty()
    }
}

impl Driver {
    fn world(&self) -> &World {
        match self {
            Self::Synchronous(instance, _) => instance.world(),
            Self::Live(live) => live.world(),
        }
    }
}

impl Queues {
    fn is_idle(&self, world: &World) -> bool {
        !self.has_work(world) && self.scheduler.is_idle() && self.plugin_events.is_none()
    }

    #[inline]
    fn has_work(&self, world: &World) -> bool {
        !self.commands.is_empty() || !self.waiting.is_empty() || world.is_crossfading()
    }

    fn swap_patches(&mut self, instance: &mut Instance) {
        let is_restart =
            |it: &Command| matches!(it, Command::Patch(Swap { change: Change::Restart, .. }));
        while let Some(Command::Patch(Swap { first_event, .. })) =
            self.waiting.front().map(|it| &**it)
            && !self.returns.is_full()
            && let Some(start) =
                Swap::start_in(instance.world(), self.waiting.iter().any(|it| is_restart(it)))
            && !self.scheduler.holds_from(*first_event)
            && let Some(mut command) = self.waiting.pop_front()
        {
            if let Command::Patch(swap) = &mut *command {
                instance.swap_patch(swap, start);
            }
            let _ = self.returns.push(command);
        }
    }

    #[inline(never)]
    fn obey_commands(&mut self, instance: &mut Instance) {
        while !self.faded_out.is_full()
            && let Some(world) = instance.world().take_faded_out()
        {
            let _ = self.faded_out.push(world);
        }
        self.swap_patches(instance);
        while !self.returns.is_full()
            && let Ok(mut command) = self.commands.pop()
        {
            match &mut *command {
                Command::Patch(_) => {
                    self.waiting.push_back(command);
                    self.swap_patches(instance);
                    continue;
                }
                Command::Score(score) => instance.swap_score(score),
                Command::Array(job) => {
                    let world = instance.world();
                    world.guarded(world.host().node, || job.run(world));
                }
                Command::Read(reader) => {
                    let world = instance.world();
                    world.guarded(world.host().node, || reader.read(world));
                }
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
}

impl EventSource for Queues {
    #[inline]
    fn before_block(&mut self, instance: &mut Instance) {
        if self.has_work(instance.world()) {
            self.obey_commands(instance);
        }
    }

    #[inline(always)]
    fn deliver(&mut self, block: &mut OpenBlock<'_>) {
        if let Some(events) = &mut self.plugin_events {
            events.deliver_transport(block);
        }
        if let count @ 1.. = self.scheduler.deliver(block) {
            self.counters.events.fetch_add(count, Relaxed);
        }
        if let Some(events) = &mut self.plugin_events {
            events.deliver(block);
        }
    }
}
