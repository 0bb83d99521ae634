// The text's requests to santoor and their answers. A text that the other end has is not sent again.

import { ask, on, onConnection, onOpen } from '../../socket.js';
import { applySplice, spliceBetween } from './splice.js';

/** @import { Splice } from './splice.js' */
/** @typedef {{file: string, text: string, realPath: string, readOnly: string | null}} Source */
/** @typedef {{error?: string, isLost?: boolean}} Answer A request that is lost may have been carried out. */
/** @typedef {{typed?: string, completions?: [word: string, summary: string][]}} Completions */

/** Below santoor's limit on a message. */
const MAX_BYTES = 30_000_000;
/** @type {Answer} */
const LOST = { error: 'santoor is not connected', isLost: true };

/** @type {Map<number, (answer: Answer) => void>} */
const waiting = new Map();
/** @type {((source: Source) => void)[]} */
const sourceWatchers = [];
/** @type {(() => void)[]} */
const readyWatchers = [];
let [lastId, isOpen] = [0, true];
let received = { text: '', revision: -1 };
let written = '';

/** @param {(source: Source) => void} watch Gets each version of the file that was last asked for. */
export const onSource = (watch) => sourceWatchers.push(watch);

/** @param {() => void} watch Is called when requests can be sent again. */
export const onReady = (watch) => readyWatchers.push(watch);

/**
 * The answer is taken after the rest of its update, and so after the text that follows from it.
 * @param {object} members
 * @returns {Promise<Answer>}
 */
export function request(members) {
  if (!isOpen) return Promise.resolve(LOST);
  return new Promise((resolve) => {
    waiting.set(++lastId, resolve);
    ask({ ...members, id: lastId });
  });
}

/** Half of a surrogate pair has no place in JSON that santoor reads. @param {string} text */
export const wellFormed = (text) => text.replace(/\p{Surrogate}/gu, '\ufffd');

/**
 * Has santoor make the changes that lead from `base` to `text`, whatever the file holds by now.
 * @param {string} file
 * @param {string} base
 * @param {string} text
 * @returns {Promise<Answer>}
 */
export function write(file, base, text) {
  const known = base === received.text && received.revision >= 0 ? received.revision : base;
  const members = { write: { file, base: base === written ? null : known, splice: spliceBetween(base, text) } };
  if (new Blob([JSON.stringify(members)]).size > MAX_BYTES) return Promise.resolve({ error: 'the change is too large' });
  if (isOpen) written = text;
  return request(members);
}

/**
 * @param {string} file
 * @param {string} text
 * @param {number} offset
 * @returns {Promise<Answer & Completions>}
 */
export function askForCompletions(file, text, offset) {
  const [base, splice] = [received.revision, spliceBetween(received.text, text)];
  return request({ complete: { file, base, splice, offset: new Blob([text.slice(0, offset)]).size } });
}

function forget() {
  [received, written] = [{ text: '', revision: -1 }, ''];
  for (const resolve of waiting.values()) resolve(LOST);
  waiting.clear();
}

on('answers', (/** @type {(Answer & {id: number})[]} */ answers) => {
  for (const answer of answers) {
    waiting.get(answer.id)?.(answer);
    waiting.delete(answer.id);
  }
});

on('source', (/** @type {Omit<Source, 'text'> & {revision: number, splice: Splice}} */ { revision, splice, ...rest }) => {
  received = { text: applySplice(received.text, splice), revision };
  for (const watch of sourceWatchers) watch({ ...rest, text: received.text });
});

onOpen(forget);
onConnection((connection) => {
  isOpen = connection === 'open';
  if (connection === 'lost') forget();
  // A new connection is told of afterwards.
  if (isOpen) setTimeout(() => readyWatchers.forEach((watch) => watch()));
});
