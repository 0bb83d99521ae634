//! Writes a new wire where a person would: in a chain that is there, if that leaves it the youngest of its outlet.

use super::names::{is_mentioned, name_of, port_number, port_text};
use super::style::Style;
use super::{Body, Chain, Gap, Group, Joint, Line, Term};
use crate::plan::Plan;
use crate::view::Ends;
use santoor_patch::{Arrow, Side};

/// A chain that would be longer goes on in the next line.
const LINE_LETTERS: usize = 120;

pub(super) fn add(
    lines: &mut Vec<Line>,
    [from, outlet, to, inlet]: Ends,
    plan: &Plan,
    style: &Style,
) {
    let (outlet_text, inlet_text) =
        (port_text(plan, from, Side::Outlet, outlet), port_text(plan, to, Side::Inlet, inlet));
    let (source, target) =
        (Term::mention(from, outlet_text.clone()), Term::mention(to, inlet_text.clone()));
    let last_use = lines
        .iter()
        .rposition(|line| line.chain().is_some_and(|it| may_use(it, from, outlet, plan)));
    let [source_line, target_line] =
        [from, to].map(|item| lines.iter().position(|line| line.defines(item)).unwrap_or(0));

    // In mid-chain a box has no port, so only a box that stands alone can take any.
    let is_free = |chain: &Chain, group: &Group, item: usize, port: usize| {
        group.sole().is_some_and(|term| term.item == item && term.port.is_none())
            && (port == 0 || chain.joints.is_empty())
    };
    let ends_with_source = |at: usize| {
        Some(at) >= last_use
            && lines[at]
                .chain()
                .is_some_and(|it| is_free(it, &it.groups[it.joints.len()], from, outlet))
    };
    let starts_with_target = Some(target_line) > last_use
        && lines[target_line].chain().is_some_and(|it| {
            is_free(it, &it.groups[0], to, inlet) && it.groups[0].terms[0].defines(to)
        });
    let is_named = |item: usize| name_of(plan, item).is_some() || is_mentioned(lines, item);

    let above =
        target_line.checked_sub(1).filter(|&above| starts_with_target && ends_with_source(above));
    let can_extend = ends_with_source(source_line);
    let should_lead_in = starts_with_target
        && source_line < target_line
        && (!can_extend || is_named(from) || !is_named(to));
    if let Some(above) = above.filter(|_| lines[target_line].comments().next().is_none()) {
        let Line { body: Body::Chain(mut next), end, .. } = lines.remove(target_line) else {
            return;
        };
        set_lone_port(&mut next, inlet_text);
        extend(&mut lines[above], outlet_text, next, style);
        lines[above].end = end;
    } else if should_lead_in {
        let line = &mut lines[target_line];
        let Body::Chain(mut next) =
            std::mem::replace(&mut line.body, Body::Chain(Chain::of(source)))
        else {
            return;
        };
        set_lone_port(&mut next, inlet_text);
        extend(line, outlet_text, next, style);
    } else if can_extend {
        extend(&mut lines[source_line], outlet_text, Chain::of(target), style);
    } else if let Some(chain) = last_use
        .filter(|&at| target_line <= at)
        .and_then(|at| lines[at].chain_mut())
        .filter(|chain| ends_in_fan_out(chain, from, outlet, plan))
    {
        let last = chain.joints.len();
        add_to_group(&mut chain.groups[last], target);
    } else {
        let at = source_line.max(target_line).max(last_use.unwrap_or(0));
        let mut line = Line::new(&lines[at].indent, Body::Chain(Chain::of(source)), style.line_end);
        extend(&mut line, outlet_text, Chain::of(target), style);
        lines.insert(at + 1, line);
    }
}

/// True also where that is not known.
fn may_use(chain: &Chain, item: usize, outlet: usize, plan: &Plan) -> bool {
    chain.groups.iter().zip(&chain.joints).enumerate().any(|(at, (group, joint))| {
        group.terms.iter().filter(|term| term.item == item).any(|term| {
            joint.arrow != Arrow::Single
                || port_number(plan, term, Side::Outlet, at > 0).is_none_or(|it| it == outlet)
        })
    })
}

/// Whether the last arrow of the chain starts at just this outlet, and the line has room for one more target.
fn ends_in_fan_out(chain: &Chain, item: usize, outlet: usize, plan: &Plan) -> bool {
    const ROOM: usize = 16;
    let Some(at) = chain.joints.len().checked_sub(1) else { return false };
    let is_outlet = |term: &Term| {
        term.item == item && port_number(plan, term, Side::Outlet, at > 0) == Some(outlet)
    };
    chain.joints[at].arrow == Arrow::Single
        && chain.groups[at].sole().is_some_and(is_outlet)
        && chain.widths()[1] + ROOM <= LINE_LETTERS
}

fn add_to_group(group: &mut Group, term: Term) {
    group.terms.push(term);
    if group.gaps[0].rest.is_empty() && group.gaps[0].comments.is_empty() {
        *group = Group::of(std::mem::take(&mut group.terms));
    } else {
        group.gaps.insert(group.terms.len() - 1, Gap::of(", "));
    }
}

fn set_lone_port(chain: &mut Chain, port: Option<String>) {
    if chain.joints.is_empty() {
        chain.groups[0].terms[0].port = port;
    }
}

/// Goes on from the end of a line's chain to `next`.
fn extend(line: &mut Line, outlet: Option<String>, mut next: Chain, style: &Style) {
    let Body::Chain(chain) = &mut line.body else { return };
    set_lone_port(chain, outlet);
    let mut joint = Joint::of(Arrow::Single);
    if line.indent.len() + chain.widths()[1] + " -> ".len() + next.widths()[0] > LINE_LETTERS {
        joint.after = Gap::of(&[style.line_end, &line.indent, &style.step].concat());
    }
    chain.joints.push(joint);
    chain.joints.append(&mut next.joints);
    chain.groups.append(&mut next.groups);
}
