// Meters, traces, the spectrum and the costs.

import { make, part, rounded, typed } from './dom.js';
import { on } from './socket.js';

/** @typedef {{cpu: number, late: number, parts: [string, number][], classes: [string, number][]}} Costs */

const METER_DECIBELS = 60;
const SPECTRUM_DECIBELS = 100;
/** The share of a meter's height that it falls in one frame. */
const METER_FALL = 0.02;
const PARTS_SHOWN = 4;

/** @type {number[]} */
const heights = [];

/** @param {string} name */
const colour = (name) => getComputedStyle(document.body).getPropertyValue(name);

/**
 * Draws values from 0 at the foot to 1 at the top.
 * @param {string} id
 * @param {number[]} values
 * @param {{ink: string, isFilled?: boolean, labels: [string, number, number][]}} style Each label has its place from 0 to 1.
 */
function plot(id, values, { ink, isFilled, labels }) {
  const canvas = typed(id, HTMLCanvasElement);
  const { clientWidth: width, clientHeight: height } = canvas;
  Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
  const pen = canvas.getContext('2d');
  if (!pen) return;
  pen.scale(devicePixelRatio, devicePixelRatio);
  values.forEach((value, index) => pen.lineTo((width * index) / (values.length - 1), height * (1 - value)));
  Object.assign(pen, { strokeStyle: colour(ink), fillStyle: `${colour(ink)}33`, lineWidth: 1.5, lineJoin: 'round' });
  pen.stroke();
  if (isFilled) {
    pen.lineTo(width, height);
    pen.lineTo(0, height);
    pen.fill();
  }
  Object.assign(pen, { fillStyle: colour('--quiet'), font: '10px system-ui', textBaseline: 'top' });
  for (const [text, x, y] of labels) pen.fillText(text, 4 + x * width, 3 + y * (height - 16));
}

/**
 * Fits the trace to its own range, which the labels give.
 * @param {string} id
 * @param {number[]} samples
 */
export function showTrace(id, samples) {
  const [low, high] = [Math.min(...samples), Math.max(...samples)];
  const values = samples.map((sample) => 0.5 + (0.8 * (sample - (low + high) / 2)) / Math.max(high - low, 0.01));
  plot(id, values, { ink: '--signal', labels: [[rounded(high), 0, 0], [rounded(low), 0, 1]] });
}

/** @param {number[]} decibels From 20 Hz to 20 kHz. */
export function showSpectrum(decibels) {
  /** @type {[string, number, number][]} */
  const labels = [100, 1000, 10000].map((hz) => [hz < 1000 ? `${hz} Hz` : `${hz / 1000}k`, Math.log10(hz / 20) / 3 - 0.05, 0]);
  plot('spectrum', decibels.map((level) => 1 + level / SPECTRUM_DECIBELS), { ink: '--accent', isFilled: true, labels });
}

/** @param {number[]} peaks */
export function showMeters(peaks) {
  const meters = peaks.map((peak, channel) => {
    const [meter, decibels] = [make('div', peak > 1 ? 'clipped' : ''), 20 * Math.log10(peak)];
    heights[channel] = Math.max(1 + decibels / METER_DECIBELS, (heights[channel] ?? 0) - METER_FALL, 0);
    meter.style.setProperty('--share', `${100 * heights[channel]}%`);
    meter.title = `Channel ${channel + 1}: ${Math.max(decibels, -METER_DECIBELS).toFixed(1)} dBFS`;
    return meter;
  });
  part('meters').replaceChildren(...meters);
}

/** @param {Costs} costs */
export function showCosts({ cpu, late, parts, classes }) {
  part('cpu').textContent = `${cpu.toFixed(1)}%`;
  part('late').textContent = String(late);
  const rows = [...parts.slice(0, PARTS_SHOWN), ...classes.slice(0, PARTS_SHOWN)].map(([name, percent]) => {
    const row = make('li', '', make('span', '', name), make('b', '', `${percent.toFixed(0)}%`));
    row.style.setProperty('--share', `${percent}%`);
    row.title = name;
    return row;
  });
  part('parts').replaceChildren(...rows);
}

part('sound').append(
  make('h2', '', 'Output'),
  Object.assign(make('div'), { id: 'meters' }),
  Object.assign(make('canvas'), { id: 'scope', role: 'img', ariaLabel: 'Waveform' }),
  Object.assign(make('canvas'), { id: 'spectrum', role: 'img', ariaLabel: 'Spectrum' }),
);
part('costs').append(make('h2', '', 'Costliest parts'), Object.assign(make('ol'), { id: 'parts' }));
on('peaks', showMeters);
on('trace', (/** @type {number[]} */ samples) => showTrace('scope', samples));
on('spectrum', showSpectrum);
on('costs', showCosts);
