//! Which file a name leads to, and what is said when it leads to none.

use super::compile;
use crate::stage::Stage;

/// Builds a class that answers a bang with its own file's name.
fn build(stage: &Stage, file: &str, name: &str, setup: &str) {
    let macros =
        [format!("-DNAME={name:?}"), format!("-DSETUP={setup}"), format!("-DTAG={file:?}")];
    compile(&stage.path(file), &["named.c", &macros[0], &macros[1], &macros[2]]);
}

fn build_thing(stage: &Stage, file: &str) {
    build(stage, file, "thing", "thing_setup");
}

/// What the box answers, after the lines of `before`.
#[track_caller]
fn answer(stage: &Stage, before: &str, name: &str, flags: &str) -> String {
    stage.write("main.wire", format!("{before}\n[loadbang] -> [{name}] -> [print -n]"));
    let line = format!("render main.wire --seconds 0 --strict --externals {flags}");
    stage.santoor(line.trim_end()).expect(0, &[]).printed.trim_end().into()
}

#[test]
fn extensions_are_tried_in_pds_order_and_then_the_folder_of_that_name() {
    let processor = if cfg!(target_arch = "aarch64") { "arm64" } else { "amd64" };
    let files = [
        format!("thing.linux-{processor}-32.so"),
        format!("thing.l_{processor}"),
        "thing.pd_linux".into(),
        "thing/thing.pd_linux".into(),
    ];
    let stage = Stage::new("");
    for file in files.iter().rev() {
        build_thing(&stage, file);
        assert_eq!(answer(&stage, "", "thing", ""), *file);
    }
}

#[test]
fn declared_folders_come_before_the_patchs_own_and_that_before_the_hosts() {
    let stage = Stage::new("");
    std::fs::create_dir(stage.path("declared")).unwrap();
    for file in [
        "second/thing.pd_linux",
        "first/thing.pd_linux",
        "thing.pd_linux",
        "declared/thing.pd_linux",
    ] {
        build_thing(&stage, file);
        let flags = "--path first --path second";
        assert_eq!(answer(&stage, "[declare -path declared]", "thing", flags), file);
    }
    assert_eq!(answer(&stage, "", "second/thing", ""), "second/thing.pd_linux");
}

#[test]
fn an_abstraction_wins_only_from_an_earlier_folder() {
    let stage = Stage::new("");
    build_thing(&stage, "later/thing.pd_linux");
    stage.write("later/thing.wire", "[inlet] -> {beside} -> [outlet]");
    assert_eq!(answer(&stage, "", "thing", "--path later"), "later/thing.pd_linux");
    stage.write("thing.wire", "[inlet] -> {earlier} -> [outlet]");
    assert_eq!(answer(&stage, "", "thing", "--path later"), "earlier");
}

#[test]
fn a_library_is_named_by_the_patch_or_by_the_host() {
    let stage = Stage::new("");
    build(&stage, "shelf/box/box.pd_linux", "thing", "box_setup");
    for (before, flags) in [
        ("[declare -lib shelf/box]", ""),
        ("[declare -path shelf -lib box]", ""),
        ("", "--path shelf --lib box"),
    ] {
        assert_eq!(answer(&stage, before, "thing", flags), "shelf/box/box.pd_linux");
    }
    stage.santoor("render main.wire --externals --strict").expect(1, &["no object `thing`"]);
}

#[test]
fn a_name_that_c_cannot_spell_has_its_setup_function_in_hexadecimal() {
    let stage = Stage::new("");
    for (name, setup) in [("wave~", "wave_tilde_setup"), ("a+b~", "setup_a0x2bb_tilde")] {
        build(&stage, &format!("{name}.pd_linux"), name, setup);
        assert_eq!(answer(&stage, "", name, ""), format!("{name}.pd_linux"));
    }
}

#[test]
fn a_setup_function_may_be_called_just_that() {
    let stage = Stage::new("");
    build(&stage, "thing.pd_linux", "thing", "setup");
    assert_eq!(answer(&stage, "", "thing", ""), "thing.pd_linux");
}

#[test]
fn a_loader_may_add_a_folder_to_the_paths_or_need_none() {
    let stage = super::stage("");
    build_thing(&stage, "tools.shelf/thing.pd_linux");
    let before = "[declare -lib kit -lib tools]\n[nowhere]";
    assert_eq!(answer(&stage, before, "thing", ""), "tools.shelf/thing.pd_linux");
}

#[test]
fn an_original_wins_over_a_stand_in_but_not_over_one_of_pds_classes() {
    let stage = Stage::new("");
    build(&stage, "prepend.pd_linux", "prepend", "prepend_setup");
    build(&stage, "int.pd_linux", "int", "int_setup");
    assert_eq!(answer(&stage, "", "int", ""), "0");
    assert_eq!(answer(&stage, "", "prepend word", ""), "prepend.pd_linux");
    let without = stage.santoor("render main.wire --seconds 0 --strict");
    assert!(without.expect(0, &[]).printed.starts_with("word"), "{}", without.printed);
}

#[test]
fn a_loaders_complaint_is_the_error_of_its_box() {
    let stage = super::stage("[declare -lib kit]\n[faulty]");
    stage.write("faulty.script", "");
    let ending = stage.santoor("render main.wire --seconds 0 --externals");
    ending.expect(0, &["main.wire:2: error: [faulty]: a fault in the script"]);
}

#[test]
fn without_the_flag_nothing_is_loaded_and_the_error_says_so() {
    let stage = super::stage("[declare -lib kit]\n[show]\n[thing]");
    build_thing(&stage, "thing.pd_linux");
    for command in ["render main.wire --seconds 0 --strict", "check main.wire"] {
        let ending = stage.santoor(command);
        ending.expect(1, &["`show`", "kit.pd_linux", "`thing`", "thing.pd_linux", "--externals"]);
        assert!(!ending.said.contains("kit is set up"));
    }
}

#[test]
fn a_binary_that_cannot_be_used_is_refused_by_name_and_the_rest_plays() {
    let stage = Stage::new("");
    let needy = ["-DNAME=\"needy\"", "-DSETUP=needy_setup", "-DTAG=\"\"", "-DNEEDS=pd_of_tomorrow"];
    compile(&stage.path("needy.pd_linux"), &[&["named.c"], &needy[..]].concat());
    build_thing(&stage, "thing.pd_linux");
    build_thing(&stage, "renamed.pd_linux");
    stage.write("broken.pd_linux", "no binary");
    stage.write("main.wire", "[needy]\n[renamed]\n[broken]\n[loadbang] -> [thing] -> [print]");
    let ending = stage.santoor("render main.wire --seconds 0 --externals");
    let reasons =
        ["`pd_of_tomorrow`", "`renamed_setup`", "main.wire:3: error: [broken]: cannot load"];
    assert_eq!(ending.expect(0, &reasons).printed, "print: thing.pd_linux\n");
}
