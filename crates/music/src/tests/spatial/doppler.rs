//! The pitch of sounds that move.

use super::*;
use santoor_patch::atom::value::Value;
use santoor_testkit::measure::{assert_near, largest_step};

/// How far a tone lies from 1 kHz, over each 20 of its periods.
fn cents(sound: &[f32]) -> Vec<f64> {
    let rising = sound.windows(2).zip(0..).filter(|(pair, _)| pair[0] < 0.0 && pair[1] >= 0.0);
    let crossings = Vec::from_iter(
        rising.map(|(pair, frame)| f64::from(frame) + f64::from(pair[0] / (pair[0] - pair[1]))),
    );
    assert!(crossings.len() > 20, "there is no tone");
    crossings.windows(21).map(|it| 1200.0 * (20.0 * 48.0 / (it[20] - it[0])).log2()).collect()
}

/// Both speeds are towards the other.
fn formula(source: f64, listener: f64) -> f64 {
    1200.0 * ((343.0 + listener) / (343.0 - source)).log2()
}

#[track_caller]
fn assert_steady(sound: &[f32], wanted: f64, tolerance: f64) {
    cents(sound).into_iter().for_each(|cents| assert_near(cents, wanted, tolerance));
}

/// Sends what `update` gives for each frame of a game, before the next callback.
fn game(
    mut player: Player,
    frame_rate: f64,
    callback_frames: usize,
    update: impl Fn(f64) -> String,
) -> Vec<f32> {
    let (mut sound, mut frame) = (Vec::new(), 0.0);
    while sound.len() < 72_000 {
        while frame / frame_rate <= sound.len() as f64 / 48_000.0 {
            for message in update(frame / frame_rate).split(';') {
                let word = |word: &str| word.parse().map_or(word.into(), Value::Number);
                player
                    .controller
                    .send("/do", &Vec::from_iter(message.split_whitespace().map(word)))
                    .unwrap();
            }
            frame += 1.0;
        }
        let [left, right] = player.play(callback_frames / 64);
        sound.extend(left.iter().zip(right).map(|(left, right)| left + right));
    }
    assert_eq!(player.diagnostics(), [""; 0]);
    sound
}

fn started(position: &str) -> Player {
    let mut player = world("");
    player.perform(&score(&format!("0 rolloff tone 1000 2000; 0 start a tone {position}")), 0.01);
    player
}

#[test]
fn given_velocities_shift_by_the_formula() {
    for (source, listener) in
        [(30.0, 0.0), (-50.0, 0.0), (0.0, 20.0), (100.0, -40.0), (25.0, -25.0)]
    {
        let script = format!(
            "0 listener 0 0 0 0 0 -1 0 1 0 0 0 {}; 0 move a 0 0 -5 3 0 {source}",
            -listener
        );
        let [left, _] = heard(&format!("0 start a tone 0 0 -5; {script}"), 0.5);
        assert_steady(&left[100..], formula(source, listener), 0.1);
        let [left, _] = signal("", &script.replace("move a", "move"), 1.0);
        assert_steady(during(&left, 0.1, 1.0), formula(source, listener), 2.5);
        assert!(largest_step(during(&left, 0.1, 1.0)) < 0.013);
    }
}

#[test]
fn the_factor_of_a_bank_scales_the_velocity() {
    for factor in [0.0, 2.0] {
        let [left, _] = heard(
            &format!("0 doppler tone {factor}; 0 start a tone 0 0 -5; 0 move a 0 0 -5 0 0 30"),
            0.1,
        );
        assert_steady(&left[100..], formula(30.0 * factor, 0.0), 0.1);
        let [left, _] = signal("", &format!("0 doppler {factor}; 0 move 0 0 -5 0 0 30"), 0.3);
        assert_steady(during(&left, 0.1, 0.3), formula(30.0 * factor, 0.0), 2.5);
    }
}

#[test]
fn the_pitch_is_steady_however_frames_and_callbacks_fall() {
    // The manual has these speeds.
    let cases = [(60.0, 512, 80.0), (144.0, 512, 80.0), (30.0, 512, 30.0), (50.0, 1024, 30.0)];
    for (frame_rate, callback, fastest) in cases {
        for speed in [5.0, 30.0, -fastest] {
            let place = |seconds: f64| -200.0 + speed * seconds;
            let updates: [(&dyn Fn(f64) -> String, f64); 3] = [
                (&|at| format!("move a 0 0 {} 0 0 {speed}", place(at)), formula(speed, 0.0)),
                (&|at| format!("move a 0 0 {}", place(at)), formula(speed, 0.0)),
                (&|at| format!("listener 0 0 {}", -speed * at), formula(0.0, speed)),
            ];
            for (update, wanted) in updates {
                let sound = game(started("0 0 -200"), frame_rate, callback, update);
                assert_steady(during(&sound, 0.35, 1.5), wanted, 5.0);
            }
        }
    }
}

#[test]
fn a_signal_is_as_steady() {
    let player = Player::wire(&SIGNAL.replace("FLAGS", ""));
    let sound = game(player, 60.0, 512, |at| format!("move 0 0 {}", 30.0 * at - 60.0));
    assert_steady(during(&sound, 0.35, 1.5), formula(30.0, 0.0), 5.0);
}

#[test]
fn a_pass_falls_from_one_pitch_to_the_other() {
    let sound =
        game(started("-30 0 -2"), 60.0, 512, |at| format!("move a {} 0 -2", 40.0 * at - 30.0));
    assert_steady(during(&sound, 0.25, 0.35), formula(40.0, 0.0), 5.0);
    assert_steady(during(&sound, 1.2, 1.5), formula(-40.0, 0.0), 5.0);
}

#[test]
fn what_keeps_its_distance_keeps_its_pitch() {
    let updates: [&dyn Fn(f64) -> String; 3] = [
        &|at| format!("move a {} 0 {}", 5.0 * (2.0 * at).sin(), -5.0 * (2.0 * at).cos()),
        &|at| format!("listener 0 0 {}; move a 0 0 {}", -50.0 * at, -50.0 * at - 5.0),
        &|at| format!("move a 0 0 {}", if at < 0.7 { -5.0 } else { -50.0 }),
    ];
    for update in updates {
        assert_steady(during(&game(started("0 0 -5"), 60.0, 512, update), 0.05, 1.5), 0.0, 3.0);
    }
}

#[test]
fn a_teleport_leaves_the_pitch_and_a_stop_ends_the_shift() {
    let place =
        |at: f64| format!("move a 0 0 {}", 10.0 * at.min(1.0) - if at < 0.6 { 50.0 } else { 30.0 });
    let sound = game(started("0 0 -50"), 60.0, 512, place);
    assert_steady(during(&sound, 0.3, 1.0), formula(10.0, 0.0), 5.0);
    assert_steady(during(&sound, 1.15, 1.5), 0.0, 0.1);
}

#[test]
fn set_moves_the_pitch_of_one_sound() {
    let [left, right] =
        heard("0 start a tone -1 0 0 -pitch -2; 0 start b tone 1 0 0; 10 set b pitch 7 30", 0.2);
    assert_steady(&left[100..], -200.0, 0.1);
    assert_steady(during(&right, 0.05, 0.2), 700.0, 0.1);
    assert_steady(during(&signal("", "0 set pitch -5", 0.3)[0], 0.1, 0.3), -500.0, 3.0);
}

#[test]
fn a_signal_at_rest_is_not_delayed() {
    let [_, right] = signal("1 0 0", "", 0.1);
    santoor_testkit::assert_same_sound(
        &right,
        &crate::tests::sound("[osc~ 1000] -> [*~ 0.5] -> [dac~]", "", 0.1)[0],
        "at rest",
    );
}
