//! The IDs by which a game names the sounds that it has started.

use santoor_patch::atom::number::MAX_WHOLE;
use santoor_runtime::prelude::*;

/// A symbol, or a whole number with all of its digits.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Handle {
    Number(i64),
    Name(Symbol),
}

impl Handle {
    /// Reports an atom that is neither.
    #[inline]
    pub fn of(cx: &NodeContext, atom: Atom) -> Option<Self> {
        match atom {
            Atom::Symbol(name) => Some(Self::Name(name)),
            Atom::Float(number) if number.abs() < MAX_WHOLE && number as i64 as f64 == number => {
                Some(Self::Number(number as i64))
            }
            _ => {
                cx.error("an ID is a symbol, or a whole number of up to 53 bits");
                None
            }
        }
    }
}

impl From<Handle> for Atom {
    fn from(handle: Handle) -> Self {
        match handle {
            Handle::Number(number) => Self::Float(number as f64),
            Handle::Name(name) => name.into(),
        }
    }
}

impl State for Handle {
    fn digest(&self, hasher: &mut rustc_hash::FxHasher) {
        std::hash::Hash::hash(self, hasher);
    }

    fn visit_symbols(&self, visit: &mut dyn FnMut(Symbol)) {
        if let Self::Name(name) = self {
            visit(*name);
        }
    }
}

/// Why a sound with a handle is over.
#[derive(Clone, Copy, PartialEq)]
pub enum Ending {
    Finished,
    Released,
    Stolen,
}

impl Ending {
    /// Sends `ended ID WHY`.
    pub fn report(self, cx: &mut MessageContext, outlet: usize, handle: Handle) {
        let why = match self {
            Self::Finished => "finished",
            Self::Released => "released",
            Self::Stolen => "stolen",
        };
        let words = [handle.into(), cx.intern(why).into()];
        cx.send(outlet, Message::Other(cx.intern("ended"), &words));
    }
}
