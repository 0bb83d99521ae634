// Zooming, panning and full screen. The viewport scrolls as any element does.

import { part } from '../dom.js';
import { onConnection } from '../socket.js';
import { onRedraw, svg } from './drawing.js';
import { around, fit, fullScreen, viewport, zoomIn, zoomOut } from './elements.js';
import { cullSoon } from './marks.js';
import { isEdit, isEditing } from './mode.js';

/** @typedef {{scale: number, left: number, top: number}} View */

const [MIN_SCALE, MAX_SCALE] = [0.02, 8];
/** A canvas opens no smaller than can be read, and no larger than looks natural. */
const [MIN_FIRST_SCALE, MAX_FIRST_SCALE] = [0.7, 1.5];
/** Below this, a port is hard to hit. */
const MIN_EDITING_SCALE = 1;
const MAX_FIT_SCALE = 3;
const STEP = 1.3;
const WHEEL_PIXELS_PER_DOUBLING = 300;
const SCALAR_PADDING = 16;

let scale = 1;
/** @type {{x: number, y: number} | undefined} */
let pan;
/** The distance between two fingers. */
let spread = 0;

/** Screen pixels for one of the patch's. */
export const currentScale = () => scale;

/** @returns {View} */
export const currentView = () => ({ scale, left: viewport.scrollLeft, top: viewport.scrollTop });

function resize() {
  const drawing = svg();
  if (!drawing) return;
  const { width, height } = drawing.viewBox.baseVal;
  for (const layer of viewport.querySelectorAll('svg')) {
    layer.setAttribute('viewBox', drawing.getAttribute('viewBox') ?? '');
    Object.assign(layer.style, { width: `${width * scale}px`, height: `${height * scale}px` });
  }
  cullSoon();
}

function fittingScale() {
  const { width = 1, height = 1 } = svg()?.viewBox.baseVal ?? {};
  return Math.min((viewport.offsetWidth - 1) / width, (viewport.offsetHeight - 1) / height);
}

/** @param {View} [view] With none, the canvas is fitted as far as it stays readable. */
export function setView(view) {
  scale = view?.scale ?? Math.min(Math.max(fittingScale(), isEditing() ? MIN_EDITING_SCALE : MIN_FIRST_SCALE), MAX_FIRST_SCALE);
  resize();
  viewport.scrollTo(view?.left ?? 0, view?.top ?? 0);
}

/**
 * Keeps what is at a place of the screen there, or else the middle.
 * @param {number} factor
 * @param {{clientX: number, clientY: number}} [at]
 */
function zoom(factor, at) {
  const [before, frame] = [svg()?.getBoundingClientRect(), viewport.getBoundingClientRect()];
  if (!before) return;
  const { clientX: x, clientY: y } = at ?? { clientX: frame.x + frame.width / 2, clientY: frame.y + frame.height / 2 };
  scale = Math.min(Math.max(scale * factor, MIN_SCALE), MAX_SCALE);
  resize();
  const after = svg()?.getBoundingClientRect() ?? before;
  viewport.scrollBy(after.x + ((x - before.x) * after.width) / before.width - x, after.y + ((y - before.y) * after.height) / before.height - y);
}

/** @param {Element} element */
export function center(element) {
  if (scale < MIN_FIRST_SCALE) zoom(1 / scale);
  const [box, frame] = [element.getBoundingClientRect(), viewport.getBoundingClientRect()];
  viewport.scrollBy(box.x - frame.x + (box.width - frame.width) / 2, box.y - frame.y + (box.height - frame.height) / 2);
}

/** @param {SVGGraphicsElement} element Scalars may lie beyond all boxes. */
function makeRoom({ dataset }) {
  const box = svg()?.viewBox.baseVal;
  if (!dataset.bounds || !box) return;
  const [x, y, width, height] = dataset.bounds.split(' ').map(Number);
  const [left, top] = [Math.min(box.x, x - SCALAR_PADDING), Math.min(box.y, y - SCALAR_PADDING)];
  const right = Math.max(box.x + box.width, x + width + SCALAR_PADDING);
  const bottom = Math.max(box.y + box.height, y + height + SCALAR_PADDING);
  svg()?.setAttribute('viewBox', `${left} ${top} ${right - left} ${bottom - top}`);
  resize();
}

/** @param {TouchEvent} event */
function pinch(event) {
  const [one, other] = event.touches;
  const isPinch = other && !viewport.classList.contains('playing');
  const next = isPinch ? Math.hypot(one.clientX - other.clientX, one.clientY - other.clientY) : 0;
  if (isPinch && event.cancelable) event.preventDefault();
  if (next && spread) zoom(next / spread, { clientX: (one.clientX + other.clientX) / 2, clientY: (one.clientY + other.clientY) / 2 });
  spread = next;
}

/**
 * A phone may have no full screen, and the patch then only covers the page.
 * @param {boolean} isFull
 */
function setFull(isFull) {
  part('patch').classList.toggle('full', isFull);
  fullScreen.ariaPressed = String(isFull);
  const change = isFull ? document.documentElement.requestFullscreen?.() : document.fullscreenElement && document.exitFullscreen();
  change?.catch(() => {});
}

zoomIn.onclick = () => zoom(STEP);
zoomOut.onclick = () => zoom(1 / STEP);
fit.onclick = () => setView({ scale: Math.min(fittingScale(), MAX_FIT_SCALE), left: 0, top: 0 });
fullScreen.onclick = () => setFull(fullScreen.ariaPressed !== 'true');
document.addEventListener('fullscreenchange', () => document.fullscreenElement || setFull(false));
onRedraw(makeRoom);
onConnection(() => (pan = undefined));

viewport.addEventListener('wheel', (event) => {
  if (!event.ctrlKey && !event.metaKey) return;
  event.preventDefault();
  zoom(2 ** (-event.deltaY / WHEEL_PIXELS_PER_DOUBLING), event);
}, { passive: false });
for (const type of /** @type {const} */ (['touchstart', 'touchmove', 'touchend'])) viewport.addEventListener(type, pinch, { passive: false });

viewport.addEventListener('pointerdown', (event) => {
  const isPaper = event.target instanceof SVGElement && !around(event, '[tabindex], [data-kind=array]')?.dataset.kind;
  pan = event.pointerType === 'mouse' && (isEdit(event) ? event.button === 1 : isPaper) ? { x: event.clientX, y: event.clientY } : undefined;
});
viewport.addEventListener('pointermove', ({ buttons, clientX: x, clientY: y }) => {
  if (pan && buttons) viewport.scrollBy(pan.x - x, pan.y - y);
  pan = pan && buttons ? { x, y } : undefined;
});
