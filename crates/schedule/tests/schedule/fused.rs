//! Each chain that has a kernel of its own, against the same operations sample by sample.

use santoor_exec::fused::{Operation, specialised_sequences};
use santoor_schedule::plan::{Action, Form};
use santoor_schedule::{Snapshot, compile};
use santoor_testkit::{Player, offline, patch, simd_levels};

macro_rules! as_slices {
    ($([$($operation:ident),+]),+) => { [$(&[$(Operation::$operation),+][..]),+] };
}

/// A different signal for each input. Those whose bit is set in `constants` do not vary.
fn source(input: usize, constants: usize) -> String {
    match constants >> input & 1 {
        0 => format!("phasor~ {}", 700 + 530 * input),
        _ => format!("sig~ {}", 0.3 + 0.15 * input as f32),
    }
}

/// Its left output is the chain's result, and the others are the chain's inputs.
fn chain_patch(operations: &[Operation], constants: usize) -> String {
    let mut boxes = vec!["dac~ 1 2 3 4 5".to_owned(), source(0, constants)];
    let (mut wires, mut running) = (String::from("1>0.1"), 1);
    for (input, operation) in (1..).zip(operations) {
        let (name, sides) = match operation {
            Operation::Add => ("+~", [0, 1]),
            Operation::Subtract => ("-~", [0, 1]),
            Operation::SubtractFrom => ("-~", [1, 0]),
            Operation::Multiply => ("*~", [0, 1]),
            Operation::Max => ("max~", [0, 1]),
            Operation::Min => ("min~", [0, 1]),
            _ => panic!("no box is known for {operation:?}"),
        };
        let (operand, next) = (boxes.len(), boxes.len() + 1);
        boxes.extend([source(input, constants), name.into()]);
        wires += &format!(" {running}>{next}.{} {operand}>{next}.{}", sides[0], sides[1]);
        wires += &format!(" {operand}>0.{}", input + 1);
        running = next;
    }
    patch(&Vec::from_iter(boxes.iter().map(String::as_str)), &format!("{wires} {running}>0"))
}

fn play(text: &str, simd: fearless_simd::Level) -> (Vec<Vec<Operation>>, [[f32; 5]; 128]) {
    let settings =
        offline().with(|it| (it.output_channels, it.internal.optimisations.simd) = (5, simd));
    let mut player = Player::with_files(&[("main.pd", text.as_bytes())], &settings);
    let steps = compile(Snapshot::of(player.engine.world())).program.steps;
    let chains = steps.into_iter().filter_map(|step| match step.action {
        Action::Kernel(_, Form::Fused(operations)) => Some(operations),
        _ => None,
    });
    let mut frames = [[0.0; 5]; 128];
    player.engine.process(&[], frames.as_flattened_mut());
    (chains.collect(), frames)
}

#[test]
fn each_specialised_chain_is_exact_on_every_instruction_set() {
    for operations in specialised_sequences!(as_slices) {
        for (constants, simd) in [0b0000, 0b0101, 0b1010, 0b1111]
            .into_iter()
            .flat_map(|constants| simd_levels().into_iter().map(move |simd| (constants, simd)))
        {
            let (chains, frames) = play(&chain_patch(operations, constants), simd);
            assert!(chains.iter().any(|chain| chain == operations), "{operations:?} in {chains:?}");
            for [result, first, operands @ ..] in frames {
                let steps = operations.iter().zip(operands);
                let expected = steps.fold(first, |value, (it, operand)| match it {
                    Operation::Max => value.max(operand),
                    Operation::Min => value.min(operand),
                    Operation::Add => value + operand,
                    Operation::Subtract => value - operand,
                    Operation::SubtractFrom => operand - value,
                    Operation::Multiply => value * operand,
                    _ => panic!("{it:?} has no reference here"),
                });
                assert_eq!(
                    result, expected,
                    "{operations:?} with constants {constants:b} on {simd:?}"
                );
            }
        }
    }
}

#[test]
fn the_specialised_cosine_is_right_on_every_instruction_set() {
    let text = patch(&["phasor~ 700", "cos~", "dac~"], "0>1 1>2 0>2.1");
    for simd in simd_levels() {
        let (chains, frames) = play(&text, simd);
        assert_eq!(chains, [[Operation::Cosine]]);
        for [result, turns, ..] in frames {
            assert!((result - (turns * std::f32::consts::TAU).cos()).abs() < 1e-5, "{simd:?}");
        }
    }
}
