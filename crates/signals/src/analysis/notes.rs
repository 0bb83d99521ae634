//! What `[sigmund~]` and `[fiddle~]` share: finding notes in a pitch track, and sending peaks.

use super::window::AnalysisWindow;
use crate::prelude::*;

pub const NO_PITCH: f32 = -1500.0;
pub const MAX_PEAKS: usize = 100;

/// Finds where notes begin: a pitch that has held still, and is new or struck again.
#[derive(Clone, Copy)]
pub struct NoteTracker {
    pub vibrato: f32,
    pub stable_ms: f32,
    pub min_decibels: f32,
    pub growth: f32,
    pub candidate: f32,
    pub held_ms: f32,
    pub sounding: f32,
    pub loudness: f32,
}

state_fields!(NoteTracker { vibrato, stable_ms, min_decibels, growth });

impl NoteTracker {
    pub fn new(vibrato: f32, min_decibels: f32, growth: f32) -> Cell<Self> {
        let (candidate, sounding) = (NO_PITCH, NO_PITCH);
        Cell::new(Self {
            vibrato,
            stable_ms: 50.0,
            min_decibels,
            growth,
            candidate,
            held_ms: 0.0,
            sounding,
            loudness: 0.0,
        })
    }
}

pub struct Estimate {
    pub pitch: Option<f32>,
    pub loudness: f32,
    pub note: Option<f32>,
}

pub fn estimate_pitch(analysis: &mut AnalysisWindow, state: &Cell<NoteTracker>) -> Estimate {
    let (mut notes, loudness) = (state.get(), analysis.loudness());
    let pitch = analysis.pitch().filter(|_| loudness >= notes.min_decibels);
    let now = pitch.unwrap_or(NO_PITCH);
    if pitch.is_none() || loudness > notes.loudness + notes.growth {
        (notes.sounding, notes.candidate) = (NO_PITCH, NO_PITCH);
    }
    if (now - notes.candidate).abs() > notes.vibrato {
        (notes.candidate, notes.held_ms) = (now, 0.0);
    }
    notes.held_ms += analysis.hop_ms();
    let note = pitch.filter(|now| {
        notes.held_ms >= notes.stable_ms && (now - notes.sounding).abs() > notes.vibrato
    });
    state.set(NoteTracker { sounding: note.unwrap_or(notes.sounding), loudness, ..notes });
    Estimate { pitch, loudness, note }
}

pub fn send_peaks(
    cx: &mut MessageContext,
    analysis: &StateCell<AnalysisWindow>,
    outlet: usize,
    (first, fields): (usize, usize),
) {
    for index in 0..MAX_PEAKS {
        let Some(peak) = analysis.read(cx).peaks.get(index).copied() else { break };
        cx.send_list(outlet, &peak.atoms(first + index)[..fields]);
    }
}

pub fn resize(cx: &NodeContext, analysis: &StateCell<AnalysisWindow>, points: f32) {
    if cx.spend(points.min(1e5) as usize) {
        let (hop, rate) = (analysis.read(cx).hop as f32, analysis.read(cx).rate);
        analysis.rebuild(cx, usize::MAX, || AnalysisWindow::new(points, Some(hop), rate));
    }
}
