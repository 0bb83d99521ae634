// Errors and warnings that stand by their cause.

import { notice } from './dom.js';
import { on } from './socket.js';

/** In one place. The log has the earlier ones. */
const MAX_NOTICES = 4;

/** @type {Map<string, HTMLElement>} */
const places = new Map();

/**
 * Has santoor's notices for a place added to an element.
 * @param {string} place
 * @param {HTMLElement} holder
 */
export function showNoticesIn(place, holder) {
  places.set(place, holder);
}

/** @param {string} place */
export function forgetPlace(place) {
  places.delete(place);
}

/** @param {HTMLElement} holder */
const noticesOf = (holder) => [...holder.querySelectorAll(':scope > .notice')];

/**
 * @param {HTMLElement} holder
 * @param {string} text
 * @param {boolean} isError
 */
export function addNotice(holder, text, isError) {
  const earlier = noticesOf(holder);
  if (earlier.some((other) => other.firstChild?.textContent === text)) return;
  if (earlier.length >= MAX_NOTICES) earlier[0].remove();
  holder.append(notice(text, isError));
}

/** @param {HTMLElement} holder */
export function clearNotices(holder) {
  for (const element of noticesOf(holder)) element.remove();
}

on('notices', (/** @type {{place: string, text: string, isError: boolean}[]} */ notices) => {
  for (const { place, text, isError } of notices) {
    const holder = places.get(place);
    if (holder) addNotice(holder, text, isError);
  }
});
