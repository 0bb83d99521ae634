// Sends edits one at a time. Each waits for the drawing of the last, so that it can name the boxes which that has made.

import { currentPath } from '../canvas/navigation.js';
import { ask, on, onConnection } from '../socket.js';
import { onEngine } from '../status.js';
import { clearNotices, say } from './notices.js';

/**
 * @typedef {object} Answer
 * @property {string} [error]
 * @property {string[]} [notes]
 * @property {number[]} [selected] The boxes that were made or changed.
 * @property {number} [version] That of the drawing which has them.
 * @property {string | null} [text]
 * @property {[string, string][]} [properties]
 * @property {Record<string, string>} [defaults]
 * @property {object} [help]
 */
/** @typedef {{compose: () => object | undefined, take: (answer: Answer) => void}} Request */

/** @type {Request[]} */
const queue = [];
/** @type {(() => void)[]} */
const senders = [];
/** @type {{request: Request, answer?: Answer} | undefined} */
let current;
let drawnVersion = 0;

/** @param {() => void} call Is called before each request, to send what must come first. */
export const beforeRequest = (call) => senders.push(call);

function sendNext() {
  while (!current && queue.length > 0) {
    const request = /** @type {Request} */ (queue.shift());
    const message = request.compose();
    if (!message) continue;
    for (const send of senders) send();
    current = { request };
    ask(message);
  }
  document.body.classList.toggle('edit-pending', Boolean(current));
}

function finish() {
  const { request, answer = {} } = current ?? {};
  if (answer.error) say(answer.error, true);
  for (const note of answer.notes ?? []) say(note, false);
  request?.take(answer);
  current = undefined;
  sendNext();
}

/**
 * @param {Request['compose']} compose Is called when its turn has come. It may give nothing.
 * @param {Request['take']} [take]
 */
export function request(compose, take = () => {}) {
  if (!current) clearNotices();
  queue.push({ compose, take });
  sendNext();
}

/**
 * A request about the canvas that is drawn now.
 * @param {Request['compose']} compose
 * @param {Request['take']} [take]
 */
export function edit(compose, take) {
  const path = currentPath();
  request(() => {
    const members = compose();
    // A subpatch that has never played has new ids in each version.
    return members && { edit: { ...members, path: currentPath().length === path.length ? currentPath() : path } };
  }, take);
}

function abandon() {
  if (queue.length > 0) say('Your last edits could not be sent to santoor, and were not made.', true);
  else if (current && !current.answer) say('santoor did not answer your last edit. See whether it was made.', true);
  queue.length = 0;
  finish();
}

on('edited', (/** @type {Answer[]} */ answers) => {
  for (const answer of answers) {
    if (answer.help || !current) continue;
    current.answer = answer;
    if ((answer.version ?? 0) <= drawnVersion) finish();
  }
});

on('drawing', (/** @type {{version: number}} */ { version }) => {
  const hasRestarted = version < drawnVersion;
  drawnVersion = version;
  if (current?.answer && (hasRestarted || version >= (current.answer.version ?? 0))) finish();
});

onConnection((connection) => connection === 'lost' && abandon());
onEngine(abandon);
