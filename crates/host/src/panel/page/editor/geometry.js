// Where boxes and ports are, in the patch's pixels.

import { all, svg } from '../canvas/drawing.js';
import { viewport } from '../canvas/elements.js';

/** @typedef {{x: number, y: number}} Point */
/** @typedef {Point & {width: number, height: number}} Frame */
/** @typedef {'inlet' | 'outlet'} Side */
/** @typedef {Point & {box: SVGGraphicsElement, side: Side, number: number, element: SVGRectElement}} Port */

/** How far from the middle of a port a press still takes it: sideways, into its box, and away from it. */
const [PORT_REACH, PORT_DEPTH, PORT_HALO] = [7, 4, 5];

/** Those of the canvas itself, without what shows on their panels. */
export const boxes = () => all('svg > .box');

/** @param {SVGGraphicsElement} box */
export const idOf = (box) => Number(box.dataset.id);

/** @param {SVGGraphicsElement} box @returns {Frame} */
export function frameOf(box) {
  const [x, y] = box.getAttribute('transform')?.match(/-?[\d.]+/g)?.map(Number) ?? [0, 0];
  const [width, height] = box.dataset.size?.split(' ').map(Number) ?? [0, 0];
  return { x, y, width, height };
}

/** @param {{clientX: number, clientY: number}} event @returns {Point} */
export const pointOf = ({ clientX, clientY }) => new DOMPoint(clientX, clientY).matrixTransform(svg()?.getScreenCTM()?.inverse());

/** Where a point is within the scrolling contents of the viewport. @param {Point} point */
export function offsetOf({ x, y }) {
  const [screen, frame] = [new DOMPoint(x, y).matrixTransform(svg()?.getScreenCTM() ?? undefined), viewport.getBoundingClientRect()];
  return { left: screen.x - frame.x + viewport.scrollLeft, top: screen.y - frame.y + viewport.scrollTop };
}

/**
 * @param {Frame} one
 * @param {Frame} other
 */
export const overlap = (one, other) =>
  one.x <= other.x + other.width && other.x <= one.x + one.width && one.y <= other.y + other.height && other.y <= one.y + one.height;

/**
 * The frontmost first.
 * @param {Point} point
 * @param {number} margin
 */
export function boxesAt({ x, y }, margin = 0) {
  const around = { x: x - margin, y: y - margin, width: 2 * margin, height: 2 * margin };
  return boxes().filter((box) => overlap(frameOf(box), around)).reverse();
}

/**
 * @param {SVGGraphicsElement} box
 * @param {Side} side
 * @returns {Port[]}
 */
export function portsOf(box, side) {
  const { x, y, height } = frameOf(box);
  return [.../** @type {NodeListOf<SVGRectElement>} */ (box.querySelectorAll(`:scope > .${side}`))].map((element, number) => (
    { box, side, number, element, x: x + element.x.baseVal.value + element.width.baseVal.value / 2, y: side === 'inlet' ? y : y + height }
  ));
}

/**
 * @param {Port[]} ports
 * @param {Point} point
 */
export function nearest(ports, { x, y }) {
  const distance = (/** @type {Port} */ port) => Math.hypot(port.x - x, port.y - y);
  return [...ports].sort((one, other) => distance(one) - distance(other)).at(0);
}

/**
 * @param {Point} point
 * @param {number} slack How many times further a finger may miss.
 */
export function portAt(point, slack = 1) {
  const ports = boxesAt(point, PORT_REACH * slack).flatMap((box) => [...portsOf(box, 'outlet'), ...portsOf(box, 'inlet')]);
  const isNear = (/** @type {Port} */ { x, y, side }) => {
    const outward = (point.y - y) * (side === 'outlet' ? 1 : -1);
    return Math.abs(point.x - x) <= PORT_REACH * slack && outward >= -PORT_DEPTH && outward <= PORT_HALO * slack;
  };
  return nearest(ports.filter(isNear), point);
}

/** The ids and ports of a wire's two ends. @param {SVGGraphicsElement} grip */
export const endsOf = (grip) => grip.dataset.key?.split(' ').map(Number) ?? [];

export const GRIPS = '.grip, .missing-grip';

/** A browser gives a tap on a short wire to the box beside it, so the event's target does not tell. @param {PointerEvent} event */
export const gripAt = ({ clientX, clientY }) =>
  /** @type {SVGGraphicsElement | undefined} */ (document.elementsFromPoint(clientX, clientY).find((element) => element.matches(GRIPS)));
