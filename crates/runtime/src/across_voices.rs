//! What a kernel is handed for a step that has crews. It takes the nodes that gain by sheets in this
//! block, and the rest run as in any other step.

use crate::class::Object;
pub use crate::downcast::Group;
use crate::downcast::Roster;
use crate::node::Response;
use crate::world::World;
use santoor_dsp::across_voices::interleaved::CREW;
use santoor_exec::voice_group::{Crew, Desk};

/// It gives a bit for each node of the step that it has computed.
pub type CrewRunner = Box<dyn Fn(&mut Desk<'_>, &Crews<'_>) -> u32 + Send>;

/// Compiles a kernel for each instruction set, and gives that for one.
#[macro_export]
macro_rules! crew_runner {
    ($level:expr, |$simd:ident, $desk:ident, $crews:ident| $body:expr) => {
        fearless_simd::dispatch!($level, $simd => Box::new(move |$desk: &mut Desk<'_>, $crews: &Crews<'_>| {
            $simd.vectorize(
                #[inline(always)]
                || {
                    santoor_dsp::vector::align_stack();
                    $body
                },
            )
        }) as CrewRunner)
    };
}

pub use crew_runner;

/// The one or two crews of a step, in a block of the usual size.
pub struct Crews<'a> {
    pub world: &'a World,
    pub rate: f32,
    pub all: &'a [Crew],
    /// Eight for each crew.
    pub roster: &'a Roster,
    /// A bit for each node of the step that does not sleep.
    pub awake: u32,
    /// The sharpest that any of their signals meets.
    pub meets: Response,
}

impl<'a> Crews<'a> {
    /// Each with its objects. Spare lanes repeat the first.
    #[inline(always)]
    pub fn each<T: Object>(
        &self,
    ) -> impl Iterator<Item = (&'a Crew, Group<'a, T, CREW>)> + use<'a, T> {
        self.all.iter().zip(self.roster.members(self.world).in_groups())
    }
}
