// Parameters, MIDI learn and presets.

import { make, onSubmit, part, rounded } from './dom.js';
import { ask, on } from './socket.js';

/** @typedef {{name: string, kind: 'button' | 'toggle' | 'choice' | 'linear' | 'logarithmic' | 'number', low: number, high: number}} Parameter */
/** @typedef {{value: number | null, controller: [number, number] | null, isLearning: boolean}} Reading */
/** @typedef {{element: HTMLElement, show: (value: number) => void}} Control */

const SLIDER_STEPS = 1000;
/** How long a control that was moved ignores the values that are still on their way back. */
const HOLD_MS = 400;

/** @type {((reading: Reading) => void)[]} */
let followers = [];

/**
 * @param {Parameter} parameter
 * @param {(value: number) => void} move
 * @returns {Control}
 */
function slider({ kind, low, high }, move) {
  const element = make('input');
  const steps = kind === 'choice' ? high : SLIDER_STEPS;
  const [scale, unscale] = kind === 'logarithmic'
    ? [(/** @type {number} */ value) => Math.log(value / low), (/** @type {number} */ place) => low * Math.exp(place)]
    : [(/** @type {number} */ value) => value - low, (/** @type {number} */ place) => low + place];
  Object.assign(element, { type: 'range', min: 0, max: steps });
  element.oninput = () => move(unscale(element.valueAsNumber * (scale(high) / Math.max(steps, 1))));
  const show = (/** @type {number} */ value) => {
    element.value = String((steps * scale(value)) / scale(high) || 0);
    element.ariaValueText = rounded(value);
  };
  return { element, show };
}

/**
 * @param {Parameter} parameter
 * @param {(value: number) => void} move
 * @returns {Control}
 */
function control(parameter, move) {
  if (parameter.kind === 'button') {
    const element = make('button', '', 'Bang');
    element.onclick = () => move(1);
    return { element, show: () => {} };
  }
  const element = make('input');
  if (parameter.kind === 'toggle') {
    element.type = 'checkbox';
    element.onchange = () => move(element.checked ? parameter.high : 0);
    return { element, show: (value) => (element.checked = value !== 0) };
  }
  if (parameter.kind === 'number') {
    Object.assign(element, { type: 'number', step: 'any' });
    element.onchange = () => move(element.valueAsNumber || 0);
    return { element, show: (value) => element === document.activeElement || (element.value = rounded(value)) };
  }
  return slider(parameter, move);
}

/**
 * @param {Parameter} parameter
 * @param {number} index
 */
function row(parameter, index) {
  const { name, kind } = parameter;
  const [label, shown, learn] = [make('label', '', name), make('output'), make('button', 'learn', 'MIDI')];
  let movedAt = -Infinity;
  const { element, show } = control(parameter, (value) => {
    movedAt = performance.now();
    ask({ to: '/santoor/parameter', words: [name, value] });
  });
  element.className = 'control';
  element.id = label.htmlFor = `parameter-${index}`;
  shown.ariaLive = 'off';
  learn.ariaLabel = `MIDI learn for ${name}`;
  followers.push(({ value, controller, isLearning }) => {
    if (value !== null && performance.now() > movedAt + HOLD_MS) show(value);
    shown.value = value === null || kind === 'button' ? '' : rounded(value);
    learn.ariaPressed = String(isLearning);
    const caption = controller ? `CC ${controller[0]}` : 'MIDI';
    if (learn.textContent !== caption) learn.textContent = caption;
    learn.title = controller ? `Free it from channel ${controller[1]}` : 'Take the next controller that moves';
    const to = controller && !isLearning ? '/santoor/unlearn' : '/santoor/learn';
    learn.onclick = () => ask({ to, words: isLearning ? [] : [name] });
  });
  return make('div', 'parameter', label, shown, element, learn);
}

/** @param {Parameter[]} parameters */
export function showParameters(parameters) {
  followers = [];
  part('parameters').replaceChildren(...parameters.map(row));
}

/** @param {Reading[]} readings */
export function showReadings(readings) {
  if (readings.length === followers.length) readings.forEach((reading, index) => followers[index](reading));
}

/** @param {string[]} names */
export function showPresets(names) {
  const buttons = names.map((name) => {
    const button = make('button', '', name);
    button.onclick = () => ask({ to: '/santoor/preset/load', words: [name] });
    return button;
  });
  part('presets').replaceChildren(...buttons);
}

onSubmit('save', 'preset-name', (name) => ask({ to: '/santoor/preset/save', words: [name] }));
on('parameters', showParameters);
on('readings', showReadings);
on('presets', showPresets);
