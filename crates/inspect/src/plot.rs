//! A picture of a render: its waveform above its spectrogram. It is drawn a column at a time, so its
//! memory does not grow with the length of the sound.

use santoor_dsp::fft_planner::{self, RealToComplex};
use santoor_files::AtomicFile;
use santoor_patch::Diagnostic;
use std::collections::VecDeque;
use std::f32::consts::TAU;
use std::path::{Path, PathBuf};
use std::sync::Arc;

const COLUMNS: usize = 1400;
const LEFT: usize = 48;
const WIDTH: usize = LEFT + COLUMNS + 24;
const WAVE_TOP: usize = 10;
const WAVE_ROWS: usize = 161;
const SPECTRUM_TOP: usize = WAVE_TOP + WAVE_ROWS + 14;
const SPECTRUM_ROWS: usize = 420;
const HEIGHT: usize = SPECTRUM_TOP + SPECTRUM_ROWS + 26;

const WINDOW: usize = 2048;
const LOWEST_HZ: f32 = 30.0;
const RANGE_DECIBELS: f32 = 90.0;

type Color = [u8; 3];
const BACKGROUND: Color = [16, 16, 22];
const GRID: Color = [52, 52, 64];
const TEXT: Color = [190, 190, 200];
const PEAKS: Color = [70, 130, 200];
const AVERAGE: Color = [150, 200, 250];
const CLIPPED: Color = [240, 70, 60];

pub struct Plot {
    path: PathBuf,
    output: AtomicFile,
    rate_hz: u32,
    channels: u16,
    pixels: Vec<Color>,
    transform: Arc<dyn RealToComplex<f32>>,
    /// The latest frames of the first two channels.
    recent: VecDeque<[f32; 2]>,
    frames: (u64, u64),
    column: usize,
    /// Of the column so far: its least and greatest sample, its energy and its count of samples.
    wave: (f32, f32, f32, f32),
    powers: Vec<f32>,
}

fn write_error(path: &Path, error: impl std::fmt::Display) -> Diagnostic {
    Diagnostic::error(path, None, format_args!("cannot write the plot: {error}"))
}

fn wave_row(sample: f32) -> usize {
    WAVE_TOP + ((1.0 - sample.clamp(-1.0, 1.0)) * (WAVE_ROWS / 2) as f32).round() as usize
}

impl Plot {
    pub fn create(
        path: &Path,
        rate_hz: u32,
        channels: u16,
        frames: u64,
    ) -> Result<Self, Diagnostic> {
        let mut plot = Self {
            path: path.into(),
            output: AtomicFile::create(path).map_err(|error| write_error(path, error))?,
            rate_hz,
            channels,
            pixels: vec![BACKGROUND; WIDTH * HEIGHT],
            transform: fft_planner::real_forward(WINDOW),
            recent: vec![[0.0; 2]; WINDOW].into(),
            frames: (0, frames),
            column: 0,
            wave: (f32::MAX, f32::MIN, 0.0, 0.0),
            powers: vec![0.0; WINDOW / 2 + 1],
        };
        plot.draw_axes();
        Ok(plot)
    }

    /// Rows count from the bottom of the spectrogram.
    fn hz_of(&self, row: f32) -> f32 {
        LOWEST_HZ * (self.rate_hz as f32 / 2.0 / LOWEST_HZ).powf(row / SPECTRUM_ROWS as f32)
    }

    /// Ends at `right`, and has its middle at `middle`.
    fn write(&mut self, text: &str, right: usize, middle: usize) {
        for (index, letter) in text.bytes().rev().enumerate() {
            for (row, bits) in font8x8::legacy::BASIC_LEGACY[usize::from(letter)].iter().enumerate()
            {
                let start = (middle - 4 + row) * WIDTH + right - 8 * (index + 1);
                (0..8)
                    .filter(|bit| bits >> bit & 1 == 1)
                    .for_each(|bit| self.pixels[start + bit] = TEXT);
            }
        }
    }

    fn draw_axes(&mut self) {
        for level in [-1.0, -0.5, 0.0, 0.5, 1.0] {
            self.pixels[wave_row(level) * WIDTH + LEFT..][..COLUMNS].fill(GRID);
            self.write(&level.to_string(), LEFT - 6, wave_row(level));
        }
        for hz in [50, 100, 200, 500, 1000, 2000, 5000, 10_000, 20_000] {
            if let Some(row) = (0..SPECTRUM_ROWS).find(|&row| self.hz_of(row as f32) >= hz as f32) {
                let label = if hz < 1000 { format!("{hz}Hz") } else { format!("{}kHz", hz / 1000) };
                self.write(&label, LEFT - 4, SPECTRUM_TOP + SPECTRUM_ROWS - 1 - row);
            }
        }
        let seconds = (self.frames.1 as f64 / f64::from(self.rate_hz)).max(1e-3);
        let decade = 10_f64.powf((seconds / 14.0).log10().floor());
        let step = decade
            * [1.0, 2.0, 5.0]
                .into_iter()
                .find(|size| seconds / (decade * size) <= 14.0)
                .unwrap_or(10.0);
        for time in (0..).map(|count| f64::from(count) * step).take_while(|time| *time <= seconds) {
            let (x, label) =
                (LEFT + (time / seconds * COLUMNS as f64) as usize, format!("{}s", time as f32));
            (0..5).for_each(|row| {
                self.pixels[(SPECTRUM_TOP + SPECTRUM_ROWS + row) * WIDTH + x] = TEXT
            });
            self.write(&label, (x + 4 * label.len()).min(WIDTH), HEIGHT - 12);
        }
    }

    pub fn add(&mut self, samples: &[f32]) {
        for frame in samples.chunks_exact(self.channels.into()) {
            self.recent.pop_front();
            self.recent.push_back([frame[0], frame[1 % frame.len()]]);
            self.wave =
                frame.iter().fold(self.wave, |(least, greatest, energy, count), &sample| {
                    (least.min(sample), greatest.max(sample), energy + sample * sample, count + 1.0)
                });
            self.frames.0 += 1;
            let due =
                (u128::from(self.frames.0) * COLUMNS as u128 / u128::from(self.frames.1)) as usize;
            if due > self.column || self.frames.0.is_multiple_of(WINDOW as u64 / 2) {
                self.analyse();
            }
            if due > self.column {
                (self.column..due).for_each(|column| self.draw_column(LEFT + column));
                (self.column, self.wave) = (due, (f32::MAX, f32::MIN, 0.0, 0.0));
                self.powers.fill(0.0);
            }
        }
    }

    /// A column keeps the greatest of its windows, so that no click is averaged away.
    fn analyse(&mut self) {
        let mut bins = self.transform.make_output_vec();
        for side in 0..2 {
            let hann = |index: usize| {
                2.0 * (1.0 - (TAU * index as f32 / WINDOW as f32).cos()) / WINDOW as f32
            };
            let mut window = Vec::from_iter(
                self.recent.iter().enumerate().map(|(index, frame)| frame[side] * hann(index)),
            );
            if self.transform.process(&mut window, &mut bins).is_ok() {
                self.powers
                    .iter_mut()
                    .zip(&bins)
                    .for_each(|(power, bin)| *power = power.max(bin.norm_sqr()));
            }
        }
    }

    fn draw_column(&mut self, x: usize) {
        let (least, greatest, energy, count) = self.wave;
        let (average, is_clipped) = ((energy / count).sqrt(), greatest > 1.0 || least < -1.0);
        for row in wave_row(greatest)..=wave_row(least) {
            let is_inner = (wave_row(average)..=wave_row(-average)).contains(&row);
            self.pixels[row * WIDTH + x] = if is_clipped {
                CLIPPED
            } else if is_inner {
                AVERAGE
            } else {
                PEAKS
            };
        }
        for row in 0..SPECTRUM_ROWS {
            let bin = |row: usize| {
                ((self.hz_of(row as f32) / self.rate_hz as f32 * WINDOW as f32).round() as usize)
                    .min(WINDOW / 2)
            };
            let power = self.powers[bin(row)..=bin(row + 1)]
                .iter()
                .fold(0.0, |most, power| power.max(most));
            let share = (1.0 + 10.0 * power.log10() / RANGE_DECIBELS).clamp(0.0, 1.0);
            self.pixels[(SPECTRUM_TOP + SPECTRUM_ROWS - 1 - row) * WIDTH + x] =
                colorous::MAGMA.eval_continuous(share.into()).into_array();
        }
    }

    pub fn finish(mut self) -> Result<(), Diagnostic> {
        let mut encoder = png::Encoder::new(&mut self.output, WIDTH as u32, HEIGHT as u32);
        encoder.set_color(png::ColorType::Rgb);
        let written = encoder.write_header().and_then(|mut writer| {
            writer.write_image_data(self.pixels.as_flattened())?;
            writer.finish()
        });
        written.map_err(|error| write_error(&self.path, error))?;
        self.output.finish().map_err(|error| write_error(&self.path, error))
    }
}
