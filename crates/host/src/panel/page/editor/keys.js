// The editor's keys. They work while the canvas has the focus, or nothing has.

import { viewport } from '../canvas/elements.js';
import { isEditing } from '../canvas/mode.js';
import { paste } from './clipboard.js';
import { ANY_MODE, CHANGE, HISTORY, PUT } from './commands.js';
import { boxes, idOf } from './geometry.js';
import { hasEditor, setEditing } from './modes.js';
import { drop, nudge } from './moving.js';
import { cancelDrag } from './pointer.js';
import { select, selectedIds } from './selection.js';

/** @import { Command } from './commands.js' */

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LONG_NUDGE = 10;
/** @type {Record<string, string>} */
const SYNONYMS = { Backspace: 'Delete', 'Ctrl+Y': 'Ctrl+Shift+Z', 'Ctrl+Enter': 'Enter', 'Ctrl+Shift+T': 'Alt+Shift+T', 'Ctrl+Shift+N': 'Alt+Shift+N' };

/** Digits and the letters of other alphabets go by their place on the keyboard. @param {KeyboardEvent} event */
function nameOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  const own = /^[a-z]$/i.test(key) ? key.toUpperCase() : /^(?:Digit|Key)(.)$/.exec(code)?.[1] ?? key;
  const name = [(ctrlKey || metaKey) && 'Ctrl', altKey && 'Alt', shiftKey && 'Shift', own].filter(Boolean).join('+');
  return SYNONYMS[name] ?? name;
}

/** @param {EventTarget | null} target */
const isOnCanvas = (target) =>
  target === document.body || target === viewport || target instanceof SVGElement || (target instanceof HTMLButtonElement && Boolean(target.closest('.toolbar')));

/** As in Pd, Tab goes from box to box. After the last it leaves the canvas. @param {number} step */
function selectNext(step) {
  const ids = boxes().map(idOf);
  const next = ids[ids.indexOf(selectedIds()[0]) + step];
  select(next === undefined ? [] : [next]);
  return next !== undefined;
}

/** True if it has taken the key. @param {KeyboardEvent} event */
function takeKey(event) {
  const [name, { key, target, shiftKey }] = [nameOf(event), event];
  const find = (/** @type {Command[]} */ commands) => commands.find(({ keys }) => keys === name);
  const [isInBox, isFree] = [target instanceof Element && target.id === 'box-text', isOnCanvas(target)];
  if (name === 'Ctrl+E') {
    setEditing(!isEditing());
    viewport.focus({ preventScroll: true });
    return true;
  }
  if (!isFree && !(isInBox && /^Ctrl\+\d$/.test(name))) return false;
  if (find(PUT) && !isEditing()) setEditing(true);
  const isForButton = target instanceof HTMLButtonElement && ['Enter', 'Tab'].includes(key);
  // The browser brings the clipboard in an event of its own.
  const command = find([...PUT, ...HISTORY, ...ANY_MODE, ...(isEditing() && !isForButton && name !== 'Ctrl+V' ? CHANGE : [])]);
  if (command) {
    drop();
    command.run();
    return true;
  }
  if (!isEditing() || isForButton) return false;
  if (key === 'Tab' && target === viewport) return selectNext(shiftKey ? -1 : 1);
  if (key === 'Escape') {
    cancelDrag();
    select([]);
  }
  if (!(key in ARROWS) || selectedIds().length === 0) return false;
  const [right, down] = ARROWS[key].map((step) => step * (shiftKey ? LONG_NUDGE : 1));
  nudge(right, down);
  return true;
}

addEventListener('keydown', (event) => {
  if (!hasEditor() || event.isComposing || document.querySelector('main[inert]') || !takeKey(event)) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

addEventListener('paste', (event) => {
  if (!isEditing() || !isOnCanvas(document.activeElement)) return;
  event.preventDefault();
  paste(event.clipboardData?.getData('text/plain'));
});
