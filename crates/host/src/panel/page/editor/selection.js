// The selected boxes, or the one selected wire.

import { all, boxOf, onDraw } from '../canvas/drawing.js';
import { viewport } from '../canvas/elements.js';
import { endsOf, GRIPS } from './geometry.js';

/** @import { Answer } from './requests.js' */

/** @type {Set<number>} */
let ids = new Set();
/** @type {string | undefined} */
let wireKey;
/** @type {(() => void)[]} */
const watchers = [];

/** @param {() => void} watch */
export const onSelection = (watch) => watchers.push(watch);

export const selectedIds = () => [...ids];

export const selectedBoxes = () => selectedIds().flatMap((id) => boxOf(id) ?? []);

export const loneBox = () => (ids.size === 1 ? selectedBoxes().at(0) : undefined);

const selectedGrip = () => (wireKey ? all(`:is(${GRIPS})[data-key="${wireKey}"]`).at(0) : undefined);

export function selectedWire() {
  const grip = selectedGrip();
  return grip && endsOf(grip);
}

function mark() {
  const chosen = new Set([...selectedBoxes(), selectedGrip()]);
  for (const element of all('.selected')) if (!chosen.has(element)) element.classList.remove('selected');
  for (const element of chosen) element?.classList.add('selected');
  for (const watch of watchers) watch();
}

/** @param {number[]} next */
export function select(next) {
  [ids, wireKey] = [new Set(next), undefined];
  mark();
}

/** @param {SVGGraphicsElement} grip */
export function selectWire(grip) {
  [ids, wireKey] = [new Set(), grip.dataset.key];
  mark();
}

/** Selects what an edit has made, which the layout may have put out of sight. @param {Answer} answer */
export function selectResult({ selected }) {
  if (!selected) return;
  select(selected);
  const [box, frame] = [selectedBoxes().at(0)?.getBoundingClientRect(), viewport.getBoundingClientRect()];
  const isHidden = box && (box.right < frame.left || box.left > frame.right || box.bottom < frame.top || box.top > frame.bottom);
  if (isHidden) viewport.scrollBy(box.x - frame.x - frame.width / 2, box.y - frame.y - frame.height / 2);
}

onDraw(() => {
  ids = new Set(selectedIds().filter((id) => boxOf(id)?.parentElement instanceof SVGSVGElement));
  mark();
});
