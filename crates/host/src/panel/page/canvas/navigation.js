// Going into subpatches, abstractions and the copies of a clone, and back. The browser's history has each step.

import { make } from '../dom.js';
import { ask, on, onOpen } from '../socket.js';
import { onEngine } from '../status.js';
import { all, boxOf, onDraw } from './drawing.js';
import { around, back, trail, viewport } from './elements.js';
import { isEditing } from './mode.js';
import { center, currentView, setView } from './zoom.js';

/** @import { Status } from '../status.js' */
/** @import { Crumb, Place, Step } from './drawing.js' */
/** @import { View } from './zoom.js' */

const MAX_TITLE_LETTERS = 40;
const DOUBLE_TAP_MS = 400;

const root = make('button');
/** @type {Map<string, View>} */
const views = new Map();
/** @type {Step[]} */
let wanted = history.state?.path ?? [];
/** The titles on the way, which must be the same in a new engine. @type {string | undefined} */
let expected;
/** @type {Step[] | undefined} */
let shown;
let shownTitles = '';
/** @type {number | undefined} */
let sought;
/** @type {{box?: Element, time: number}} */
let lastTap = { time: 0 };

export const currentPath = () => shown ?? [];

/** The copies of a clone look alike, and share a view. @param {Step[]} path */
const viewKey = (path) => path.map(([id]) => id).join();

/** @param {Step[]} path */
function show(path) {
  wanted = path;
  ask({ show: path });
}

/** @param {Step[]} path */
function go(path) {
  history.pushState({ path }, '');
  show(path);
}

function highlight() {
  const box = sought === undefined ? undefined : boxOf(sought);
  for (const old of all('.found')) old.classList.remove('found');
  box?.classList.add('found');
  if (box) center(box);
  sought = undefined;
}

/** @param {Place} place */
export function reveal({ path, id }) {
  sought = id;
  if (shown && viewKey(path) === viewKey(shown)) highlight();
  else go(path);
}

/**
 * @param {Crumb} crumb
 * @param {Step[]} path It ends with the crumb's step.
 * @param {Step[]} rest
 */
function crumbElement({ step: [id, copy], title, copies }, path, rest) {
  const button = Object.assign(make('button', '', title.length > MAX_TITLE_LETTERS ? `${title.slice(0, MAX_TITLE_LETTERS)}…` : title), { title });
  button.onclick = () => go(path);
  if (copies < 2) return make('li', '', button);
  const field = Object.assign(make('input', 'copy'), { type: 'number', min: 0, max: copies - 1, value: copy, required: true });
  field.title = field.ariaLabel = `Which copy, from 0 to ${copies - 1}`;
  field.onchange = () => field.reportValidity() && go([...path.slice(0, -1), [id, field.valueAsNumber], ...rest]);
  return make('li', '', button, field, make('span', '', `of ${copies}`));
}

/** @param {SVGElement | undefined} box */
function enter(box) {
  const path = box?.dataset.path?.split('/').map((step) => /** @type {Step} */ (step.split('.').map(Number)));
  if (path) go(path);
}

/** A control on a panel takes its own clicks, while it can be played. @param {Event} event */
const opened = (event) => around(event, isEditing() ? 'svg > .box' : '[data-path], [tabindex], [data-kind=array]');

onDraw((crumbs) => {
  const [path, titles] = [crumbs.map(({ step }) => step), crumbs.map(({ title }) => title).join()];
  if (history.state?.titles !== titles) history.replaceState({ path: wanted, titles }, '');
  if (path.length > 0 && (expected ?? titles) !== titles) go([]);
  expected = undefined;
  const hadFocus = trail.contains(document.activeElement) && document.activeElement instanceof HTMLInputElement;
  // A subpatch that has never played has a new id in each version.
  if (shown) views.set(viewKey(titles === shownTitles ? path : shown), currentView());
  [shown, shownTitles] = [path, titles];
  trail.replaceChildren(make('li', '', root), ...crumbs.map((crumb, at) => crumbElement(crumb, path.slice(0, at + 1), path.slice(at + 1))));
  trail.scrollLeft = trail.scrollWidth;
  if (hadFocus) [...trail.querySelectorAll('input')].at(-1)?.focus();
  back.disabled = path.length === 0;
  for (const box of all('[data-path]')) Object.assign(box, { tabIndex: 0, role: 'link' });
  setView(views.get(viewKey(path)));
  highlight();
});

on('status', (/** @type {Status} */ { name }) => (root.textContent = name));
onOpen(() => show(wanted));
onEngine(() => (expected = history.state?.titles));
addEventListener('popstate', ({ state }) => {
  // A link within the page leaves the canvas as it is.
  if (state) show(state.path);
  else history.replaceState({ path: wanted }, '');
});

root.onclick = () => go([]);
back.onclick = () => go(shown?.slice(0, -1) ?? []);
viewport.addEventListener('keydown', (event) => event.key === 'Enter' && enter(opened(event)));
// Not every phone makes a double click of two taps.
viewport.addEventListener('click', (event) => {
  const box = opened(event);
  const isSecond = box === lastTap.box && (event.detail > 1 || event.timeStamp < lastTap.time + DOUBLE_TAP_MS);
  lastTap = { box: isSecond ? undefined : box, time: event.timeStamp };
  if (isSecond) enter(box);
});
