//! What users stored with a release still opens whole, and plays as it did.

use super::{RELEASES, folder};
use crate::stage::{Ending, finish};
use santoor_testkit::answer::{Answer, scratch_copy};
use std::fs::read_to_string;
use std::path::Path;
use std::process::Command;
use tempfile::TempDir;

const TODAY: &str = env!("CARGO_BIN_EXE_santoor");

/// A wrong result of a release that has since been corrected. The manual gives a line that brings it back,
/// so the release's sound still holds for the file with that line before it.
struct Correction {
    release: &'static str,
    case: &'static str,
    file: &'static str,
    line: &'static str,
}

const CORRECTIONS: [Correction; 1] = [Correction {
    release: "5d6f268",
    case: "banks",
    file: "banks/sounds/mapped.sfz",
    line: "<control> amp_velcurve_127=1 ampeg_decay_shape=0 ampeg_decay_zero=0 ampeg_release_shape=0 pan_law=balance",
}];

/// A line of `cases.txt`.
pub struct Case {
    pub name: String,
    arguments: String,
}

/// What a case gives.
pub struct Render {
    /// What was printed and sent, and where errors arose. Their wording is free to change.
    pub messages: String,
    pub sound: Answer,
}

pub fn cases(release: &str) -> Vec<Case> {
    let text = read_to_string(folder(release).join("cases.txt")).unwrap();
    let lines = text.lines().filter(|line| !line.starts_with('#'));
    let case = |line: &str| {
        let (name, arguments) = line.split_once(' ').unwrap();
        Case { name: name.into(), arguments: arguments.into() }
    };
    lines.map(case).collect()
}

#[track_caller]
fn run(santoor: &Path, folder: &Path, line: &str) -> Ending {
    let ending = finish(Command::new(santoor).args(line.split(' ')).current_dir(folder));
    assert_eq!(ending.status, Some(0), "santoor {line}: {}", ending.said);
    ending
}

impl Case {
    pub fn play(&self, release: &str, santoor: &Path) -> Render {
        self.play_in(&scratch_copy(&folder(release).join("stored")), santoor)
    }

    fn play_in(&self, scratch: &TempDir, santoor: &Path) -> Render {
        let line = format!("render {} -o out.wav --sent out.score", self.arguments);
        let Ending { printed, said, .. } = run(santoor, scratch.path(), &line);
        let sent = read_to_string(scratch.path().join("out.score")).unwrap();
        let errors = said.lines().filter_map(|line| Some(("error", line.split_once("error: ")?.0)));
        let messages = (printed.lines().map(|line| ("print", line)))
            .chain(sent.lines().map(|line| ("sent", line)))
            .chain(errors)
            .map(|(kind, line)| format!("{kind} {}\n", line.trim_end()))
            .collect();
        let file = hound::WavReader::open(scratch.path().join("out.wav")).unwrap();
        let samples = Vec::from_iter(file.into_samples::<f32>().map(Result::unwrap));
        Render { messages, sound: Answer::new("", &samples) }
    }

    fn check(&self, release: &str) -> Result<(), String> {
        let recorded = |extension: &str| {
            let file = folder(release).join(format!("answers/{}.{extension}", self.name));
            read_to_string(file).unwrap()
        };
        let mut render = self.play(release, TODAY.as_ref());
        same_lines(&render.messages, &recorded("messages"))?;
        let is_ours = |it: &&Correction| (it.release, it.case) == (release, &self.name);
        if let Some(Correction { file, line, .. }) = CORRECTIONS.iter().find(is_ours) {
            assert!(include_str!("../../../docs/releases.md").contains(line));
            let scratch = scratch_copy(&folder(release).join("stored"));
            let file = scratch.path().join(file);
            std::fs::write(&file, format!("{line}\n{}", read_to_string(&file).unwrap())).unwrap();
            render = self.play_in(&scratch, TODAY.as_ref());
        }
        render.sound.compare(&Answer::parse(&recorded("sound")).unwrap())
    }
}

fn same_lines(now: &str, then: &str) -> Result<(), String> {
    let [now, then] = [now, then].map(|text| text.lines().chain(["(the end)"]));
    match (1..).zip(now.zip(then)).find(|(_, (now, then))| now != then) {
        Some((number, (now, then))) => Err(format!("line {number} is {now:?}, and was {then:?}")),
        None => Ok(()),
    }
}

#[test]
fn stored_files_print_send_and_sound_as_they_did() {
    let mut failures = Vec::new();
    for release in RELEASES {
        for case in cases(release) {
            let failure = case.check(release).err();
            failures.extend(failure.map(|failure| format!("{release} {}: {failure}", case.name)));
        }
    }
    assert!(failures.is_empty(), "{failures:#?}");
}

/// Colours, captions and comments make no sound, so they are compared with the `.pd` file that the
/// release made of the patch. Both go on to `.wire`, which drops the layout.
#[test]
fn a_stored_patch_keeps_what_cannot_be_heard() {
    for release in RELEASES {
        let scratch = scratch_copy(&folder(release).join("stored"));
        let convert = |from: &str, to: &str| {
            run(TODAY.as_ref(), scratch.path(), &format!("convert {from} -o {to}"));
            read_to_string(scratch.path().join(to)).unwrap()
        };
        let patches =
            Vec::from_iter(walkdir::WalkDir::new(&scratch).into_iter().filter_map(|it| {
                let file = it.unwrap().path().strip_prefix(&scratch).unwrap().display().to_string();
                file.strip_suffix(".as.pd").map(String::from)
            }));
        assert!(!patches.is_empty());
        for patch in patches {
            convert(&format!("{patch}.wire"), &format!("{patch}.now.pd"));
            let [now, then] = ["now", "as"]
                .map(|which| convert(&format!("{patch}.{which}.pd"), &format!("{patch}.out.wire")));
            assert_eq!(same_lines(&now, &then), Ok(()), "{release} {patch}");
        }
    }
}
