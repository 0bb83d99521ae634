// The mouse and fingers while editing. A finger scrolls, unless it starts on a selected box or on a port of one.

import { boxOf } from '../canvas/drawing.js';
import { viewport } from '../canvas/elements.js';
import { isEdit } from '../canvas/mode.js';
import { markPort, moving, rubberBand, wiring } from './drags.js';
import { commitField } from './field.js';
import { boxesAt, gripAt, idOf, pointOf, portAt } from './geometry.js';
import { drop } from './moving.js';
import { openProperties } from './properties.js';
import { loneBox, select, selectedIds, selectWire } from './selection.js';
import { put, retype } from './typing.js';

/** @import { Drag } from './drags.js' */
/** @import { Point } from './geometry.js' */
/**
 * @typedef {object} Press
 * @property {PointerEvent} down
 * @property {(() => Drag) | undefined} begin
 * @property {() => void} click
 * @property {Drag} [drag]
 */

/** How far a finger, and a mouse, may slip in a click. */
const [TOUCH_SLOP, MOUSE_SLOP] = [8, 3];
const TOUCH_SLACK = 2;
const DOUBLE_CLICK_MS = 400;
/** A drag scrolls by this much for each move beyond the edge. */
const SCROLL_PIXELS = 12;

/** @type {Press | undefined} */
let press;
/** @type {PointerEvent | undefined} */
let lastClick;

/** @param {PointerEvent} event */
const isOnPaper = (event) => isEdit(event) && (event.target instanceof SVGElement || (event.target === viewport && event.offsetX < viewport.clientWidth && event.offsetY < viewport.clientHeight));

/**
 * @param {PointerEvent} one
 * @param {PointerEvent} other
 */
const isNear = (one, other) => Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) < (one.pointerType === 'touch' ? TOUCH_SLOP : MOUSE_SLOP);

/**
 * @param {SVGGraphicsElement} box
 * @param {Point} point
 * @param {PointerEvent} event
 * @param {boolean} isDouble
 */
function pressBox(box, point, { shiftKey, pointerType }, isDouble) {
  const [id, before, wasAlone] = [idOf(box), selectedIds(), loneBox() === box];
  const wasSelected = before.includes(id);
  const choose = () => select(shiftKey ? (wasSelected ? before.filter((other) => other !== id) : [...before, id]) : [id]);
  const begin = () => {
    if (!wasSelected) choose();
    return moving(point);
  };
  const click = () => {
    const now = boxOf(id);
    if (!now || shiftKey || !wasAlone) return choose();
    // A double click goes inside.
    if (now.dataset.path) return;
    if (!now.matches('.control, .graph')) retype();
    else if (isDouble) openProperties(now);
  };
  return { begin: pointerType === 'touch' && !wasSelected ? undefined : begin, click };
}

/** @param {PointerEvent} event @returns {Press} */
function pressOf(event) {
  const [point, isTouch] = [pointOf(event), event.pointerType === 'touch'];
  const isDouble = Boolean(lastClick && event.timeStamp < lastClick.timeStamp + DOUBLE_CLICK_MS && isNear(event, lastClick));
  const [port, box, grip] = [portAt(point, isTouch ? TOUCH_SLACK : 1), boxesAt(point).at(0), gripAt(event)];
  const clickPaper = () => {
    if (grip) selectWire(grip);
    else if (isDouble) put('object', '', point);
    else if (!event.shiftKey) select([]);
  };
  const band = isTouch ? undefined : () => rubberBand(point, event.shiftKey ? selectedIds() : []);
  const plain = box ? pressBox(box, point, event, isDouble) : { begin: band, click: clickPaper };
  const takesPort = port && (!isTouch || selectedIds().includes(idOf(port.box)));
  return { down: event, ...plain, ...(takesPort && { begin: () => wiring(port) }) };
}

export function cancelDrag() {
  press?.drag?.cancel();
  press = undefined;
}

/** @param {PointerEvent} event */
function hover(event) {
  const port = isOnPaper(event) ? portAt(pointOf(event)) : undefined;
  markPort(port);
  viewport.classList.toggle('on-port', Boolean(port));
  if (port) viewport.title = [`${port.side} ${port.number}`, port.element.dataset.name].filter(Boolean).join(': ');
}

/** @param {PointerEvent} event */
function scrollAtEdge({ clientX: x, clientY: y }) {
  const { left, right, top, bottom } = viewport.getBoundingClientRect();
  viewport.scrollBy(SCROLL_PIXELS * (Number(x > right) - Number(x < left)), SCROLL_PIXELS * (Number(y > bottom) - Number(y < top)));
}

viewport.addEventListener('pointerdown', (event) => {
  // A second finger zooms.
  cancelDrag();
  if (!event.isPrimary || !isOnPaper(event) || event.button !== 0) return;
  commitField();
  drop();
  press = pressOf(event);
});

viewport.addEventListener('pointermove', (event) => press || hover(event));

addEventListener('pointermove', (event) => {
  if (press?.down.pointerId !== event.pointerId || (!press.drag && isNear(event, press.down))) return;
  press.drag ??= press.begin?.();
  if (!press.drag) return cancelDrag();
  scrollAtEdge(event);
  press.drag.move(pointOf(event));
});

addEventListener('pointerup', (event) => {
  if (press?.down.pointerId !== event.pointerId) return;
  const { drag, click } = press;
  [press, lastClick] = [undefined, drag ? undefined : event];
  if (drag) drag.end(pointOf(event));
  else click();
});

addEventListener('pointercancel', cancelDrag);

viewport.addEventListener('touchmove', (event) => event.cancelable && press?.begin && event.preventDefault(), { passive: false });

viewport.addEventListener('contextmenu', (event) => {
  const box = isEdit(event) && event.target instanceof SVGElement ? boxesAt(pointOf(event)).at(0) : undefined;
  if (!box) return;
  event.preventDefault();
  cancelDrag();
  select([idOf(box)]);
  openProperties(box);
});
