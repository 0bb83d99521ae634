// All that the menus and the keys do, with Pd's keys.

import { searchField } from '../canvas/elements.js';
import { copy, duplicate, pasteFromMenu } from './clipboard.js';
import { boxes, frameOf, idOf } from './geometry.js';
import { step } from './history.js';
import { askToSelect, say } from './notices.js';
import { drop } from './moving.js';
import { openProperties } from './properties.js';
import { edit, inTurn } from './requests.js';
import { loneBox, select, selectedBoxes, selectedIds, selectedWire, selectResult } from './selection.js';
import { put, retype, wrap } from './typing.js';

/**
 * @typedef {object} Command
 * @property {string} title
 * @property {string} keys
 * @property {() => void} run
 */

/**
 * A command that has nothing to work on says so. It looks only when the edits before it have been made.
 * @param {() => unknown} has
 * @param {string} wanted
 * @param {() => void} run
 */
const needing = (has, wanted, run) => () => inTurn(() => (has() ? run() : askToSelect(wanted)));

/** @param {() => void} run */
const onBoxes = (run) => needing(() => selectedIds().length, 'some boxes', run);

/** @param {number[]} ids */
const remove = (ids, wire = selectedWire()) => edit(() => ({ delete: ids, wires: wire ? [wire] : [] }));

function cut() {
  const ids = selectedIds();
  copy(() => remove(ids));
}

/** From the upper to the lower. */
function connectTwo() {
  const [from, to] = selectedBoxes().sort((one, other) => frameOf(one).y - frameOf(other).y).map(idOf);
  edit(() => ({ connect: [from, 0, to, 0] }));
}

const unplace = () => edit(() => ({ move: selectedIds().map((id) => [id, null]) }), selectResult);

/** Boxes that are being moved are let go first. @param {() => void} run */
function afterMoving(run) {
  inTurn(drop);
  run();
}

/** @param {[string, string, () => void][]} rows @returns {Command[]} */
const commands = (rows) => rows.map(([title, keys, run]) => ({ title, keys, run: () => afterMoving(run) }));

/** A browser keeps Ctrl+Shift+T and Ctrl+Shift+N for itself. */
export const PUT = commands([
  ['Object', 'Ctrl+1', () => put('object', '')],
  ['Message', 'Ctrl+2', () => put('message', '')],
  ['Number', 'Ctrl+3', () => put('object', 'floatatom')],
  ['List', 'Ctrl+4', () => put('object', 'listbox')],
  ['Symbol', '', () => put('object', 'symbolatom')],
  ['Comment', 'Ctrl+5', () => put('comment', '')],
  ['Bang', 'Ctrl+Shift+B', () => put('object', 'bng')],
  ['Toggle', 'Alt+Shift+T', () => put('object', 'tgl')],
  ['Number 2', 'Alt+Shift+N', () => put('object', 'nbx')],
  ['Vertical slider', 'Ctrl+Shift+V', () => put('object', 'vsl')],
  ['Horizontal slider', 'Ctrl+Shift+J', () => put('object', 'hsl')],
  ['Vertical radio', 'Ctrl+Shift+D', () => put('object', 'vradio')],
  ['Horizontal radio', 'Ctrl+Shift+I', () => put('object', 'hradio')],
  ['VU meter', 'Ctrl+Shift+U', () => put('object', 'vu')],
  ['Canvas', 'Ctrl+Shift+C', () => put('object', 'cnv')],
  ['Array', 'Ctrl+Shift+A', () => put('array', '')],
]);

export const HISTORY = commands([
  ['Undo', 'Ctrl+Z', () => step('undo')],
  ['Redo', 'Ctrl+Shift+Z', () => step('redo')],
]);

export const CHANGE = commands([
  ['Cut', 'Ctrl+X', onBoxes(cut)],
  ['Copy', 'Ctrl+C', onBoxes(copy)],
  ['Paste', 'Ctrl+V', pasteFromMenu],
  ['Duplicate', 'Ctrl+D', onBoxes(duplicate)],
  ['Delete', 'Delete', needing(() => selectedIds().length || selectedWire(), 'a box or a wire', () => remove(selectedIds()))],
  ['Select all', 'Ctrl+A', () => inTurn(() => select(boxes().map(idOf)))],
  ['Retype', 'Enter', retype],
  ['Properties', 'Ctrl+I', needing(loneBox, 'one box', () => openProperties(selectedBoxes()[0]))],
  ['Connect two boxes', 'Ctrl+K', needing(() => selectedIds().length === 2, 'two boxes', connectTwo)],
  ['Wrap in a subpatch', 'Ctrl+Shift+E', wrap],
  ['Back to automatic place', 'Ctrl+Shift+R', onBoxes(unplace)],
]);

export const ANY_MODE = commands([
  ['Find', 'Ctrl+F', () => searchField.focus()],
  ['Save', 'Ctrl+S', () => say('Each edit is saved as you make it.', false)],
]);
