use super::classes::{expect, on_block, play, ramp, settings, tally, tell};
use super::messages::echo;
use santoor::object::Class;
use santoor_testkit::measure::assert_near;
use santoor_testkit::{Player, allocator_calls};

fn peak() -> Class {
    on_block("peak~", |inputs, _, cx| {
        cx.send(0, ["peak".into(), inputs[0].iter().copied().fold(0.0, f32::max).into()]);
    })
    .signal_inlet("input", "")
    .outlet("out", "")
}

#[test]
fn signals_are_slices_in_the_order_of_their_ports() {
    let class = on_block("sum-diff~ [b: number = 0.125]", |inputs, outputs, _| {
        let [sums, differences] = outputs else { unreachable!() };
        for (frame, (a, b)) in inputs[0].iter().zip(inputs[1]).enumerate() {
            // The outputs start as silence.
            sums[frame] += a + b;
            differences[frame] += a - b;
        }
    });
    let class = class.signal_inlet("a", "").signal_inlet("b", "");
    let class = class.signal_outlet("sum", "").outlet("none", "").signal_outlet("difference", "");
    let patch = "[sig~ 0.5] -> s = [sum-diff~] => [dac~]\n[r /b] -> s.b\n[ramp~] -> [peak~]";
    let mut player = play([class, ramp(), peak()], patch);
    assert_eq!(player.play(2), [[0.625; 128], [0.375; 128]]);
    player.ask("/b", &[0.25]);
    assert_eq!(player.play(1), [[0.75; 64], [0.25; 64]]);
    expect(&player.diagnostics(), &[]);
}

#[test]
fn it_has_its_canvas_format_before_loadbang_and_rises_alike_in_any() {
    for (block, format) in [("1", "48000 1"), ("256", "48000 256"), ("128 1 2", "96000 128")] {
        let inner =
            format!("[loadbang] -> r = [ramp~] -> [outlet~]\nr.info -> [print]\n[block~ {block}]");
        let files = [("main.wire", &b"[inner] -> [dac~]"[..]), ("inner.wire", inner.as_bytes())];
        let mut player = Player::with_files(&files, &settings([ramp()]));
        assert_eq!(player.printed(), [format!("print: format {format}")]);
        let [left, _] = player.play(150);
        assert_near((left[9000] - left[4200]).into(), 0.1, 1e-6);
        expect(&player.diagnostics(), &[]);
    }
}

#[test]
fn a_message_to_the_block_prepares_it_again() {
    let inner = "[r /in] -> r = [ramp~] -> [outlet~]\nr.info -> [print]\n[r /size] -> {set $1} -> [block~ 64]";
    let files = [("main.wire", &b"[inner] -> [dac~]"[..]), ("inner.wire", inner.as_bytes())];
    let mut player = Player::with_files(&files, &settings([ramp()]));
    player.ask("/size", &[16.0]);
    assert_eq!(tell(&mut player, "bang"), ["print: format 48000 16"]);
    assert_near(player.play(1)[0][63].into(), 192.0 / 48_000.0, 1e-7);
}

#[test]
fn each_copy_in_a_clone_has_an_object_of_its_own() {
    let files = [
        ("main.wire", &b"[clone voice 20] -> [dac~]"[..]),
        ("voice.wire", b"[ramp~ $1] -> [outlet~]"),
    ];
    let mut player = Player::with_files(&files, &settings([ramp()]));
    assert_near(player.play(1)[0][47].into(), 0.19, 1e-6);
}

#[test]
fn what_it_sends_from_a_block_leaves_in_the_next() {
    let mut player = play([ramp(), peak()], "[ramp~ 750] -> [peak~] -> [s /out]");
    player.play(3);
    assert_eq!(player.sent(), ["64 /out peak 1", "128 /out peak 2"]);
}

#[test]
fn the_hosts_panic_message_clears_it() {
    let mut player = play([ramp()], "[ramp~] -> [dac~]");
    player.play(750);
    player.controller.send("/santoor/panic", &[]).unwrap();
    assert_near(player.play(75)[0][4799].into(), 0.1, 1e-4);
}

#[test]
fn playing_and_reloading_ask_nothing_of_the_allocator() {
    let patch = |slope: u32, start: u32| {
        format!(
            "[loadbang] -> {{slope {slope}}} -> r = [ramp~] -> ([dac~], p = [peak~])
            p -> [echo] -> [s nowhere]\n[r nowhere]
            [loadbang] -> {{run 1}} -> [tally {start}] -> [makefilename n%d] -> [echo] -> [s nowhere]
            [r /in] -> r"
        )
    };
    for real_time in [false, true] {
        let mut settings = settings([ramp(), peak(), tally(), echo()]);
        settings.real_time = real_time;
        let mut player = Player::with_files(&[("main.wire", patch(1, 0).as_bytes())], &settings);
        let mut frames = [0.0; 2 * 4800];
        for (slope, start) in [(1, 0), (2, 0), (2, 5)] {
            player.controller.send("/in", &[]).unwrap();
            assert_eq!(allocator_calls(|| player.engine.process(&[], &mut frames)), 0);
            player.edit_wire(&patch(slope, start));
            assert_eq!(allocator_calls(|| player.engine.process(&[], &mut frames)), 0);
            expect(&player.diagnostics(), &[]);
        }
        // Live, a reload may still be waiting for the worker.
        if !real_time {
            assert_near(frames[9598].into(), 0.3 + 2.0 * 0.3, 1e-4);
        }
    }
}
