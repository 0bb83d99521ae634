// Plays the controls where they stand, by mouse, touch or keyboard.
//
// A finger may be about to scroll. So it presses only when it is lifted, and drags only along its control.

import { ask, onConnection } from '../socket.js';
import { onEngine } from '../status.js';
import { boxOf } from './drawing.js';
import { around, viewport } from './elements.js';
import { openField } from './field.js';
import { travelOf } from './marks.js';
import { isEdit, isEditing } from './mode.js';
import { anticipate, flash, valueOf } from './values.js';
import { currentScale } from './zoom.js';

/**
 * @typedef {object} Press
 * @property {number} id
 * @property {[number, number]} last Where the pointer was, on the screen.
 * @property {boolean} isDragging
 * @property {number} position A slider's, in the patch's pixels, or the part of a step that a number has yet to take.
 */

/** How far a finger, and a mouse, may slip in a click. */
const [TOUCH_SLOP, MOUSE_SLOP] = [6, 2];
/** With Shift, as in Pd. */
const FINE = 0.01;
const TOUCH_PIXELS_PER_STEP = 2;
/** @type {Record<string, number>} */
const ARROWS = { ArrowUp: 1, ArrowRight: 1, ArrowDown: -1, ArrowLeft: -1, PageUp: 10, PageDown: -10 };

/** @type {Map<number, Press>} */
const presses = new Map();

/** @param {SVGGraphicsElement} box */
const idOf = (box) => Number(box.dataset.id);

/** A slider has a step for each pixel, as in Pd. @param {SVGGraphicsElement} box */
const stepsOf = (box) => Math.max(Number(box.dataset.size?.split(' ')[travelOf(box)[0] ? 0 : 1]) - 1, 1);

/**
 * A place on the screen, as shares of a box's outline.
 * @param {SVGGraphicsElement} box
 * @param {[number, number]} place
 */
function sharesOf(box, [x, y]) {
  const outline = (box.firstElementChild ?? box).getBoundingClientRect();
  return [(x - outline.x) / outline.width, (y - outline.y) / outline.height];
}

/**
 * @param {SVGGraphicsElement} box
 * @param {number} position
 * @param {boolean} isFine
 */
function slide(box, position, isFine) {
  const steps = stepsOf(box);
  const place = Math.min(Math.max(isFine ? position : Math.round(position), 0), steps) / steps;
  anticipate(idOf(box), place);
  ask({ play: idOf(box), place });
}

/**
 * @param {SVGGraphicsElement} box
 * @param {number} cell
 */
function choose(box, cell) {
  const [width, height] = box.dataset.size?.split(' ').map(Number) ?? [];
  const last = Math.max(width, height) / Math.min(width, height) - 1;
  ask({ play: idOf(box), place: Math.min(Math.max(cell, 0), last) });
}

/**
 * What a box does at once under the mouse, and for a finger when that is lifted.
 * @param {SVGGraphicsElement} box
 * @param {[number, number]} [place]
 */
function click(box, place) {
  const { kind, size = '' } = box.dataset;
  if (kind === 'message') flash(box);
  if (kind === 'bang' || kind === 'toggle' || kind === 'message') ask({ play: idOf(box), click: true });
  if (kind === 'radio' && place) {
    const [axis, travel] = [travelOf(box)[0] ? 0 : 1, Math.max(...travelOf(box))];
    choose(box, Math.floor((sharesOf(box, place)[axis] * Number(size.split(' ')[axis])) / travel));
  }
  if (kind === 'array' && place) ask({ play: idOf(box), stroke: [sharesOf(box, place), sharesOf(box, place)], isStart: true });
}

/**
 * @param {SVGGraphicsElement} box
 * @param {Press} press
 */
function grabSlider(box, press) {
  if (box.dataset.jumps !== 'true') return ask({ play: press.id, steps: 0, isStart: true });
  const [x, y] = sharesOf(box, press.last);
  press.position = stepsOf(box) * (travelOf(box)[0] ? x : 1 - y);
  slide(box, press.position, false);
}

/**
 * @param {SVGGraphicsElement} box
 * @param {Press} press
 * @param {PointerEvent} event
 */
function drag(box, press, { clientX, clientY, shiftKey, pointerType }) {
  const [right, up, isStart] = [clientX - press.last[0], press.last[1] - clientY, !press.isDragging];
  const { kind } = box.dataset;
  if (kind === 'slider') {
    press.position += ((travelOf(box)[0] ? right : up) / currentScale()) * (shiftKey ? FINE : 1);
    slide(box, press.position, shiftKey);
  } else if (kind === 'number') {
    press.position += pointerType === 'touch' ? right / TOUCH_PIXELS_PER_STEP : up;
    const steps = Math.trunc(press.position);
    press.position -= steps;
    if (steps || isStart) ask({ play: press.id, steps: steps * (shiftKey ? FINE : 1), isStart });
  } else if (kind === 'array') {
    ask({ play: press.id, stroke: [sharesOf(box, press.last), sharesOf(box, [clientX, clientY])], isStart });
  }
  Object.assign(press, { last: [clientX, clientY], isDragging: true });
  viewport.classList.add('playing');
}

/** @param {number} pointer */
function release(pointer) {
  presses.delete(pointer);
  if (presses.size === 0) viewport.classList.remove('playing');
}

const releaseAll = () => [...presses.keys()].forEach(release);

// Two fingers zoom, unless each is on a slider or the first is dragging one.
viewport.addEventListener('touchstart', ({ touches }) => {
  const onSliders = [...presses.values()].filter(({ id }) => boxOf(id)?.dataset.kind === 'slider');
  const isPlaying = onSliders.length === touches.length || onSliders.some(({ isDragging }) => isDragging);
  if (touches.length > 1 && !isPlaying) releaseAll();
}, { capture: true, passive: true });

viewport.addEventListener('pointerdown', (event) => {
  const box = around(event, '[data-kind]');
  if (!box || isEdit(event) || event.button !== 0 || (box.tabIndex < 0 && box.dataset.kind !== 'array')) return;
  const [id, isSlider] = [idOf(box), box.dataset.kind === 'slider'];
  /** @type {Press} */
  const press = { id, last: [event.clientX, event.clientY], isDragging: false, position: isSlider ? (valueOf(id)?.place ?? 0) * stepsOf(box) : 0 };
  presses.set(event.pointerId, press);
  // The drawing may be renewed under the pointer.
  viewport.setPointerCapture(event.pointerId);
  if (event.pointerType === 'touch') return;
  if (isSlider) grabSlider(box, press);
  else click(box, press.last);
});

viewport.addEventListener('pointermove', (event) => {
  const press = presses.get(event.pointerId);
  const box = press && boxOf(press.id);
  if (!press || !box) return;
  if (!press.isDragging) {
    const [x, y, isTouch] = [Math.abs(event.clientX - press.last[0]), Math.abs(event.clientY - press.last[1]), event.pointerType === 'touch'];
    if (Math.max(x, y) < (isTouch ? TOUCH_SLOP : MOUSE_SLOP)) return;
    const [canDrag, isUpright] = [['slider', 'number', 'array'].includes(box.dataset.kind ?? ''), travelOf(box)[1] < 0];
    const isAlong = canDrag && (isUpright ? y > x : x > y);
    if (isTouch && !isAlong) return release(event.pointerId);
  }
  drag(box, press, event);
});

viewport.addEventListener('pointerup', (event) => {
  const press = presses.get(event.pointerId);
  const box = press && boxOf(press.id);
  release(event.pointerId);
  if (!press || !box || press.isDragging) return;
  if (box.dataset.kind === 'number' || box.dataset.kind === 'text') openField(box);
  else if (event.pointerType === 'touch') click(box, press.last);
});

// Browsers ignore `touch-action` on the parts of an SVG, so a drag must hold the scrolling off itself.
viewport.addEventListener('touchmove', (event) => {
  if (event.cancelable && viewport.classList.contains('playing')) event.preventDefault();
}, { passive: false });

viewport.addEventListener('pointercancel', ({ pointerId }) => release(pointerId));
onConnection(releaseAll);
onEngine(releaseAll);

// The keyboard stays with the patch's key objects, or with the field that a tap has opened.
viewport.addEventListener('mousedown', (event) => {
  if (event.target instanceof HTMLElement && event.target !== viewport) return;
  const isTapOnField = document.activeElement?.id === 'entry' && around(event, '[data-kind=number], [data-kind=text]');
  if (event.target !== viewport) event.preventDefault();
  if (!isTapOnField) viewport.focus({ preventScroll: true });
});

viewport.addEventListener('keydown', (event) => {
  const [box, { key, shiftKey }] = [around(event, '[data-kind]'), event];
  if (!box || isEditing() || event.ctrlKey || event.metaKey || event.altKey) return;
  const [{ kind }, id, steps] = [box.dataset, idOf(box), ARROWS[key]];
  const [place, isTyped] = [valueOf(id)?.place ?? 0, kind === 'number' || kind === 'text'];
  if (steps && kind === 'slider') slide(box, place * stepsOf(box) + steps * (shiftKey ? FINE : 1), shiftKey);
  else if (steps && kind === 'radio') choose(box, place + Math.sign(steps));
  else if (steps && kind === 'number') ask({ play: id, steps: steps * (shiftKey ? FINE : 1), isStart: true });
  else if (isTyped && (key === 'Enter' || key.length === 1)) openField(box, key === 'Enter' ? undefined : key);
  else if (key === 'Enter' || key === ' ') click(box);
  else return;
  event.preventDefault();
});
