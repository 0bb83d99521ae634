//! Clocks. An object may have any number, and its box's one clock stands for the earliest.

use crate::frame::{self, Frame, Phase};
use crate::instance::{Clock, Instance};
use crate::lock;
use crate::mailbox::{self, ClockChange, Request};
use santoor_runtime::prelude::{Due, NodeContext, Time};
use std::cell::{Cell, RefCell};
use std::ffi::{c_int, c_void};
use std::mem::ManuallyDrop;
use std::sync::Arc;

pub extern "C" fn clock_new(
    data: *mut c_void,
    function: Option<unsafe extern "C" fn(*mut c_void)>,
) -> *const Clock {
    let (unit, owner) = (Cell::new(Time::UNITS_PER_MS), RefCell::new(frame::owner()));
    Arc::into_raw(Arc::new(Clock { data, function: Cell::new(function), unit, owner }))
}

pub unsafe extern "C" fn clock_free(clock: *const Clock) {
    if !clock.is_null() {
        let _guard = lock::hold();
        clock_unset(clock);
        Arc::from_raw(clock).function.set(None);
    }
}

pub unsafe extern "C" fn clock_delay(clock: *const Clock, delay: f64) {
    request(clock, ClockChange::Delay(delay));
}

pub unsafe extern "C" fn clock_set(clock: *const Clock, time: f64) {
    request(clock, ClockChange::Set(time));
}

pub unsafe extern "C" fn clock_unset(clock: *const Clock) {
    request(clock, ClockChange::Unset);
}

/// What is left of a wait counts in the new unit.
pub unsafe extern "C" fn clock_setunit(clock: *const Clock, unit: f64, is_in_samples: c_int) {
    let unit = if unit > 0.0 { unit } else { 1.0 };
    let unit = if is_in_samples != 0 { -unit } else { unit * Time::UNITS_PER_MS };
    let _guard = lock::hold();
    let earlier = (*clock).unit.replace(unit);
    let left = frame::with(|frame| {
        let owner = (*clock).owner.borrow();
        let pending = owner.living()?.clocks.borrow();
        let (due, _) = pending.iter().find(|(_, it)| Arc::as_ptr(it) == clock)?;
        Some((due.time.0 - frame.cx.now().0) / length(&frame.cx, earlier))
    });
    left.flatten().filter(|_| earlier != unit).inspect(|left| clock_delay(clock, *left));
}

fn length(cx: &NodeContext, unit: f64) -> f64 {
    if unit > 0.0 { unit } else { -unit * (Time::UNITS_PER_SECOND / f64::from(cx.world.rate())) }
}

unsafe fn request(clock: *const Clock, change: ClockChange) {
    let clock = ManuallyDrop::new(Arc::from_raw(clock));
    if frame::with(|frame| apply(frame, &clock, change)) == Some(true) {
        return;
    }
    if matches!(change, ClockChange::Unset) && lock::is_held() {
        clock.owner.borrow().0.iter().for_each(|owner| remove(owner, &clock));
    } else {
        mailbox::post(Request::Clock(Arc::clone(&clock), change));
    }
}

fn remove(owner: &Instance, clock: &Arc<Clock>) {
    owner.clocks.borrow_mut().retain(|(_, it)| !Arc::ptr_eq(it, clock));
}

/// False if the clock belongs to another patch.
pub fn apply(frame: &Frame, clock: &Arc<Clock>, change: ClockChange) -> bool {
    let mut owner = clock.owner.borrow_mut();
    if owner.living().is_none() {
        owner.0 = Some(frame.instance.clone());
    }
    let Some(Frame { cx, instance: owner, .. }) =
        owner.living().and_then(|it| frame.on_behalf_of(it))
    else {
        return false;
    };
    remove(owner, clock);
    let time = match change {
        ClockChange::Delay(delay) => Some(cx.now().0 + length(&cx, clock.unit.get()) * delay),
        ClockChange::Set(time) => Some(time + owner.time_origin.get()),
        ClockChange::Unset => None,
    };
    if let Some(time) = time.filter(|_| clock.function.get().is_some()) {
        let (due, mut pending) = (due_at(&cx, frame.phase, Time(time)), owner.clocks.borrow_mut());
        let place = pending.partition_point(|(other, _)| *other > due);
        pending.insert(place, (due, clock.clone()));
    }
    set_box_clock(&cx, owner);
    true
}

/// Routines run in batches, but the clocks that they set at once must go off in Pd's order of the boxes.
fn due_at(cx: &NodeContext, phase: Phase, time: Time) -> Due {
    let by_rank = (phase == Phase::Perform && time <= cx.now()).then(|| {
        cx.stop_clock();
        cx.defer_tick();
        cx.clock()
    });
    by_rank.flatten().unwrap_or_else(|| cx.due_at(time))
}

pub fn set_box_clock(cx: &NodeContext, instance: &Instance) {
    match instance.clocks.borrow().last() {
        Some((due, _)) => cx.set_clock(*due),
        None => cx.stop_clock(),
    }
}

/// Runs the earliest clock of the frame's box, if that is due.
pub fn tick(frame: &Frame) {
    frame.enter(|| {
        let now = frame.cx.now();
        let next = frame.instance.clocks.borrow_mut().pop_if(|(due, _)| due.time <= now);
        set_box_clock(&frame.cx, frame.instance);
        if let Some((function, data)) = next.and_then(|(_, it)| Some((it.function.get()?, it.data)))
        {
            // SAFETY: the clock has not been freed, so its object is still there.
            unsafe { function(data) }
        }
    });
}

/// An object that a reload has added counts from then, so that the times which it stored while loading stay right.
pub extern "C" fn clock_getlogicaltime() -> f64 {
    frame::with(|frame| frame.cx.now().0 - frame.instance.time_origin.get()).unwrap_or(0.0)
}

pub extern "C" fn clock_gettimesince(earlier: f64) -> f64 {
    (clock_getlogicaltime() - earlier) / Time::UNITS_PER_MS
}

pub extern "C" fn clock_gettimesincewithunits(
    earlier: f64,
    unit: f64,
    is_in_samples: c_int,
) -> f64 {
    let unit = if is_in_samples != 0 { -unit } else { unit * Time::UNITS_PER_MS };
    (clock_getlogicaltime() - earlier) / frame::with(|frame| length(&frame.cx, unit)).unwrap_or(1.0)
}

pub extern "C" fn clock_getsystimeafter(ms: f64) -> f64 {
    clock_getlogicaltime() + Time::UNITS_PER_MS * ms
}
