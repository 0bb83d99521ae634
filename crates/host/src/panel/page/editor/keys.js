// The editor's keys. They work while the canvas has the focus, or nothing has.

import { viewport } from '../canvas/elements.js';
import { isEditing } from '../canvas/mode.js';
import { paste } from './clipboard.js';
import { ANY_MODE, CHANGE, HISTORY, PUT } from './commands.js';
import { boxes, idOf } from './geometry.js';
import { hasEditor, setEditing } from './modes.js';
import { nudge } from './moving.js';
import { cancelDrag } from './pointer.js';
import { inTurn, isPending } from './requests.js';
import { select, selectedIds } from './selection.js';
import { isApple, shortcutOf } from './shortcuts.js';

/** @import { Command } from './commands.js' */

/** @type {Record<string, [number, number]>} */
const ARROWS = { ArrowLeft: [-1, 0], ArrowRight: [1, 0], ArrowUp: [0, -1], ArrowDown: [0, 1] };
const LONG_NUDGE = 10;

/** @param {EventTarget | null} target */
function isOnCanvas(target) {
  if (target instanceof HTMLButtonElement) return Boolean(target.closest('.toolbar')) && !document.querySelector('.menu:popover-open');
  return target === document.body || target === viewport || target instanceof SVGElement;
}

/** As in the log, or in a notice. */
const hasSelectedText = () => Boolean(getSelection()?.toString()) && !viewport.contains(getSelection()?.anchorNode ?? null);

/** In a field of a Mac, Control+E goes to the end of the line. @param {KeyboardEvent} event */
const movesCaret = ({ target, metaKey }) => isApple && !metaKey && (target instanceof HTMLTextAreaElement || target instanceof HTMLInputElement);

/** As in Pd, Tab goes from box to box. After the last it leaves the canvas. @param {number} step */
function selectNext(step) {
  const ids = boxes().map(idOf);
  const next = ids[ids.indexOf(selectedIds()[0]) + step];
  select(next === undefined ? [] : [next]);
  return next !== undefined;
}

/** True if it has taken the key. @param {KeyboardEvent} event */
function takeKey(event) {
  const [name, { key, target, shiftKey }] = [shortcutOf(event), event];
  const find = (/** @type {Command[]} */ commands) => commands.find(({ keys }) => keys === name);
  const [isInBox, isFree] = [target instanceof Element && target.id === 'box-text', isOnCanvas(target)];
  if (name === 'Ctrl+C' && hasSelectedText()) return false;
  if (name === 'Ctrl+E' && !movesCaret(event)) {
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
    // A key that is held must not run ahead of what the user sees.
    if (!event.repeat || !isPending()) command.run();
    return true;
  }
  if (!isEditing() || isForButton) return false;
  if (key === 'Tab' && target === viewport) {
    if (!isPending()) return selectNext(shiftKey ? -1 : 1);
    inTurn(() => selectNext(shiftKey ? -1 : 1));
    return true;
  }
  if (key === 'Escape') {
    cancelDrag();
    select([]);
  }
  if (!(key in ARROWS) || event.altKey || (selectedIds().length === 0 && !isPending())) return false;
  const [right, down] = ARROWS[key].map((step) => step * (shiftKey ? LONG_NUDGE : 1));
  inTurn(() => nudge(right, down));
  return true;
}

addEventListener('keydown', (event) => {
  if (!hasEditor() || event.isComposing || document.querySelector('main[inert], dialog[open]') || !takeKey(event)) return;
  event.preventDefault();
  event.stopPropagation();
}, { capture: true });

// A press on the canvas leaves no text selected elsewhere, for which Ctrl+C would be taken.
viewport.addEventListener('pointerdown', () => hasSelectedText() && getSelection()?.removeAllRanges());

addEventListener('paste', (event) => {
  if (!isEditing() || !isOnCanvas(document.activeElement)) return;
  event.preventDefault();
  paste(event.clipboardData?.getData('text/plain'));
});
