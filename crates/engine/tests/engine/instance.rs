//! The synchronous instance, as a plug-in or an AudioWorklet would drive it.

use santoor_engine::{EventSource, Instance, Interleaved, OpenBlock, Planar, classes};
use santoor_patch::atom::value::ValueRef;
use santoor_patch::atom::{Message, Symbol};
use santoor_runtime::Loader;
use santoor_testkit::{allocator_calls, offline};
use std::path::Path;

/// The left output is the input, and the right one is the last number sent to `value`.
fn instance() -> Instance {
    let text = "[adc~ 1] -> out = [dac~]\n[r value] -> [vline~] -> out.1";
    let (loader, file) = (Loader::new(Default::default()), Path::new("main.wire"));
    loader.provide(file, santoor_patch::wire::read(text).unwrap());
    let settings = offline().with(|it| it.input_channels = 1);
    let world = santoor_engine::build(settings, classes::registry().into(), loader, file).unwrap();
    world.start();
    Instance::new(world)
}

/// Frames, each with a number for `value`.
struct Values<'a>(&'a [(u64, f64)]);

impl EventSource for Values<'_> {
    fn deliver(&mut self, block: &mut OpenBlock<'_>) {
        while let [(frame, value), rest @ ..] = self.0
            && *frame < block.end_frame()
        {
            block.send(Some(*frame), "value", [ValueRef::Number(*value)].into_iter());
            self.0 = rest;
        }
    }
}

#[test]
fn planar_and_interleaved_buffers_get_timed_events_on_their_frames_without_allocating() {
    let input = Vec::from_iter((0..256).map(|frame| frame as f32));
    let events = [(10, 0.25), (11, 0.5), (200, 1.0)];
    let expected = Vec::from_iter((0..256).map(|frame| {
        events.iter().rfind(|(start, _)| *start <= frame).map_or(0.0, |(_, value)| *value as f32)
    }));

    let (mut planar, [mut left, mut right]) = (instance(), [[9.0; 256]; 2]);
    let mut buffers = Planar { inputs: &[&input], outputs: &mut [&mut left, &mut right] };
    assert_eq!(allocator_calls(|| planar.process(&mut buffers, &mut Values(&events))), 0);
    assert_eq!((&left[..], &right[..]), (&input[..], &expected[..]));

    let mut frames = [[9.0; 2]; 256];
    let mut buffers = Interleaved::new([1, 2], &input, frames.as_flattened_mut());
    instance().process(&mut buffers, &mut Values(&events));
    assert_eq!((frames.map(|it| it[0]), frames.map(|it| it[1])), (left, right));
}

#[test]
fn calls_of_odd_sizes_delay_the_input_by_one_block() {
    let input = Vec::from_iter((1..=200).map(|frame| frame as f32));
    let (mut instance, [mut left, mut right, mut spare]) = (instance(), [[9.0; 200]; 3]);
    for part in [0..33, 33..34, 34..200] {
        let outputs = &mut [&mut left, &mut right, &mut spare].map(|it| &mut it[part.clone()]);
        instance.process(&mut Planar { inputs: &[&input[part.clone()]], outputs }, &mut ());
    }
    assert_eq!(left[..], [&[0.0; 64], &input[..136]].concat());
    assert_eq!(spare, [0.0; 200]);
}

#[test]
fn a_message_between_blocks_says_whether_anything_has_its_name() {
    let (mut instance, mut frames) = (instance(), [[0.0; 2]; 64]);
    assert!(instance.send_now(Symbol::of("value"), Message::Float(0.5)));
    assert!(!instance.send_now(Symbol::of("nobody"), Message::Bang));
    instance.process(&mut Interleaved::new([1, 2], &[], frames.as_flattened_mut()), &mut ());
    assert_eq!(frames, [[0.0, 0.5]; 64]);
}
