// The wire view of messages: their history, newest last.

import { make } from './dom.js';

/** @typedef {[seconds: number, text: string] | number | string} Line A message, a count of skipped ones, or a remark. */

const MAX_LINES = 1000;
/** While lines pass by, the page has only so many to paint. */
const PASSING_LINES = 50;
/** How far from its end the history still counts as scrolled there. */
const SLACK_PIXELS = 4;

const list = make('ol');
// The style sheet reverses it, so that it stays at its end with no layout asked for.
const scroller = Object.assign(make('div', 'history', list), { tabIndex: 0, role: 'log', ariaLive: 'off' });
const newer = Object.assign(make('button', 'newer'), { hidden: true });
const element = Object.assign(make('div', '', scroller, newer), { id: 'wire-messages' });

/** @type {Line[]} The list has the last of these, or all. */
let history = [];
/** @type {Line[]} Those that wait while the history is held or scrolled back. */
let waiting = [];
let isHeld = false;
let isScrolledBack = false;

/** @param {Line} line */
const messagesIn = (line) => (typeof line === 'number' ? line : Number(Array.isArray(line)));

/** @param {Line[]} lines */
const total = (lines) => lines.reduce((/** @type {number} */ sum, line) => sum + messagesIn(line), 0);

/** @param {Line} line */
function row(line) {
  if (Array.isArray(line)) return make('li', '', make('time', '', `${line[0].toFixed(3)} s`), make('span', '', line[1]));
  return make('li', 'remark', typeof line === 'number' ? `${line} came too fast to show` : line);
}

function flush() {
  if (isHeld || isScrolledBack) {
    list.prepend(...history.slice(0, history.length - list.childElementCount).map(row));
  } else {
    list.append(...waiting.slice(-PASSING_LINES).map(row));
    history = history.concat(waiting.splice(0)).slice(-MAX_LINES);
    for (let extra = list.childElementCount - PASSING_LINES; extra > 0; extra--) list.firstElementChild?.remove();
  }
  newer.hidden = waiting.length === 0;
  newer.disabled = isHeld;
  if (!newer.hidden) newer.textContent = `${total(waiting)} newer`;
}

/** @param {Line[]} lines */
function add(lines) {
  waiting.push(...lines);
  if (waiting.length > MAX_LINES) waiting.unshift(total(waiting.splice(0, waiting.length - MAX_LINES + 1)));
  flush();
}

/** @param {boolean} holds */
function hold(holds) {
  isHeld = holds;
  flush();
}

function clear() {
  [history, waiting, isScrolledBack] = [[], [], false];
  list.replaceChildren();
  flush();
}

scroller.ariaLabel = 'The messages in the wire';
scroller.onscroll = () => {
  isScrolledBack = scroller.scrollTop < -SLACK_PIXELS;
  flush();
};
newer.onclick = () => scroller.scrollTo(0, 0);

export const messagesView = { element, add, hold, clear };
