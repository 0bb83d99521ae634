//! An object's own mistakes are blamed on its box, and the rest plays on.

use super::classes::{expect, on_block, on_message, play, settings, tally, tell};
use super::messages::echo;
use santoor::object::{Arguments, Class, Context, Object};
use santoor_testkit::Player;

struct Fragile(String);

impl Fragile {
    fn fail_in(&self, method: &str) {
        assert!(self.0 != method, "broken {method}");
    }
}

impl Object for Fragile {
    fn prepare(&mut self, _: f32, _: usize) {
        self.fail_in("prepare");
    }

    fn message(&mut self, _: usize, _: &str, _: Arguments, cx: &mut Context) {
        cx.set_clock(0.0);
        self.fail_in("message");
    }

    fn tick(&mut self, _: &mut Context) {
        self.fail_in("tick");
    }

    fn process(&mut self, _: &[&[f32]], outputs: &mut [&mut [f32]], _: &mut Context) {
        outputs[0].fill(0.5);
        self.fail_in("process");
    }
}

impl Drop for Fragile {
    fn drop(&mut self) {
        self.fail_in("drop");
    }
}

fn fragile(method: &str) -> Player {
    let class = Class::new("fragile~ <method: symbol>", "Panics.", |arguments| {
        let object = Fragile(arguments.symbol(0).into());
        object.fail_in("make");
        Ok(object)
    });
    let class = class.signal_inlet("input", "").message("bang", "").signal_outlet("out", "");
    let patch =
        format!("[sig~ 0.25] -> d = [dac~]\n[r /in] -> (f = [fragile~ {method}], [print])\nf -> d");
    play([class], &patch)
}

#[test]
fn a_panic_is_reported_once_and_silences_only_its_box() {
    for method in ["make", "prepare", "message", "tick", "process"] {
        let mut player = fragile(method);
        assert_eq!(tell(&mut player, "bang"), ["print: bang"]);
        assert_eq!(player.play(2)[0], [0.25; 128], "{method}");
        let found = player.diagnostics();
        expect(&found, &[&format!("main.wire:2: error: [fragile~ {method}]: ")]);
        assert!(found[0].contains("panicked") && found[0].ends_with(&format!("broken {method}")));
    }
}

#[test]
fn a_reload_starts_it_again_and_a_panic_in_its_drop_ends_there() {
    for method in ["message", "drop"] {
        let mut player = fragile(method);
        tell(&mut player, "bang");
        player.controller.reload().unwrap();
        assert_eq!(player.play(30)[0][1919], 0.75);
        player.diagnostics();
    }
}

#[test]
fn samples_that_are_not_finite_pass_neither_in_nor_out() {
    let mut sum = 0.0;
    let class = on_block("odd~", move |inputs, outputs, _| {
        sum += inputs[0][0];
        outputs[0].fill(f32::NAN);
        outputs[1].fill(sum + 0.5);
    });
    let class = class.signal_inlet("input", "").signal_outlet("bad", "").signal_outlet("good", "");
    let patch = "[sig~ 1e+30] -> [*~ 1e+30] -> o = [odd~]\no.bad -> [+~ 0.25] -> [dac~ 1]\no.good -> [dac~ 2]";
    let mut player = play([class], patch);
    assert_eq!(player.play(3), [[0.25; 192], [0.5; 192]]);
    expect(&player.diagnostics(), &["warning: [odd~]: it gave samples that are not finite"]);
}

#[test]
fn a_wrong_outlet_an_endless_list_and_a_missing_method_are_errors() {
    let class = on_message("wild", |_, selector, _, cx| match selector {
        "outlet" => cx.send(1, []),
        "endless" => cx.send(0, std::iter::repeat(1.0.into())),
        _ => cx.set_clock(f64::NAN),
    });
    let class = class.inlet("input", "").message("anything", "").outlet("out", "");
    let mut player = play([class], "[r /in] -> [wild] -> [print]");
    for message in ["outlet", "endless", "clock"] {
        expect(&tell(&mut player, message), &[]);
    }
    let phrases = ["outlet 1, which is no outlet", "sends too much", "does not implement `tick`"];
    expect(&player.diagnostics(), &phrases);
}

#[test]
fn a_clock_that_never_waits_is_cut_off() {
    let patch = "[r /in] -> [tally]\n[r /in] -> [route run] -> [print]";
    let mut settings = settings([tally()]);
    settings.max_work = 1000;
    let mut player = Player::with_files(&[("main.wire", patch.as_bytes())], &settings);
    tell(&mut player, "run 0");
    expect(&player.diagnostics(), &["[tally]: a runaway loop"]);
    assert_eq!(tell(&mut player, "run 5"), ["print: 5"]);
}

#[test]
fn a_message_loop_fits_the_stack_that_the_manual_asks_for() {
    let looped = || {
        let mut player = play([echo()], "[r /in] -> e = [echo]\ne -> e");
        tell(&mut player, "again 1");
        player.diagnostics()
    };
    let thread = std::thread::Builder::new().stack_size(1 << 20).spawn(looped).unwrap();
    expect(&thread.join().unwrap(), &["[echo]: stack overflow"]);
}
