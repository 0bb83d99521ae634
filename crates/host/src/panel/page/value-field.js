// The field that shows a parameter's value, and takes a typed one.

import { make } from './dom.js';

/** The field has room for so many at its usual width. */
const USUAL_LETTERS = 11;
const NUMBER = /^[-+]?(\d+\.?\d*|\.\d+)(e[-+]?\d+)?$/i;

/**
 * @param {(value: number) => void} take
 * @param {() => void} refuse Called for what is no number.
 */
export function valueField(take, refuse) {
  // A field of the type `number` would drop a comma without a word, and so make 15 of `1,5`.
  const element = Object.assign(make('input', 'value'), { enterKeyHint: 'done', autocapitalize: 'off', spellcheck: false });
  let [digits, isTyped] = ['', false];

  function draw() {
    element.value = digits;
    // It stays wide, so that the row does not flicker.
    if (digits.length > USUAL_LETTERS) element.classList.add('long');
    // What is typed next replaces a value that has changed, and is not added to it.
    if (element === document.activeElement) element.select();
  }

  function finish() {
    if (!isTyped) return;
    const text = element.value.trim();
    isTyped = false;
    if (NUMBER.test(text) && Number.isFinite(Number(text))) take(Number(text));
    else if (text) refuse();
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
