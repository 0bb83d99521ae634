//! What externals can do. Beside each patch of `tests/externals/patches` is what Pd 0.55 has printed for it.

use super::{SOURCES, stage, under_valgrind};
use crate::stage::{Stage, finish};
use std::path::Path;

const RENDER: &str = "render main.wire --externals --seconds 0.1 --strict";

macro_rules! patches {
    ($($test:ident: $name:literal,)*) => {
        const PATCHES: &[&str] = &[$($name),*];
        $(#[test]
        fn $test() {
            let stage = stage_of(&[$name]);
            assert_eq!(stage.santoor(RENDER).expect(0, &[]).printed, answer($name));
        })*
    };
}

patches! {
    each_kind_of_method_gets_its_messages: "methods",
    passive_and_proxy_inlets_work: "inlets",
    signals_share_buffers_and_follow_their_block_as_in_pd: "signals",
    a_wire_may_have_several_channels: "channels",
    clocks_keep_pds_order: "clocks",
    names_and_values_lead_both_ways: "names",
    arrays_are_shared_and_resized_both_ways: "arrays",
    binbufs_files_and_loaders_work: "files",
    a_deleted_box_leaves_nothing_behind: "deleting",
    a_canvas_lists_every_box_to_one_that_walks_it: "canvases",
    a_control_sends_and_receives_by_name: "controls",
}

fn read(name: &str) -> String {
    std::fs::read_to_string(Path::new(SOURCES).join("patches").join(name)).unwrap()
}

fn answer(patch: &str) -> String {
    read(&format!("{patch}.txt"))
}

/// Each patch is an abstraction of the main one.
fn stage_of(patches: &[&str]) -> Stage {
    let stage = stage(&String::from_iter(patches.iter().map(|name| format!("[try-{name}]\n"))));
    for name in patches {
        stage.write(&format!("try-{name}.wire"), read(&format!("{name}.wire")));
    }
    stage.write("greeting.script", read("greeting.script"));
    stage
}

#[test]
fn all_of_them_together_run_clean_under_valgrind() {
    let stage = stage_of(PATCHES);
    let mut command = under_valgrind(env!("CARGO_BIN_EXE_santoor"));
    let ending = finish(command.args(RENDER.split(' ')).current_dir(stage.path("")));
    let answers = String::from_iter(PATCHES.iter().map(|name| answer(name)));
    let [printed, expected] = [&ending.expect(0, &[]).printed, &answers].map(|text| {
        let mut lines = Vec::from_iter(text.lines());
        lines.sort_unstable();
        lines
    });
    assert_eq!(printed, expected);
}

#[test]
fn remarks_and_errors_go_to_standard_error_and_name_their_box() {
    let stage = stage("[loadbang] -> {say hello, complain, typed wrong, 1} ->\n[show] -> [print]");
    let ending = stage.santoor("render main.wire --externals --lib kit --seconds 0 --strict");
    ending.expect(
        1,
        &[
            "kit is set up\nhello has 5 letters and 0.5\n",
            "main.wire:2: error: [show]: trouble number 7",
            "main.wire:2: error: [show]: bad arguments for the message `typed`",
        ],
    );
    assert_eq!(ending.printed, "print: number 1\n");
}
