//! Takes the diagnostics from building the patch and sorting its signals, and adds advice.

use super::fields;
use crate::unknown_objects;
use santoor_engine::user_classes;
use santoor_files as files;
use santoor_patch::{Diagnostic, Format, Severity, wire};
use santoor_rules::{Diagnostics, MappedBox, RawDiagnostic, SourceMap};
use santoor_runtime::World;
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
        None => vec![RawDiagnostic::of(&diagnostic, None)],
    }
}

fn take_reports(world: &World) -> Vec<Report> {
    let mut outbox = world.outbox.borrow_mut();
    outbox.drain(|mut bytes| Vec::from_iter(std::iter::from_fn(|| report::decode(&mut bytes))))
}

/// Those that have come up since the last call. What externals have posted stays for [`take_posted`].
fn take_diagnostics(world: &World) -> Vec<Diagnostic> {
    let mut diagnostics = Vec::new();
    for report in take_reports(world) {
        match report {
            Report::Problem(diagnostic) => diagnostics.push(diagnostic),
            Report::Notice(line) => world.outbox.borrow_mut().notice(&line),
            _ => {}
        }
    }
    diagnostics
}

pub fn take_posted(world: &World) -> Vec<String> {
    let reports = take_reports(world).into_iter();
    reports.filter_map(|it| if let Report::Notice(line) = it { Some(line) } else { None }).collect()
}

pub fn check<'a>(source_map: &SourceMap<'a>, diagnostics: &mut Diagnostics<'a>) {
    let reported = take_diagnostics(source_map.world);
    santoor_rules::check_building(source_map, reported.iter(), explain_failure, diagnostics);
}

/// Says more than the runtime can of an unknown object, a broken abstraction or undeclared fields. False for other errors.
fn explain_failure<'a>(
    mapped: &MappedBox<'a>,
    diagnostic: &Diagnostic,
    diagnostics: &mut Diagnostics<'a>,
) -> bool {
    if let Some(fix) = fields::advise_on_expression(mapped) {
        diagnostics.add(Severity::Error, mapped, "object", || (diagnostic.message.clone(), fix));
        return true;
    }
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
            advise_on_unknown(mapped, &name, &diagnostic.message, &folders)
        });
    }
    is_unknown
}

/// `reported` is what the runtime has said.
fn advise_on_unknown(
    mapped: &MappedBox,
    name: &str,
    reported: &str,
    folders: &[PathBuf],
) -> (String, String) {
    // The runtime has found a binary, so there is nothing to guess.
    if reported.contains("which would load") {
        return (reported.into(), "give --externals, if you trust that file".into());
    }
    let externals = mapped.cx.world.settings.externals;
    let mut known = abstractions(folders);
    known.extend(user_classes::names(&mapped.cx.world.settings.classes));
    let (message, fix) = unknown_objects::explain(name, &known, externals);
    let (files, binary) = (
        format!("put {name}.wire or {name}.pd beside the patch, or add its folder with --path"),
        match externals {
            true => "no binary of that name was found either, and a library may need --lib",
            false => "if it is a compiled external, it needs --externals",
        },
    );
    (message, fix.unwrap_or_else(|| format!("{files}; {binary}")))
}

fn abstractions(folders: &[PathBuf]) -> Vec<String> {
    let files =
        santoor_rules::files_in(folders.iter().cloned()).filter(|file| Format::of(file).is_some());
    files.filter_map(|file| Some(file.file_stem()?.to_str()?.into())).collect()
}

/// Sorts the signal boxes, which computes no sound.
pub fn check_signals<'a>(source_map: &SourceMap<'a>, diagnostics: &mut Diagnostics<'a>) {
    source_map.world.check_plan();
    let reported = take_diagnostics(source_map.world);
    santoor_rules::check_planning(source_map, reported.iter(), diagnostics);
}
