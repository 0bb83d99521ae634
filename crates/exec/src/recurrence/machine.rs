//! Runs a program over a block: for one or two voices on plain numbers, and for more with one in each lane.

use super::graph::Operator;
use super::lanes::Lanes;
use super::program::{Instruction, Program, Register};
use crate::pool::Ports;
use fearless_simd::Level;
use santoor_dsp::vector::splat;
use santoor_dsp::{BLOCK, Chunk, LANES, cosine, dispatch};

/// Fewer voices than this are faster one by one.
const MIN_LANES: usize = 3;

/// What a program needs from the objects behind its voices.
pub trait Host {
    fn load(&mut self, voice: usize, variables: Variables<'_>);
    fn call(&mut self, voice: usize, call: usize, frame: usize, operands: [f32; 3]) -> f32;
    fn store(&mut self, voice: usize, variables: Variables<'_>);
}

/// Those of one voice.
pub struct Variables<'a> {
    all: &'a mut [f32],
    stride: usize,
}

impl Variables<'_> {
    #[inline]
    pub fn get(&self, index: usize) -> f32 {
        self.all[index * self.stride]
    }

    #[inline]
    pub fn set(&mut self, index: usize, value: f32) {
        self.all[index * self.stride] = value;
    }

    /// Those from this one on.
    #[inline]
    pub fn starting_at(&mut self, first: usize) -> Variables<'_> {
        let all = self.all.get_mut(first * self.stride..).unwrap_or_default();
        Variables { all, stride: self.stride }
    }
}

/// The memory that a program runs in. Nothing in it lasts from block to block.
#[derive(Default)]
pub struct Machine {
    /// The registers, and then a block of frames for each input and output.
    memory: Vec<f32>,
    /// The registers of the inputs that vary in this block.
    varying: Vec<Register>,
}

impl Machine {
    /// How many numbers it takes to run this many voices.
    pub fn size_for(program: &Program, voices: usize) -> usize {
        let width = if voices < MIN_LANES { 1 } else { LANES };
        width * (program.registers + BLOCK * (program.inputs.len() + program.outputs.len())) + LANES
    }

    /// Makes room for a program, beside those that it has room for.
    pub fn reserve(&mut self, program: &Program, voices: usize) {
        self.memory.resize(self.memory.len().max(Self::size_for(program, voices)), 0.0);
        self.varying.clear();
        self.varying.reserve(program.inputs.len());
    }

    /// Computes a block for up to sixteen voices. It must have room for at least one.
    pub fn run(
        &mut self,
        level: Level,
        program: &Program,
        voices: &mut [Ports],
        host: &mut impl Host,
    ) {
        if voices.len() >= MIN_LANES && self.memory.len() >= Self::size_for(program, LANES) {
            return dispatch!(level, simd => self.run_as::<_, LANES>(splat(simd, 0.0), program, voices, 0, host));
        }
        for (voice, ports) in voices.chunks_mut(1).enumerate() {
            dispatch!(level, _simd => self.run_as::<f32, 1>(0.0, program, ports, voice, host));
        }
    }

    #[inline(always)]
    fn run_as<T: Lanes<W>, const W: usize>(
        &mut self,
        zero: T,
        program: &Program,
        voices: &mut [Ports],
        first_voice: usize,
        host: &mut impl Host,
    ) {
        // A register that straddles two cache lines is slow to read back.
        let aligned = self.memory.as_ptr().align_offset(size_of::<Chunk>()).min(LANES);
        let (registers, tracks) =
            self.memory[aligned..].as_chunks_mut::<W>().0.split_at_mut(program.registers);
        let (inputs, outputs) = tracks.as_chunks_mut().0.split_at_mut(program.inputs.len());
        let (count, frames) = (voices.len(), voices[0].frames());
        // Whatever else was left in a spare lane might be denormal, and so slow.
        registers[..program.variables].fill([0.0; W]);
        for lane in 0..count {
            host.load(first_voice + lane, variables_of(registers, program, lane));
        }
        for &(register, bits) in &program.constants {
            registers[register as usize] = [f32::from_bits(bits); W];
        }
        self.varying.clear();
        for &(input, register) in &program.inputs {
            let (mut values, mut varies) = ([0.0; W], false);
            for (value, ports) in values.iter_mut().zip(&*voices) {
                let constant = ports.input(input).constant();
                (*value, varies) = (constant.unwrap_or(0.0), varies || constant.is_none());
            }
            registers[register as usize] = values;
            self.varying.extend(varies.then_some(register));
        }
        let lanes = first_voice..first_voice + count;
        execute(zero, &program.once, registers, host, &lanes, 0);
        for start in (0..frames).step_by(BLOCK) {
            for (&register, track) in self.varying.iter().zip(&mut *inputs) {
                zero.gather(voices, register as usize - program.variables, start, track);
            }
            for frame in 0..frames.min(BLOCK) {
                for (&register, track) in self.varying.iter().zip(&*inputs) {
                    registers[register as usize] = track[frame];
                }
                execute(zero, &program.each_frame, registers, host, &lanes, start + frame);
                for (&register, track) in program.outputs.iter().zip(&mut *outputs) {
                    track[frame] = registers[register as usize];
                }
                for &(variable, next) in &program.updates {
                    registers[variable as usize] = registers[next as usize];
                }
            }
            for (output, track) in outputs[..program.outputs.len()].iter().enumerate() {
                zero.scatter(track, voices, output, start);
            }
        }
        for lane in 0..count {
            host.store(first_voice + lane, variables_of(registers, program, lane));
        }
    }
}

#[inline(always)]
fn variables_of<'a, const W: usize>(
    registers: &'a mut [[f32; W]],
    program: &Program,
    lane: usize,
) -> Variables<'a> {
    let all = registers[..program.variables].as_flattened_mut().get_mut(lane..);
    Variables { all: all.unwrap_or_default(), stride: W }
}

#[inline(always)]
fn execute<T: Lanes<W>, const W: usize>(
    zero: T,
    instructions: &[Instruction],
    registers: &mut [[f32; W]],
    host: &mut impl Host,
    voices: &std::ops::Range<usize>,
    frame: usize,
) {
    let (mut value, one) = (zero, zero.load(&[1.0; W]));
    for Instruction { operator, operands, result, continues } in instructions {
        macro_rules! operand {
            ($place:literal) => {
                zero.load(&registers[operands[$place] as usize])
            };
        }
        macro_rules! by_lane {
            (|$voice:pat_param, $operands:pat_param| $result:expr) => {{
                let mut results = [0.0; W];
                let [a, b, c] = [0, 1, 2].map(|place| &registers[operands[place] as usize]);
                for (lane, $voice) in (0..W).zip(voices.clone()) {
                    let $operands = [a[lane], b[lane], c[lane]];
                    results[lane] = $result;
                }
                zero.load(&results)
            }};
        }
        let a = if *continues { value } else { operand!(0) };
        value = match *operator {
            Operator::Copy => a,
            Operator::Add => a + operand!(1),
            Operator::Subtract => a - operand!(1),
            Operator::Multiply => a * operand!(1),
            Operator::AddProduct => a + operand!(1) * operand!(2),
            Operator::SubtractProduct => a - operand!(1) * operand!(2),
            Operator::Divide => operand!(1).if_equal(zero, zero, a / operand!(1)),
            Operator::Max => a.greater(operand!(1)),
            Operator::Min => a.lesser(operand!(1)),
            Operator::Less => a.if_less(operand!(1), one, zero),
            Operator::AtMost => a.if_less(operand!(1), one, a.if_equal(operand!(1), one, zero)),
            Operator::Equal => a.if_equal(operand!(1), one, zero),
            Operator::Select => a.if_equal(zero, operand!(2), operand!(1)),
            Operator::Flush => a.flush(),
            Operator::Absolute => a.absolute(),
            Operator::Floor => a.round_down(),
            Operator::Root => a.root(),
            Operator::Tanh => a.hyperbolic_tangent(),
            Operator::Cosine => a.cosine(),
            Operator::TableCosine => by_lane!(|_, [turns, ..]| turns.cosine()),
            Operator::PoleCosine => by_lane!(|_, [turns, ..]| cosine::rotation_by_table(turns).0),
            Operator::PoleSine => by_lane!(|_, [turns, ..]| cosine::rotation_by_table(turns).1),
            Operator::Call { index: call, .. } => {
                by_lane!(|voice, all| host.call(voice, call.into(), frame, all))
            }
        };
        registers[*result as usize] = value.store();
    }
}
