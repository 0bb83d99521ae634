// Shows each control's present value.

import { on } from '../socket.js';
import { all, boxOf, onDraw } from './drawing.js';
import { around, viewport } from './elements.js';
import { marksOf, onUncover } from './marks.js';

/** @import { Marks } from './marks.js' */
/** @typedef {{place: number, text: string, level?: number}} Value `place` is a share, a cell, 1 for on, or a count of presses. */

const FLASH_MS = 200;
const MAX_DECIMALS = 20;
/** How long a slider that was moved ignores the values that are still on their way back. */
const HOLD_MS = 300;
/** @type {Record<string, string>} */
const ROLES = { slider: 'slider', radio: 'slider', number: 'spinbutton', toggle: 'checkbox', bang: 'button', message: 'button', text: 'button' };

/** @type {Map<number, Value>} */
const values = new Map();
/** @type {Map<number, number>} */
const holds = new Map();
/** @type {WeakMap<Element, number>} */
const flashes = new WeakMap();

/** @param {number} id */
export const valueOf = (id) => values.get(id);

/** @param {SVGGraphicsElement} box */
export function flash(box) {
  const lit = marksOf(box)?.value ?? box;
  clearTimeout(flashes.get(box));
  lit.classList.add('lit');
  flashes.set(box, setTimeout(() => lit.classList.remove('lit'), FLASH_MS));
}

/**
 * A number loses decimals that do not fit, and never a digit before its point.
 * @param {string} text
 * @param {number} letters
 */
function shortened(text, letters) {
  const [whole, isPlain] = [text.indexOf('.'), /^-?\d+\.\d+$/.test(text)];
  const rounded = Number(Number(text).toFixed(Math.min(Math.max(letters - whole - 1, 0), MAX_DECIMALS)));
  if (isPlain && rounded !== 0) return String(rounded);
  return isPlain || text.includes('e') ? Number(text).toExponential(Math.max(letters - 6, 0)) : text;
}

/**
 * @param {Marks} marks
 * @param {string} text
 * @param {boolean} isNumber
 */
function showText({ value: mark, letters }, text, isNumber) {
  const cut = () => (isNumber ? shortened(text, letters) : `${text.slice(0, letters - 1)}>`);
  const shown = text.length > letters ? cut() : text;
  if (mark.firstChild) mark.firstChild.nodeValue = shown;
  else mark.textContent = shown;
  const size = shown.length > letters ? `${(Number(mark.getAttribute('font-size')) * letters) / shown.length}px` : '';
  if (size || mark.hasAttribute('style')) mark.style.fontSize = size;
}

/**
 * @param {SVGGraphicsElement} box
 * @param {number} place
 */
function moveMark(box, place) {
  const marks = marksOf(box);
  if (!marks) return;
  const [x, y] = marks.travel.map((length, axis) => marks.frame[axis] + length * place);
  marks.value.setAttribute('d', marks.value.getAttribute('d')?.replace(/^M[^m]*/, `M${x} ${y}`) ?? '');
}

/** @param {number} id */
function show(id) {
  const [box, value] = [boxOf(id), values.get(id)];
  const marks = box && marksOf(box);
  if (!box || !marks || !value) return;
  const { kind } = box.dataset;
  box.ariaValueText = value.text;
  if (kind === 'toggle') box.ariaChecked = String(value.place !== 0);
  if (!marks.value.isConnected) return;
  if (kind === 'toggle') marks.value.setAttribute('opacity', String(value.place));
  else if (kind === 'number' || kind === 'text') showText(marks, value.text, kind === 'number');
  else if (kind !== 'bang' && !holds.has(id)) moveMark(box, value.place);
  marks.level?.setAttribute('stroke-dasharray', `${value.level} 1`);
}

/**
 * Puts a slider where the hand is, ahead of santoor's answer.
 * @param {number} id
 * @param {number} place
 */
export function anticipate(id, place) {
  const box = boxOf(id);
  if (box) moveMark(box, place);
  clearTimeout(holds.get(id));
  holds.set(id, setTimeout(() => holds.delete(id) && show(id), HOLD_MS));
}

/** @param {SVGGraphicsElement} box */
function prepare(box) {
  const kind = box.dataset.kind ?? '';
  if (kind in ROLES) Object.assign(box, { tabIndex: 0, role: ROLES[kind] });
}

onDraw(() => {
  values.clear();
  all('[data-kind]').forEach(prepare);
});
onUncover((box) => show(Number(box.dataset.id)));

on('changes', (/** @type {{values: [number, number, string, number?][]}} */ changes) => {
  for (const [id, place, text, level] of changes.values) {
    const [box, old] = [boxOf(id), values.get(id)];
    if (box?.dataset.kind === 'bang' && old && old.place !== place) flash(box);
    values.set(id, { place, text, level });
    show(id);
  }
});

// A number box may be too narrow for all its digits, and a slider shows none.
viewport.addEventListener('pointermove', (event) => {
  const box = around(event, '[data-kind], [data-path]');
  const title = box?.dataset.path ? 'Double-click to go inside' : valueOf(Number(box?.dataset.id))?.text ?? '';
  if (viewport.title !== title) viewport.title = title;
});
