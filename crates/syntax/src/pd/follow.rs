//! Changes the records of a canvas as a plan says.

use super::{Record, Records, Role, declarations, items, position_of, remove_records};
use crate::file::EMPTY_PD;
use crate::plan::Plan;
use crate::spelling::{respell, symbol};
use crate::view::Ends;
use rustc_hash::FxHashSet;
use santoor_patch::atom::Word;
use santoor_patch::escape;

impl Records {
    /// A blank file gets its `#N canvas` with its first box.
    pub fn follow(&mut self, plan: &Plan) -> Result<(), String> {
        let line_end = self.line_end;
        if self.root.is_empty() && plan.added.is_some() {
            self.root.push(Record::new(
                Role::Window,
                EMPTY_PD.trim_end_matches([';', '\n']).into(),
                line_end,
            ));
            self.tail.clear();
        }
        let mut records = &mut self.root;
        for &index in plan.view.path {
            let at = position_of(records, index)?;
            records = &mut records[at].inside;
        }
        items::rewrite_all(records, plan, line_end)?;
        follow_wires(records, plan, line_end);
        declarations::keep_in_step(&mut self.root, plan, line_end);
        Ok(())
    }
}

/// After the last box. With none, after what opens the canvas.
fn end_of_boxes(records: &[Record]) -> usize {
    let last = records.iter().rposition(|record| record.role.item().is_some());
    let opening =
        || records.iter().rposition(|it| matches!(it.role, Role::Window | Role::Declaration));
    last.or_else(opening).map_or(records.len(), |at| at + 1)
}

/// Also removes and adds boxes, since that moves the indices which wires go by.
fn follow_wires(records: &mut Vec<Record>, plan: &Plan, line_end: &str) {
    let (wires, indices) = (&plan.view.canvas.wires, plan.new_indices());
    let ends_of = |record: &Record| match record.role {
        Role::Wire(Some(index)) => match &plan.replaced_wires[index] {
            Some(replaced) => replaced.first().copied(),
            None => wires[index].ends(),
        },
        _ => None,
    };
    remove_records(records, |record| match record.role {
        Role::Wire(Some(_)) => ends_of(record).is_none(),
        role => role.item().is_some_and(|index| plan.item(index).is_none()),
    });
    let spelled = |text: &str, [from, outlet, to, inlet]: Ends| {
        let [from, to] = [from, to].map(|item| indices.get(item).copied().unwrap_or(item));
        let numbers = [from, outlet, to, inlet].map(|number| Word::Number(number as f64));
        respell(
            text,
            |word| word,
            &[&[symbol("#X"), symbol("connect")], &numbers[..]].concat(),
            escape::saved,
        )
    };
    for record in records.iter_mut() {
        let (Role::Wire(Some(index)), Some(ends)) = (record.role, ends_of(record)) else {
            continue;
        };
        let moves = |item: usize| indices.get(item).is_some_and(|&new| new != item);
        if plan.replaced_wires[index].is_some() || moves(ends[0]) || moves(ends[2]) {
            record.text = spelled(&record.text, ends);
        }
    }

    let first_new = plan.old_count();
    let mut new_wires = Vec::new();
    if let Some(file) = &plan.added {
        let (root, mut added) = (&file.document.root, items::new_records(file, line_end));
        added.retain(|record| record.role.item().is_some());
        let whole = root.wires.iter().filter(|wire| wire.from.max(wire.to) < root.items.len());
        let ends = whole.filter_map(|wire| wire.ends());
        new_wires.extend(
            ends.map(|[from, outlet, to, inlet]| [from + first_new, outlet, to + first_new, inlet]),
        );
        // Pd makes a wire only after both of its boxes. The younger wires of its outlet must follow it there.
        let (end, mut outlets) = (end_of_boxes(records), FxHashSet::default());
        added.extend(records.extract_if(..end, |record| {
            ends_of(record).is_some_and(|[from, outlet, to, _]| {
                outlets.extend(
                    (first_new..indices.len()).contains(&from.max(to)).then_some((from, outlet)),
                );
                outlets.contains(&(from, outlet))
            })
        }));
        let end = end_of_boxes(records);
        records.splice(end..end, added);
    }

    // Pd saves wires by source and outlet, so its next save will not move these.
    new_wires.extend(&plan.new_wires);
    new_wires.sort_by_key(|ends| (ends[0], ends[1]));
    let (first, mut tail) = (end_of_boxes(records), Vec::new());
    for ends in new_wires.into_iter().rev() {
        let is_before = |record: &Record| ends_of(record).is_some_and(|it| it[..2] <= ends[..2]);
        let at = records[first..].iter().rposition(is_before).map_or(first, |at| first + at + 1);
        tail.extend(records.drain(at..).rev());
        tail.push(Record::new(Role::Wire(None), spelled("", ends), line_end));
    }
    records.extend(tail.into_iter().rev());
}
