// The field that shows a parameter's value, and takes a typed one.

import { make } from './dom.js';

/** The field has room for so many at its usual width. */
const USUAL_LETTERS = 11;

/**
 * @param {(value: number) => void} take
 * @param {() => void} refuse Called for what is no number.
 */
export function valueField(take, refuse) {
  const element = Object.assign(make('input', 'value'), { type: 'number', step: 'any', enterKeyHint: 'done' });
  let [digits, isTyped] = ['', false];

  function draw() {
    // A number field cannot hold NaN or an infinity.
    const isFinite = Number.isFinite(Number(digits));
    element.value = isFinite ? digits : '';
    if (!isFinite || element.placeholder) element.placeholder = isFinite ? '' : digits;
    // It stays wide, so that the row does not flicker.
    if (digits.length > USUAL_LETTERS) element.classList.add('long');
    // What is typed next replaces a value that has changed, and is not added to it.
    if (element === document.activeElement) element.select();
  }

  function finish() {
    if (!isTyped) return;
    const [value, isBad] = [element.valueAsNumber, element.validity.badInput];
    isTyped = false;
    if (Number.isFinite(value)) take(value);
    else if (isBad) refuse();
    draw();
  }

  element.onfocus = () => element.select();
  element.oninput = () => (isTyped = true);
  element.onchange = element.onblur = finish;
  element.onkeydown = ({ key }) => {
    if (key === 'Enter') finish();
    if (key !== 'Escape') return;
    isTyped = false;
    draw();
  };
  return {
    element,
    /** @param {string} next */
    show(next) {
      if (next === digits) return;
      digits = next;
      if (!isTyped) draw();
    },
  };
}
