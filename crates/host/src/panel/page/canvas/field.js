// The field in which a number, a symbol or a list is typed, over its box.

import { make } from '../dom.js';
import { ask } from '../socket.js';
import { onEngine } from '../status.js';
import { viewport } from './elements.js';
import { valueOf } from './values.js';

const MIN_WIDTH = 130;
const TAP_MS = 400;

/**
 * Enter sends what has been typed. Escape, or a click elsewhere, drops it.
 * @param {SVGGraphicsElement} box
 * @param {string} [first] What has been typed already.
 */
export function openField(box, first) {
  const [id, at, frame] = [Number(box.dataset.id), (box.firstElementChild ?? box).getBoundingClientRect(), viewport.getBoundingClientRect()];
  const field = Object.assign(make('input'), {
    id: 'entry', value: first ?? valueOf(id)?.text ?? '', ariaLabel: box.ariaLabel, autocapitalize: 'off', spellcheck: false, enterKeyHint: 'send',
  });
  const width = Math.max(at.width, MIN_WIDTH);
  const left = viewport.scrollLeft + Math.max(Math.min(at.x - frame.x, viewport.clientWidth - width), 0);
  Object.assign(field.style, { left: `${left}px`, top: `${viewport.scrollTop + at.y - frame.y}px`, width: `${width}px` });
  // After a tap, the browser presses the mouse on what is there by then, which would undo the selection.
  const opened = performance.now();
  field.onmousedown = (event) => {
    if (event.timeStamp < opened + TAP_MS) event.preventDefault();
  };
  field.onblur = () => field.remove();
  field.onkeydown = ({ key, isComposing }) => {
    if (isComposing || (key !== 'Enter' && key !== 'Escape')) return;
    const isEmptyNumber = box.dataset.kind === 'number' && !field.value.trim();
    if (key === 'Enter' && !isEmptyNumber) ask({ play: id, text: field.value });
    viewport.focus({ preventScroll: true });
  };
  viewport.append(field);
  field.focus({ preventScroll: true });
  if (first === undefined) field.select();
}

onEngine(() => document.getElementById('entry')?.blur());
