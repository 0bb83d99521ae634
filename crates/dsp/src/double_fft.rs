//! The FFT in f64, as Pd computes it. A bin that is nearly empty then keeps its phase.

use num_complex::Complex64;
use rustfft::algorithm::Radix4;
use rustfft::{Fft, FftDirection};

pub struct DoubleFft {
    /// A planner would compile every other algorithm for f64 too.
    transform: Radix4<f64>,
    bins: Vec<Complex64>,
    scratch: Vec<Complex64>,
}

impl DoubleFft {
    /// `points` must be a power of two.
    pub fn new(points: usize, direction: FftDirection) -> Self {
        let transform = Radix4::new(points, direction);
        let scratch = vec![Complex64::ZERO; transform.get_inplace_scratch_len()];
        Self { transform, bins: vec![Complex64::ZERO; points], scratch }
    }

    pub fn complex(&mut self, [real, imaginary]: [&[f32]; 2], outputs: [&mut [f32]; 2]) {
        self.transform(|at| [real[at], imaginary[at]]);
        self.store(outputs);
    }

    /// The upper halves are 0.
    pub fn real_forward(&mut self, samples: &[f32], [real, imaginary]: [&mut [f32]; 2]) {
        let middle = self.bins.len() / 2;
        self.transform(|at| [samples[at], 0.0]);
        self.store([real, imaginary]);
        real[middle + 1..].fill(0.0);
        imaginary[middle..].fill(0.0);
        imaginary[0] = 0.0;
    }

    /// Ignores the upper halves, and the imaginary parts of the first and the middle bin.
    pub fn real_inverse(&mut self, [real, imaginary]: [&[f32]; 2], samples: &mut [f32]) {
        let points = self.bins.len();
        self.transform(|at| match at {
            _ if at % (points / 2) == 0 => [real[at], 0.0],
            _ if at < points / 2 => [real[at], imaginary[at]],
            _ => [real[points - at], -imaginary[points - at]],
        });
        samples.iter_mut().zip(&self.bins).for_each(|(sample, bin)| *sample = bin.re as f32);
    }

    fn transform(&mut self, input: impl Fn(usize) -> [f32; 2]) {
        for (at, bin) in self.bins.iter_mut().enumerate() {
            let [re, im] = input(at).map(f64::from);
            *bin = Complex64 { re, im };
        }
        self.transform.process_with_scratch(&mut self.bins, &mut self.scratch);
    }

    fn store(&self, [real, imaginary]: [&mut [f32]; 2]) {
        for ((bin, real), imaginary) in self.bins.iter().zip(real).zip(imaginary) {
            (*real, *imaginary) = (bin.re as f32, bin.im as f32);
        }
    }
}
