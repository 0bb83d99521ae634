//! What building the patch and sorting its signals have reported, placed exactly and explained.

use super::finding::{Finding, Findings};
use super::names;
use super::source_map::{Placed, Survey};
use crate::unknown_objects;
use rustc_hash::{FxHashMap, FxHashSet};
use santoor_files as files;
use santoor_patch::atom::Word;
use santoor_patch::{Diagnostic, Format, Severity, Span, wire};
use santoor_runtime::report::{self, Report};
use std::path::{Path, PathBuf};

/// What is wrong with a file that does not load. Nothing, if it does.
pub fn why_unreadable(file: &Path) -> Vec<Finding> {
    let Err(problem) = files::read_patch(file) else { return Vec::new() };
    let text = files::read_text(file).ok().filter(|_| Format::of(file) == Some(Format::Wire));
    match text.and_then(|text| wire::read(&text).err()) {
        Some(errors) => errors
            .iter()
            .map(|error| Finding::new(Severity::Error, file, Some(error.span), &error.message))
            .collect(),
        None => vec![reworded(&problem, None)],
    }
}

fn reworded(problem: &Diagnostic, span: Option<Span>) -> Finding {
    let span = span.or(problem.line.map(|line| Span { line, ..Span::default() }));
    let mut finding = Finding::new(problem.severity, &problem.file, span, &problem.message);
    if let Some(subject) = &problem.subject {
        finding.message = format!("{subject}: {}", finding.message);
    }
    finding
}

/// The world's new problems, each once, and with the box that it is about.
fn take_problems<'s, 'a>(survey: &'s Survey<'a>) -> Vec<(Diagnostic, Option<&'s Placed<'a>>)> {
    let mut outbox = survey.world.outbox.borrow_mut();
    let (mut bytes, length) = (outbox.pending(), outbox.pending().len());
    let reports = Vec::from_iter(std::iter::from_fn(|| report::decode(&mut bytes)));
    outbox.consume(length);
    drop(outbox);
    let mut by_line = FxHashMap::<_, Vec<_>>::default();
    for placed in &survey.boxes {
        by_line.entry((placed.file, placed.item.span.line)).or_default().push(placed);
    }
    let box_of = |problem: &Diagnostic| {
        let start = problem.subject.as_ref()?.trim_end_matches("...");
        let on_line = by_line.get(&(problem.file.as_path(), problem.line?))?;
        on_line
            .iter()
            .copied()
            .find(|placed| placed.cx.text(placed.cx.node.origin.label).starts_with(start))
    };
    let mut seen = FxHashSet::default();
    let problems = reports.into_iter().filter_map(|report| match report {
        Report::Problem(problem) if seen.insert(problem.clone()) => Some(problem),
        _ => None,
    });
    let placed = problems.take(2 * super::finding::MAX_FINDINGS).map(|problem| {
        let placed = box_of(&problem);
        (problem, placed)
    });
    placed.collect()
}

pub fn check<'a>(survey: &Survey<'a>, findings: &mut Findings<'a>) {
    let mut unmade = unmade_wires(survey);
    for (problem, placed) in take_problems(survey) {
        match placed {
            Some(placed) if placed.lacks_arguments => {}
            Some(placed) if placed.has_failed() && explain_failure(placed, &problem, findings) => {}
            Some(placed) => findings.extend([reworded(&problem, Some(placed.item.span))]),
            None => {
                let place = (problem.file.clone(), problem.line.unwrap_or(0));
                let wire = unmade.get_mut(&place).and_then(Vec::pop);
                if !wire.is_some_and(|wire| wire.lacks_arguments) {
                    findings.extend([reworded(&problem, wire.map(|wire| wire.span))]);
                }
            }
        }
    }
}

#[derive(Clone, Copy)]
struct Unmade {
    span: Span,
    /// The arguments of a box may decide which ports it has.
    lacks_arguments: bool,
}

/// By file and line, last first.
fn unmade_wires(survey: &Survey) -> FxHashMap<(PathBuf, u32), Vec<Unmade>> {
    let mut unmade = FxHashMap::<_, Vec<_>>::default();
    for sheet in &survey.sheets {
        let (boxes, connections) = (sheet.built.boxes.borrow(), sheet.built.connections.borrow());
        let made: FxHashSet<_> = connections.iter().map(|wire| (wire.from, wire.to)).collect();
        for wire in
            sheet.written.wires.iter().rev().filter(|wire| !made.contains(&(wire.from, wire.to)))
        {
            let ends =
                || [wire.from, wire.to].into_iter().filter_map(|end| survey.get(*boxes.get(end)?));
            if !ends().any(Placed::has_failed) {
                let lacks_arguments = ends().any(|end| end.lacks_arguments);
                let on_line = unmade.entry((sheet.file.to_owned(), wire.span.line)).or_default();
                on_line.push(Unmade { span: wire.span, lacks_arguments });
            }
        }
    }
    unmade
}

/// Says more than the runtime can of an unknown object or a broken abstraction. False for other faults.
fn explain_failure<'a>(
    placed: &Placed<'a>,
    problem: &Diagnostic,
    findings: &mut Findings<'a>,
) -> bool {
    let mut names = (0..placed.item.words.len())
        .filter_map(|index| Some(placed.cx.text(placed.name(index)?).to_string()));
    let name = match names.next() {
        Some(first) if first == "clone" => names.find(|word| !word.starts_with('-')),
        first => first,
    };
    let Some(name) = name else { return false };
    let folders = placed.cx.search_folders();
    if let Some(file) = files::find_abstraction(&folders, &name, placed.file) {
        let faults = why_unreadable(&file);
        if faults.is_empty() {
            return false;
        }
        findings.extend(faults);
        let fix = || format!("mend the errors in {}", file.display());
        findings
            .add(Severity::Error, placed, "object", || ("its file does not load".into(), fix()));
        return true;
    }
    let is_unknown = problem.message.starts_with("there is no object");
    if is_unknown {
        findings.add(Severity::Error, placed, "object", || {
            let (problem, fix) = unknown_objects::explain(&name, &abstractions(&folders));
            let usual = || {
                format!(
                    "put {name}.wire or {name}.pd beside the patch, or add its folder with --path"
                )
            };
            (problem, fix.unwrap_or_else(usual))
        });
    }
    is_unknown
}

fn abstractions(folders: &[PathBuf]) -> Vec<String> {
    let files =
        super::reading::files_in(folders.iter().cloned()).filter(|file| Format::of(file).is_some());
    files.filter_map(|file| Some(file.file_stem()?.to_str()?.into())).collect()
}

/// Sorts the signal boxes, which computes no sound.
pub fn check_signals<'a>(survey: &Survey<'a>, findings: &mut Findings<'a>) {
    survey.world.check_plan();
    let resizes = |placed: &Placed| {
        let mut words = placed.item.words.iter().filter_map(Word::symbol);
        placed.class == "array size"
            || words.any(|word| ["resize", "-resize", "sinesum", "cosinesum"].contains(&word))
    };
    let sizes_may_change = survey.boxes.iter().any(resizes);
    for (mut problem, placed) in take_problems(survey) {
        let says = |phrase| problem.message.contains(phrase);
        let is_about_name = says("there is no") && placed.and_then(names::holder_for).is_some();
        if is_about_name || says("its array has") && sizes_may_change {
            continue;
        }
        // A message to a [block~], or the user of an abstraction, may put these right in time.
        if says("block size") || says("its array has") {
            problem.severity = Severity::Warning;
        }
        findings.extend([reworded(&problem, placed.map(|placed| placed.item.span))]);
    }
}
