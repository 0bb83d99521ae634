//! Judges what the runtime has reported while it built the patch and planned its sound, and adds exact spans.

use crate::diagnostics::{Diagnostics, MAX_DIAGNOSTICS, RawDiagnostic};
use crate::names;
use crate::source_map::{MappedBox, SourceMap};
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_patch::atom::Word;
use santoor_patch::{Diagnostic, Severity, Span};
use std::path::PathBuf;

/// Each diagnostic once, with the box that it is about.
fn with_boxes<'s, 'a, 'd>(
    source_map: &'s SourceMap<'a>,
    reported: impl Iterator<Item = &'d Diagnostic>,
) -> Vec<(&'d Diagnostic, Option<&'s MappedBox<'a>>)> {
    let mut seen = FxHashSet::default();
    let reported = Vec::from_iter(reported.filter(|it| seen.insert(*it)).take(2 * MAX_DIAGNOSTICS));
    let lines = FxHashSet::from_iter(reported.iter().filter_map(|diagnostic| diagnostic.line));
    let mut by_line = FxHashMap::<_, Vec<_>>::default();
    for mapped in source_map.boxes.iter().filter(|it| lines.contains(&it.item.span.line)) {
        by_line.entry((mapped.file, mapped.item.span.line)).or_default().push(mapped);
    }
    let box_of = |diagnostic: &Diagnostic| {
        let start = diagnostic.subject.as_ref()?.trim_end_matches("...");
        let on_line = by_line.get(&(diagnostic.file.as_path(), diagnostic.line?))?;
        on_line
            .iter()
            .copied()
            .find(|mapped| mapped.cx.text(mapped.cx.node.origin.label).starts_with(start))
    };
    reported.into_iter().map(|diagnostic| (diagnostic, box_of(diagnostic))).collect()
}

/// `explain` may say more of a box that could not be made, and is true if it has.
pub fn check_building<'a, 'd>(
    source_map: &SourceMap<'a>,
    reported: impl Iterator<Item = &'d Diagnostic>,
    explain: impl Fn(&MappedBox<'a>, &Diagnostic, &mut Diagnostics<'a>) -> bool,
    diagnostics: &mut Diagnostics<'a>,
) {
    let mut failed = None;
    for (diagnostic, mapped) in with_boxes(source_map, reported) {
        let raw = |span| [RawDiagnostic::of(diagnostic, span)];
        match mapped {
            Some(mapped) if mapped.lacks_arguments => {}
            Some(mapped) if mapped.has_failed() && explain(mapped, diagnostic, diagnostics) => {}
            Some(mapped) => diagnostics.extend(raw(Some(mapped.item.span))),
            None => {
                let failed = failed.get_or_insert_with(|| failed_wires(source_map));
                let place = (diagnostic.file.clone(), diagnostic.line.unwrap_or(0));
                let wire = failed.get_mut(&place).and_then(Vec::pop);
                if !wire.is_some_and(|wire| wire.lacks_arguments) {
                    diagnostics.extend(raw(wire.map(|wire| wire.span)));
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
struct FailedWire {
    span: Span,
    /// The arguments of a box may decide which ports it has.
    lacks_arguments: bool,
}

/// The wires that could not be made, by file and line, last first.
fn failed_wires(source_map: &SourceMap) -> FxHashMap<(PathBuf, u32), Vec<FailedWire>> {
    let mut failed = FxHashMap::<_, Vec<_>>::default();
    for canvas in &source_map.canvases {
        let (boxes, connections) = (canvas.built.boxes.borrow(), canvas.built.connections.borrow());
        let made: FxHashSet<_> = connections.iter().map(|wire| (wire.from, wire.to)).collect();
        for wire in
            canvas.written.wires.iter().rev().filter(|wire| !made.contains(&(wire.from, wire.to)))
        {
            let ends = || {
                [wire.from, wire.to].into_iter().filter_map(|end| source_map.get(*boxes.get(end)?))
            };
            if !ends().any(MappedBox::has_failed) {
                let lacks_arguments = ends().any(|end| end.lacks_arguments);
                let on_line = failed.entry((canvas.file.to_owned(), wire.span.line)).or_default();
                on_line.push(FailedWire { span: wire.span, lacks_arguments });
            }
        }
    }
    failed
}

/// Leaves out what [`check_text`](crate::check_text) judges better, and the boxes that messages have made.
pub fn check_planning<'a, 'd>(
    source_map: &SourceMap<'a>,
    reported: impl Iterator<Item = &'d Diagnostic>,
    diagnostics: &mut Diagnostics<'a>,
) {
    let resizes = |mapped: &MappedBox| {
        let mut words = mapped.item.words.iter().filter_map(Word::symbol);
        mapped.class == "array size"
            || words.any(|word| ["resize", "-resize", "sinesum", "cosinesum"].contains(&word))
    };
    let sizes_may_change = std::cell::LazyCell::new(|| source_map.boxes.iter().any(resizes));
    for (diagnostic, mapped) in with_boxes(source_map, reported) {
        let says = |phrase| diagnostic.message.contains(phrase);
        let is_about_name = says("there is no") && mapped.and_then(names::named_resource).is_some();
        let is_unwritten = mapped.is_none() && diagnostic.subject.is_some();
        if is_about_name || is_unwritten || says("its array has") && *sizes_may_change {
            continue;
        }
        let mut raw = RawDiagnostic::of(diagnostic, mapped.map(|mapped| mapped.item.span));
        // A message to a [block~], or the user of an abstraction, may put these right in time.
        if says("block size") || says("its array has") {
            raw.severity = Severity::Warning;
        }
        diagnostics.extend([raw]);
    }
}
