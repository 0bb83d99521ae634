// The patch's name, and whether the page can be trusted.

import { part } from './dom.js';
import { on, onConnection } from './socket.js';

/** @import { Connection } from './socket.js' */
/** @typedef {{name: string, canPick: boolean, isRefused: boolean}} Status */

/** @type {Status | undefined} */
let status;
/** @type {Connection} */
let connection = 'connecting';

function show() {
  const playing = status?.isRefused ? 'playing the last good version' : 'playing';
  const state = connection === 'open' ? playing : 'not connected';
  part('state').textContent = state;
  part('state').classList.toggle('playing', state === 'playing');
}

on('status', (/** @type {Status} */ next) => {
  status = next;
  part('name').textContent = next.name;
  document.title = `${next.name} – santoor`;
  show();
});

onConnection((next) => {
  connection = next;
  show();
});
