//! The box that every patch has for `/santoor/panic`, which ends all notes and empties tails.

use crate::midi::MidiPorts;
use santoor_dsp::BLOCK;
use santoor_dsp::declick::{FadeSpec, MIN_LOOKBACK, lookback_for};
use santoor_runtime::prelude::*;
use santoor_runtime::report::host_protocol::PANIC;
use santoor_runtime::{Node, World};

pub const CLASSES: &[&Class] = &[Panic::CLASS];

const OUTPUT_FADE_SECONDS: f32 = 0.02;
/// Short, since it also softens the next pluck of a string.
const DELAY_FADE_SECONDS: f32 = 0.004;
/// What starting a fade counts as in the work budget.
const FADE_WORK: usize = 256;
const CLEAR: &str = "clear";

struct Panic {
    /// The time of the panic that is under way. The end of a note may ask for another.
    busy_at: Cell<Option<Time>>,
}

class! {
    /// The receiver named `/santoor/panic`.
    Panic as "#panic" {
        new();
        inlets {
            /// The request.
            request: Hidden {
                /// Ends all notes and empties tails.
                anything(message: Message) => panic,
            }
        }
    }
}

impl Panic {
    fn new(cx: &mut BuildContext) -> Self {
        // The patch's own receivers start the releases that are then cut short.
        cx.listen_last(cx.intern(PANIC), 0);
        Self { busy_at: Cell::new(None) }
    }

    fn panic(&self, cx: &mut MessageContext, _: Message) {
        let (world, now) = (cx.world, Some(cx.now()));
        if world.is_replaying() || self.busy_at.replace(now) == now {
            return;
        }
        let ports = world.builtin_nodes().find_map(Node::get::<MidiPorts>);
        ports.inspect(|ports| ports.release_keys(cx));
        for node in world.nodes().filter(|node| !node.is_signal()) {
            node.object().inspect(|object| object.end_notes(&mut cx.on_behalf_of(node)));
            world.checkpoint(1);
        }
        ports.inspect(|ports| ports.silence_outputs(cx));
        empty_tails(cx);
        self.busy_at.set(None);
        // Counted last, so that only a loop of panics is cut off, and never between two boxes.
        _ = cx.spend(world.nodes().count() + FADE_WORK * world.settings.output_channels);
    }
}

/// Sound that was computed halfway through would flow from a full delay line into an emptied one, so none is.
fn empty_tails(cx: &mut MessageContext) {
    let (world, began) = (cx.world, cx.sound_time());
    declick_outputs(world, lookback_for(world.settings.output_channels));
    world.silence_outgoing();
    world.with_plan_paused(|| {
        for node in world.nodes().filter(|node| node.is_signal()) {
            silence(&mut cx.on_behalf_of(node));
        }
    });
    world.wake_counters.count_all();
    // What sounds on has had a gap. A longer look back would bring back the sound from before it.
    if cx.sound_time() > began {
        declick_outputs(world, BLOCK);
    }
}

fn silence(cx: &mut MessageContext) {
    let (world, node) = (cx.world, cx.node);
    node.object().inspect(|object| object.end_notes(cx));
    let methods = node.shape().inlets.first().map_or(&[][..], |(_, port)| port.methods);
    if methods.iter().any(|method| method.selector == CLEAR) {
        cx.receive(0, Message::Other(Symbol::of(CLEAR), &[]));
    }
    let frames = (DELAY_FADE_SECONDS * world.rate()) as usize;
    for field in node.migrated_fields() {
        field.silence();
        // Its past is silence by now, so this fades its input in, and adds no sound of its own.
        if field.keeps_sound() {
            field.begin_declick(FadeSpec { frames, lookback: MIN_LOOKBACK });
            world.checkpoint(FADE_WORK);
        }
    }
    world.checkpoint(1);
}

fn declick_outputs(world: &World, lookback: usize) {
    let channels = world.settings.output_channels;
    let frames = (OUTPUT_FADE_SECONDS * world.rate()) as usize;
    (0..channels).for_each(|channel| world.io.declick(channel, FadeSpec { frames, lookback }));
}
