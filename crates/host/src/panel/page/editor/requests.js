// Sends edits one at a time. Each waits for the drawing of the last, so that it can name the boxes which that has made.

import { onDraw } from '../canvas/drawing.js';
import { currentPath } from '../canvas/navigation.js';
import { on, onConnection } from '../socket.js';
import { onEngine } from '../status.js';
import { answerTo, isConnected } from './answers.js';
import { clearNotices, say } from './notices.js';
import { currentSelection, withSelection } from './selection.js';

/** @import { Selection } from './selection.js' */
/**
 * @typedef {object} Answer
 * @property {string} [error]
 * @property {boolean} [isLost]
 * @property {string[]} [notes]
 * @property {number[]} [selected] The boxes that were made or changed.
 * @property {number} [version] That of the drawing which has them.
 * @property {string} [file] The one that an undo or a redo has changed.
 * @property {string | null} [text]
 * @property {[string, string][]} [properties]
 * @property {Record<string, string>} [defaults]
 */
/** @typedef {{compose: () => object | undefined, take: (answer: Answer) => void, selection: Selection}} Request */

const UNSENT = { error: 'santoor is not connected, so your last edits were not made' };
const UNANSWERED = { error: 'santoor did not answer your last edit. See whether it was made' };

/** @type {Request[]} */
const queue = [];
/** @type {(() => void)[]} */
const senders = [];
/** @type {{request: Request, answer?: Answer} | undefined} */
let current;
/** What a request asks for in its turn, which comes before all that was asked for after it. @type {Request[] | undefined} */
let followers;
let [drawnVersion, drawnTitles] = [0, ''];

/** @param {() => void} call Is called before each request, to send what must come first. */
export const beforeRequest = (call) => senders.push(call);

export const isPending = () => Boolean(current);

/**
 * @template Result
 * @param {Request} request
 * @param {() => Result} work
 */
function asPartOf({ selection }, work) {
  followers = [];
  try {
    return withSelection(selection, work);
  } finally {
    queue.unshift(...followers);
    followers = undefined;
  }
}

/**
 * @param {Request} request
 * @param {Answer} answer
 */
function finish(request, answer) {
  current = undefined;
  if (answer.error) say(answer.error, true);
  for (const note of answer.notes ?? []) say(note, false);
  asPartOf(request, () => request.take(answer));
}

/** @param {number} version That of the drawing. */
function finishIfDrawn(version) {
  if (!current?.answer || (current.answer.version ?? 0) > version) return;
  finish(current.request, current.answer);
  sendNext();
}

/**
 * @param {Request} request
 * @param {object} message
 */
async function send(request, message) {
  for (const call of senders) call();
  current = { request };
  const answer = await answerTo(message);
  if (current?.request !== request) return;
  current.answer = answer.isLost ? UNANSWERED : answer;
  finishIfDrawn(drawnVersion);
}

/** @param {boolean} canSend */
function sendNext(canSend = isConnected()) {
  while (!current && queue.length > 0) {
    const request = /** @type {Request} */ (queue.shift());
    const message = asPartOf(request, request.compose);
    if (message && canSend) send(request, message);
    else if (message) finish(request, UNSENT);
  }
  document.body.classList.toggle('edit-pending', isPending());
}

/**
 * @param {Request['compose']} compose Is called when its turn has come. It may give nothing.
 * @param {Request['take']} [take]
 */
export function request(compose, take = () => {}) {
  (followers ?? queue).push({ compose, take, selection: currentSelection() });
  if (followers || current) return;
  clearNotices();
  sendNext();
}

/** @param {() => unknown} work Is called once the edits before it have been drawn. */
export const inTurn = (work) => request(() => void work());

/**
 * A request about the canvas that is drawn now.
 * @param {Request['compose']} compose
 * @param {Request['take']} [take]
 */
export function edit(compose, take) {
  const [path, titles] = [currentPath(), drawnTitles];
  request(() => {
    const members = compose();
    // A subpatch that has never played has new ids in each version.
    return members && { edit: { ...members, path: titles === drawnTitles ? currentPath() : path } };
  }, take);
}

/** In another engine an id may mean another box. */
function abandon() {
  if (current) finish(current.request, current.answer ? {} : UNANSWERED);
  sendNext(false);
}

onDraw((trail) => (drawnTitles = trail.map(({ title }) => title).join()));
on('drawing', (/** @type {{version: number}} */ { version }) => {
  const hasRestarted = version < drawnVersion;
  drawnVersion = version;
  finishIfDrawn(hasRestarted ? Infinity : version);
});

onConnection((connection) => connection === 'lost' && abandon());
onEngine(abandon);
