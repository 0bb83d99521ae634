//! Changes from two sides, of which neither is lost.

use super::client::Client;
use super::{PATCH, edit, expect_print, read, save_elsewhere, start};
use crate::stage::{Stage, patch};
use serde_json::json;

#[test]
fn typing_is_merged_with_a_save_from_elsewhere_or_kept_beside_it() {
    let (stage, live, mut page) = start(PATCH);
    let saved = PATCH.replace("440", "220");
    save_elsewhere(&stage, "main.wire", &saved);
    page.write("main.wire", PATCH, &PATCH.replace("one", "two")).unwrap();
    let (merged, typed) = (saved.replace("one", "two"), PATCH.replace("440", "330"));
    assert_eq!(read(&stage, "main.wire"), merged);

    page.write("main.wire", PATCH, &typed).unwrap();
    let conflict = page.notice("is kept in main.conflict-1.wire");
    assert!(conflict["diff"].to_string().contains("+[osc~ 330]"), "{conflict}");
    assert_eq!(
        [read(&stage, "main.wire"), read(&stage, "main.conflict-1.wire")],
        [&*merged, &typed]
    );
    live.hear("main.conflict-1.wire");

    page.ask(json!({ "resolve": conflict["id"], "accepts": true })).unwrap();
    assert_eq!([read(&stage, "main.wire"), read(&stage, "main.conflict-2.wire")], [typed, merged]);
    assert!(!stage.path("main.conflict-1.wire").exists());

    drop(live);
    let (_live, url) = edit(&stage, "main.wire");
    Client::connect(&url).notice("main.conflict-2.wire holds one side");
}

#[test]
fn a_stale_save_is_merged_with_the_edits_that_it_lacks_or_they_are_kept_beside_it() {
    let (stage, live, mut page) = start(PATCH);
    page.replace("one", "two").unwrap();
    let stale = PATCH.replace("440", "220");
    save_elsewhere(&stage, "main.wire", &stale);
    page.notice("merged in");
    let merged = stale.replace("one", "two");
    assert_eq!(read(&stage, "main.wire"), merged);
    expect_print(&live, "a: two");

    let stale = stale.replace("one", "three");
    save_elsewhere(&stage, "main.wire", &stale);
    page.notice("over edits of the page");
    assert_eq!([read(&stage, "main.wire"), read(&stage, "main.conflict-1.wire")], [stale, merged]);
    expect_print(&live, "a: three");
}

#[test]
fn changes_that_would_shift_the_wires_of_a_pd_file_are_not_merged() {
    let base = patch(&["f 1", "f 2", "f 3", "f 4", "f 5"], &["0 0 1 0"]);
    let stage = Stage::new(&base);
    let (_live, url) = edit(&stage, "main.pd");
    let mut page = Client::open(&url, "main.pd");
    let saved = base.replace("#X obj 0 0 f 3;\n", "");
    save_elsewhere(&stage, "main.pd", &saved);
    page.write("main.pd", &base, &format!("{base}#X connect 2 0 3 0;\n")).unwrap();
    page.notice("main.conflict-1.pd");
    page.write("main.pd", &base, &base.replace("f 1", "f 9")).unwrap();
    assert_eq!(read(&stage, "main.pd"), saved.replace("f 1", "f 9"));
}

#[test]
fn an_undo_leaves_a_save_from_elsewhere_in_place() {
    let (stage, _live, mut page) = start(PATCH);
    for (old, new) in [("one", "two"), ("440", "220"), ("print b", "print c")] {
        page.replace(old, new).unwrap();
    }
    save_elsewhere(&stage, "main.wire", &page.text().replace("0.1", "0.2"));
    let outcomes = [(); 3].map(|()| page.ask(json!({ "undo": true })));
    assert!(outcomes[0].is_ok() && outcomes[2].is_ok(), "{outcomes:?}");
    assert!(outcomes[1].as_ref().unwrap_err().contains("a save from elsewhere"));
    assert_eq!(read(&stage, "main.wire"), PATCH.replace("440", "220").replace("0.1", "0.2"));
}

#[test]
fn a_deleted_file_is_told_of_and_can_be_written_again() {
    let (stage, _live, mut page) = start(PATCH);
    std::fs::remove_file(stage.path("main.wire")).unwrap();
    let notice = page.notice("deleted or renamed");
    assert!(page.replace("one", "two").is_err() && !stage.path("main.wire").exists());
    page.ask(json!({ "resolve": notice["id"], "accepts": true })).unwrap();
    page.replace("one", "two").unwrap();
    assert_eq!(read(&stage, "main.wire"), PATCH.replace("one", "two"));
}
