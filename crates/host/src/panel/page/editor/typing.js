// The edits that ask for a text: a new box, a new text for a box, and the name of a new subpatch.

import { viewport } from '../canvas/elements.js';
import { commitField, openField } from './field.js';
import { frameOf, idOf, pointOf, portsOf } from './geometry.js';
import { edit } from './requests.js';
import { loneBox, select, selectedBoxes, selectedIds, selectResult } from './selection.js';

/** @import { Point } from './geometry.js' */
/** @typedef {'object' | 'message' | 'comment' | 'array'} Kind */

/** Between a box and one that is put under it. */
const ROW_GAP = 14;
const LABELS = { object: 'object', message: 'message', comment: 'comment', array: 'name size' };

/** @type {{clientX: number, clientY: number} | undefined} */
let pointer;

/** At the pointer, or else in the part of the canvas that shows. */
function freePlace() {
  const { x, y, width, height } = viewport.getBoundingClientRect();
  return pointOf(pointer ?? { clientX: x + width / 3, clientY: y + height / 3 });
}

/** As in Pd, a new box is wired to the one that is selected. */
const source = () => [loneBox()].find((box) => box && portsOf(box, 'outlet').length > 0);

/** @param {SVGGraphicsElement | undefined} box */
function under(box) {
  const frame = box && frameOf(box);
  return frame && { x: frame.x, y: frame.y + frame.height + ROW_GAP };
}

/**
 * @param {Kind} kind
 * @param {string} text With none, it is asked for.
 * @param {Point} [place] With one, the box is not wired.
 */
export function put(kind, text, place) {
  commitField();
  const [isWired, free] = [!place && (kind === 'object' || kind === 'message'), place ?? freePlace()];
  const make = (/** @type {string} */ typed) => edit(() => {
    const from = isWired ? source() : undefined;
    const { x, y } = under(from) ?? free;
    return typed ? { put: kind, text: typed, at: [x, y], source: from && idOf(from) } : undefined;
  }, selectResult);
  if (text) return make(text);
  const at = (isWired && under(source())) || free;
  openField({ at, text: kind === 'array' ? 'array1 100' : '', label: LABELS[kind], completes: kind === 'object', take: make });
}

/** @param {SVGGraphicsElement} box */
export function retype(box) {
  const [id, isObject] = [idOf(box), !box.matches('.message, .comment, .graph')];
  let before = [...box.querySelectorAll(':scope > text:not(.label, .value)')].map((line) => line.textContent).join(' ');
  const drawn = before;
  const take = (/** @type {string} */ text) => {
    if (text === before || text === drawn) return;
    // As in Pd, a box with no text goes.
    edit(() => (text || box.matches('.message') ? { retype: id, text } : { delete: [id] }), selectResult);
  };
  select([id]);
  const fill = openField({ at: frameOf(box), text: before, label: 'text', completes: isObject, take });
  // The drawing may wrap the text, and has numbers in place of named fields.
  edit(() => ({ inspect: id }), ({ text }) => typeof text === 'string' && fill((before = text)));
}

export function wrap() {
  const [ids, first] = [selectedIds(), selectedBoxes()[0]];
  const take = (/** @type {string} */ name) => edit(() => (name ? { wrap: ids, text: name } : undefined), selectResult);
  openField({ at: frameOf(first), text: 'part', label: 'name', completes: false, take });
}

viewport.addEventListener('pointermove', (event) => (pointer = event.pointerType === 'touch' ? undefined : event));
viewport.addEventListener('pointerleave', () => (pointer = undefined));
