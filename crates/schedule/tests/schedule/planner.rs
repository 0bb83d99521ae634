//! The planner needs nothing but its snapshot.

use super::voices::{cloned, player};
use santoor_runtime::signal::CompiledGraph;
use santoor_schedule::{Snapshot, compile};
use santoor_testkit::{allocator_calls, offline, patch};

#[test]
fn a_plan_from_another_thread_binds_without_allocating_and_sounds_the_same() {
    let voice = patch(&["inlet", "phasor~ $1", "lop~ 900", "throw~ a"], "1>2 2>3");
    let [mut planned_here, mut planned_apart] =
        [(); 2].map(|()| player(&cloned(8), &voice, &offline()));
    assert_eq!(planned_here.play(2), planned_apart.play(2));

    let world = planned_apart.engine.world();
    let snapshot = Snapshot::of(world);
    let mut plan = std::thread::spawn(|| compile(snapshot)).join().unwrap();
    assert_eq!(allocator_calls(|| plan.bind(world)), 0);

    // Its block is added to the one that the output still holds.
    let last = *world.io.output.borrow()[0].block();
    assert_eq!(allocator_calls(|| plan.run(world)), 0);
    let [expected, _] = planned_here.play(1);
    assert!(expected.iter().any(|sample| sample.abs() > 0.001));
    let sum = Vec::from_iter(last.iter().zip(expected).map(|(last, next)| last + next));
    assert_eq!(world.io.output.borrow()[0].block()[..], sum);
}
