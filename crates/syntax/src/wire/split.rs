//! Rewrites a chain that loses boxes or wires, as the fewest chains that keep all else in its order.

use super::comments::alone;
use super::names::{port_number, port_text};
use super::style::Style;
use super::{Body, Chain, Definition, Group, Joint, Line, Term};
use crate::plan::Plan;
use crate::view::Ends;
use rustc_hash::FxHashMap;
use santoor_patch::{Arrow, Side};

/// One end of a wire.
#[derive(Clone, PartialEq)]
struct End {
    item: usize,
    port: Option<String>,
    /// The group of the old chain that it stood in, if it is written as it was.
    group: Option<usize>,
}

/// An arrow with the groups on both of its sides.
struct Step {
    sources: Vec<End>,
    arrow: Arrow,
    targets: Vec<End>,
    /// The joint of the old chain that it comes from.
    joint: usize,
}

/// `wires` has what takes the place of each wire from this line on. Those of this line are taken off.
pub(super) fn follow(
    mut line: Line,
    wires: &mut &[Option<Vec<Ends>>],
    plan: &Plan,
    style: &Style,
) -> Vec<Line> {
    let Body::Chain(chain) = &mut line.body else { return vec![line] };
    let count: usize =
        chain.groups.windows(2).map(|pair| pair[0].terms.len() * pair[1].terms.len()).sum();
    let own = wires.split_off(..count).unwrap_or_default();
    let leaves = |term: &Term| {
        term.definition.is_some() && plan.item(term.item).is_none_or(|it| it.inside().is_some())
    };
    if own.iter().all(Option::is_none) && !chain.groups.iter().flat_map(|it| &it.terms).any(leaves)
    {
        return vec![line];
    }
    let mut chains = Builder::new(chain, plan).build(&steps(chain, own, plan));

    // Comments are older than all the boxes of their statement, so they go with its first part or before that.
    let count = |chain: &mut Chain| chain.comments().filter(|it| it.item.is_some()).count();
    let (before, counts) = (count(chain), Vec::from_iter(chains.iter_mut().map(count)));
    let items = |chain: &mut Chain| Vec::from_iter(chain.comments().filter_map(|it| it.item));
    let mut lines = Vec::new();
    if counts.iter().sum::<usize>() != before
        || chains.first_mut().map(items).unwrap_or_default() != items(chain)
    {
        lines = chain.take_comments(&line.indent, style.line_end);
        chains.iter_mut().for_each(|chain| drop(chain.take_comments("", "")));
    }
    let mut pieces =
        chains.into_iter().map(|it| Line::new(&line.indent, Body::Chain(it), style.line_end));
    match pieces.next() {
        Some(first) => lines.push(Line { comment: line.comment, end: line.end, ..first }),
        None => lines.extend(line.comment.map(|comment| alone(comment, &line.indent, &line.end))),
    }
    lines.extend(pieces);
    lines
}

fn steps(chain: &Chain, wires: &[Option<Vec<Ends>>], plan: &Plan) -> Vec<Step> {
    let (mut steps, mut wires) = (Vec::<Step>::new(), wires.iter());
    for (joint, pair) in chain.groups.windows(2).enumerate() {
        let written = |term: &Term, group| End {
            item: term.item,
            port: term.port.clone(),
            group: Some(group),
        };
        let end = |term: &Term, group: usize, item: usize, side: Side, number: usize| {
            let is_between = group > 0 && group < chain.joints.len();
            match term.item == item && port_number(plan, term, side, is_between) == Some(number) {
                true => written(term, group),
                false => End { item, port: port_text(plan, item, side, number), group: None },
            }
        };
        let mut rows = Vec::<Step>::new();
        let mut add = |source: End, arrow: Arrow, target: End| match rows.last_mut() {
            Some(row) if row.sources[0] == source && row.arrow == arrow => row.targets.push(target),
            _ => rows.push(Step { sources: vec![source], arrow, targets: vec![target], joint }),
        };
        for (source, target) in
            pair[0].terms.iter().flat_map(|source| pair[1].terms.iter().map(move |it| (source, it)))
        {
            let Some(Some(replaced)) = wires.next() else {
                add(written(source, joint), chain.joints[joint].arrow, written(target, joint + 1));
                continue;
            };
            if let Some(arrow) = plan.arrow_for(replaced) {
                let [from, to] =
                    [0, 2].map(|at| End { item: replaced[0][at], port: None, group: None });
                add(from, arrow, to);
                continue;
            }
            for &[from, outlet, to, inlet] in replaced {
                add(
                    end(source, joint, from, Side::Outlet, outlet),
                    Arrow::Single,
                    end(target, joint + 1, to, Side::Inlet, inlet),
                );
            }
        }
        for mut row in rows {
            match steps.last_mut() {
                Some(last)
                    if (last.joint, last.arrow, &last.targets)
                        == (joint, row.arrow, &row.targets) =>
                {
                    last.sources.append(&mut row.sources);
                }
                _ => steps.push(row),
            }
        }
    }
    steps
}

/// Whether one group can end one step and begin the next. A port there must have stood in mid-chain before.
fn joins(step: &Step, next: &Step) -> bool {
    let is_same = |(target, source): (&End, &End)| {
        (target.item, &target.port) == (source.item, &source.port)
            && (target.port.is_none()
                || target.group.is_some()
                    && target.group == source.group
                    && step.joint < next.joint)
    };
    step.targets.len() == next.sources.len() && step.targets.iter().zip(&next.sources).all(is_same)
}

struct Builder<'a> {
    old: &'a Chain,
    plan: &'a Plan<'a>,
    /// The boxes that the chain defines, oldest first.
    definitions: Vec<(usize, &'a Definition)>,
    /// How many of them are written.
    done: usize,
    chains: Vec<Chain>,
}

impl<'a> Builder<'a> {
    fn new(old: &'a Chain, plan: &'a Plan) -> Self {
        let kept = old
            .groups
            .iter()
            .flat_map(|group| &group.terms)
            .filter(|term| plan.item(term.item).is_some());
        let definitions =
            kept.filter_map(|term| Some((term.item, term.definition.as_ref()?))).collect();
        Self { old, plan, definitions, done: 0, chains: Vec::new() }
    }

    fn build(mut self, steps: &[Step]) -> Vec<Chain> {
        let items = |step: &Step| {
            Vec::from_iter(step.sources.iter().chain(&step.targets).map(|end| end.item))
        };
        let last_uses = FxHashMap::from_iter(
            steps
                .iter()
                .enumerate()
                .flat_map(|(at, step)| items(step).into_iter().map(move |it| (it, at))),
        );
        let mut is_open = false;
        for (at, step) in steps.iter().enumerate() {
            // A box that no wire is left to carry gets a line of its own, before any younger one.
            let pending = &self.definitions[self.done..];
            let youngest = items(step)
                .iter()
                .filter_map(|item| pending.binary_search_by_key(item, |it| it.0).ok())
                .max();
            let is_unused =
                |(item, _): &(usize, _)| last_uses.get(item).is_none_or(|&last| last < at);
            if let Some(last) = pending[..youngest.unwrap_or(0)].iter().rposition(is_unused) {
                self.write_alone(last + 1);
                is_open = false;
            }
            if !(is_open && joins(&steps[at - 1], step)) {
                let groups = vec![self.group(&step.sources, Side::Outlet)];
                self.chains.push(Chain { groups, joints: Vec::new() });
            } else if let Some(group) = self.chains.last_mut().and_then(|it| it.groups.last_mut()) {
                // The port is in mid-chain again, and needs no side.
                group
                    .terms
                    .iter_mut()
                    .zip(&step.sources)
                    .for_each(|(term, end)| term.port.clone_from(&end.port));
            }
            let group = self.group(&step.targets, Side::Inlet);
            if let Some(chain) = self.chains.last_mut() {
                chain
                    .joints
                    .push(Joint { arrow: step.arrow, ..self.old.joints[step.joint].clone() });
                chain.groups.push(group);
            }
            is_open = true;
        }
        self.write_alone(self.definitions.len() - self.done);
        self.chains
    }

    fn write_alone(&mut self, count: usize) {
        for _ in 0..count {
            let term = self.term(self.definitions[self.done].0, None);
            self.chains.push(Chain::of(term));
        }
    }

    /// A box is defined at its first mention that comes after all older ones.
    fn term(&mut self, item: usize, port: Option<String>) -> Term {
        let next = self.definitions.get(self.done).filter(|(next, _)| *next == item);
        self.done += usize::from(next.is_some());
        Term { definition: next.map(|(_, it)| (*it).clone()), ..Term::mention(item, port) }
    }

    /// A group that is to begin or end a chain.
    fn group(&mut self, ends: &[End], side: Side) -> Group {
        let terms = ends.iter().map(|end| {
            // A name from mid-chain may be that of a port on the other side.
            let was_between =
                end.group.is_some_and(|group| group > 0 && group < self.old.joints.len());
            let is_absent = |name: &String| {
                was_between
                    && self.plan.signature(end.item).is_some_and(|it| {
                        it.find(side, name).is_none() && it.find(side.opposite(), name).is_some()
                    })
            };
            self.term(end.item, end.port.clone().filter(|name| !is_absent(name)))
        });
        let mut group = Group::of(terms.collect());
        let old = ends.iter().find_map(|end| end.group).map(|group| &self.old.groups[group]);
        if let Some(old) = old.filter(|old| old.terms.len() == ends.len()) {
            group.gaps.clone_from(&old.gaps);
        }
        group
    }
}
