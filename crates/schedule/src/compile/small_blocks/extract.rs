//! Rebuilds a graph with each loop as one unit.

use super::components::{self, Components};
use super::per_frame;
use crate::graph::{Feedback, Graph, Loop, Nodes, Source, Unit, Work};
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_runtime::signal::{Format, RunAhead};

/// An output, by its unit and its number.
type Outlet = (usize, usize);

pub fn extract_loops(graph: Graph, nodes: &Nodes) -> Graph {
    if graph.units.iter().all(|unit| unit.subdivision == graph.subdivision) {
        return graph;
    }
    let Components { all, is_tied } =
        components::find(&graph, &nodes.resources, &nodes.subdivisions);
    let read_outside = outlets_read_outside(&graph, &all);
    let Graph { format, units, gates, outlets, inputs, results, subdivision } = graph;
    let mut units = Vec::from_iter(units.into_iter().map(Some));
    let mut rebuilt = Graph { gates, inputs, subdivision, ..Graph::new(format) };
    // For each old unit, the unit that it has become, or the loop that it is in and its place there.
    let mut places = vec![(0, None); units.len()];
    let mut moved = FxHashMap::<Outlet, Source>::default();
    for members in all {
        let mut taken = Vec::from_iter(members.iter().filter_map(|&index| units[index].take()));
        let here = rebuilt.units.len();
        if let [unit] = &mut taken[..]
            && (unit.subdivision == subdivision || runs_ahead_alone(unit, nodes))
        {
            unit.inputs.iter_mut().for_each(|source| *source = renamed(*source, &moved));
            let outputs = rebuilt.push(taken.remove(0)).into_iter().enumerate();
            moved.extend(outputs.map(|(output, source)| ((members[0], output), source)));
            places[members[0]] = (here, None);
            continue;
        }
        let (mut inputs, mut exported) = (Vec::new(), Vec::new());
        for (place, unit) in taken.iter_mut().enumerate() {
            places[members[place]] = (here, Some(place));
            for source in &mut unit.inputs {
                *source =
                    match (*source, source.producer().map(|unit| members.binary_search(&unit))) {
                        (Source::Output { output, .. }, Some(Ok(unit))) => {
                            Source::Output { unit, output }
                        }
                        (outside, _) => import(renamed(outside, &moved), &mut inputs),
                    };
            }
            for output in
                (0..unit.outputs).filter(|&it| read_outside.contains(&(members[place], it)))
            {
                moved.insert(
                    (members[place], output),
                    Source::Output { unit: here, output: exported.len() },
                );
                exported.push(Source::Output { unit: place, output });
            }
        }
        let is_tied = Vec::from_iter(members.iter().map(|&index| is_tied[index]));
        rebuilt.push(loop_unit(taken, &is_tied, (inputs, exported), format, nodes));
    }
    rebuilt.results = results.into_iter().map(|source| renamed(source, &moved)).collect();
    for (outlet, source) in outlets {
        if let Source::Output { unit, output } = source
            && let (holder, Some(unit)) = places[unit]
            && let Work::Loop(holder) = &mut rebuilt.units[holder].work
        {
            holder.inside.outlets.push((outlet, Source::Output { unit, output }));
        } else {
            rebuilt.outlets.push((outlet, renamed(source, &moved)));
        }
    }
    rebuilt
}

fn outlet_of(source: &Source) -> Option<Outlet> {
    if let Source::Output { unit, output } = *source { Some((unit, output)) } else { None }
}

fn renamed(source: Source, moved: &FxHashMap<Outlet, Source>) -> Source {
    outlet_of(&source).map_or(source, |outlet| moved[&outlet])
}

/// A signal that several units of a loop read is one input of it, unless it has a great many.
fn import(source: Source, inputs: &mut Vec<Source>) -> Source {
    const MAX_SEARCH: usize = 64;
    Source::Input(inputs.iter().take(MAX_SEARCH).position(|known| *known == source).unwrap_or_else(
        || {
            inputs.push(source);
            inputs.len() - 1
        },
    ))
}

fn outlets_read_outside(graph: &Graph, components: &[Vec<usize>]) -> FxHashSet<Outlet> {
    let of_units = components.iter().flat_map(|members| {
        let inputs = members.iter().flat_map(|&unit| &graph.units[unit].inputs);
        inputs.filter_map(outlet_of).filter(|(unit, _)| members.binary_search(unit).is_err())
    });
    of_units.chain(graph.results.iter().filter_map(outlet_of)).collect()
}

/// A box that writes a variable or an array would do so less often.
fn runs_ahead_alone(unit: &Unit, nodes: &Nodes) -> bool {
    matches!(unit.work.run_ahead(), RunAhead::Always | RunAhead::Far { .. })
        && !nodes.resources.uses_of(unit).iter().any(|used| used.exclusive)
}

fn loop_unit(
    mut units: Vec<Unit>,
    is_tied: &[bool],
    (inputs, results): (Vec<Source>, Vec<Source>),
    outer: Format,
    nodes: &Nodes,
) -> Unit {
    let Nodes { subdivisions, resources, .. } = nodes;
    let subdivision = subdivisions.around(units.iter().map(|unit| unit.subdivision));
    let (frames, first) = (subdivisions[subdivision].frames, &units[0]);
    let gate = Some(first.gate).filter(|&gate| units.iter().all(|unit| unit.gate == gate));
    let (node, gate) = (first.node, gate.unwrap_or(subdivisions[subdivision].gate));

    // A reader whose writer is switched off, or is elsewhere, finds the line standing still.
    let writers = FxHashMap::from_iter(
        units.iter().filter(|unit| matches!(unit.work, Work::Node(_))).map(|it| (it.node, it.gate)),
    );
    let has_its_writer = |unit: &Unit| {
        let mut uses = resources.uses_of(unit).into_iter();
        uses.all(|used| used.holder.and_then(|holder| writers.get(&holder)) == Some(&unit.gate))
    };
    let is_flat = units.iter().all(|unit| unit.subdivision == subdivision);
    let ignores_borders = |(unit, &is_tied): (&Unit, &bool)| match unit.work.run_ahead() {
        RunAhead::Always | RunAhead::Far { .. } => !is_tied && runs_ahead_alone(unit, nodes),
        RunAhead::WithinDelay => has_its_writer(unit),
        RunAhead::Never => false,
    };
    let each = || units.iter().zip(is_tied);
    let delay_reader = |unit: &Unit| match unit.inputs[..] {
        [Source::Input(input)] => Some((unit.node, input)),
        _ => None,
    };
    let delay_readers = (is_flat && each().all(ignores_borders)).then(|| {
        let delays = units.iter().filter(|unit| unit.work.run_ahead() == RunAhead::WithinDelay);
        delays.filter(|unit| unit.outputs > 0).map(delay_reader).collect()
    });
    // The others keep to their own place in a block, so only their order within a frame matters.
    let takes_single_frames = |unit: (&Unit, &bool)| {
        frames == 1 || ignores_borders(unit) || unit.0.work.run_ahead() == RunAhead::Never
    };
    let may_go_by_frame = is_flat && each().all(takes_single_frames);

    let (outputs, format) = (results.len(), Format { frames, ..outer });
    // Without subdivisions of its own, its graph can be joined to those of other canvases.
    let own = if is_flat { 0 } else { subdivision };
    units.iter_mut().filter(|_| is_flat).for_each(|unit| unit.subdivision = 0);
    let inside =
        Graph { units, inputs: inputs.len(), results, subdivision: own, ..Graph::new(format) };
    let per_frame =
        may_go_by_frame.then(|| per_frame::compile(&inside, &inputs, &nodes.recurrences));
    let feedback =
        Feedback { delay_readers: delay_readers.flatten(), per_frame: per_frame.flatten() };
    let work = Work::Loop(Box::new(Loop { inside, feedback }));
    Unit { work, node, inputs, outputs, gate, subdivision, lane: 0 }
}
