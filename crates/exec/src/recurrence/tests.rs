use super::*;
use crate::pool::{Extent, Pool, Slot, Wiring};
use fearless_simd::Level;

/// Each voice has two variables.
struct Memory(Vec<[f32; 2]>);

impl Host for Memory {
    fn load(&mut self, voice: usize, mut variables: Variables<'_>) {
        (0..2).for_each(|index| variables.set(index, self.0[voice][index]));
    }

    fn call(&mut self, voice: usize, _: usize, frame: usize, [a, ..]: [f32; 3]) -> f32 {
        a + (1000 * voice + frame) as f32
    }

    fn store(&mut self, voice: usize, variables: Variables<'_>) {
        self.0[voice] = [0, 1].map(|index| variables.get(index));
    }
}

#[test]
fn variables_may_swap_and_each_voice_keeps_its_own_at_any_block_size() {
    let mut recurrence = Recurrence::default();
    let (first, second, input) =
        (recurrence.variable(), recurrence.variable(), recurrence.input(0));
    recurrence.update(first, second);
    recurrence.update(second, first);
    let product = recurrence.apply(Operator::Multiply, &[first, input]);
    let difference = recurrence.apply(Operator::Subtract, &[second, product]);
    recurrence.outputs = vec![recurrence.call(&[difference], false)];
    let program = Program::new(&recurrence, &[false]).unwrap();
    assert_eq!(
        program.each_frame.len(),
        3,
        "a copy, the product with its difference, and the call"
    );

    for (voices, frames) in [(1, 2), (2, 64), (3, 4), (16, 64), (5, 256)] {
        let slot = |index| Slot { buffer: index, tag: index };
        let nodes =
            Vec::from_iter((1..=voices as u32).map(|voice| (vec![slot(0)], vec![slot(voice)])));
        let (wiring, mut pool) =
            (Wiring::new(&nodes, 1), Pool::new(Extent { buffers: 17, tags: 17 }, frames));
        pool.output(slot(0))
            .samples()
            .iter_mut()
            .zip(0..)
            .for_each(|(sample, at)| *sample = at as f32);
        let start = |voice| [voice as f32, 7.0];
        let (mut machine, mut memory) =
            (Machine::default(), Memory((0..voices).map(start).collect()));
        machine.reserve(&program, voices);
        let mut ports = Vec::from_iter(pool.open::<false>(&wiring, !0).map(|(_, ports)| ports));
        machine.run(Level::new(), &program, &mut ports, &mut memory);
        for (voice, ports) in ports.iter_mut().enumerate() {
            let expected = (0..frames).map(|frame| {
                let [first, second] = [frame, frame + 1].map(|turn| start(voice)[turn % 2]);
                second - first * frame as f32 + (1000 * voice + frame) as f32
            });
            assert_eq!(ports.written(0), Vec::from_iter(expected), "{voices} voices of {frames}");
            assert_eq!(memory.0[voice], start(voice));
        }
    }
}
