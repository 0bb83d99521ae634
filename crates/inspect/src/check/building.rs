//! Takes the diagnostics from building the patch and sorting its signals, and adds exact spans and advice.

use super::diagnostics::{Diagnostics, RawDiagnostic};
use super::names;
use super::source_map::{MappedBox, SourceMap};
use crate::unknown_objects;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_files as files;
use santoor_patch::atom::Word;
use santoor_patch::{Diagnostic, Format, Severity, Span, wire};
use santoor_runtime::report::{self, Report};
use std::path::{Path, PathBuf};

/// What is wrong with a file that does not load. Nothing, if it does.
pub fn why_unreadable(file: &Path) -> Vec<RawDiagnostic> {
    let Err(diagnostic) = files::read_patch(file) else { return Vec::new() };
    let text = files::read_text(file).ok().filter(|_| Format::of(file) == Some(Format::Wire));
    match text.and_then(|text| wire::read(&text).err()) {
        Some(errors) => errors
            .iter()
            .map(|error| {
                RawDiagnostic::new(Severity::Error, file, Some(error.span), &error.message)
            })
            .collect(),
        None => vec![to_raw(&diagnostic, None)],
    }
}

fn to_raw(diagnostic: &Diagnostic, span: Option<Span>) -> RawDiagnostic {
    let span = span.or(diagnostic.line.map(|line| Span { line, ..Span::default() }));
    let mut raw =
        RawDiagnostic::new(diagnostic.severity, &diagnostic.file, span, &diagnostic.message);
    if let Some(subject) = &diagnostic.subject {
        raw.message = format!("{subject}: {}", raw.message);
    }
    raw
}

/// The world's new diagnostics, each once, and with the box that it is about.
fn take_diagnostics<'s, 'a>(
    source_map: &'s SourceMap<'a>,
) -> Vec<(Diagnostic, Option<&'s MappedBox<'a>>)> {
    let mut outbox = source_map.world.outbox.borrow_mut();
    let (mut bytes, length) = (outbox.pending(), outbox.pending().len());
    let reports = Vec::from_iter(std::iter::from_fn(|| report::decode(&mut bytes)));
    outbox.consume(length);
    drop(outbox);
    let mut by_line = FxHashMap::<_, Vec<_>>::default();
    for mapped in &source_map.boxes {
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
    let mut seen = FxHashSet::default();
    let reported = reports.into_iter().filter_map(|report| match report {
        Report::Problem(diagnostic) if seen.insert(diagnostic.clone()) => Some(diagnostic),
        _ => None,
    });
    let mapped = reported.take(2 * super::diagnostics::MAX_DIAGNOSTICS).map(|diagnostic| {
        let mapped = box_of(&diagnostic);
        (diagnostic, mapped)
    });
    mapped.collect()
}

pub fn check<'a>(source_map: &SourceMap<'a>, diagnostics: &mut Diagnostics<'a>) {
    let mut failed = failed_wires(source_map);
    for (diagnostic, mapped) in take_diagnostics(source_map) {
        match mapped {
            Some(mapped) if mapped.lacks_arguments => {}
            Some(mapped)
                if mapped.has_failed() && explain_failure(mapped, &diagnostic, diagnostics) => {}
            Some(mapped) => diagnostics.extend([to_raw(&diagnostic, Some(mapped.item.span))]),
            None => {
                let place = (diagnostic.file.clone(), diagnostic.line.unwrap_or(0));
                let wire = failed.get_mut(&place).and_then(Vec::pop);
                if !wire.is_some_and(|wire| wire.lacks_arguments) {
                    diagnostics.extend([to_raw(&diagnostic, wire.map(|wire| wire.span))]);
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

/// Says more than the runtime can of an unknown object or a broken abstraction. False for other errors.
fn explain_failure<'a>(
    mapped: &MappedBox<'a>,
    diagnostic: &Diagnostic,
    diagnostics: &mut Diagnostics<'a>,
) -> bool {
    let mut names = (0..mapped.item.words.len())
        .filter_map(|index| Some(mapped.cx.text(mapped.name(index)?).to_string()));
    let name = match names.next() {
        Some(first) if first == "clone" => names.find(|word| !word.starts_with('-')),
        first => first,
    };
    let Some(name) = name else { return false };
    let folders = mapped.cx.search_folders();
    if let Some(file) = files::find_abstraction(&folders, &name, mapped.file) {
        let errors = why_unreadable(&file);
        if errors.is_empty() {
            return false;
        }
        diagnostics.extend(errors);
        let fix = || format!("fix the errors in {}", file.display());
        diagnostics
            .add(Severity::Error, mapped, "object", || ("its file does not load".into(), fix()));
        return true;
    }
    let is_unknown = diagnostic.message.starts_with("there is no object");
    if is_unknown {
        diagnostics.add(Severity::Error, mapped, "object", || {
            let (message, fix) = unknown_objects::explain(&name, &abstractions(&folders));
            let default_fix = || {
                format!(
                    "put {name}.wire or {name}.pd beside the patch, or add its folder with --path"
                )
            };
            (message, fix.unwrap_or_else(default_fix))
        });
    }
    is_unknown
}

fn abstractions(folders: &[PathBuf]) -> Vec<String> {
    let files = super::missing_files::files_in(folders.iter().cloned())
        .filter(|file| Format::of(file).is_some());
    files.filter_map(|file| Some(file.file_stem()?.to_str()?.into())).collect()
}

/// Sorts the signal boxes, which computes no sound.
pub fn check_signals<'a>(source_map: &SourceMap<'a>, diagnostics: &mut Diagnostics<'a>) {
    source_map.world.check_plan();
    let resizes = |mapped: &MappedBox| {
        let mut words = mapped.item.words.iter().filter_map(Word::symbol);
        mapped.class == "array size"
            || words.any(|word| ["resize", "-resize", "sinesum", "cosinesum"].contains(&word))
    };
    let sizes_may_change = source_map.boxes.iter().any(resizes);
    for (mut diagnostic, mapped) in take_diagnostics(source_map) {
        let says = |phrase| diagnostic.message.contains(phrase);
        let is_about_name = says("there is no") && mapped.and_then(names::named_resource).is_some();
        if is_about_name || says("its array has") && sizes_may_change {
            continue;
        }
        // A message to a [block~], or the user of an abstraction, may put these right in time.
        if says("block size") || says("its array has") {
            diagnostic.severity = Severity::Warning;
        }
        diagnostics.extend([to_raw(&diagnostic, mapped.map(|mapped| mapped.item.span))]);
    }
}
