//! Carries running state from one version of a patch to the next.
//!
//! Boxes are matched by their names, else by their text and their neighbours (`outline`). A field
//! that had the same value after both loads keeps its running value; one that the author changed
//! takes the new one. Where the sound of an edit ends up (`wake`), it is faded in.

mod affected;
mod diff;

pub use diff::Outline;

use affected::Wake;
use diff::Pair;
use rustc_hash::FxHashMap;
use santoor_runtime::{NodeId, World};

/// What one box takes over from its forerunner.
struct Heritage {
    from: NodeId,
    to: NodeId,
    /// For each field and each inlet's level, whether the author left it as it was.
    fields: Vec<bool>,
    levels: Vec<bool>,
}

/// A new version on its way to the engine, and then the old one on its way back.
pub struct Swap {
    world: Box<World>,
    heritages: Vec<Heritage>,
    /// The boxes that loaded with the same names in both versions, by the old one.
    namesakes: FxHashMap<NodeId, NodeId>,
    /// The places of the patch's own fields that both versions loaded alike.
    lasting: Vec<(usize, usize)>,
    wake: Wake,
}

fn agreement<T: PartialEq>(old: &[T], new: &[T]) -> Vec<bool> {
    old.iter().zip(new).map(|(old, new)| old == new).collect()
}

impl Swap {
    pub fn new(world: Box<World>, old: &Outline, new: &Outline) -> Self {
        let pairs = old.pair_with(new);
        let heritages = pairs.iter().map(|Pair { old, new, .. }| Heritage {
            from: old.node,
            to: new.node,
            fields: agreement(&old.fingerprints, &new.fingerprints),
            levels: agreement(&old.levels, &new.levels),
        });
        let namesakes = pairs.iter().filter(|pair| pair.old.names == pair.new.names);
        let lasting = old.lasting.iter().enumerate().filter_map(|(from, field)| {
            Some((from, new.lasting.iter().position(|other| other == field)?))
        });
        Self {
            heritages: heritages.collect(),
            namesakes: namesakes.map(|pair| (pair.old.node, pair.new.node)).collect(),
            lasting: lasting.collect(),
            wake: Wake::of(&world, [old, new], &pairs),
            world,
        }
    }

    /// Runs on the audio thread, between two blocks.
    pub fn apply(&mut self, playing: &mut Box<World>) {
        let (old, new) = (&**playing, &*self.world);
        new.succeed(old, || {
            self.heritages.iter().for_each(|heritage| heritage.pass_on(old, new));
            for &(from, to) in &self.lasting {
                let fields = old.lasting_fields().nth(from).zip(new.lasting_fields().nth(to));
                fields.inspect(|(old, new)| old.trade(*new));
            }
        });
        new.inherit_names(old, |node| self.namesakes.get(&node).copied());
        self.wake.mend(new);
        std::mem::swap(playing, &mut self.world);
    }
}

impl Heritage {
    fn pass_on(&self, old: &World, new: &World) {
        let (Some(from), Some(to)) = (old.node(self.from), new.node(self.to)) else { return };
        for ((old, new), &is_unchanged) in from.carried().zip(to.carried()).zip(&self.fields) {
            if is_unchanged { old.trade(new) } else { new.salvage(old) }
        }
        for (inlet, _) in self.levels.iter().enumerate().filter(|(_, is_unchanged)| **is_unchanged)
        {
            if let Some((from, to)) = from.level_index(inlet).zip(to.level_index(inlet)) {
                new.levels.set(to, old.levels.get(from));
            }
        }
    }
}
