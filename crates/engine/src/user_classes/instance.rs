//! The only place where a user's code is called. Its panics end here.

use super::queue::MessageQueue;
use santoor_patch::Severity;
use santoor_runtime::prelude::{NodeContext, PortKind, Time};
use santoor_runtime::signal::Format;
use santoor_runtime::user::arguments::{Arguments, Word};
use santoor_runtime::user::class::Factory;
use santoor_runtime::user::context::{self, Context, Effects};
use santoor_runtime::user::object::Object;
use std::fmt::Display;
use std::panic::{AssertUnwindSafe, catch_unwind};

pub struct Instance {
    /// `None` only while it is dropped.
    object: Option<Box<dyn Object>>,
    /// It may be half changed, so it is called no more. To drop it would free on the audio thread.
    pub has_panicked: bool,
    /// What it was last prepared for.
    pub format: Option<Format>,
    /// When it wants its `tick`. The box's clock may go off earlier, for other reasons.
    pub due: Option<Time>,
}

/// The error is the text of a panic.
fn guarded<R>(call: impl FnOnce() -> R) -> Result<R, String> {
    catch_unwind(AssertUnwindSafe(call)).map_err(|panic| {
        let text = panic.downcast_ref::<String>().map(String::as_str);
        text.or(panic.downcast_ref().copied()).unwrap_or("no message").into()
    })
}

impl Instance {
    pub fn new(cx: &NodeContext, make: &Factory, arguments: Arguments) -> Result<Self, String> {
        let made = cx.world.offload(|| guarded(|| make(arguments)));
        let object = made.map_err(|text| format!("the code that makes it panicked: {text}"))??;
        Ok(Self { object: Some(object), has_panicked: false, format: None, due: None })
    }

    /// Live, sound may be computed meanwhile.
    pub fn prepare(&mut self, cx: &NodeContext, format: Format) {
        self.format = Some(format);
        if let Some(object) = self.object.as_mut().filter(|_| !self.has_panicked) {
            let outcome =
                cx.world.offload(|| guarded(|| object.prepare(format.rate, format.frames)));
            outcome.unwrap_or_else(|text| self.fail(cx, &text));
        }
    }

    /// What the method sends is added to `queue`, and its clock counts from `now`.
    pub fn call(
        &mut self,
        cx: &NodeContext,
        now: Time,
        queue: &mut MessageQueue,
        method: impl FnOnce(&mut dyn Object, &mut Context),
    ) {
        let Some(object) = self.object.as_deref_mut().filter(|_| !self.has_panicked) else {
            return;
        };
        let (end, due) = (queue.end(), self.due);
        let mut effects = Call { cx: *cx, now, queue, due: &mut self.due };
        if let Err(text) = guarded(|| method(object, &mut context::lend(&mut effects))) {
            queue.truncate(end);
            self.fail(cx, &text);
        } else if self.due != due {
            self.set_clock(cx);
        }
    }

    /// Has the box's clock go off no later than the object wants.
    pub fn set_clock(&self, cx: &NodeContext) {
        if let Some(due) = self.due.filter(|&due| cx.clock().is_none_or(|set| set.time > due)) {
            cx.set_clock(cx.due_at(due));
        }
    }

    fn fail(&mut self, cx: &NodeContext, text: &str) {
        (self.has_panicked, self.due) = (true, None);
        // It comes only once, so the limit on a box's errors must not hide it.
        cx.world.report(
            Severity::Error,
            cx.node.origin,
            format_args!("its code panicked, and it is silent until the next reload: {text}"),
        );
    }
}

impl Drop for Instance {
    fn drop(&mut self) {
        // There is no patch to report to, but the panic hook has spoken.
        _ = guarded(|| drop(self.object.take()));
    }
}

struct Call<'a> {
    cx: NodeContext<'a>,
    now: Time,
    queue: &'a mut MessageQueue,
    due: &'a mut Option<Time>,
}

impl Effects for Call<'_> {
    fn send(&mut self, outlet: usize, words: &mut dyn Iterator<Item = Word<'_>>) {
        if !matches!(self.cx.node.shape().outlets.get(outlet), Some((PortKind::Control, _))) {
            self.cx.error(format_args!(
                "it sends by outlet {outlet}, which is no outlet for messages"
            ));
        } else if !self.queue.push(outlet, words) {
            self.cx.error("it sends too much at once, so a message is dropped");
        }
    }

    fn set_clock(&mut self, delay_ms: Option<f64>) {
        // `max` also turns NaN into 0.
        *self.due = delay_ms.map(|ms| self.now.plus_ms(ms.max(0.0)));
    }

    fn error(&mut self, message: &dyn Display) {
        self.cx.error(message);
    }
}
