//! Adds up where a playing patch spends its time.

use rustc_hash::FxHashMap;
use santoor_dsp::BLOCK;
use santoor_engine::patch_index::PatchIndex;
use santoor_runtime::{TelemetryRequest, Time};
use std::fmt;
use std::sync::Arc;

const ROWS: usize = 12;

#[derive(Clone, Copy)]
pub enum Grouping {
    /// With all that is inside it.
    Subpatch,
    /// Without the abstractions inside it.
    Abstraction,
    Class,
}

/// The costs of one version of the patch: a reload starts it again.
pub struct Profile {
    patch_index: Arc<PatchIndex>,
    block_seconds: f64,
    costs: Vec<f64>,
    blocks: u64,
    busy_seconds: f64,
    worst: (f32, Time),
}

impl Profile {
    pub fn new(patch_index: Arc<PatchIndex>, rate_hz: f64) -> Self {
        let (costs, block_seconds) = (vec![0.0; patch_index.boxes.len()], BLOCK as f64 / rate_hz);
        Self {
            patch_index,
            block_seconds,
            costs,
            blocks: 0,
            busy_seconds: 0.0,
            worst: Default::default(),
        }
    }

    pub fn add(&mut self, patch_index: &Arc<PatchIndex>, telemetry: &TelemetryRequest) {
        if !Arc::ptr_eq(patch_index, &self.patch_index) {
            *self = Self::new(patch_index.clone(), BLOCK as f64 / self.block_seconds);
        }
        self.costs
            .iter_mut()
            .zip(&telemetry.costs)
            .for_each(|(sum, cost)| *sum += f64::from(*cost));
        self.blocks += telemetry.blocks;
        self.busy_seconds += f64::from(telemetry.busy_seconds);
        if telemetry.worst.0 > self.worst.0 {
            self.worst = telemetry.worst;
        }
    }

    /// Starts the share of a core again. The costs so far count on, with this weight.
    pub fn begin_interval(&mut self, earlier_weight: f64) {
        self.costs.iter_mut().for_each(|cost| *cost *= earlier_weight);
        (self.blocks, self.busy_seconds) = (0, 0.0);
    }

    pub fn percent_of_a_core(&self) -> f64 {
        100.0 * self.busy_seconds / (self.blocks.max(1) as f64 * self.block_seconds)
    }

    /// Names with their percentages of the patch's time, highest first.
    pub fn costliest(&self, grouping: Grouping) -> Vec<(String, f64)> {
        let (mut sums, total) =
            (FxHashMap::<String, f64>::default(), self.costs.iter().sum::<f64>());
        for ((class, canvas), cost) in
            self.patch_index.boxes.iter().zip(&self.costs).filter(|(_, cost)| **cost > 0.0)
        {
            let names = match grouping {
                Grouping::Subpatch => {
                    (1..=canvas.path.len()).map(|depth| canvas.path[..depth].join(" ")).collect()
                }
                Grouping::Abstraction => Vec::from_iter(canvas.abstraction.clone()),
                Grouping::Class => vec![class.to_string()],
            };
            names
                .into_iter()
                .for_each(|name| *sums.entry(name).or_default() += 100.0 * cost / total);
        }
        let mut rows = Vec::from_iter(sums);
        rows.sort_by(|one, other| other.1.total_cmp(&one.1).then(one.0.cmp(&other.0)));
        rows.truncate(ROWS);
        rows
    }
}

impl fmt::Display for Profile {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let (worst, at) =
            (f64::from(self.worst.0), self.worst.1.ms_since(Time::default()) / 1000.0);
        write!(
            out,
            "profile: {:.2}% of a core; the worst block took {:.3} ms of its {:.3}, at {at:.3} s",
            self.percent_of_a_core(),
            1000.0 * worst,
            1000.0 * self.block_seconds
        )?;
        for (title, grouping) in [
            ("subpatch", Grouping::Subpatch),
            ("abstraction", Grouping::Abstraction),
            ("class", Grouping::Class),
        ] {
            for (row, (name, percent)) in self.costliest(grouping).iter().enumerate() {
                if row == 0 {
                    write!(out, "\nby {title}")?;
                }
                write!(out, "\n{percent:6.1}%  {}", name.replace(char::is_control, " "))?;
            }
        }
        Ok(())
    }
}
