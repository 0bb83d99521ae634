// The wire view of a signal: its trace, its value and its range.

import { make } from './dom.js';
import { Plot } from './plot.js';
import { duration, fittedScale, pictureOf, trueScale } from './trace.js';

/** @import { Trace } from './trace.js' */
/** @typedef {{trace: Trace, value: string, low: string, high: string}} Signal Its range is that of the longest span. */

/** santoor keeps a trace for each of these. */
const SPANS_MS = [4, 20, 100, 400, 2000, 10000];
const FIRST_SPAN_MS = 20;

const plot = new Plot('The signal in the wire');
const [value, range, longRange] = ['value', 'range', 'long-range'].map((name) => make('dd', name));
const span = make('select', 'span', ...SPANS_MS.map((ms) => new Option(duration(ms), String(ms), false, ms === FIRST_SPAN_MS)));
const fit = make('button', 'fit', 'Fit');
const readings = make(
  'dl',
  '',
  ...[make('dt', '', 'Now'), value, make('dt', '', 'Trace'), range],
  ...[make('dt', '', `Last ${duration(Math.max(...SPANS_MS))}`), longRange],
);
const element = Object.assign(make('div', '', plot.element, readings), { id: 'wire-signal' });

/** @type {Signal | undefined} */
let shown;
/** @type {Signal | undefined} */
let newest;
let isHeld = false;

function draw() {
  const trace = shown?.trace ?? { low: '0', high: '0', columns: '', width: 0, ms: Number(span.value), isRolling: false };
  // The range of the longest span keeps the scale still while the signal swells and fades.
  const scale =
    fit.ariaPressed === 'true'
      ? fittedScale(Number(trace.low), Number(trace.high))
      : trueScale(Number(shown?.low ?? 0), Number(shown?.high ?? 0));
  plot.show(pictureOf(trace, scale));
  value.textContent = shown?.value ?? '–';
  range.textContent = shown ? `${trace.low} to ${trace.high}` : '–';
  longRange.textContent = shown ? `${shown.low} to ${shown.high}` : '–';
}

/** @param {Signal} [signal] */
function show(signal) {
  newest = signal;
  if (isHeld) return;
  shown = signal;
  draw();
}

/** @param {boolean} holds */
function hold(holds) {
  isHeld = span.disabled = holds;
  show(newest);
}

span.ariaLabel = span.title = 'Time span';
Object.assign(fit, { ariaPressed: 'false', title: 'Magnify the trace to its own range' });
fit.onclick = () => {
  fit.ariaPressed = String(fit.ariaPressed !== 'true');
  draw();
};

function clear() {
  fit.ariaPressed = 'false';
  show();
}

export const signalView = { element, span, fit, show, hold, clear };
