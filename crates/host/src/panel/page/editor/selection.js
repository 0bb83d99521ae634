// The selected boxes, or the one selected wire.
//
// An edit may wait for its turn while the user selects something else. So it keeps the selection that it was asked for with.

import { all, boxOf, onDraw } from '../canvas/drawing.js';
import { viewport } from '../canvas/elements.js';
import { endsOf, GRIPS } from './geometry.js';

/** @typedef {{ids: number[], wireKey?: string}} Selection */

/** @type {Selection} */
let shown = { ids: [] };
/** That of the edit whose turn it is. @type {Selection | undefined} */
let borrowed;
/** @type {(() => void)[]} */
const watchers = [];

/** @param {() => void} watch */
export const onSelection = (watch) => watchers.push(watch);

export const currentSelection = () => borrowed ?? shown;

/**
 * @template Result
 * @param {Selection | undefined} selection What `work` reads and changes.
 * @param {() => Result} work
 */
export function withSelection(selection, work) {
  const before = borrowed;
  borrowed = selection;
  try {
    return work();
  } finally {
    borrowed = before;
  }
}

export const selectedIds = () => [...currentSelection().ids];

export const selectedBoxes = () => selectedIds().flatMap((id) => boxOf(id) ?? []);

export const loneBox = () => (currentSelection().ids.length === 1 ? selectedBoxes().at(0) : undefined);

const selectedGrip = () => (currentSelection().wireKey ? all(`:is(${GRIPS})[data-key="${currentSelection().wireKey}"]`).at(0) : undefined);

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

/**
 * @param {number[]} ids
 * @param {string} [wireKey]
 */
export function select(ids, wireKey) {
  const next = { ids: [...new Set(ids)], wireKey };
  if (borrowed) Object.assign(borrowed, next);
  else shown = next;
  withSelection(undefined, mark);
}

/** @param {SVGGraphicsElement} grip */
export const selectWire = (grip) => select([], grip.dataset.key);

/** Selects what an edit has made, which the layout may have put out of sight. @param {{selected?: number[]}} answer */
export function selectResult({ selected }) {
  if (!selected) return;
  select(selected);
  if (currentSelection() !== shown) return;
  const [box, frame] = [selectedBoxes().at(0)?.getBoundingClientRect(), viewport.getBoundingClientRect()];
  const isHidden = box && (box.right < frame.left || box.left > frame.right || box.bottom < frame.top || box.top > frame.bottom);
  if (isHidden) viewport.scrollBy(box.x - frame.x - frame.width / 2, box.y - frame.y - frame.height / 2);
}

onDraw(() => {
  shown.ids = shown.ids.filter((id) => boxOf(id)?.parentElement instanceof SVGSVGElement);
  mark();
});
