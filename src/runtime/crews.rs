//! Runs a step that has crews. Its kernel takes the nodes that gain by sheets in this block, and the
//! rest run as in any other step.

use super::class::Object;
use super::signal::{Runner, Task};
use super::tagged::Roster;
use super::world::World;
use crate::dsp::chain::Operation;
use crate::dsp::crew::{Crew, Desk, Page};
use crate::dsp::sheet::CREW;
use fearless_simd::Simd;

pub type CrewRunner = Box<dyn Fn(&mut Task<'_>, &CrewTask<'_>) + Send>;

/// Compiles a kernel for each instruction set, and gives that for one. It must give a bit for each
/// node of the step that it has computed.
macro_rules! crew_runner {
    ($level:expr, |$simd:ident, $crews:ident| $body:expr) => {
        fearless_simd::dispatch!($level, $simd => Box::new(move |task: &mut Task<'_>, own: &CrewTask<'_>| {
            $simd.vectorize(
                #[inline(always)]
                || {
                    $crate::dsp::vector::align_stack();
                    let $crews = &mut own.crews($simd, task);
                    let done = $body;
                    own.finish($simd, task, done);
                },
            )
        }) as CrewRunner)
    };
}

pub(crate) use crew_runner;

/// What a step with crews has besides its [`Task`].
pub struct CrewTask<'a> {
    pub crews: &'a [Crew],
    /// Eight for each crew. Spare lanes repeat the first.
    pub roster: &'a Roster,
    pub pages: &'a [Page],
    /// Those of a chain.
    pub operations: &'a [Operation],
    pub one_by_one: &'a Runner,
}

impl CrewTask<'_> {
    /// None runs abreast while any node is switched off.
    #[inline(always)]
    pub fn crews<'a, S: Simd>(&'a self, simd: S, task: &'a mut Task) -> Crews<'a, S> {
        let all = if task.on == task.wiring.nodes() { self.crews } else { &[] };
        let desk = Desk { simd, pool: task.pool, pages: self.pages };
        Crews { world: task.world, rate: task.format.rate, desk, all, roster: self.roster }
    }

    #[inline(always)]
    pub fn finish<S: Simd>(&self, simd: S, task: &mut Task, done: u32) {
        task.on &= !done;
        if task.on != 0 {
            self.run_the_rest(simd, task);
        }
        let mut desk = Desk { simd, pool: task.pool, pages: self.pages };
        for crew in self.crews {
            desk.hand_on(crew, crew.among(done));
        }
    }

    #[inline(never)]
    fn run_the_rest<S: Simd>(&self, simd: S, task: &mut Task) {
        let mut desk = Desk { simd, pool: task.pool, pages: self.pages };
        simd.vectorize(
            #[inline(always)]
            || {
                for crew in self.crews {
                    if desk.is_handed_any(crew) {
                        desk.hand_back(crew, crew.among(task.on), self.operations);
                    }
                }
            },
        );
        (self.one_by_one)(task);
    }
}

/// The one or two crews of a step, in a block of the usual size.
pub struct Crews<'a, S> {
    pub world: &'a World,
    pub rate: f32,
    pub desk: Desk<'a, S>,
    pub all: &'a [Crew],
    roster: &'a Roster,
}

impl<'a, S> Crews<'a, S> {
    /// Each with its objects. Spare lanes repeat the first.
    #[inline(always)]
    pub fn each<T: Object>(
        &self,
    ) -> impl Iterator<Item = (&'a Crew, [&'a T; CREW])> + use<'a, T, S> {
        self.all.iter().zip(self.roster.members(self.world).in_groups())
    }
}
