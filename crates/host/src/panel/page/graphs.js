// The output's section: its meters, its waveform and its spectrum.

import { make, part } from './dom.js';
import { meters } from './meters.js';
import { Plot, bytesOf } from './plot.js';
import { on } from './socket.js';
import { pictureOf, trueScale } from './trace.js';

/** @import { Axes } from './plot.js' */
/** @import { Trace } from './trace.js' */

/** santoor's bands are equally wide in pitch between these, and their levels go from the floor to 0 dB. */
const [LOWEST_HZ, HIGHEST_HZ] = [20, 20000];
const FLOOR_DB = -100;

/** @type {[number, string][]} */
const FREQUENCIES = [[20, '20'], [50, ''], [100, '100'], [200, ''], [500, ''], [1000, '1k'], [2000, ''], [5000, '5k'], [10000, ''], [20000, '20k Hz']];
/** @type {Axes} */
const SPECTRUM_AXES = {
  across: FREQUENCIES.map(([hz, label]) => [Math.log(hz / LOWEST_HZ) / Math.log(HIGHEST_HZ / LOWEST_HZ), label]),
  up: [0, -20, -40, -60, -80, -100].map((level) => [1 - level / FLOOR_DB, level === 0 ? '0 dB' : String(level)]),
};

/**
 * @param {string} id
 * @param {string} name
 */
function titledPlot(id, name) {
  const plot = new Plot(name);
  plot.element.id = id;
  return { plot, element: make('div', '', make('h3', '', name), plot.element) };
}

const [waveform, spectrum] = [titledPlot('waveform', 'Waveform'), titledPlot('spectrum', 'Spectrum')];
part('sound').replaceChildren(make('h2', '', 'Output'), make('div', 'graphs', meters, waveform.element, spectrum.element));

on('waveform', (/** @type {Trace} */ trace) => {
  waveform.plot.show(pictureOf(trace, trueScale(Number(trace.low), Number(trace.high))));
});

on('spectrum', (/** @type {string} */ bands) => {
  const highs = bytesOf(bands).map((byte) => byte / 255);
  spectrum.plot.show({ axes: SPECTRUM_AXES, ink: '--accent', width: highs.length, highs });
});
