// What a parameter is moved with, by its kind.

import { make } from './dom.js';
import { slider } from './slider.js';

/** @typedef {'button' | 'toggle' | 'choice' | 'linear' | 'logarithmic' | 'number'} Kind */
/** @typedef {{kind: Kind, low: number, high: number}} Range */
/**
 * @typedef {object} Control
 * @property {HTMLElement} element
 * @property {HTMLElement} input What its label names.
 * @property {(range: Range, value: number) => void} show
 */
/** @typedef {(move: (value: number) => void) => Control} NewControl */

/** The cells of a radio share a name. */
let radios = 0;

/** @type {NewControl} */
function bang(move) {
  const element = make('button', 'bang', 'Bang');
  element.onclick = () => move(1);
  return { element, input: element, show: () => {} };
}

/** @type {NewControl} */
function toggle(move) {
  const element = Object.assign(make('input', 'toggle'), { type: 'checkbox' });
  let valueWhenOn = 1;
  element.onchange = () => move(element.checked ? valueWhenOn : 0);
  return {
    element,
    input: element,
    show({ high }, value) {
      [valueWhenOn, element.checked] = [high, value !== 0];
    },
  };
}

/** @type {NewControl} */
function radio(move) {
  const [element, name] = [Object.assign(make('div', 'cells'), { role: 'radiogroup' }), `radio-${radios++}`];
  /** @type {HTMLInputElement[]} */
  const cells = [];
  const addCell = (/** @type {number} */ index) => {
    const cell = Object.assign(make('input'), { type: 'radio', name, value: String(index), ariaLabel: String(index) });
    cell.onclick = () => move(index);
    cells.push(element.appendChild(cell));
  };
  return {
    element,
    input: element,
    show({ high }, value) {
      while (cells.length <= high) addCell(cells.length);
      for (const cell of cells.splice(high + 1)) cell.remove();
      // As in Pd, a value beyond the cells lights the nearest.
      cells[Math.min(Math.max(Math.trunc(value) || 0, 0), high)].checked = true;
    },
  };
}

/** @type {Record<Kind, NewControl | undefined>} A number with no range has only its field. */
export const CONTROLS = { button: bang, toggle, choice: radio, linear: slider, logarithmic: slider, number: undefined };
