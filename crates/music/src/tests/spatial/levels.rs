//! Distance, direction, cones, occlusion and layouts.

use super::*;
use santoor_testkit::measure::{Spectrum, assert_near, decibels, largest_step, onset, peak};

fn gains_at(script: &str, position: &str) -> [f64; 2] {
    gains(&heard(&format!("{script}; 0 start a tone {position}"), 0.1))
}

#[test]
fn twice_the_distance_is_6_db_less() {
    let level = |metres: f64| total(gains_at("", &format!("0 0 {}", -metres)));
    for metres in [1.0, 2.0, 10.0, 90.0] {
        assert_near(decibels(level(2.0 * metres) / level(metres)), -6.02, 0.01);
    }
    [0.0, 0.1, 0.5, 1.0].into_iter().for_each(|metres| assert_near(level(metres), 1.0, 1e-4));
    assert!(level(190.0) > 0.0 && level(190.0) < 0.6 / 190.0);
    assert_eq!(level(200.0), 0.0);
}

#[test]
fn rolloff_moves_both_ends_for_sounds_that_play() {
    let level = |metres: u32| {
        total(gains(&heard(&format!("0 start a tone {metres} 0 0; 20 rolloff tone 5 40"), 0.2)))
    };
    assert_near(level(5), 1.0, 1e-3);
    assert_near(level(20), 0.25, 1e-3);
    assert_eq!(level(40), 0.0);
}

#[test]
fn the_gain_of_a_bank_scales_its_sounds_alone() {
    let [left, right] =
        gains(&heard("0 start a tone -1 0 0; 0 start b high 1 0 0; 20 gain tone 0.25", 0.2));
    assert_near(left, 0.25, 1e-3);
    assert_near(right, 1.0, 1e-3);
}

#[test]
fn the_world_is_right_handed_and_turns_with_the_listener() {
    let cases = [
        ("", "1 0 0", [0.0, 1.0]),
        ("", "-1 0 0", [1.0, 0.0]),
        ("", "0 1 0", [0.707, 0.707]),
        ("0 listener 100 0 0", "98 0 0", [0.5, 0.0]),
        ("0 listener 0 0 0 1 0 0", "0 0 1", [0.0, 1.0]),
        ("0 listener 0 0 0 0 0 -1 0 -1 0", "1 0 0", [1.0, 0.0]),
        ("0 listener 0 0 0 0 5 0 0 0 2 0 0 0", "1 0 0", [0.0, 1.0]),
    ];
    for (listener, position, wanted) in cases {
        let gains = gains_at(listener, position);
        (0..2).for_each(|side| assert_near(gains[side], wanted[side], 1e-3));
    }
}

#[test]
fn a_signal_follows_the_same_rules_and_listener() {
    let both = format!("{PATCH}\n[osc~ 1000] -> [*~ 0.5] -> [spatial~ 3 1 -4] => [dac~]")
        .replace("FLAGS", "");
    let listener = "0 listener 1 0 0 1 0 -1";
    let placed = gains(&play(player_with(&both, &offline()), listener, 0.1));
    let emitted = gains_at(listener, "3 1 -4");
    (0..2).for_each(|side| assert_near(placed[side], emitted[side], 1e-4));
    let cases = [
        ("0 move 8 0 0; 0 rolloff 2 100", [0.0, 0.25]),
        ("0 move 1 0 0; 0 spread 360", [0.707, 0.707]),
        ("0 move 1 0 0; 0 cone 90 180 0.1; 0 face 1 0 0", [0.0, 0.1]),
        ("0 listener -2 0 0; 10 set gain 0.5 20", [0.0, 0.25]),
        ("0 move 1 0 0; 0 gain 0.5", [0.0, 0.5]),
        ("0 move 1 0 0; 10 pause 1 20", [0.0, 0.0]),
        ("0 move 1 0 0; 10 pause 1 5; 20 pause 0 5", [0.0, 1.0]),
    ];
    for (script, wanted) in cases {
        let gains = gains(&signal("", script, 0.1));
        (0..2).for_each(|side| assert_near(gains[side], wanted[side], 1e-3));
    }
    assert_near(decibels(total(gains(&signal("", "0 set occlusion 1", 0.1)))), -18.0, 0.2);
}

#[test]
fn a_cone_is_loudest_along_its_axis() {
    let level = |facing: &str| {
        total(gains(&heard(
            &format!("0 cone tone 60 180 0.2; 0 start a tone 0 0 -1; 0 face a {facing}"),
            0.1,
        )))
    };
    assert_near(level("0.5 0 1"), 1.0, 1e-3);
    assert_near(level("1.732 0 1"), 0.6, 1e-3);
    assert_near(level("0 0 -1"), 0.2, 1e-3);
}

#[test]
fn spread_widens_a_sound_at_the_same_power() {
    let [point, half, all] =
        [0, 180, 360].map(|degrees| gains_at(&format!("0 spread tone {degrees}"), "1 0 0"));
    assert!(point[0] == 0.0 && half[0] > 0.1 && half[0] < 0.5 * half[1]);
    assert_near(all[0], all[1], 1e-4);
    [point, half, all].into_iter().for_each(|gains| assert_near(total(gains), 1.0, 1e-3));
}

#[test]
fn occlusion_takes_more_of_the_treble() {
    let loss = |bank: &str, amount: f64| {
        let sound = heard(&format!("0 start a {bank} 0 0 -1; 10 set a occlusion {amount} 20"), 0.1);
        -decibels(total(gains(&sound)))
    };
    assert_near(loss("tone", 1.0), 18.0, 0.2);
    assert!(loss("high", 1.0) > 45.0);
    assert!(loss("tone", 0.5) > 4.0 && loss("tone", 0.5) < 6.0 && loss("high", 0.5) > 15.0);
}

#[test]
fn the_send_has_each_bank_at_its_own_gain() {
    let patch = "[r /do] -> it = [emitters~ sounds]\nit.send -> [dac~]";
    let sent = |script: &str| gains(&play(player_with(patch, &offline()), script, 0.1))[0];
    assert_near(sent("0 start a tone 2 0 0"), 0.5, 1e-4);
    assert_near(sent("0 send tone 0.2; 0 start a tone 2 0 0"), 0.1, 1e-4);
    let patch =
        "[osc~ 1000] -> [*~ 0.5] -> it = [spatial~ 4 0 0]\n[r /do] -> it\nit.send -> [dac~]";
    assert_near(gains(&play(Player::wire(patch), "0 send 2", 0.1))[0], 0.5, 1e-4);
}

#[test]
fn each_speaker_alone_plays_what_lies_in_its_direction() {
    let layouts = [
        ("quad", &[-45.0, 45.0, -135.0, 135.0][..]),
        ("5.1", &[-30.0, 30.0, 0.0, f64::NAN, -110.0, 110.0]),
        ("7.1", &[-30.0, 30.0, 0.0, f64::NAN, -150.0, 150.0, -90.0, 90.0]),
    ];
    for (layout, azimuths) in layouts {
        let count = azimuths.len();
        let patch = format!(
            "[r /do] -> [emitters~ sounds -layout {layout}] => [dac~ {}]",
            &"1 2 3 4 5 6 7 8"[..2 * count - 1]
        );
        let levels = |position: &str| {
            let mut player =
                player_with(&patch, &offline().with(|it| it.output_channels = count as _));
            player.save("it.score", &format!("0 /do start a level {position};"));
            player.controller.play_score(player.folder.path().join("it.score")).unwrap();
            let mut frames = vec![0.0; 256 * count];
            player.engine.process(&[], &mut frames);
            Vec::from_iter(frames[255 * count..].iter().map(|sample| 2.0 * f64::from(*sample)))
        };
        let at = |degrees: f64| {
            levels(&format!("{} 0 {}", degrees.to_radians().sin(), -degrees.to_radians().cos()))
        };
        for (channel, azimuth) in azimuths.iter().enumerate().filter(|(_, it)| it.is_finite()) {
            for (other, level) in at(*azimuth).into_iter().enumerate() {
                assert_near(level, f64::from(other == channel), 1e-3);
            }
        }
        for levels in [at(17.0), at(180.0), at(-70.0), levels("0 1 0"), levels("0 0 0")] {
            assert_near(levels.iter().map(|level| level * level).sum(), 1.0, 1e-3);
            assert!(layout == "quad" || levels[3] == 0.0, "the LFE channel sounds");
        }
    }
}

#[test]
fn a_jump_starts_on_its_sample_and_does_not_click() {
    for message in ["move a -1 0 0", "listener 2 0 0", "listener 0 0 0 0 0 1"] {
        let [left, right] = heard(&format!("0 start a level 1 0 0; 20.5 {message}"), 0.1);
        assert_eq!(onset(&left), Some(985), "{message}");
        assert!(largest_step(&left).max(largest_step(&right[10..])) < 0.002, "{message}");
        assert!(peak(&left) <= 0.5 && left[4700] > 0.499);
    }
}

#[test]
fn updates_at_any_frame_rate_do_not_zip() {
    for rate in [15.0, 30.0, 60.0, 144.0] {
        let update = |frame: u32| {
            let (ms, angle) = (f64::from(frame) * 1000.0 / rate, f64::from(frame) * 3.0 / rate);
            [
                format!("{ms} move a {} 0 {} 0 0 0;", angle.sin(), angle.cos()),
                format!("{ms} listener 0 0 0 {} 0 {};", angle.sin(), angle.cos()),
            ]
        };
        for kind in 0..2 {
            let script =
                String::from_iter((0..rate as u32).map(|frame| update(frame)[kind].clone()));
            let [left, _] = heard(&format!("0 start a tone 0 0 1; {script}"), 1.0);
            let spectrum = Spectrum::of(during(&left, 0.3, 0.9), 48_000.0);
            let side_bands = spectrum.greatest(1000.0 + rate.max(25.0) - 2.0, 5000.0);
            assert!(decibels(side_bands / 0.5) < -55.0, "{side_bands} at {rate} a second");
        }
    }
}

#[test]
fn other_block_sizes_give_the_same_levels() {
    for block in ["16", "256", "64 1 2"] {
        for inside in
            ["[r /do] -> [emitters~ sounds]", "[osc~ 1000] -> [*~ 0.5] -> [spatial~ -2 0 0]"]
        {
            let mut player = player_with("[dac~]", &offline());
            player.save("inner.wire", &format!("[block~ {block}]\n[r /do]\n{inside} -> [outlet~]"));
            player.edit_wire("[inner] -> [dac~]");
            let sound = play(player, "0 loop tone 1; 0 start a tone -2 0 0", 0.3);
            assert_near(gains(&sound)[0], 0.5, 2e-3);
        }
    }
}

#[test]
fn wrong_messages_and_arguments_are_named() {
    let messages = [
        ("listener 1 2", "listener X Y Z"),
        ("listener 0 0 0 0 1 0", "forward and up"),
        ("start b tone 1 2", "start ID BANK X Y Z"),
        ("start b tone 1 2 3 -pan 1", "it takes -gain, -pitch and"),
        ("start b tone 1 2 3 -pitch 500", "from -120 to 120"),
        ("start b none 1 2 3", "no bank named `none`"),
        ("start 0.5 tone 1 2 3", "an ID is"),
        ("move a 1 2 x", "three finite numbers"),
        ("move b 1 2 3", "ID b"),
        ("face a 0 0 0", "other than 0 0 0"),
        ("set a pan 1 0", "`occlusion`"),
        ("set a occlusion 2 0", "from 0 to 1"),
        ("release a -1", "0 ms or more"),
        ("rolloff tone 5 2", "FAR beyond it"),
        ("cone tone 90 45 0", "greater outer angle"),
        ("rolloff toon 1 9", "no bank named `toon`"),
        ("spread tone 400", "360"),
        ("doppler tone -1", "from 0 up"),
        ("send tone -1", "from 0 up"),
    ];
    for (message, wanted) in messages {
        let mut player = world("");
        let sound = player.perform(&score(&format!("0 start a tone 0 0 -1; 10 {message}")), 0.1);
        let diagnostics = player.diagnostics();
        assert!(
            matches!(&diagnostics[..], [it] if it.contains(wanted) && it.contains("main.wire:1")),
            "{diagnostics:?}"
        );
        assert_near(total(gains(&sound)), 1.0, 1e-3);
    }
    for (flags, wanted) in [
        ("-layout 9.1", "5.1 or 7.1"),
        ("-voices 0", "1 to 1024"),
        ("-layout quad -sofa a", "binaural"),
    ] {
        let mut player = Player::wire(&format!("[emitters~ {flags}]"));
        assert!(player.diagnostics().concat().contains(wanted), "{flags}");
    }
}

#[test]
fn a_warning_in_each_frame_hides_no_error() {
    let mut player = world("");
    player.perform(&score(&("0 move 9 0 0 0;".repeat(20) + "5 start 1 typo 0 0 0")), 0.01);
    assert!(player.diagnostics().concat().contains("no bank named `typo`"));
}
