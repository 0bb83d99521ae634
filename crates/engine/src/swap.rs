//! Puts a new version, or another patch, in the place of the one that is playing.

use crate::reload::Reload;
use crate::signal_wires::SignalWire;
use rustc_hash::FxHasher;
use santoor_dsp::BLOCK;
use santoor_dsp::declick::MAX_FRAMES;
use santoor_messages::release_sockets;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::{Fade, ReloadOn, Succession, Time, World};
use santoor_signals::WireFade;
use std::hash::{Hash, Hasher};

/// A reload that fades for longer plays both versions meanwhile.
const MAX_DECLICK_MS: f64 = 40.0;
const MIN_LOAD_MS: f64 = 5.0;
const RESTART_MS: f64 = 20.0;
/// After a change of patch, the old one's echoes fade over this time.
const TAIL_MS: f64 = 12_000.0;
/// A beat that is this near the next block counts as in this one, so that no rounding lets the old version have it.
const MARGIN_MS: f64 = 0.5;

pub enum Change {
    Reload(Box<Reload>),
    /// With the time of its crossfade, and the wires of the playing patch that get a fade each.
    Load(f64, Vec<SignalWire>),
    Restart,
}

/// A new version on its way to the engine, and then the old one on its way back, unless that is still fading out.
pub struct Swap {
    world: Option<Box<World>>,
    pub change: Change,
    /// The playing version's, after its loadbang.
    loaded_structure: u64,
    /// Whether messages had changed that since.
    pub has_lost_boxes: bool,
    /// When it took place.
    pub frame: u64,
}

impl Swap {
    pub fn new(world: Box<World>, change: Change, loaded_structure: u64) -> Self {
        world.make_room_to_inherit();
        Self { world: Some(world), change, loaded_structure, has_lost_boxes: false, frame: 0 }
    }

    /// When it takes effect, if that is in the block that comes next.
    pub fn start_in(playing: &World, is_urgent: bool) -> Option<Time> {
        let (now, transport) = (playing.now(), playing.main_transport());
        let position = match playing.settings.reload_on {
            ReloadOn::Beat if !is_urgent => Some(transport.next_beat(now, 1.0)),
            ReloadOn::Bar if !is_urgent => Some(transport.next_bar(now, 1.0)),
            _ => None,
        };
        let start =
            position.and_then(|it| transport.time_of(it)).filter(|it| *it > now).unwrap_or(now);
        let block_ms = 1000.0 * BLOCK as f64 / f64::from(playing.rate());
        (start.ms_since(now) < block_ms + MARGIN_MS && playing.has_room_for_outgoing())
            .then_some(start)
    }

    /// Runs on the audio thread, between two blocks.
    pub fn apply(&mut self, playing: &mut Box<World>, start: Time) {
        let Some(mut world) = self.world.take() else { return };
        self.has_lost_boxes = structure_of(playing) != self.loaded_structure;
        let is_everywhere = self.has_lost_boxes && playing.was_replanned();
        match &mut self.change {
            Change::Reload(reload) => {
                let ms = f64::from(playing.settings.reload_fade_ms);
                let plays_on = ms
                    > MAX_DECLICK_MS
                        .min(1000.0 * MAX_FRAMES as f64 / f64::from(playing.rate()))
                        .max(20.0);
                reload.migrate(playing, &mut world, start, plays_on);
                let old = exchange(playing, world);
                if plays_on {
                    let fade = Fade::out(playing.sound_time(), ms);
                    old.reprepare();
                    playing.begin_crossfade(fade.reversed(), old, fade, true);
                } else {
                    self.world = Some(old);
                    reload.declick(playing, is_everywhere);
                }
                if reload.replay(playing) && !plays_on && !is_everywhere {
                    reload.declick(playing, false);
                }
            }
            Change::Load(ms, dry_wires) => {
                // The sound of boxes that messages made would go on as long as the tails.
                let dry_wires = if is_everywhere { &[][..] } else { dry_wires };
                load(playing, world, start, ms.max(MIN_LOAD_MS), dry_wires);
            }
            Change::Restart => {
                succeed(playing, &mut world, Succession::Restart, start);
                let old = exchange(playing, world);
                let fade = Fade::out(playing.sound_time(), RESTART_MS);
                playing.silence_outgoing_over(RESTART_MS);
                playing.begin_crossfade(fade.reversed(), old, fade, false);
            }
        }
    }
}

/// Stands for its boxes and wires, which messages may change.
pub fn structure_of(world: &World) -> u64 {
    let mut hasher = FxHasher::default();
    let canvases =
        world.nodes().filter(|node| !node.is_deleted.get()).flat_map(|node| node.canvases(world));
    for canvas in canvases.chain([world.root()]) {
        canvas.nodes(world).for_each(|node| node.origin.label.hash(&mut hasher));
        canvas.connections.borrow().hash(&mut hasher);
    }
    hasher.finish()
}

fn exchange(playing: &mut Box<World>, world: Box<World>) -> Box<World> {
    let old = std::mem::replace(playing, world);
    // Sound may be computed before the messages of this block end.
    if playing.is_suspendable() {
        playing.settle_plan();
    }
    old
}

/// For a patch that takes no state from `old`. Its time 0 becomes `start`, which may have passed.
fn succeed(old: &World, new: &mut World, succession: Succession, start: Time) {
    let cause = old.host().node;
    old.guarded(cause, || release_sockets(old));
    old.guarded(cause, || new.shift_times_to(old, start));
    if start < old.now() {
        old.guarded(cause, || new.catch_up_with(old, start));
    }
    // Its messages have no effect outside from here on, so notes on other instruments must end now.
    for (node, object) in old.nodes().filter_map(|node| Some((node, node.object()?))) {
        if object.class().names[0] == "noteout" {
            old.guarded(node, || object.retire(&NodeContext { world: old, node }));
        }
    }
    new.guarded(new.host().node, || new.take_over_from(old, succession, start));
}

fn load(
    playing: &mut Box<World>,
    mut world: Box<World>,
    start: Time,
    ms: f64,
    dry_wires: &[SignalWire],
) {
    let old = &**playing;
    old.guarded(old.host().node, || {
        for &SignalWire { from, outlet, to, inlet } in dry_wires {
            let insert = old.node(from).and_then(|node| old.add_hidden_box("#fade", node.canvas));
            insert.inspect(|insert| old.insert_in_wire((from, outlet, to, inlet), insert.id));
            old.checkpoint(1);
        }
    });
    old.settle_plan();
    // The new patch begins as of a beat, so that its metronomes fall on the beats too.
    let transport = old.main_transport();
    let last_beat = transport.time_of((transport.position(start) + transport.slack()).floor());
    succeed(old, &mut world, Succession::Load, last_beat.filter(|it| *it < start).unwrap_or(start));

    let old = exchange(playing, world);
    let begins = if start > playing.sound_time() { start } else { playing.sound_time() };
    let fade = Fade { is_equal_power: true, ..Fade::out(begins, ms) };
    old.nodes().filter_map(|node| node.get::<WireFade>()).for_each(|it| it.0.set(Some(fade)));
    let whole = if dry_wires.is_empty() { fade } else { Fade::out(fade.end(), TAIL_MS) };
    playing.begin_crossfade(fade.reversed(), old, whole, false);
}
