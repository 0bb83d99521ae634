//! Adds units to a graph: nodes, formulas and the sums where wires meet.

use crate::graph::{Graph, Source, Unit, Work};
use santoor_dsp::LANES;
use santoor_exec::fused::Operation;
use santoor_runtime::NodeId;
use santoor_runtime::signal::{Formula, Term};

/// What one wire carries. It has at least one channel.
pub type Channels = Vec<Source>;

impl Graph {
    pub fn push(&mut self, unit: Unit) -> Vec<Source> {
        let sources = (0..unit.outputs)
            .map(|output| Source::Output { unit: self.units.len(), output })
            .collect();
        self.units.push(unit);
        sources
    }

    /// For a unit of the canvas at hand.
    pub fn push_new(
        &mut self,
        work: Work,
        node: NodeId,
        inputs: Vec<Source>,
        outputs: usize,
        gate: usize,
    ) -> Vec<Source> {
        self.push(Unit {
            work,
            node,
            inputs,
            outputs,
            gate,
            subdivision: self.subdivision,
            lane: 0,
        })
    }

    pub fn push_sum(&mut self, inputs: Vec<Source>, node: NodeId, gate: usize) -> Source {
        let work = Work::Fused(vec![Operation::Add; inputs.len() - 1]);
        self.push_new(work, node, inputs, 1, gate)[0]
    }

    pub fn push_formula(
        &mut self,
        formula: &Formula,
        inputs: &[Source],
        node: NodeId,
        gate: usize,
    ) -> Vec<Source> {
        let first = self.units.len();
        let source = |term: Term| match term {
            Term::Input(index) => inputs[index],
            Term::Constant(value) => Source::Constant(value),
            Term::Step(step) => Source::Output { unit: first + step, output: 0 },
        };
        for &(left, operation, right) in &formula.steps {
            let inputs = vec![source(left), source(right)];
            self.push_new(Work::Fused(vec![operation]), node, inputs, 1, gate);
        }
        formula.outputs.iter().map(|&term| source(term)).collect()
    }

    /// Sums signals channel by channel.
    pub fn mix(&mut self, signals: &[Channels], node: NodeId, gate: usize) -> Option<Channels> {
        let terms =
            |channel| Vec::from_iter(signals.iter().filter_map(|it| it.get(channel).copied()));
        let width = signals.iter().map(Vec::len).max()?;
        (0..width).map(|channel| self.sum(&terms(channel), node, gate)).collect()
    }

    /// Sums a batch's worth at a time, so that earlier voices' buffers can be reused by later ones.
    pub fn sum(&mut self, terms: &[Source], node: NodeId, gate: usize) -> Option<Source> {
        let (first, rest) = terms.split_first()?;
        Some(
            rest.chunks(LANES)
                .fold(*first, |total, terms| self.push_sum([&[total], terms].concat(), node, gate)),
        )
    }
}
