// Moves the selection on the screen at once, and in the file when it is let go.

import { all, boxOf, onDraw } from '../canvas/drawing.js';
import { endsOf, frameOf, GRIPS, idOf, portsOf } from './geometry.js';
import { edit } from './requests.js';
import { selectedBoxes, selectedIds, selectResult } from './selection.js';

/** @import { Point } from './geometry.js' */
/** @typedef {Map<number, Point>} Places */

/** Held arrow keys make one edit. */
const NUDGE_PAUSE_MS = 250;

/** Where the boxes in hand are. @type {Places} */
let held = new Map();
/** Those that were let go, until santoor has drawn them there. @type {Places[]} */
const dropped = [];
/** Where the drawing has each box that has been moved on the screen. @type {Places} */
const drawn = new Map();
/** @type {number | undefined} */
let nudgeTimer;

/** The wires of these boxes become straight. @param {Places} places */
function show(places) {
  for (const [id, { x, y }] of places) {
    const box = boxOf(id);
    if (box && !drawn.has(id)) drawn.set(id, frameOf(box));
    box?.setAttribute('transform', `translate(${x} ${y})`);
  }
  for (const grip of places.size > 0 ? all(GRIPS) : []) {
    const [from, outlet, to, inlet] = endsOf(grip);
    const [source, target] = [boxOf(from), boxOf(to)];
    if (!source || !target || !(places.has(from) || places.has(to))) continue;
    const [start, end] = [portsOf(source, 'outlet')[outlet], portsOf(target, 'inlet')[inlet]];
    if (!start || !end) continue;
    for (const path of [grip, document.getElementById(grip.dataset.wire ?? '')]) path?.setAttribute('d', `M${start.x} ${start.y}L${end.x} ${end.y}`);
  }
}

/** @param {Places} places */
const restore = (places) => show(new Map([...drawn].filter(([id]) => places.has(id))));

/**
 * @param {number} right
 * @param {number} down
 */
export function moveBy(right, down) {
  if (held.size === 0) held = new Map(selectedBoxes().map((box) => [idOf(box), frameOf(box)]));
  held = new Map([...held].map(([id, { x, y }]) => [id, { x: x + right, y: y + down }]));
  show(held);
}

export function drop() {
  clearTimeout(nudgeTimer);
  const places = held;
  held = new Map();
  if (places.size === 0) return;
  dropped.push(places);
  edit(() => ({ move: [...places].map(([id, { x, y }]) => [id, [x, y]]) }), (answer) => {
    dropped.shift();
    // The file may have refused a place.
    restore(places);
    [...dropped, held].forEach(show);
    // A box that has never played has a new id.
    if (selectedIds().every((id) => places.has(id)) && answer.selected?.some((id) => !places.has(id))) selectResult(answer);
  });
}

export function cancelMove() {
  restore(held);
  held = new Map();
}

/**
 * @param {number} right
 * @param {number} down
 */
export function nudge(right, down) {
  if ([...held.keys()].join() !== selectedIds().join()) drop();
  moveBy(right, down);
  clearTimeout(nudgeTimer);
  nudgeTimer = setTimeout(drop, NUDGE_PAUSE_MS);
}

onDraw(() => {
  drawn.clear();
  [...dropped, held].forEach(show);
});
