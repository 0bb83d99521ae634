// Gives the keyboard to [key], [keyup] and [keyname], while no field, button or control has it.

import { ask, on, onConnection } from '../socket.js';
import { keysField, viewport } from './elements.js';
import { isEditing } from './mode.js';

/** @typedef {{key: string, number: number}} Key Its name and number in Pd. */

/** @type {Record<string, [string, number]>} */
const SPECIAL = {
  ' ': ['Space', 32], Enter: ['Return', 10], Backspace: ['BackSpace', 8], Tab: ['Tab', 9], Escape: ['Escape', 27], Delete: ['Delete', 127],
  ArrowUp: ['Up', 0], ArrowDown: ['Down', 0], ArrowLeft: ['Left', 0], ArrowRight: ['Right', 0],
  PageUp: ['Prior', 0], PageDown: ['Next', 0], CapsLock: ['Caps_Lock', 0],
};
const SIDED = ['Shift', 'Control', 'Alt', 'Meta'];

/** By the place on the keyboard, so that a key goes up under the name that it went down with. @type {Map<string, Key>} */
const held = new Map();
/** The keys that are down while the connection is frozen go up when it thaws. */
let isOpen = false;
let takesKeys = false;

/**
 * @param {string} key The browser's name for it.
 * @param {boolean} isRight
 * @returns {Key}
 */
function translated(key, isRight) {
  if (key in SPECIAL) return { key: SPECIAL[key][0], number: SPECIAL[key][1] };
  if (SIDED.includes(key)) return { key: `${key}_${isRight ? 'R' : 'L'}`, number: 0 };
  return { key, number: [...key].length === 1 ? key.codePointAt(0) ?? 0 : 0 };
}

/** @param {string} code */
function release(code) {
  const key = held.get(code);
  if (key && isOpen && held.delete(code)) ask({ ...key, isDown: false });
}

const releaseAll = () => [...held.keys()].forEach(release);

addEventListener('keydown', (event) => {
  const { key, code, target, repeat, location, ctrlKey, metaKey } = event;
  const isOurs = target === keysField || (!isEditing() && (target === document.body || target === viewport));
  const isShortcut = (ctrlKey || metaKey) && !SIDED.includes(key) && !event.getModifierState('AltGraph');
  if (!takesKeys || !isOpen || !isOurs || isShortcut || event.isComposing || ['Unidentified', 'Dead', 'Process'].includes(key)) return;
  // The page must stay usable by keyboard.
  if (key !== 'Tab' && !/^F\d/.test(key)) event.preventDefault();
  if (repeat) return;
  release(code);
  const down = translated(key, location === KeyboardEvent.DOM_KEY_LOCATION_RIGHT);
  held.set(code, down);
  ask({ ...down, isDown: true });
});
addEventListener('keyup', ({ code }) => release(code));
addEventListener('blur', releaseAll);

// A phone's keyboard gives only the text.
keysField.oninput = () => {
  for (const letter of keysField.value) for (const isDown of [true, false]) ask({ ...translated(letter, false), isDown });
  keysField.value = '';
};

on('takesKeys', (/** @type {boolean} */ takes) => {
  takesKeys = takes;
  keysField.hidden = !takes;
});

onConnection((connection) => {
  isOpen = connection === 'open';
  // santoor lets go of the keys of a page that has gone.
  if (connection === 'lost') held.clear();
  releaseAll();
});
