// Undo and redo, for the canvas and the text alike.

import { on } from '../socket.js';
import { say } from './notices.js';
import { request } from './requests.js';

/** @typedef {'undo' | 'redo'} Direction */

let drawnFile = '';

/**
 * The history is that of all files, so a step may change one that is out of sight.
 * @param {Direction} direction
 * @param {{file?: string}} answer
 * @param {string} shownFile
 */
export function tellOfOtherFile(direction, { file }, shownFile = drawnFile) {
  if (file && file !== shownFile) say(`The ${direction} has changed ${file}.`, false);
}

/** @param {Direction} direction */
export const step = (direction) => request(() => ({ [direction]: true }), (answer) => tellOfOtherFile(direction, answer));

on('drawing', (/** @type {{file: string}} */ { file }) => (drawnFile = file));
