// What an edit has to say, under the canvas.

import { make, notice, part } from '../dom.js';

const list = Object.assign(make('div'), { id: 'edit-notices' });
part('patch').append(list);

export const clearNotices = () => list.replaceChildren();

/**
 * @param {string} text
 * @param {boolean} isError
 */
export function say(text, isError) {
  const sentence = text.replace(/^(?!santoor)[a-z]/, (first) => first.toUpperCase());
  if (![...list.querySelectorAll('span')].some((old) => old.textContent === sentence)) list.append(notice(sentence, isError));
}
