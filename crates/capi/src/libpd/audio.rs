//! The process calls, and arrays.

use super::{act, quietly, status};
use crate::{items, items_mut, text};
use santoor_dsp::BLOCK;
use santoor_messages::resize_array;
use santoor_patch::atom::Symbol;
use santoor_runtime::prelude::Site;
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
    status(quietly(|it| {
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

/// # Safety
/// Each must be null, or hold `ticks` blocks for its channels. They may be the same.
unsafe fn process<T: Sample, const INTERLEAVED: bool>(
    ticks: c_int,
    input: *const T,
    output: *mut T,
) -> c_int {
    let place = |channels: usize, channel: usize, frame: usize| {
        if INTERLEAVED { frame * channels + channel } else { channel * BLOCK + frame }
    };
    let tick = |tick: usize| {
        act(|it| {
            let world = it.world()?;
            let (inputs, outputs) = (world.settings.input_channels, world.settings.output_channels);
            // SAFETY: the caller vouches for it, and this borrow ends before that of the output.
            let heard =
                unsafe { items(input.wrapping_add(tick * inputs * BLOCK), inputs * BLOCK) }?;
            for (channel, block) in world.input.get_mut().iter_mut().enumerate() {
                *block =
                    std::array::from_fn(|frame| heard[place(inputs, channel, frame)].to_float());
            }
            // SAFETY: the caller vouches for it.
            let played =
                unsafe { items_mut(output.wrapping_add(tick * outputs * BLOCK), outputs * BLOCK) }?;
            world.begin_block();
            world.finish_block();
            for (channel, made) in world.output.get_mut().iter().enumerate() {
                for (frame, sample) in made.block().iter().enumerate() {
                    played[place(outputs, channel, frame)] = T::of_float(*sample);
                }
            }
            Some(())
        })
    };
    status((0..ticks.max(0) as usize).try_for_each(tick))
}

/// # Safety
/// `name` must be null or a C string.
unsafe fn with_array(
    name: *const c_char,
    work: impl FnOnce(&Site, &Table) -> Option<c_int>,
) -> c_int {
    let outcome = act(|it| {
        let world = it.world()?;
        // SAFETY: the caller vouches for it.
        let (node, table) = world.host().find::<Table>(Symbol::of(unsafe { text(name) }?))?;
        let mut outcome = None;
        world.begin_call();
        world.cascade(node, || outcome = work(&Site { world, node }, table));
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
                    with_array(name, |site, table| {
                        let samples = &mut table.samples.edit(site);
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
                    with_array(name, |site, table| {
                        let samples = &mut table.samples.edit(site);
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
    unsafe { with_array(name, |site, table| table.samples.read(site).len().try_into().ok()) }
}

#[unsafe(no_mangle)]
pub unsafe extern "C" fn libpd_resize_array(name: *const c_char, size: c_long) -> c_int {
    // SAFETY: it is null or a C string.
    unsafe {
        with_array(name, |site, table| resize_array(site, table, size.max(1) as usize).then_some(0))
    }
}
