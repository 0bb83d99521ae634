//! Saving a patch while it plays.

use crate::live::Live;
use crate::stage::{Stage, patch};

const MAIN: &str = "[r /count] -> count = [f] -> [+ 1] -> count.1\ncount -> [part] -> [print]";

fn ask(live: &Live) -> String {
    live.send("/count", &[]);
    live.next_print()
}

fn stage() -> Stage {
    let stage = Stage::new(patch(&[], &[]));
    stage.write("main.wire", MAIN);
    stage.write("part.wire", "[inlet] -> [* 10] -> [outlet]");
    stage
}

#[test]
fn each_way_of_saving_takes_effect_and_the_count_goes_on() {
    let stage = stage();
    let live = Live::start(&mut stage.command("run main.wire --device null"));
    assert_eq!([ask(&live), ask(&live)], ["print: 0", "print: 10"]);

    stage.write("part.wire", "[inlet] -> [* 100] -> [outlet]");
    live.hear("reloaded");
    assert_eq!(ask(&live), "print: 200");

    stage.write(".main.swp", MAIN.replace("[print]", "[print new]"));
    std::fs::rename(stage.path(".main.swp"), stage.path("main.wire")).unwrap();
    live.hear("reloaded");
    assert_eq!(ask(&live), "new: 300");

    stage.write("main.wire", MAIN.replace("[print]", "[later] -> [print]"));
    live.hear("main.wire:2: error: [later]");
    live.hear("the last good version plays on");
    assert_eq!(ask(&live), "new: 400");

    stage.write("later.wire", "[inlet] -> [+ 1] -> [outlet]");
    live.hear("reloaded");
    assert_eq!(ask(&live), "print: 501");
}

#[test]
fn a_new_sample_is_heard_and_no_watch_waits_to_be_asked() {
    let stage = stage();
    stage.write("tone.wire", "[osc~ 440] -> [dac~]");
    std::fs::create_dir_all(stage.path("sounds/bell")).unwrap();
    stage.santoor("render tone.wire --seconds 0.01 -o sounds/bell/50.wav").expect(0, &[]);
    stage.write("main.wire", "[r /count] -> {play bell 61} -> s = [sampler~ sounds]\ns.status -> [route play] -> [print]");
    let watching = Live::start(&mut stage.command("run main.wire --device null"));
    let waiting = Live::start(&mut stage.command("run main.wire --device null --no-watch"));
    stage.santoor("render tone.wire --seconds 0.01 -o sounds/bell/62.wav").expect(0, &[]);
    watching.hear("reloaded");
    assert_eq!([ask(&watching), ask(&waiting)], ["print: bell 62 -1", "print: bell 50 11"]);
    waiting.send("/santoor/reload", &[]);
    waiting.hear("reloaded");
    assert_eq!(ask(&waiting), "print: bell 62 -1");
}

#[test]
fn several_patches_share_their_names_and_each_is_watched() {
    let stage = stage();
    stage.write("main.wire", "[r /count] -> count = [f] -> [+ 1] -> count.1\ncount -> [s shared]");
    stage.write("other.wire", "[r shared] -> [* 10] -> [print]");
    let live = Live::start(&mut stage.command("run main.wire other.wire --device null"));
    assert_eq!([ask(&live), ask(&live)], ["print: 0", "print: 10"]);
    stage.write("other.wire", "[r shared] -> [* 100] -> [print]");
    live.hear("reloaded: changed [* 10] to [* 100]");
    assert_eq!(ask(&live), "print: 200");
    stage.santoor("run main.wire missing.wire --device null").expect(1, &["missing.wire"]);
}

#[test]
fn the_next_patch_of_a_set_is_watched_and_can_be_restarted() {
    let stage = stage();
    stage.write("next.wire", MAIN.replace("[print]", "[print next]"));
    let live = Live::start(
        &mut stage.command("run main.wire --device null --reload-on beat --reload-fade 100"),
    );
    live.send("/santoor/load", &["next.wire".into(), 50.into()]);
    live.hear("next.wire: loaded");
    assert_eq!([ask(&live), ask(&live)], ["next: 0", "next: 10"]);
    stage.write("next.wire", MAIN.replace("[print]", "[print edited]"));
    live.hear("next.wire: reloaded");
    assert_eq!(ask(&live), "edited: 20");
    live.send("/santoor/restart", &[]);
    live.hear("next.wire: restarted");
    assert_eq!(ask(&live), "edited: 0");
}

#[test]
fn deleted_streams_give_back_their_memory() {
    let stage = Stage::new("");
    stage.write("a.music", "santoor music 1\nstate quiet");
    for words in ["stream~", "music~ a.music"] {
        let churn = format!("[metro 1] -> {{; pd-made clear; pd-made obj 0 0 {words}}}");
        stage.write("churn.wire", format!("sub made\nend\n[loadbang] -> {churn}"));
        // Together they take several times the limit.
        stage.santoor("render churn.wire --seconds 8 --max-memory 256 --strict").expect(0, &[]);
    }
}
