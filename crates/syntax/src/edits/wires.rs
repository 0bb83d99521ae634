//! Connecting and deleting.

use crate::plan::Plan;
use crate::spelling::label;
use crate::view::Ends;
use rustc_hash::FxHashSet;
use santoor_patch::Format;

/// Far more than any box has. It bounds the ports of one that could not be made.
const MAX_PORTS: usize = 1 << 16;

pub fn connect(plan: &mut Plan, ends @ [from, outlet, to, inlet]: Ends) -> Result<(), String> {
    let (source, target) = (plan.view.item(from)?, plan.view.item(to)?);
    if from == to {
        return Err("a wire cannot join a box to itself".into());
    } else if let Some(obstacle) = plan.obstacle(ends) {
        return Err(obstacle);
    } else if outlet.max(inlet) >= MAX_PORTS {
        return Err(format!("no box has a port {}", outlet.max(inlet)));
    } else if plan.view.wires().any(|other| other == ends) {
        return Err(format!(
            "these ports of {} and {} are wired already",
            label(source),
            label(target)
        ));
    }
    if plan.view.format() == Format::Pd || pair_up(plan, ends).is_none() {
        plan.new_wires.push(ends);
    }
    Ok(())
}

/// Writes the wires between two boxes as one `=>` or `->>`, if the new one completes that.
fn pair_up(plan: &mut Plan, new @ [from, _, to, _]: Ends) -> Option<()> {
    let (mut written, mut all, mut other_outlets) = (Vec::new(), Vec::new(), Vec::new());
    for (index, wire) in
        plan.view.canvas.wires.iter().enumerate().filter(|(_, wire)| wire.from == from)
    {
        let wires = plan.view.resolve(wire)?;
        if wire.to == to {
            written.push(index);
            all.extend(wires);
        } else {
            other_outlets.extend(wires.iter().map(|ends| ends[1]));
        }
    }
    all.push(new);
    all.sort_by_key(|ends| ends[1]);
    // With other wires on these outlets, moving one could change the order in which they fire.
    plan.arrow_for(&all).filter(|_| all.iter().all(|ends| !other_outlets.contains(&ends[1])))?;
    written.iter().for_each(|&index| plan.replaced_wires[index] = Some(Vec::new()));
    plan.replaced_wires[*written.first()?] = Some(all);
    Some(())
}

pub fn delete(plan: &mut Plan, items: &[usize], wires: &[Ends]) -> Result<(), String> {
    let is_removed = plan.view.selection(items)?;
    let (removed, mut missing) = (FxHashSet::from_iter(wires), FxHashSet::from_iter(wires));
    let sources = FxHashSet::from_iter(wires.iter().map(|ends| ends[0]));
    plan.rewire(
        |item| sources.contains(&item),
        |_, ends| {
            missing.remove(&ends);
            Some(ends).filter(|ends| !removed.contains(ends))
        },
    );
    if let Some(&&[from, _, to, _]) = missing.iter().min() {
        return Err(format!(
            "the file has no such wire from {} to {}",
            plan.label(from),
            plan.label(to)
        ));
    }
    plan.remove(&is_removed);
    Ok(())
}
