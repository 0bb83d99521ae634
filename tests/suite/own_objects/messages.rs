use super::classes::{expect, on_message, play, settings, tally, tell};
use santoor::object::{Class, Word};
use santoor_testkit::Player;
use std::sync::Arc;
use std::sync::atomic::{AtomicU32, Ordering::Relaxed};

pub fn echo() -> Class {
    on_message("echo", |_, selector, arguments, cx| {
        cx.send(0, [selector.into()].into_iter().chain(arguments.words()));
    })
    .inlet("input", "Any message.")
    .message("anything", "Goes on.")
    .outlet("out", "The same.")
}

#[test]
fn every_kind_of_message_goes_in_and_out_whole() {
    let mut player = play([echo()], "[r /in] -> [echo] -> ([print], [s /out])");
    for message in ["bang", "3.5", "symbol a", "1 b 2", "list a b", "set x 1", "stop"] {
        assert_eq!(tell(&mut player, message), [format!("print: {message}")]);
    }
    player.events();
    tell(&mut player, "4294967295");
    assert_eq!(player.events()[0].message, [4_294_967_295.0.into()]);
}

#[test]
fn arguments_have_defaults_and_a_list_spreads_over_named_inlets() {
    let patch = "t = [tally 10]\n[r /in] -> t\n[r /size] -> t.size\nt.count -> [print n]";
    let mut player = play([tally()], patch);
    assert_eq!(tell(&mut player, "bang"), ["n: 11"]);
    player.ask("/size", &[5.0]);
    assert_eq!(tell(&mut player, "bang"), ["n: 16"]);
    expect(&player.diagnostics(), &[]);

    let pair = on_message("pair", |inlet, _, it, cx| {
        cx.send(
            0,
            [(inlet as f64).into(), it.words().next().unwrap(), (it.symbol(0).len() as f64).into()],
        );
    });
    let pair = pair.inlet("a", "").message("float", "").inlet("b", "").message("symbol", "");
    let mut player = play([pair.outlet("out", "")], "[r /in] -> [pair] -> [print p]");
    assert_eq!(tell(&mut player, "7 oak"), ["p: 1 oak 3", "p: 0 7 0"]);
}

#[test]
fn what_does_not_fit_the_description_is_refused_at_the_box() {
    let mut player = play([tally()], "[tally x]\n[tally -1]\n[r /in] -> [tally] -> [print]");
    for message in ["jump", "add", "step x"] {
        expect(&tell(&mut player, message), &[]);
    }
    expect(
        &player.diagnostics(),
        &[
            "main.wire:1: error: [tally x]: bad arguments; write `tally [start: number] [step: number]`",
            "main.wire:2: error: [tally -1]: it cannot start below 0",
            ":3: error: [tally]: no method for `jump`; its `input` inlet takes bang, add, run, stop, step",
            "bad arguments; write `add <amount: number>`",
            "bad arguments; write `step <size: number>`",
        ],
    );
}

#[test]
fn a_message_may_come_back_and_the_order_stays_depth_first() {
    let down = on_message("down", |_, _, arguments, cx| {
        let number = arguments.number(0);
        cx.send(1, ["enter".into(), number.into()]);
        if number > 0.0 {
            cx.send(0, [(number - 1.0).into()]);
        }
        cx.send(1, ["leave".into(), number.into()]);
    });
    let down = down.inlet("input", "").message("float", "").outlet("next", "").outlet("log", "");
    let mut player = play([down], "d = [down]\n[r /in] -> d\nd.next -> d\nd.log -> [print d]");
    let expected = ["enter 2", "enter 1", "enter 0", "leave 0", "leave 1", "leave 2"];
    assert_eq!(tell(&mut player, "2"), expected.map(|line| format!("d: {line}")));

    tell(&mut player, "1000000");
    expect(&player.diagnostics()[..1], &["stack overflow"]);
    assert_eq!(tell(&mut player, "0"), ["d: enter 0", "d: leave 0"]);
}

#[test]
fn the_clock_keeps_logical_time_and_can_be_moved_and_stopped() {
    let mut player = play([tally()], "[r /in] -> [tally] -> [s /n]");
    player.perform("0 /in run;\n25 /in run 30;\n35 /in run 1;\n1.5 /in stop;", 0.1);
    assert_eq!(player.sent(), ["480 /n 1", "960 /n 2", "2640 /n 3", "2928 /n 4"]);
}

#[test]
fn an_object_reaches_the_hosts_data_and_reports_at_its_line() {
    let lives = Arc::new(AtomicU32::new(0));
    let shared = lives.clone();
    let class = on_message("lives", move |_, _, _, cx| match shared.load(Relaxed) {
        0 => cx.error(format_args!("the game has not begun")),
        lives => cx.send(0, [Word::Number(lives.into())]),
    });
    let class = class.inlet("input", "").message("bang", "").outlet("out", "");
    let mut player = play([class], "\n[r /in] -> [lives] -> [print n]");
    tell(&mut player, "bang");
    expect(&player.diagnostics(), &["main.wire:2: error: [lives]: the game has not begun"]);
    lives.store(3, Relaxed);
    assert_eq!(tell(&mut player, "bang"), ["n: 3"]);
}

#[test]
fn a_message_can_make_its_box_in_a_live_engine() {
    let patch = "[loadbang] -> {; pd-main.wire obj 0 0 r /in}\n[r /make] -> {; pd-main.wire obj 0 0 tally 4, obj 0 0 print n, connect 4 0 5 0, connect 5 0 6 0}";
    let mut settings = settings([tally()]);
    settings.real_time = true;
    let mut player = Player::with_files(&[("main.wire", patch.as_bytes())], &settings);
    player.controller.send("/make", &[]).unwrap();
    player.controller.send("/in", &[]).unwrap();
    let printed = (0..1_000_000).find_map(|_| {
        player.play(1);
        player.printed().pop()
    });
    assert_eq!(printed.as_deref(), Some("n: 5"), "{:?}", player.diagnostics());
}
