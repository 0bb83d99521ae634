// The text on its way to santoor and back. A text that the other end has is not sent again.

import { on, onConnection, onOpen } from '../../socket.js';
import { answerTo, isConnected } from '../answers.js';
import { applySplice, spliceBetween } from './splice.js';

/** @import { Answer } from '../answers.js' */
/** @import { Splice } from './splice.js' */
/** @typedef {{file: string, text: string, realPath: string, readOnly: string | null}} Source */
/** @typedef {{typed?: string, completions?: [word: string, summary: string][]}} Completions */

/** Below santoor's limit on a message. */
const MAX_BYTES = 30_000_000;

/** @type {((source: Source) => void)[]} */
const sourceWatchers = [];
/** @type {(() => void)[]} */
const readyWatchers = [];
let received = { text: '', revision: -1 };
let written = '';

/** @param {(source: Source) => void} watch Gets each version of the file that was last asked for. */
export const onSource = (watch) => sourceWatchers.push(watch);

/** @param {() => void} watch Is called when requests can be sent again. */
export const onReady = (watch) => readyWatchers.push(watch);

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
  if (isConnected()) written = text;
  return answerTo(members);
}

/**
 * @param {string} file
 * @param {string} text
 * @param {number} offset
 * @returns {Promise<Answer & Completions>}
 */
export function askForCompletions(file, text, offset) {
  const [base, splice] = [received.revision, spliceBetween(received.text, text)];
  return answerTo({ complete: { file, base, splice, offset: new Blob([text.slice(0, offset)]).size } });
}

function forget() {
  [received, written] = [{ text: '', revision: -1 }, ''];
}

on('source', (/** @type {Omit<Source, 'text'> & {revision: number, splice: Splice}} */ { revision, splice, ...rest }) => {
  received = { text: applySplice(received.text, splice), revision };
  for (const watch of sourceWatchers) watch({ ...rest, text: received.text });
});

onOpen(forget);
onConnection((connection) => {
  if (connection === 'lost') forget();
  // A new connection is told of afterwards.
  if (connection === 'open') setTimeout(() => readyWatchers.forEach((watch) => watch()));
});
