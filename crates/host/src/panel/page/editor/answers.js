// Sends the editor's requests, and gives each its answer. One that cannot be sent fails at once.

import { ask, on, onConnection, onOpen } from '../socket.js';

/** @typedef {{error?: string, isLost?: boolean, file?: string}} Answer A request that is lost may have been carried out. */

/** @type {Answer} */
const LOST = { error: 'santoor is not connected', isLost: true };

/** @type {Map<number, (answer: Answer) => void>} */
const waiting = new Map();
let [lastId, isOpen] = [0, false];

export const isConnected = () => isOpen;

/**
 * The answer is taken after the rest of its update, and so after the text that follows from it.
 * @param {object} members
 * @returns {Promise<Answer>}
 */
export function answerTo(members) {
  if (!isOpen) return Promise.resolve(LOST);
  return new Promise((resolve) => {
    waiting.set(++lastId, resolve);
    ask({ ...members, id: lastId });
  });
}

function giveUp() {
  for (const resolve of waiting.values()) resolve(LOST);
  waiting.clear();
}

on('answers', (/** @type {(Answer & {id: number})[]} */ answers) => {
  for (const answer of answers) {
    waiting.get(answer.id)?.(answer);
    waiting.delete(answer.id);
  }
});

onOpen(giveUp);
onConnection((connection) => {
  isOpen = connection === 'open';
  if (connection === 'lost') giveUp();
});
