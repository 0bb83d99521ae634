// The edits that ask for a text: a new box, a new text for a box, and the name of a new subpatch.

import { all } from '../canvas/drawing.js';
import { viewport } from '../canvas/elements.js';
import { commitField, openField } from './field.js';
import { frameOf, idOf, pointOf, portsOf } from './geometry.js';
import { askToSelect, say } from './notices.js';
import { edit, inTurn } from './requests.js';
import { loneBox, selectedBoxes, selectedIds, selectResult } from './selection.js';

/** @import { Point } from './geometry.js' */
/** @import { Answer } from './requests.js' */
/** @typedef {'object' | 'message' | 'comment' | 'array'} Kind */

/** Between a box and one that is put under it. */
const ROW_GAP = 14;
const ARRAY_SIZE = 100;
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

function freeArrayName() {
  const numbers = all('text').map(({ textContent }) => Number(/\barray(\d+)/.exec(textContent ?? '')?.[1] ?? 0));
  return `array${numbers.reduce((one, other) => Math.max(one, other), 0) + 1}`;
}

/** A text that was refused can be copied from the notice. @param {string} typed */
const takingAnswerTo = (typed) => (/** @type {Answer} */ answer) => (answer.error && typed ? say(`You typed: ${typed}`, false) : selectResult(answer));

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
  }, text ? selectResult : takingAnswerTo(typed));
  if (text) return make(text);
  const at = () => (isWired && under(source())) || free;
  const field = openField({ at: at(), text: kind === 'array' ? `${freeArrayName()} ${ARRAY_SIZE}` : '', label: LABELS[kind], completes: kind === 'object', take: make });
  inTurn(() => field.renew({ at: at() }));
}

/** Where the selection is, as far as the page knows yet. */
const selectedPlace = () => selectedBoxes().slice(0, 1).map(frameOf).at(0) ?? freePlace();

/** The drawing may wrap it, and has numbers in place of named fields. @param {SVGGraphicsElement} box */
const drawnText = (box) => [...box.querySelectorAll(':scope > text:not(.label, .value)')].map((line) => line.textContent).join(' ');

export function retype() {
  /** @type {SVGGraphicsElement | undefined} */
  let box;
  /** @type {Answer['text']} */
  let before;
  /** As in Pd, a box with no text goes. @param {string} text */
  const change = (text) => box && (text || box.matches('.message') ? { retype: idOf(box), text, before } : { delete: [idOf(box)] });
  const take = (/** @type {string} */ text, /** @type {boolean} */ isTouched) => edit(() => (isTouched && text !== before ? change(text) : undefined), takingAnswerTo(text));
  const field = openField({ at: selectedPlace(), text: '', label: 'text', completes: false, take });
  edit(() => {
    box = loneBox();
    if (!box) return refuse(field, 'one box');
    field.renew({ at: frameOf(box), text: drawnText(box), completes: !box.matches('.message, .comment, .graph') });
    return { inspect: idOf(box) };
  }, ({ text, error }) => {
    before = text;
    if (error) field.close();
    else if (typeof text === 'string') field.renew({ text });
  });
}

export function wrap() {
  const take = (/** @type {string} */ name) => edit(() => (name && selectedIds().length > 0 ? { wrap: selectedIds(), text: name } : undefined), selectResult);
  const field = openField({ at: selectedPlace(), text: 'part', label: 'name', completes: false, take });
  inTurn(() => (selectedIds().length > 0 ? field.renew({ at: selectedPlace() }) : refuse(field, 'some boxes')));
}

/**
 * @param {{close: () => void}} field
 * @param {string} wanted
 */
function refuse(field, wanted) {
  field.close();
  askToSelect(wanted);
  return undefined;
}

viewport.addEventListener('pointermove', (event) => (pointer = event.pointerType === 'touch' ? undefined : event));
viewport.addEventListener('pointerleave', () => (pointer = undefined));
