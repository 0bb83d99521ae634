//! What the probes cannot show of the signal stand-ins: reloads, small blocks, limits and allocation.

use santoor_testkit::measure::{largest_step, peak, rms};
use santoor_testkit::{Player, allocator_calls, assert_same_sound};

#[test]
fn a_tail_rings_through_an_edit_and_ends_at_a_panic() {
    let text = |extra| {
        format!("[r /gain] -> gain.1\n[noise~] -> gain = [*~ 0] -> [freeverb~] -> [dac~]\n{extra}")
    };
    let [mut edited, mut untouched] = [(); 2].map(|()| Player::wire(&text("")));
    for player in [&mut edited, &mut untouched] {
        player.perform("/gain 1; 20 /gain 0;", 0.1);
    }
    edited.edit_wire(&text("[metro 5]"));
    let tail = untouched.play(50);
    assert!(rms(&tail[0]) > 0.01);
    assert_eq!(edited.play(50), tail);
    edited.perform("/santoor/panic;", 0.05);
    assert_eq!(peak(&edited.play(50)[0]), 0.0);
}

#[test]
fn an_edit_upstream_leaves_no_click_in_what_is_held() {
    for held in ["z~ 4800", "freeverb~"] {
        let text = |level| format!("[osc~ 100] -> [*~ {level}] -> [{held}] -> [dac~]");
        let mut player = Player::wire(&text(1));
        player.play(3000);
        let before = largest_step(&player.play(150)[0]);
        player.edit_wire(&text(-1));
        let after = largest_step(&player.play(300)[0]);
        assert!(after < 4.0 * before, "{held}: {before}, then {after}");
    }
}

#[test]
fn tails_end_in_exact_silence_and_bad_values_pass() {
    for filter in ["freeverb~", "moog~", "z~ 10"] {
        let mut player = Player::wire(&format!(
            "[r /in] -> [sig~] -> it = [{filter}] -> [*~ 1e+30] -> [dac~]\n{}",
            if filter == "moog~" { "[sig~ 500] -> it.1" } else { "" }
        ));
        player.perform("/in 1; 5 /in 0;", 12.0);
        assert_eq!(peak(&player.play(10)[0]), 0.0, "{filter}");
        player.controller.send("/in", &[f64::NAN.into()]).unwrap();
        player.play(100);
        assert!(peak(&player.perform("/in 1e-06;", 0.2)[0][9000..]) > 0.0, "{filter}");
    }
}

#[test]
fn the_block_size_changes_no_sample() {
    let play = |block: usize| {
        Player::wire(&format!(
            "sub part
             [block~ {block}]
             [pink~] -> [z~ 70] -> filter = [moog~] -> [*~ 9] -> [tanh~] -> [freeverb~] -> [outlet~]
             [sig~ 3000] -> filter.1
             end
             part -> [dac~]"
        ))
        .play(60)
    };
    let [usual, _] = play(64);
    assert!(rms(&usual) > 0.01);
    for block in [1, 4, 16] {
        assert_same_sound(&play(block)[0], &usual, &format!("blocks of {block}"));
    }
    // A larger block comes out of its subpatch later.
    let [late, _] = play(256);
    let start = |sound: &[f32]| sound.iter().position(|sample| *sample != 0.0).unwrap();
    assert_same_sound(&late[start(&late)..][..1500], &usual[start(&usual)..][..1500], "256");
}

#[test]
fn a_delay_beyond_the_memory_limit_is_refused_and_the_old_one_plays_on() {
    let mut player = Player::wire("[sig~ 1] -> delay = [z~ 3] -> [dac~]\n[r /delay] -> delay.1");
    let [left, _] = player.perform("2 /delay 4e+09;", 0.01);
    assert_eq!((&left[..4], left[400]), (&[0.0, 0.0, 0.0, 1.0][..], 1.0));
    assert!(player.diagnostics().concat().contains("limit"));
}

#[test]
fn nothing_allocates_in_the_steady_state() {
    let mut player = Player::wire(
        "[pink~] -> delay = [z~ 900] -> [moog~] -> [tanh~] -> [>~ 0] -> verb = [freeverb~] => [dac~]
         clock = [abl_link~ 64] -> [* 3] -> delay.1
         clock -> {roomsize 0.7, freeze 0, bypass 1, bypass 0} -> verb
         clock -> {[, /a/b $1 x, sendtyped /c sb 2.5 1 2, ]} -> [packOSC] -> [unpackOSC] -> [routeOSC /a /c]",
    );
    player.play(1600);
    assert_eq!(player.diagnostics(), [""; 0]);
    let mut sound = vec![0.0; 2 * 48_000];
    assert_eq!(allocator_calls(|| player.engine.process(&[], &mut sound)), 0);
}
