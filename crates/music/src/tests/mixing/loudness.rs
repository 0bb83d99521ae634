//! `[loudness~]`, on the tones that EBU Tech 3341 describes.

use super::bench::{Bench, scaled, steady};
use santoor_testkit::measure::{assert_near, sine};

const PATCH: &str = "[adc~] => meter = [loudness~]
    [r /do] -> meter
    meter.momentary -> all = [pack 0 0 0 0] -> [s /all]
    meter.short_term -> all.1
    meter.integrated -> all.2
    meter.true_peak -> all.3";

fn tone(db: f32, rate: u32, seconds: f64) -> Vec<f32> {
    scaled(&sine(1000.0, rate.into(), seconds), 2.0 * 10_f32.powf(db / 20.0))
}

#[track_caller]
fn assert_reads(bench: &mut Bench, wanted: [f64; 4]) {
    let readings = bench.readings("/all");
    for (reading, wanted) in readings.last().unwrap().iter().zip(wanted) {
        assert_near(*reading, wanted, 0.1);
    }
}

#[test]
fn a_tone_reads_its_level_ten_times_a_second_at_any_rate() {
    for rate in [44_100, 48_000] {
        let mut bench = Bench::with(PATCH, &[], rate);
        bench.mono(&tone(-23.0, rate, 1.05));
        assert_eq!(bench.readings("/all").len(), 10);
        bench.mono(&tone(-23.0, rate, 3.2));
        assert_reads(&mut bench, [-23.0; 4]);
    }
}

#[test]
fn the_windows_have_their_lengths_and_the_gate_leaves_out_the_quiet() {
    let mut bench = Bench::with(PATCH, &[], 48_000);
    bench.mono(&[tone(-20.0, 48_000, 10.0), tone(-60.0, 48_000, 1.55)].concat());
    assert_reads(&mut bench, [-60.0, -23.0, -20.06, -20.0]);
}

#[test]
fn it_sees_the_peak_between_samples_and_starts_afresh_at_a_reset() {
    let mut bench = Bench::with(PATCH, &[], 48_000);
    let swell = (0..9600).map(|at| [0.5, 0.5, -0.5, -0.5][at % 4] * (at as f32 / 2000.0).min(1.0));
    bench.mono(&Vec::from_iter(swell));
    assert_near(bench.readings("/all")[0][3], -3.0, 0.15);
    bench.score("/do reset; 1 /do;").mono(&steady(0.0, 4));
    assert_reads(&mut bench, [-100.0; 4]);
    bench.mono(&[vec![f32::NAN; 64], tone(-30.0, 48_000, 3.2)].concat());
    assert_reads(&mut bench, [-30.0; 4]);
}
