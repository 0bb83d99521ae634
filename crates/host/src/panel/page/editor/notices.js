// What an edit has to say, under the canvas.

import { make, notice, part } from '../dom.js';

/** A user who types fast has begun the next edit by the time that a notice comes. */
const MIN_SHOWN_MS = 4000;

/** @type {WeakMap<Element, number>} */
const times = new WeakMap();
const list = Object.assign(make('div'), { id: 'edit-notices' });
part('patch').append(list);

export function clearNotices() {
  for (const old of [...list.children]) if (performance.now() > (times.get(old) ?? 0) + MIN_SHOWN_MS) old.remove();
}

/**
 * @param {string} text
 * @param {boolean} isError
 */
export function say(text, isError) {
  const sentence = text.replace(/^(?!santoor)[a-z]/, (first) => first.toUpperCase());
  const old = [...list.children].find((element) => element.querySelector('span')?.textContent === sentence);
  times.set(old ?? list.appendChild(notice(sentence, isError)), performance.now());
  list.scrollTop = list.scrollHeight;
}

/** @param {string} wanted */
export const askToSelect = (wanted) => say(`Select ${wanted} first.`, false);
