// Finds the parts of a control that show its value.
//
// A browser paints a whole SVG again when anything in it changes. So in a large drawing, those parts move to a second SVG
// that lies over the first. A small one keeps them, where a box in front can hide them as in Pd.

import { all, onDraw, onRedraw } from './drawing.js';
import { viewport } from './elements.js';

const LARGE_DRAWING_BOXES = 300;
const KINDS = ['slider', 'radio', 'number', 'text', 'toggle', 'bang', 'meter'];

/** @typedef {{value: SVGElement, level?: SVGElement, travel: number[], letters: number}} Marks */

/** @type {WeakMap<Element, Marks>} */
const marks = new WeakMap();
const overlay = document.createElementNS('http://www.w3.org/2000/svg', 'svg');

/** @param {Element} box */
export const marksOf = (box) => marks.get(box);

/** How far the mark of a slider moves, or that of a radio for one cell. @param {Element} box */
export const travelOf = (box) => marks.get(box)?.travel ?? [0, 0];

/** @param {SVGGraphicsElement} box */
function adopt(box) {
  const old = marks.get(box);
  for (const mark of [old?.value, old?.level]) mark?.remove();
  marks.delete(box);
  const [value, level] = ['value', 'level'].map((name) => /** @type {SVGElement | null} */ (box.querySelector(`:scope > .${name}`)) ?? undefined);
  if (!value || !KINDS.includes(box.dataset.kind ?? '')) return;
  marks.set(box, { value, level, travel: value.dataset.travel?.split(' ').map(Number) ?? [0, 0], letters: Number(value.dataset.letters) });
  if (!overlay.isConnected) return;
  let offset = '';
  for (let group = /** @type {Element | null} */ (box); group; group = group.parentElement) offset += group.getAttribute('transform') ?? '';
  for (const mark of level ? [level, value] : [value]) {
    mark.setAttribute('transform', offset);
    overlay.append(mark);
  }
}

overlay.id = 'marks';

onDraw(() => {
  overlay.replaceChildren();
  if (all('.box').length > LARGE_DRAWING_BOXES) viewport.append(overlay);
  else overlay.remove();
  all('[data-kind]').forEach(adopt);
});
onRedraw(adopt);
