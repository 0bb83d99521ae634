// The patch's name, and whether the page can be trusted.

import { make, part } from './dom.js';
import { on, onConnection } from './socket.js';

/** @import { Connection } from './socket.js' */
/** @typedef {{name: string, canPick: boolean, activity: keyof typeof ACTIVITIES, engine: string}} Status */

const ACTIVITIES = {
  playing: 'playing',
  refused: 'playing the last good version',
  waiting: 'a new version waits for its beat',
  stalled: 'no sound is being computed',
};
const WARNINGS = {
  connecting: '',
  open: '',
  frozen: 'santoor does not answer. What you see is out of date, and the controls are off.',
  lost: 'Not connected to santoor. What you see is out of date, and the controls are off. Trying again…',
};

const banner = Object.assign(make('p'), { id: 'banner', role: 'alert', hidden: true });

/** @type {(() => void)[]} */
const engineWatchers = [];
/** @type {Status | undefined} */
let status;
/** @type {Connection} */
let connection = 'connecting';
let isBusy = false;

/** @param {() => void} watch Is called for each new engine, in which an id may mean another box. */
export const onEngine = (watch) => engineWatchers.push(watch);

function show() {
  const activity = isBusy ? 'busy: the values are out of date' : status ? ACTIVITIES[status.activity] : 'connecting';
  const state = { connecting: 'connecting', open: activity, frozen: 'not answering', lost: 'not connected' }[connection];
  part('state').textContent = state;
  part('state').classList.toggle('playing', state === 'playing');
  banner.textContent = WARNINGS[connection];
  banner.hidden = !WARNINGS[connection];
  document.querySelector('main')?.toggleAttribute('inert', connection !== 'open');
  document.title = [banner.hidden ? '' : `(${state})`, status && `${status.name} –`, 'santoor'].filter(Boolean).join(' ');
}

document.body.append(banner);

on('status', (/** @type {Status} */ next) => {
  if (next.engine !== status?.engine) engineWatchers.forEach((watch) => watch());
  status = next;
  part('name').textContent = next.name;
  show();
});

onConnection((next) => {
  [connection, isBusy] = [next, isBusy && next !== 'lost'];
  show();
});

on('isBusy', (/** @type {boolean} */ is) => {
  isBusy = is;
  show();
});
