// The view of the one wire that this page follows. It floats over the patch.

import { make, part } from './dom.js';
import { ask, on, onOpen } from './socket.js';
import { messagesView } from './wire-messages.js';
import { signalView } from './wire-signal.js';

/** @import { Line } from './wire-messages.js' */
/** @import { Signal } from './wire-signal.js' */
/** @typedef {{source: string | number, outlet: number, title: string, isSignal: boolean}} Wire `source` is its box's id. */
/** @typedef {{state: keyof typeof NOTES, isSignal?: boolean, channels?: number, limit?: number}} Status */
/** @typedef {{serial: number, status?: Status, lines?: Line[], signal?: Signal}} News */

const NOTES = {
  starting: 'Waiting for the patch.',
  live: '',
  noBox: 'The patch that plays lacks this box. The view goes on if it returns.',
  noOutlet: 'The box that plays lacks this outlet. The view goes on if it returns.',
  unwired: 'No signal wire leaves this outlet in the patch that plays.',
  switchedOff: 'Its canvas is switched off.',
  dspOff: 'DSP is off.',
  notFinite: 'It has samples that are not finite, which are drawn as 0.',
  overLimit: 'Other pages follow as many wires as santoor can. This one starts when one of them stops.',
};

const title = make('h3');
const note = Object.assign(make('p', 'note'), { role: 'status' });
const hold = Object.assign(make('button', 'hold', 'Hold'), { title: 'Freeze the view' });
const close = Object.assign(make('button', 'close', '×'), { ariaLabel: 'Stop following the wire' });
const tools = make('div', 'tools', signalView.span, signalView.fit, hold, close);
const view = make('aside', '', make('div', 'head', title, tools), note, signalView.element, messagesView.element);

/** @type {Wire | undefined} */
let wire;
/** Tells the news of this wire from those of the last, which may still be on their way. */
let serial = 0;
/** @type {(() => void)[]} */
const watchers = [];

function request() {
  const spanMs = Number(signalView.span.value);
  ask({ follow: wire ? { serial, source: String(wire.source), outlet: wire.outlet, spanMs } : false });
}

/** @param {boolean} holds */
function setHold(holds) {
  hold.ariaPressed = String(holds);
  signalView.hold(holds);
  messagesView.hold(holds);
}

/** @param {Status} status */
function showStatus({ state, isSignal, channels = 1, limit }) {
  view.dataset.state = state;
  const notes = [NOTES[state], limit && `The limit is ${limit}.`, channels > 1 && `Channel 1 of ${channels} is shown.`];
  note.textContent = notes.filter(Boolean).join(' ');
  if (isSignal === undefined) return;
  for (const element of [signalView.element, signalView.span, signalView.fit]) element.hidden = !isSignal;
  messagesView.element.hidden = isSignal;
}

/**
 * Shows this wire, in place of any other.
 * @param {Wire} next
 */
export function follow(next) {
  [wire, serial, view.hidden] = [next, serial + 1, false];
  if (!view.isConnected) part('patch').append(view);
  retitle(next.title);
  setHold(false);
  signalView.clear();
  messagesView.clear();
  showStatus({ state: 'starting', isSignal: next.isSignal });
  request();
}

/** @param {string} text */
export function retitle(text) {
  title.textContent = title.title = text;
}

export function unfollow() {
  if (!wire) return;
  [wire, view.hidden] = [undefined, true];
  request();
  for (const watch of watchers) watch();
}

/**
 * Calls `watch` when the view has closed, by its own button or by `unfollow`.
 * @param {() => void} watch
 */
export function onUnfollow(watch) {
  watchers.push(watch);
}

Object.assign(view, { id: 'wire', ariaLabel: 'The wire that is followed' });
hold.onclick = () => setHold(hold.ariaPressed !== 'true');
close.onclick = unfollow;
signalView.span.onchange = request;

on('wire', (/** @type {News} */ news) => {
  if (!wire || news.serial !== serial) return;
  if (news.status) showStatus(news.status);
  if (news.lines) messagesView.add(news.lines);
  if (news.signal) signalView.show(news.signal);
});

onOpen(() => {
  if (!wire) return;
  messagesView.add(['The connection was lost here']);
  showStatus({ state: 'starting' });
  request();
});
