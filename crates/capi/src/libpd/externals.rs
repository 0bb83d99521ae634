//! Answers a host that calls Pd's own functions, as its compiled-in externals do when they are set up.

use super::current::{POSTED, THREAD, ThreadState, edit_instance, with_instance_then_hooks};
use super::instance::PdInstance;
use santoor_externals::Host;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;

/// Until the host uses Pd's symbols, nothing keeps their `s_thing` current.
static USES_SYMBOLS: AtomicBool = AtomicBool::new(false);

pub struct Libpd;

/// Call it where receivers or bindings may have changed.
pub fn update_symbols(instance: &mut PdInstance) {
    if USES_SYMBOLS.load(Relaxed) {
        enter(instance, &mut || {});
    }
}

fn enter(instance: &mut PdInstance, work: &mut dyn FnMut()) -> Option<()> {
    let instance = &*instance.instance()?;
    let cx = instance.world().host();
    instance.call(cx.node, || santoor_externals::enter(&cx, work));
    Some(())
}

impl Host for Libpd {
    fn update_names(&self) {
        USES_SYMBOLS.store(true, Relaxed);
        if THREAD.get() == ThreadState::BetweenCalls {
            edit_instance(update_symbols);
        }
    }

    fn enter(&self, work: &mut dyn FnMut()) {
        if THREAD.get() == ThreadState::BetweenCalls {
            with_instance_then_hooks(|it| enter(it, work));
        }
    }

    fn load_library(&self, name: &str) -> bool {
        THREAD.get() != ThreadState::InCall
            && with_instance_then_hooks(|it| it.load_library(name)).is_some()
    }

    fn print(&self, line: &str, is_locked: bool) -> bool {
        match THREAD.get() {
            ThreadState::InCall => POSTED.with(|lines| lines.borrow_mut().push(line.into())),
            ThreadState::BetweenCalls if !is_locked => {
                with_instance_then_hooks(|it| it.post(line));
            }
            _ => return false,
        }
        true
    }
}
