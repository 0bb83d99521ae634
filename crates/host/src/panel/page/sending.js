// The field that sends messages, and `repeat`.

import { onSubmit, part } from './dom.js';
import { addNotice, clearNotices, showNoticesIn } from './notices.js';
import { ask } from './socket.js';

/** santoor closes a connection that brings 64 kB at once. */
const MAX_BYTES = 60_000;

const holder = part('sending');

/** @param {{typed: string} | {repeat: string}} request */
export function send(request) {
  clearNotices(holder);
  if (new Blob([JSON.stringify(request)]).size <= MAX_BYTES) ask(request);
  else addNotice(holder, `nothing was sent: this field takes ${MAX_BYTES} bytes; play a longer line as a score`, true);
}

onSubmit('send', 'typed', (line) => send({ typed: line }));
showNoticesIn('send', holder);
