//! The process calls, and arrays.

use super::current::{status, with_instance, with_instance_then_hooks};
use crate::{items, items_mut, text};
use santoor_dsp::BLOCK;
use santoor_engine::{HostBuffers, Output};
use santoor_messages::resize_array;
use santoor_patch::atom::Symbol;
use santoor_runtime::prelude::NodeContext;
use santoor_runtime::shared::table::Table;
use std::ffi::{c_char, c_int, c_long};

const NO_ARRAY: c_int = -1;
const OUT_OF_RANGE: c_int = -2;

trait Sample: Copy {
    fn to_float(self) -> f32;
    fn of_float(value: f32) -> Self;
}

macro_rules! samples {
    ($($type:ty: $full_scale:expr),+) => {$(
        impl Sample for $type {
            fn to_float(self) -> f32 {
                self as f32 * (1.0 / $full_scale)
            }

            fn of_float(value: f32) -> Self {
                (value * $full_scale) as Self
            }
        }
    )+};
}

samples!(f32: 1.0, f64: 1.0, i16: 32767.0);

#[unsafe(no_mangle)]
pub extern "C" fn libpd_blocksize() -> c_int {
    BLOCK as c_int
}

#[unsafe(no_mangle)]
pub extern "C" fn libpd_init_audio(inputs: c_int, outputs: c_int, rate: c_int) -> c_int {
    status(with_instance(|it| {
        let (input_channels, output_channels) = (inputs.try_into().ok()?, outputs.try_into().ok()?);
        let sample_rate = rate.try_into().ok()?;
        let settings = it.settings.clone().with(|it| {
            it.sample_rate = sample_rate;
            it.input_channels = input_channels;
            it.output_channels = output_channels;
        });
        settings
            .clone()
            .with(|it| it.output_channels = output_channels.max(1))
            .check_ranges()
            .ok()?;
        it.settings = settings;
        it.world().map(|world| world.set_audio(sample_rate, input_channels, output_channels))
    }))
}

/// One block of the host's input and output. They may be the same memory, so each is borrowed only
/// for as long as it is read or written.
struct HostBlock<T, const INTERLEAVED: bool> {
    input: *const T,
    inputs: usize,
    output: *mut T,
}

impl<T: Sample, const INTERLEAVED: bool> HostBlock<T, INTERLEAVED> {
    /// `None` if a pointer that is needed is null.
    ///
    /// # Safety
    /// Each must be null, or hold a block for its channels while this lives. The instance that gets
    /// it must have that many channels.
    unsafe fn new(input: *const T, inputs: usize, output: *mut T, outputs: usize) -> Option<Self> {
        // SAFETY: the caller vouches for it, and the first borrow ends before the second.
        let is_usable = unsafe {
            items(input, inputs * BLOCK).is_some() && items_mut(output, outputs * BLOCK).is_some()
        };
        is_usable.then_some(Self { input, inputs, output })
    }

    fn index(channels: usize, channel: usize, frame: usize) -> usize {
        if INTERLEAVED { frame * channels + channel } else { channel * BLOCK + frame }
    }
}

impl<T: Sample, const INTERLEAVED: bool> HostBuffers for HostBlock<T, INTERLEAVED> {
    fn frames(&self) -> usize {
        BLOCK
    }

    fn read(&self, channel: usize, first: usize, samples: &mut [f32]) {
        // SAFETY: the caller of `new` vouches for it.
        let Some(input) = (unsafe { items(self.input, self.inputs * BLOCK) }) else { return };
        for (frame, sample) in (first..).zip(samples) {
            *sample = input[Self::index(self.inputs, channel, frame)].to_float();
        }
    }

    fn write(&mut self, first: usize, output: Output<'_>) {
        let channels = output.channels;
        // SAFETY: the caller of `new` vouches for it.
        let Some(samples) = (unsafe { items_mut(self.output, channels.len() * BLOCK) }) else {
            return;
        };
        for (index, channel) in channels.iter().enumerate() {
            for (frame, sample) in (first..).zip(&channel.block()[output.part.clone()]) {
                samples[Self::index(channels.len(), index, frame)] = T::of_float(*sample);
            }
        }
    }
}

/// # Safety
/// Each must be null, or hold `ticks` blocks for its channels. They may be the same.
unsafe fn process<T: Sample, const INTERLEAVED: bool>(
    ticks: c_int,
    input: *const T,
    output: *mut T,
) -> c_int {
    let tick = |tick: usize| {
        with_instance_then_hooks(|it| {
            let instance = it.instance()?;
            let [inputs, outputs] = instance.channels();
            let (input, output) = (
                input.wrapping_add(tick * inputs * BLOCK),
                output.wrapping_add(tick * outputs * BLOCK),
            );
            // SAFETY: the caller vouches for them.
            let mut block =
                unsafe { HostBlock::<T, INTERLEAVED>::new(input, inputs, output, outputs) }?;
            instance.process(&mut block, &mut ());
            let now = instance.world().sound_time();
            it.header.inspect(|header| header.set_time(now.0));
            Some(())
        })
    };
    status((0..ticks.max(0) as usize).try_for_each(tick))
}

/// # Safety
/// `name` must be null or a C string.
unsafe fn with_array(
    name: *const c_char,
    work: impl FnOnce(&NodeContext, &Table) -> Option<c_int>,
) -> c_int {
    let outcome = with_instance_then_hooks(|it| {
        let instance = &*it.instance()?;
        let world = instance.world();
        // SAFETY: the caller vouches for it.
        let (node, table) = world.host().find::<Table>(Symbol::of(unsafe { text(name) }?))?;
        let mut outcome = None;
        instance.call(node, || outcome = work(&NodeContext { world, node }, table));
        Some(outcome.unwrap_or(OUT_OF_RANGE))
    });
    outcome.unwrap_or(NO_ARRAY)
}

fn part(samples: &mut [f32], offset: c_int, count: c_int) -> Option<&mut [f32]> {
    samples.get_mut(usize::try_from(offset).ok()?..)?.get_mut(..usize::try_from(count).ok()?)
}

macro_rules! calls_for {
    ($type:ty: $interleaved:ident, $raw:ident $(, $read:ident, $write:ident)?) => {
        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $interleaved(ticks: c_int, input: *const $type, output: *mut $type) -> c_int {
            // SAFETY: it asks the same of its caller.
            unsafe { process::<_, true>(ticks, input, output) }
        }

        #[unsafe(no_mangle)]
        pub unsafe extern "C" fn $raw(input: *const $type, output: *mut $type) -> c_int {
            // SAFETY: it asks the same of its caller.
            unsafe { process::<_, false>(1, input, output) }
        }

        $(
            #[unsafe(no_mangle)]
            pub unsafe extern "C" fn $read(to: *mut $type, name: *const c_char, offset: c_int, count: c_int) -> c_int {
                // SAFETY: each is null, or a C string and room for that many values.
                unsafe {
                    with_array(name, |cx, table| {
                        let samples = &mut table.samples.edit_range(cx, offset.try_into().ok()?, count.try_into().ok()?);
                        let from = part(samples, offset, count)?;
                        items_mut(to, from.len())?.iter_mut().zip(from).for_each(|(to, from)| *to = Sample::of_float(*from));
                        Some(0)
                    })
                }
            }

            #[unsafe(no_mangle)]
            pub unsafe extern "C" fn $write(name: *const c_char, offset: c_int, from: *const $type, count: c_int) -> c_int {
                // SAFETY: each is null, or a C string and that many values.
                unsafe {
                    with_array(name, |cx, table| {
                        let samples = &mut table.samples.edit_range(cx, offset.try_into().ok()?, count.try_into().ok()?);
                        let to = part(samples, offset, count)?;
                        items(from, to.len())?.iter().zip(to).for_each(|(from, to)| *to = from.to_float());
                        Some(0)
                    })
                }
            }
        )?
    };
}

calls_for!(f32: libpd_process_float, libpd_process_raw, libpd_read_array, libpd_write_array);
calls_for!(f64: libpd_process_double, libpd_process_raw_double, libpd_read_array_double, libpd_write_array_double);
calls_for!(i16: libpd_process_short, libpd_process_raw_short);

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_arraysize(name: *const c_char) -> c_int {
    // SAFETY: it is null or a C string.
    unsafe { with_array(name, |cx, table| table.samples.length(cx).try_into().ok()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_resize_array(name: *const c_char, size: c_long) -> c_int {
    // SAFETY: it is null or a C string.
    unsafe {
        with_array(name, |cx, table| resize_array(cx, table, size.max(1) as usize).then_some(0))
    }
}
