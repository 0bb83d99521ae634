// What a drag does while editing: moves boxes, draws a wire, or selects with a rubber band.

import { all, boxOf, svg } from '../canvas/drawing.js';
import { boxes, boxesAt, frameOf, idOf, nearest, overlap, portsOf } from './geometry.js';
import { cancelMove, drop, moveBy } from './moving.js';
import { say } from './notices.js';
import { edit } from './requests.js';
import { select } from './selection.js';

/** @import { Point, Port } from './geometry.js' */
/** @typedef {{move: (point: Point) => void, end: (point: Point) => void, cancel: () => void}} Drag */

/** How far from a box a wire may be let go. */
const DROP_MARGIN = 8;

/** @param {string} id */
function sketch(id) {
  const path = Object.assign(document.createElementNS('http://www.w3.org/2000/svg', 'path'), { id });
  const draw = (/** @type {string} */ outline) => {
    path.setAttribute('d', outline);
    // The drawing may have been renewed.
    if (!path.isConnected) svg()?.append(path);
  };
  return { draw, remove: () => path.remove() };
}

/** @param {Port | undefined} port */
export function markPort(port) {
  for (const old of all('.port.aimed')) old.classList.remove('aimed');
  port?.element.classList.add('aimed');
}

/** @param {Point} start @returns {Drag} */
export function moving(start) {
  let last = start;
  const move = (/** @type {Point} */ { x, y }) => {
    const [right, down] = [Math.round(x - last.x), Math.round(y - last.y)];
    last = { x: last.x + right, y: last.y + down };
    moveBy(right, down);
  };
  return { move, end: drop, cancel: cancelMove };
}

/** A wire may be drawn from either end. @param {Port} port @returns {Drag} */
export function wiring({ box, side, number }) {
  const [id, wanted, line] = [idOf(box), /** @type {'inlet' | 'outlet'} */ (side === 'outlet' ? 'inlet' : 'outlet'), sketch('new-wire')];
  const under = (/** @type {Point} */ point) => [...boxesAt(point), ...boxesAt(point, DROP_MARGIN)].filter((other) => idOf(other) !== id);
  const target = (/** @type {Point} */ point) => under(point).flatMap((other) => nearest(portsOf(other, wanted), point) ?? []).at(0);
  const cancel = () => {
    line.remove();
    markPort(undefined);
  };
  const move = (/** @type {Point} */ point) => {
    const [start, aimed] = [portsOf(boxOf(id) ?? box, side)[number] ?? point, target(point)];
    line.draw(`M${start.x} ${start.y}L${(aimed ?? point).x} ${(aimed ?? point).y}`);
    markPort(aimed);
  };
  const end = (/** @type {Point} */ point) => {
    cancel();
    const aimed = target(point);
    if (!aimed) return under(point).length > 0 ? say(`That box has no ${wanted}.`, false) : undefined;
    const ends = [[id, number], [idOf(aimed.box), aimed.number]];
    edit(() => ({ connect: (side === 'outlet' ? ends : ends.reverse()).flat() }));
  };
  return { move, end, cancel };
}

/**
 * @param {Point} start
 * @param {number[]} kept
 * @returns {Drag}
 */
export function rubberBand(start, kept) {
  const band = sketch('rubber-band');
  const move = (/** @type {Point} */ { x, y }) => {
    const area = { x: Math.min(x, start.x), y: Math.min(y, start.y), width: Math.abs(x - start.x), height: Math.abs(y - start.y) };
    band.draw(`M${start.x} ${start.y}H${x}V${y}H${start.x}z`);
    select([...kept, ...boxes().filter((box) => overlap(frameOf(box), area)).map(idOf)]);
  };
  return { move, end: band.remove, cancel: band.remove };
}
