// Lists the patch's errors and warnings, and marks their boxes and wires.

import { make, notice } from '../dom.js';
import { on } from '../socket.js';
import { all, boxOf } from './drawing.js';
import { diagnostics } from './elements.js';
import { reveal } from './navigation.js';

/** @import { Place } from './drawing.js' */
/** @typedef {{text: string, isError: boolean, isOfSave: boolean, place: Place | null}} Diagnostic */
/** @typedef {{list: Diagnostic[], boxes: number[], holders: number[], wires: string[]}} Marks */

/** One that goes and comes again is shown again. @type {Set<string>} */
let dismissed = new Set();
/** Why the last gesture did nothing. */
const refusal = make('li');

/** @param {Diagnostic} diagnostic */
function row({ text, isError, place }) {
  const [element, show] = [notice(text, isError), make('button', 'show', 'Show')];
  if (place) {
    show.onclick = () => reveal(place);
    element.lastElementChild?.before(show);
  }
  element.addEventListener('dismiss', () => dismissed.add(text));
  return make('li', '', element);
}

on('diagnostics', (/** @type {Marks} */ { list, boxes, holders, wires }) => {
  dismissed = new Set(list.map(({ text }) => text).filter((text) => dismissed.has(text)));
  const shown = list.filter(({ text }) => !dismissed.has(text));
  const count = shown.filter(({ isOfSave }) => isOfSave).length;
  const heading = count ? [make('li', 'heading', `The new version is not playing. It has ${count === 1 ? 'an error' : `${count} errors`}:`)] : [];
  diagnostics.replaceChildren(refusal, ...heading, ...shown.map(row));
  for (const element of all('.failed, .holds-error')) element.classList.remove('failed', 'holds-error');
  for (const id of boxes) boxOf(id)?.classList.add('failed');
  for (const id of holders) boxOf(id)?.classList.add('holds-error');
  for (const wire of all('.missing')) wire.classList.toggle('failed', wires.includes(wire.dataset.key ?? ''));
});

on('refused', (/** @type {{id: number, text: string}} */ { id, text }) => {
  refusal.replaceChildren(notice(`${boxOf(id)?.ariaLabel ?? 'A box'}: ${text}`, true));
  diagnostics.scrollTop = 0;
});

diagnostics.addEventListener('dismiss', () => {
  // The notice is still there while its event is handled.
  queueMicrotask(() => diagnostics.querySelectorAll('.notice').length === 0 && diagnostics.replaceChildren(refusal));
});
