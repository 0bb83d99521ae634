// The way from a patch to the speakers: the volume, the mute and the meter.

import { part, typed } from '../../../crates/host/src/panel/page/dom.js';
import type { Reading } from './protocol.js';
import { recall, remember } from './settings.js';

const CAUTIOUS_DB = -15;
const SMOOTHING_SECONDS = 0.01;
const FADE_IN_SECONDS = 0.5;
/** The header sums up so many readings, which are three seconds. */
const KEPT_READINGS = 30;

const [volume, mute, meter] = [typed('volume', HTMLInputElement), part('mute'), typed('level', HTMLMeterElement)];
let fader: GainNode | undefined;
let readings: Reading[] = [];

const wantedGain = (): number => (mute.ariaPressed === 'true' ? 0 : 10 ** (volume.valueAsNumber / 20));

function follow(seconds = SMOOTHING_SECONDS): void {
  remember('volume', volume.value);
  volume.title = volume.ariaValueText = `${volume.value} dB`;
  fader?.gain.setTargetAtTime(wantedGain(), fader.context.currentTime, seconds);
}

/** A patch that the user has not heard yet fades in, and to a low volume. */
export function connectOutput(node: AudioNode, isUnheard: boolean): void {
  if (isUnheard) volume.valueAsNumber = Math.min(volume.valueAsNumber, CAUTIOUS_DB);
  fader?.disconnect();
  fader = new GainNode(node.context, { gain: isUnheard ? 0 : wantedGain() });
  node.connect(fader).connect(node.context.destination);
  readings = [];
  follow(FADE_IN_SECONDS);
}

export function showReading(reading: Reading): void {
  readings = [...readings.slice(1 - KEPT_READINGS), reading];
  meter.value = Math.max(20 * Math.log10(reading.peak * (fader?.gain.value ?? 0)), meter.min);
  part('limited').hidden = !readings.some((it) => it.isLimited);
  part('cpu').textContent = `${Math.round((100 * readings.reduce((sum, it) => sum + it.load, 0)) / readings.length)}%`;
  part('longest-block').textContent = `${Math.max(...readings.map((it) => it.longestBlockMs))} ms`;
}

volume.value = recall('volume') ?? volume.value;
volume.oninput = () => follow();
mute.onclick = () => {
  mute.ariaPressed = String(mute.ariaPressed !== 'true');
  follow();
};
