//! `santoor fmt`: what it tidies, and what it keeps.

use crate::stage::{Stage, finish};
use std::path::Path;

const UNTIDY: &str = "  # A heading \n#  that goes on\\ \n\t\na=[osc~   440 ]->[*~\t0.1]=>[dac~]#sound  \n\
( a,b = [f].1 )->>\n\n[hsl].0@min 1   @label a#b\n      @colors{#fcfcfc  #000000}\n\
sub inner\n@width 9\n[inlet]->( # both\n{ a\\  $x,\n 2 }@fields x ,[outlet]\n  )\n     end\narray w 4=0   1\n-1";
const TIDY: &str = "# A heading\n#  that goes on\\ \n\na = [osc~ 440] -> [*~ 0.1] => [dac~] #sound\n\
(a, b = [f].1) ->>\n\n  [hsl].0 @min 1 @label a#b\n  @colors {#fcfcfc #000000}\n\
sub inner\n    @width 9\n  [inlet] -> ( # both\n    {a\\  $x,\n    2} @fields x, [outlet]\n  )\nend\narray w 4 = 0 1\n  -1";

#[test]
fn only_spacing_changes_however_the_file_is_saved() {
    let savings: [fn(&str) -> Vec<u8>; 5] = [
        |text| text.into(),
        |text| format!("\u{feff}{}", text.replace('\n', "\r\n")).into(),
        |text| text.replace('\n', "\r").into(),
        |text| format!("\u{feff}{text}").encode_utf16().flat_map(u16::to_le_bytes).collect(),
        |text| text.bytes().map(|byte| if byte == b'A' { 0xc4 } else { byte }).collect(),
    ];
    let stage = Stage::new("");
    for save in savings {
        let bytes = || std::fs::read(stage.path("a.wire")).unwrap();
        stage.write("a.wire", save(UNTIDY));
        stage.santoor("fmt --check a.wire").expect(1, &["a.wire:1: error: its spacing"]);
        assert_eq!(bytes(), save(UNTIDY));
        stage.santoor("fmt a.wire").expect(0, &[]);
        assert!(bytes() == save(TIDY), "{}", String::from_utf8_lossy(&bytes()));
        assert_eq!(stage.santoor("fmt --check a.wire").expect(0, &[]).said, "");
    }
}

#[test]
fn a_file_that_cannot_be_tidied_is_named_and_the_rest_go_on() {
    let stage = Stage::new("");
    stage.write("bad.wire", "[f]\n[f]->");
    stage.write("good.wire", "[f]->[f]");
    stage.santoor("fmt main.pd").expect(0, &["main.pd is left as it is"]);
    stage
        .santoor("fmt bad.wire none.wire good.wire")
        .expect(1, &["bad.wire:2: error: expected a box", "none.wire: error: cannot open"]);
    let text = |name| std::fs::read_to_string(stage.path(name)).unwrap();
    assert_eq!([text("bad.wire"), text("good.wire")], ["[f]\n[f]->", "[f] -> [f]"]);
}

#[cfg(unix)]
#[test]
fn links_and_permissions_stay_and_a_tidy_file_is_not_written() {
    use std::os::unix::fs::{MetadataExt, PermissionsExt, symlink};
    let stage = Stage::new("");
    let (real, link) = (stage.path("real.wire"), stage.path("link.wire"));
    stage.write("real.wire", "[f]->[f]\n");
    std::fs::set_permissions(&real, PermissionsExt::from_mode(0o640)).unwrap();
    symlink(&real, &link).unwrap();
    stage.santoor("fmt link.wire").expect(0, &[]);
    let written = real.metadata().unwrap();
    assert_eq!((link.is_symlink(), written.mode() & 0o777, written.len()), (true, 0o640, 11));
    stage.santoor("fmt link.wire").expect(0, &[]);
    assert_eq!(real.metadata().unwrap().ino(), written.ino());
}

#[test]
fn every_shipped_patch_is_tidy() {
    let folders = ["patches", "abstractions", "platforms/godot"];
    let root = Path::new(env!("CARGO_MANIFEST_DIR"));
    let entries = folders.iter().flat_map(|folder| walkdir::WalkDir::new(root.join(folder)));
    let files = entries.map(|entry| entry.unwrap().into_path());
    let patches = Vec::from_iter(files.filter(|file| file.extension() == Some("wire".as_ref())));
    finish(Stage::new("").command("fmt --check").args(patches)).expect(0, &[]);
}
