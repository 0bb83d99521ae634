// Finds the parts of a control that show its value.
//
// A browser paints a whole SVG again when anything in it changes. So in a large drawing those parts move to a second SVG
// over the first, which holds only those that can be seen. A small one keeps them, where a box in front hides them as in Pd.

import { all, onDraw, onRedraw, svg } from './drawing.js';
import { viewport } from './elements.js';

const LARGE_DRAWING_BOXES = 300;
/** Below this, a digit is under five pixels high. */
const READABLE_SCALE = 0.4;
/** Around the viewport, in the screen's pixels, so that a scroll finds the next marks in place. */
const MARGIN = 150;
const KINDS = ['slider', 'radio', 'number', 'text', 'toggle', 'bang', 'meter'];

/**
 * @typedef {object} Marks
 * @property {SVGElement} value
 * @property {SVGElement} [level]
 * @property {number[]} travel
 * @property {number} letters
 * @property {number[]} frame Its box's left, top, width and height, in the SVG that the marks are in.
 */

/** @type {Map<SVGGraphicsElement, Marks>} */
const marks = new Map();
/** @type {((box: SVGGraphicsElement) => void)[]} */
const watchers = [];
const overlay = Object.assign(document.createElementNS('http://www.w3.org/2000/svg', 'svg'), { id: 'marks' });
let isCullDue = false;

/** @param {SVGGraphicsElement} box */
export const marksOf = (box) => marks.get(box);

/** How far the mark of a slider moves, or that of a radio for one cell. @param {SVGGraphicsElement} box */
export const travelOf = (box) => marks.get(box)?.travel ?? [0, 0];

/** @param {(box: SVGGraphicsElement) => void} watch Is called when a box's marks come into view. */
export const onUncover = (watch) => watchers.push(watch);

/** @param {Marks} own */
const partsOf = ({ value, level }) => (level ? [level, value] : [value]);

function cull() {
  const drawing = svg();
  isCullDue = false;
  if (!drawing || !overlay.isConnected) return;
  const whole = drawing.viewBox.baseVal;
  const scale = parseFloat(drawing.style.width) / whole.width;
  const [left, top] = [whole.x + (viewport.scrollLeft - MARGIN) / scale, whole.y + (viewport.scrollTop - MARGIN) / scale];
  const [right, bottom] = [left + (viewport.clientWidth + 2 * MARGIN) / scale, top + (viewport.clientHeight + 2 * MARGIN) / scale];
  for (const [box, own] of marks) {
    const [x, y, width, height] = own.frame;
    const isReadable = scale >= READABLE_SCALE || !(own.value instanceof SVGTextElement);
    const isSeen = isReadable && x < right && y < bottom && x + width > left && y + height > top;
    if (isSeen === own.value.isConnected) continue;
    if (isSeen) overlay.append(...partsOf(own));
    else partsOf(own).forEach((mark) => mark.remove());
    if (isSeen) watchers.forEach((watch) => watch(box));
  }
}

/** Call it when another part of the drawing may have come into view. */
export function cullSoon() {
  if (!isCullDue) requestAnimationFrame(cull);
  isCullDue = true;
}

/**
 * A transform on each of a thousand marks would double the time to paint them.
 * @param {SVGElement} mark
 * @param {number[]} by
 */
function shift(mark, [x, y]) {
  const add = (/** @type {string} */ name, /** @type {number} */ more) => mark.setAttribute(name, String(Number(mark.getAttribute(name)) + more));
  if (mark instanceof SVGPathElement) {
    const start = (/** @type {string} */ _, /** @type {string} */ left, /** @type {string} */ top) => `M${Number(left) + x} ${Number(top) + y}`;
    mark.setAttribute('d', mark.getAttribute('d')?.replace(/^M(\S+) ([-\d.]+)/, start) ?? '');
  } else {
    const prefix = mark instanceof SVGCircleElement ? 'c' : '';
    add(`${prefix}x`, x);
    add(`${prefix}y`, y);
  }
}

/** @param {SVGGraphicsElement} box */
function adopt(box) {
  const old = marks.get(box);
  if (old) partsOf(old).forEach((mark) => mark.remove());
  marks.delete(box);
  const [value, level] = ['value', 'level'].map((name) => /** @type {SVGElement | null} */ (box.querySelector(`:scope > .${name}`)) ?? undefined);
  if (!value || !KINDS.includes(box.dataset.kind ?? '')) return;
  const frame = [0, 0, ...(box.dataset.size?.split(' ').map(Number) ?? [])];
  const own = { value, level, frame, travel: value.dataset.travel?.split(' ').map(Number) ?? [0, 0], letters: Number(value.dataset.letters) };
  marks.set(box, own);
  if (!overlay.isConnected) return;
  for (let group = /** @type {Element | null} */ (box); group instanceof SVGGElement; group = group.parentElement) {
    const { e, f } = group.transform.baseVal[0].matrix;
    [frame[0], frame[1]] = [frame[0] + e, frame[1] + f];
  }
  for (const mark of partsOf(own)) {
    shift(mark, frame);
    mark.remove();
  }
  cullSoon();
}

onDraw(() => {
  marks.clear();
  overlay.replaceChildren();
  if (all('.box').length > LARGE_DRAWING_BOXES) viewport.append(overlay);
  else overlay.remove();
  all('[data-kind]').forEach(adopt);
});
onRedraw(adopt);
viewport.addEventListener('scroll', cullSoon);
new ResizeObserver(cullSoon).observe(viewport);
