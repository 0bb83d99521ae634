//! Externals in an embedded engine: over a reload, beside another engine, and among santoor's own boxes.

use super::{KIT, under_valgrind};
use crate::live::wait_until;
use crate::stage::finish;
use santoor_schedule::{Snapshot, compile};
use santoor_testkit::{Player, assert_same_sound, offline};

fn player(text: &str) -> Player {
    player_with(text, offline())
}

fn player_with(text: &str, settings: santoor::Settings) -> Player {
    let settings = settings.with(|it| {
        (it.externals, it.libraries) = (true, vec!["kit".into()]);
        it.search_paths.push(KIT.clone());
    });
    Player::with_files(&[("main.wire", text.as_bytes())], &settings)
}

/// Also lets the new version take over, and the old one be freed.
fn reload(player: &mut Player, text: &str) {
    player.edit_wire(text);
    for _ in 0..3 {
        player.play(10);
        assert_eq!(player.diagnostics(), [""; 0]);
    }
}

#[test]
fn an_unchanged_box_keeps_its_state_clock_and_binding_over_a_reload() {
    let main = "[r /count] -> box = [tally kept] -> [print old]
        [r /later] -> {after 100} -> box\n[r /named] -> [s kept]";
    let mut player = player(main);
    assert_eq!(player.ask("/count", &[]), ["old: sum 1"]);
    player.ask("/later", &[]);
    reload(&mut player, &main.replace("old", "new"));
    assert_eq!(player.ask("/named", &[]), ["new: sum 2"]);
    // The clock was set for 75 blocks, of which 32 have passed.
    player.play(42);
    assert_eq!(player.printed(), [""; 0]);
    player.play(2);
    assert_eq!(player.printed(), ["new: sum 3"]);
}

#[test]
fn a_box_that_plays_on_walks_the_canvas_of_the_new_version() {
    let main = "sub inner\n[r /ask] -> {place, tell 4 bang} -> [survey] -> out = [print]\n[f 1] -> out\nend";
    let mut player = player(main);
    assert_eq!(player.ask("/ask", &[]), ["print: inner 0", "print: self 2", "print: 1"]);
    reload(&mut player, &format!("[tally other]\n{}", main.replace("f 1", "f 2")));
    assert_eq!(player.ask("/ask", &[]), ["print: inner 1", "print: self 2", "print: 2"]);
}

#[test]
fn a_retyped_box_is_made_afresh_and_the_old_one_lets_go() {
    let main = "[r /count] -> [s retyped]\nbox = [tally retyped 1] -> [print]";
    let mut player = player(main);
    assert_eq!(player.ask("/count", &[]), ["print: sum 1"]);
    assert_eq!(player.ask("/count", &[]), ["print: sum 2"]);
    reload(&mut player, &main.replace("retyped 1", "retyped 2"));
    assert_eq!(player.ask("/count", &[]), ["print: sum 1"]);
}

#[test]
fn a_changed_loadbang_value_reaches_the_box_that_plays_on() {
    let main = "[r /count] -> box = [tally stepped] -> [print]\n[loadbang] -> {10} -> box.1";
    let mut player = player(main);
    assert_eq!(player.ask("/count", &[]), ["print: sum 10"]);
    reload(&mut player, &main.replace("10", "200"));
    assert_eq!(player.ask("/count", &[]), ["print: sum 210"]);
}

#[test]
fn a_new_box_gets_what_an_external_last_sent_to_another_or_to_none() {
    let main = "[r /level] -> first = [relay] -> last = [relay]";
    let mut player = player(main);
    for level in [0.1, 0.2, 0.25] {
        player.ask("/level", &[level]);
    }
    let wired = format!("{main}\nfirst -> [sig~] -> out = [dac~]\nlast -> [sig~] -> out.1");
    reload(&mut player, &wired);
    assert_eq!(player.play(1).iter().map(|channel| channel[0]).collect::<Vec<_>>(), [0.25; 2]);
}

#[test]
fn a_method_that_takes_or_leaves_the_lock_still_sends_at_once() {
    let mut player = player(
        "[r /in] -> both = [t f f] -> [print after]\nboth.1 -> [relay] -> [relay] -> [print]",
    );
    for _ in 0..2 {
        assert_eq!(player.ask("/in", &[7.0]), ["print: 7", "after: 7"]);
    }
}

#[test]
fn a_box_that_cannot_exist_twice_survives_a_reload() {
    let main = "[r /use] -> [lease] -> [print old]";
    let mut player = player(main);
    assert_eq!(player.ask("/use", &[]), ["old: uses 1"]);
    for (name, uses) in [("new", 2), ("newer", 3)] {
        reload(&mut player, &main.replace("old", name));
        assert_eq!(player.ask("/use", &[]), [format!("{name}: uses {uses}")]);
    }
}

#[test]
fn a_signal_box_sounds_on_through_a_reload() {
    let main = "[osc~ 440] -> [careless~] -> [dac~]\n[print old]";
    let [mut edited, mut untouched] = [main; 2].map(player);
    assert!(edited.play(5) == untouched.play(5));
    edited.edit_wire(&main.replace("old", "new"));
    assert_same_sound(&edited.play(40)[0], &untouched.play(40)[0], "the reloaded patch");
}

#[test]
fn a_dsp_method_is_called_again_when_dsp_restarts_and_not_for_a_save() {
    let main = "[age~] -> [/~ 1024] -> [dac~]\n[r /dsp] -> {; pd dsp 0; pd dsp 1}";
    let mut player = player(main);
    let age = |player: &mut Player| player.play(1)[0][0] * 1024.0;
    assert_eq!(age(&mut player), 1.0);
    reload(&mut player, &format!("[age~] -> [age~] -> [env~]\n{main}"));
    assert_eq!(age(&mut player), 32.0);
    player.ask("/dsp", &[]);
    assert_eq!(age(&mut player), 2.0);
}

#[test]
fn what_a_routine_sends_to_a_later_one_counts_in_the_same_block() {
    let mut player =
        player("age = [age~] -> sum = [careless~] -> [/~ 1024] -> [dac~]\nage.1 -> sum.1");
    for block in 1..4 {
        assert_eq!(player.play(1)[0][0] * 1024.0, 2.0 * block as f32);
    }
}

#[test]
fn a_long_fade_gives_way_to_a_short_one_and_leaves_no_dip() {
    let main = "[age~] -> [/~ 1024] -> [dac~]";
    let mut player = player_with(main, offline().with(|it| it.reload_fade_ms = 500));
    player.play(99);
    reload(&mut player, &format!("{main}\n[f]"));
    assert_eq!(player.play(1)[0][0] * 1024.0, 130.0);
}

#[test]
fn a_box_takes_the_contents_that_were_saved_with_it() {
    let mut player = player("[r /add] -> box = [pool saved] @saved {#C set 40} -> [print]");
    assert_eq!(player.ask("/add", &[2.0]), ["print: 42"]);
}

#[test]
fn shared_contents_are_safe_from_a_new_loadbang_and_reach_a_new_box() {
    let main = "[r /add] -> old = [pool shared] -> [print]\n[loadbang] -> {set 10} -> old";
    let mut player = player(main);
    assert_eq!(player.ask("/add", &[1.0]), ["print: 11"]);
    reload(&mut player, &format!("[r /new] -> new = [pool shared] -> [print]\n{main}"));
    assert_eq!(player.ask("/add", &[1.0]), ["print: 12"]);
    assert_eq!(player.ask("/new", &[1.0]), ["print: 13"]);
    // The box that made the contents goes, and the other keeps them.
    reload(&mut player, "[r /new] -> new = [pool shared] -> [print]");
    reload(&mut player, "[r /new] -> new = [pool shared] -> [print]\n[loadbang] -> [print]");
    player.printed();
    assert_eq!(player.ask("/new", &[1.0]), ["print: 14"]);
}

#[test]
fn a_thread_sets_a_clock_and_a_pipe_is_watched() {
    let main =
        "[r /thread] -> {thread $1} -> box = [courier] -> [print]\n[r /pipe] -> {pipe $1} -> box";
    let mut player = player(main);
    for (address, answer) in [("/thread", "print: squared 9"), ("/pipe", "print: piped 3")] {
        let mut printed = player.ask(address, &[3.0]);
        wait_until("it answers", || {
            player.play(1);
            printed.extend(player.printed());
            (!printed.is_empty()).then_some(())
        });
        assert_eq!(printed, [answer]);
    }
}

#[test]
fn two_engines_on_two_threads_keep_their_boxes_and_names_apart() {
    let play = |step: u8| {
        let mut player = player(&format!(
            "[loadbang] -> {{{step}}} -> box.1\n[r /count] -> [s twin]
            box = [tally twin] -> [route sum] -> [careless~] -> [dac~]"
        ));
        for count in 1..=100 {
            player.controller.send("/count", &[]).unwrap();
            assert_eq!(player.play(1)[0], [f32::from(step) * count as f32; 64]);
        }
    };
    std::thread::scope(|threads| [1, 3].map(|step| drop(threads.spawn(move || play(step)))));
}

#[test]
fn the_boxes_around_externals_are_still_batched() {
    let steps = |voices: usize| {
        let voice = |index| {
            format!("[osc~ {}] -> [lop~ 900] -> [careless~] -> [hip~ 20] -> out\n", 100 + index)
        };
        let mut player = player(&(String::from_iter((0..voices).map(voice)) + "out = [dac~]"));
        assert!(player.play(2)[0].iter().any(|sample| sample.abs() > 0.1));
        compile(Snapshot::of(player.engine.world())).program.steps.len()
    };
    assert_eq!(steps(8), steps(2));
}

#[test]
fn the_other_tests_here_run_clean_under_valgrind() {
    let mut command = under_valgrind(std::env::current_exe().unwrap());
    let ending = finish(command.args(["externals::playing", "--skip", "valgrind"]));
    assert!(ending.expect(0, &[]).printed.contains("ok. 16 passed"), "{}", ending.printed);
}
