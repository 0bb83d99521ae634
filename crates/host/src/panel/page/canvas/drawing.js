// Puts santoor's SVG into the page, and tells the other parts when it changes.

import { on } from '../socket.js';
import { viewport } from './elements.js';

/** @typedef {[number, number]} Step A box's id, and one of the copies in it. */
/** @typedef {{step: Step, title: string, copies: number}} Crumb */
/** @typedef {{path: Step[], id: number}} Place */

/** @type {Map<number, SVGGraphicsElement>} */
const boxes = new Map();
/** @type {((trail: Crumb[]) => void)[]} */
const drawWatchers = [];
/** @type {((element: SVGGraphicsElement) => void)[]} */
const redrawWatchers = [];
/** @type {((next: SVGSVGElement, trail: Crumb[]) => void)[]} */
const parseWatchers = [];

/** @param {(next: SVGSVGElement, trail: Crumb[]) => void} watch May change a new drawing, while the old one is still shown. */
export const onParse = (watch) => parseWatchers.push(watch);

/** @param {(trail: Crumb[]) => void} watch Is called for each new drawing. */
export const onDraw = (watch) => drawWatchers.push(watch);

/** @param {(element: SVGGraphicsElement) => void} watch Is called for an element that has new contents. */
export const onRedraw = (watch) => redrawWatchers.push(watch);

/** @param {number} id */
export const boxOf = (id) => boxes.get(id);

export const svg = () => viewport.querySelector('svg') ?? undefined;

/** @param {string} selector */
export const all = (selector) => /** @type {SVGGraphicsElement[]} */ ([...viewport.querySelectorAll(selector)]);

/** @param {string} source santoor has escaped all text in it. */
const parse = (source) => new DOMParser().parseFromString(source, 'image/svg+xml').documentElement;

/**
 * Each element stays in place, so that it keeps the focus, its marks and a finger that is on it.
 * @param {string} source
 */
function redraw(source) {
  for (const next of [...parse(`<svg xmlns="http://www.w3.org/2000/svg">${source}</svg>`).children]) {
    const element = document.getElementById(next.id);
    if (!(element instanceof SVGGraphicsElement)) continue;
    for (const { name, value } of next.attributes) {
      if (name !== 'class' || !element.classList.length) element.setAttribute(name, value);
    }
    // A touch ends if the element under it is removed.
    const surface = element.querySelector(':scope > .surface');
    if (surface) next.firstElementChild?.remove();
    for (const child of [...element.childNodes]) if (child !== surface) child.remove();
    element.append(...next.childNodes);
    for (const watch of redrawWatchers) watch(element);
  }
}

on('drawing', (/** @type {{svg: string, trail: Crumb[]}} */ drawing) => {
  const [old, next, focused] = [svg(), parse(drawing.svg), document.activeElement];
  if (next instanceof SVGSVGElement) for (const watch of parseWatchers) watch(next, drawing.trail);
  // With the old size, the viewport keeps its scroll position.
  next.setAttribute('style', old?.getAttribute('style') ?? '');
  const hadFocus = old?.contains(focused);
  if (old) old.replaceWith(next);
  else viewport.prepend(next);
  boxes.clear();
  for (const box of all('[data-id]')) boxes.set(Number(box.dataset.id), box);
  for (const watch of drawWatchers) watch(drawing.trail);
  if (hadFocus && focused instanceof SVGElement) (boxOf(Number(focused.dataset.id)) ?? viewport).focus({ preventScroll: true });
});

on('changes', (/** @type {{elements: string}} */ { elements }) => elements && redraw(elements));
