// The field in which a box is typed, where it stands. Enter or a click elsewhere takes the text, and Escape drops it.

import { viewport } from '../canvas/elements.js';
import { currentScale } from '../canvas/zoom.js';
import { make } from '../dom.js';
import { askForHelp, helpPanel, helpWith, takeKey } from './completion.js';
import { offsetOf } from './geometry.js';

/** @import { Point } from './geometry.js' */
/**
 * @typedef {object} Contents
 * @property {Point} at
 * @property {string} text
 * @property {boolean} completes
 */
/** @typedef {Contents & {label: string, take: (text: string, isTouched: boolean) => void}} Prompt */

const [MIN_LETTERS, MAX_LETTERS] = [12, 60];
/** The size of the drawing's usual letters, and the least that can be read. */
const [FONT_PIXELS, MIN_FONT_PIXELS] = [11.6, 13];

/** @type {{holder: HTMLElement, field: HTMLTextAreaElement, prompt: Prompt, isTouched: boolean} | undefined} */
let open;
/** @type {typeof open} */
let openAtPress;

/** @param {HTMLTextAreaElement} field */
function fit(field) {
  const longest = Math.max(...field.value.split('\n').map((line) => line.length));
  field.style.width = `${Math.min(Math.max(longest + 2, MIN_LETTERS), MAX_LETTERS)}ch`;
  field.style.height = '0';
  field.style.height = `${field.scrollHeight}px`;
}

/** Gives what was open. */
function close() {
  const closed = open;
  open = undefined;
  helpWith(undefined);
  if (closed?.holder.contains(document.activeElement)) viewport.focus({ preventScroll: true });
  closed?.holder.remove();
  return closed;
}

export function commitField() {
  const closed = close();
  closed?.prompt.take(closed.field.value.trim(), closed.isTouched);
}

/** @param {KeyboardEvent} event */
function takeFieldKey(event) {
  if (event.isComposing) return;
  if (event.key === 'Escape') close();
  else if (takeKey(event)) askForHelp();
  else if (event.key === 'Enter' && !event.shiftKey) commitField();
  else return;
  event.preventDefault();
  event.stopPropagation();
}

/** The help opens to the side that has room. @param {HTMLElement} holder */
function placeHelp(holder) {
  const [at, frame] = [holder.getBoundingClientRect(), viewport.getBoundingClientRect()];
  const [above, below, width] = [at.top - frame.top, frame.bottom - at.bottom, Math.min(560, viewport.clientWidth - 16)];
  const opensUp = below < Math.min(above, 260);
  const left = Math.min(0, frame.left + viewport.clientWidth - 8 - width - at.left);
  Object.assign(helpPanel.style, { left: `${left}px`, width: `${width}px`, maxHeight: `${Math.min((opensUp ? above : below) - 24, 420)}px` });
  helpPanel.classList.toggle('up', opensUp);
}

/**
 * It opens at once, so that no key goes to the canvas, and can be told more when the edits before it have been drawn.
 * @param {Prompt} prompt
 */
export function openField(prompt) {
  commitField();
  const field = Object.assign(make('textarea'), {
    id: 'box-text', ariaLabel: prompt.label, placeholder: prompt.label, autocapitalize: 'off', spellcheck: false, rows: 1,
  });
  const holder = make('div', 'box-field', field, helpPanel);
  const own = { holder, field, prompt, isTouched: false };
  field.style.fontSize = `${Math.max(FONT_PIXELS * currentScale(), MIN_FONT_PIXELS)}px`;
  field.onkeydown = takeFieldKey;
  field.oninput = () => {
    own.isTouched = true;
    fit(field);
    askForHelp();
  };
  field.onblur = () => open === own && document.hasFocus() && !field.closest('[inert]') && commitField();
  /** What has been typed stays. @param {Partial<Contents>} contents */
  const renew = (contents) => {
    if (open !== own) return;
    const { at, text, completes } = Object.assign(prompt, contents);
    const { left, top } = offsetOf(at);
    Object.assign(holder.style, { left: `${Math.max(left, 0)}px`, top: `${Math.max(top, 0)}px` });
    if (!own.isTouched) Object.assign(field, { value: text }).select();
    fit(field);
    field.scrollIntoView({ block: 'nearest', inline: 'nearest' });
    placeHelp(holder);
    helpWith(completes ? field : undefined);
  };
  open = own;
  viewport.append(holder);
  field.focus({ preventScroll: true });
  renew({});
  return { renew, close: () => void (open === own && close()) };
}

// After the tap that has opened a field, a browser presses the mouse there, which would take the focus or move the caret.
viewport.addEventListener('pointerdown', () => (openAtPress = open), { capture: true });
viewport.addEventListener('mousedown', (event) => {
  if (!open || open === openAtPress) return;
  event.preventDefault();
  event.stopImmediatePropagation();
}, { capture: true });
