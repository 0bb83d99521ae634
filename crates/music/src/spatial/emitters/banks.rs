//! The messages about banks.

use super::Emitters;
use crate::spatial::messages::Setting;
use crate::spatial::placement::Attenuation;
use santoor_runtime::prelude::*;

impl Emitters {
    fn configure(&self, cx: &mut MessageContext, name: Atom, setting: Setting) {
        self.banks.warn_if_unknown(cx, name);
        let (bank, mut all) = (self.banks.key(cx, name), self.attenuations.edit(cx));
        if !cx.spend(all.len()) {
            return;
        }
        let index = all.iter().position(|(other, _)| *other == bank).unwrap_or(all.len());
        if index == all.len() {
            all.push((bank, Attenuation::DEFAULT));
        }
        setting.apply(cx, &mut all[index].1);
        self.pool.edit(cx).invalidate_ranking();
    }

    pub(super) fn set_gain(&self, cx: &mut MessageContext, bank: Atom, gain: f32) {
        self.configure(cx, bank, Setting::Gain(gain));
    }

    pub(super) fn rolloff(&self, cx: &mut MessageContext, bank: Atom, near: f32, far: f32) {
        self.configure(cx, bank, Setting::Rolloff(near, far));
    }

    pub(super) fn cone(
        &self,
        cx: &mut MessageContext,
        bank: Atom,
        inner: f32,
        outer: f32,
        gain: f32,
    ) {
        self.configure(cx, bank, Setting::Cone([inner, outer, gain]));
    }

    pub(super) fn spread(&self, cx: &mut MessageContext, bank: Atom, degrees: f32) {
        self.configure(cx, bank, Setting::Spread(degrees));
    }

    pub(super) fn doppler(&self, cx: &mut MessageContext, bank: Atom, factor: f32) {
        self.configure(cx, bank, Setting::Doppler(factor));
    }

    pub(super) fn send(&self, cx: &mut MessageContext, bank: Atom, gain: f32) {
        self.configure(cx, bank, Setting::Send(gain));
    }

    pub(super) fn set_loop(&self, cx: &mut MessageContext, bank: Atom, on: f32) {
        self.banks.warn_if_unknown(cx, bank);
        self.banks.set_loop(cx, bank, on);
    }

    pub(super) fn set_priority(&self, cx: &mut MessageContext, bank: Atom, priority: f32) {
        self.banks.warn_if_unknown(cx, bank);
        self.banks.set_priority(cx, bank, priority);
    }

    pub(super) fn set_limit(&self, cx: &mut MessageContext, bank: Atom, emitters: f32) {
        self.banks.warn_if_unknown(cx, bank);
        self.banks.set_limit(cx, bank, emitters);
    }

    pub(super) fn vary(&self, cx: &mut MessageContext, bank: Atom, semitones: f32, db: f32) {
        self.banks.warn_if_unknown(cx, bank);
        self.banks.vary(cx, bank, semitones, db);
    }

    pub(super) fn load(&self, cx: &mut MessageContext, bank: Atom) {
        self.banks.load(cx, bank);
    }

    pub(super) fn unload(&self, cx: &mut MessageContext, bank: Atom) {
        self.banks.unload(cx, bank);
    }

    pub(super) fn folder(&self, cx: &mut MessageContext, path: Atom) {
        self.banks.folder(cx, path);
    }
}
