//! `set` and `release`.

use super::support::{game, perform};
use santoor_testkit::measure::*;

#[test]
fn gain_and_pan_move_one_sound_in_a_line_from_the_sample_of_the_message() {
    let messages =
        "start a flat -pan -1; start b flat -pan 1; 10.5 set a gain 0.2 100; 200 set a pan 1 100";
    let [left, right] = perform(&mut game(""), messages, 0.4);
    assert!(left[..=504].iter().all(|sample| *sample == 0.5) && left[506] < 0.5);
    assert_near(left[504 + 2400].into(), 0.3, 1e-4);
    assert_near(left[6000].into(), 0.1, 1e-6);
    assert!(right[..10_100].iter().all(|sample| *sample == 0.5));
    let halfway = perform(&mut game(""), "play flat 60 0.2 0.5", 0.01)[0][9];
    assert_near(left[10_104 + 3600].into(), halfway.into(), 1e-4);
    assert_near(right[16_000].into(), 0.6, 1e-6);
    assert!(left[16_000] == 0.0 && largest_step(&left).max(largest_step(&right)) < 1e-4);
}

#[test]
fn a_change_with_no_time_does_not_click_unless_nothing_has_sounded() {
    for bank in ["flat", "kit -note 62"] {
        for change in ["set a gain 0 0", "set a pan 1", "release a 0", "pause 1 0"] {
            let [left, _] = perform(&mut game(""), &format!("start a {bank}; 10 {change}"), 0.1);
            assert!(left[479] > 0.4 && largest_step(&left) < 0.005, "{bank}: {change}");
            assert!(peak(&left[3000..]) < 1e-3, "{bank}: {change}");
            let [left, _] = perform(&mut game(""), &format!("10 start a {bank}; {change}"), 0.1);
            assert!(change.starts_with("release") || peak(&left) < 1e-6, "{bank}: {change}");
        }
    }
}

#[test]
fn pitch_glides_evenly_in_semitones() {
    for bank in ["tone", "kit -note 69"] {
        let messages = format!("loop tone 1; start 7 {bank} -pitch -2; set 7 pitch 10 1200");
        let [left, _] = perform(&mut game(""), &messages, 1.5);
        assert_near(pitch(during(&left, 0.58, 0.62), RATE), 73.0, 0.1);
        assert_near(pitch(during(&left, 1.2, 1.5), RATE), 79.0, 0.01);
        assert!(largest_step(&left) < 0.105 * peak(&left));
    }
}

#[test]
fn a_sound_can_fade_in_from_no_gain() {
    for bank in ["flat", "kit -note 62"] {
        let [left, _] =
            perform(&mut game(""), &format!("start a {bank} -gain 0; set a gain 1 100"), 0.2);
        assert_near(left[2400].into(), 0.25, 1e-3);
        assert_near(left[9000].into(), 0.5, 1e-3);
    }
}

#[test]
fn a_release_takes_its_time_or_that_of_the_envelope() {
    let [left, _] = perform(&mut game(""), "start a flat; start b flat; 10 release a 100", 0.2);
    assert_near(left[480 + 2400].into(), 0.75, 1e-4);
    assert_eq!(left[480 + 4800], 0.5);
    let [left, _] = perform(&mut game(""), "env 0 0 1 50; start a flat; 10 release a", 0.2);
    assert_near(left[480 + 1200].into(), 0.25, 1e-4);
    // Only the release with no time plays the instrument's release region.
    let [natural, faded] = ["", "50"].map(|ms| {
        perform(&mut game(""), &format!("start a kit -note 62; 10 release a {ms}"), 0.2)[0].clone()
    });
    assert!(natural[490] > 0.7 && faded[490] < 0.5);
    assert_eq!(peak(&natural[3000..]) + peak(&faded[3000..]), 0.0);
}
