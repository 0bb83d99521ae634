// What stands above the text: conflicts and deleted files, which all pages show, and text that an earlier page left unsaved.

import { make, notice } from '../../dom.js';
import { on } from '../../socket.js';
import { answerTo } from '../answers.js';
import { write } from './channel.js';
import { notices } from './elements.js';
import { unfold } from './layout.js';
import { spliceBetween } from './splice.js';
import { discard, unsavedOf } from './storage.js';

/** @import { Answer } from '../answers.js' */
/** @import { Source } from './channel.js' */
/** @typedef {{id: number, text: string, kind: 'note' | 'missing' | 'conflict', diff?: string[]}} FileNotice */

const MAX_SHOWN_LINES = 200;

const [failure, shared, offers] = [make('div'), make('div'), make('div')];
notices.append(failure, shared, offers);

/** @param {Answer} answer */
export function showFailure({ error }) {
  failure.replaceChildren(...(error ? [notice(error, true)] : []));
}

/**
 * @param {string} text
 * @param {string[]} diff
 * @param {[name: string, label: string, act: () => void][]} choices
 */
function question(text, diff, choices) {
  const lines = diff.map((line) => make('div', { '-': 'removed', '+': 'added' }[line[0]], line));
  const buttons = choices.map(([name, label, onclick]) => Object.assign(make('button', name, label), { onclick }));
  const shown = lines.length > 0 ? [make('div', 'diff', ...lines)] : [];
  return Object.assign(make('div', 'notice question', make('span', '', text), ...shown, make('div', 'bar', ...buttons)), { role: 'alert' });
}

/** @param {FileNotice} fileNotice */
function row({ id, text, kind, diff = [] }) {
  const resolve = (/** @type {boolean} */ accepts) => () => answerTo({ resolve: id, accepts }).then(showFailure);
  if (kind === 'conflict') return question(text, diff, [['decline', "− Keep the file's", resolve(false)], ['accept', "+ Use the page's", resolve(true)]]);
  if (kind === 'missing') return question(text, [], [['accept', 'Write it again', resolve(true)], ['decline', 'Leave it', resolve(false)]]);
  const element = notice(text, false);
  element.addEventListener('dismiss', resolve(false));
  return element;
}

on('fileNotices', (/** @type {FileNotice[]} */ list) => {
  shared.replaceChildren(...list.map(row));
  if (list.length > 0) unfold();
});

/** @param {Source} source */
export function offerUnsaved(source) {
  const offer = (/** @type {import('./storage.js').Unsaved} */ { key, base, text, time }) => {
    if (text === source.text) discard(key);
    if (text === source.text) return [];
    const drop = () => {
      discard(key);
      element.remove();
    };
    const restore = async () => {
      const answer = await write(source.file, base, text);
      showFailure(answer);
      if (!answer.error) drop();
    };
    const [first, count, added] = spliceBetween(base, text);
    const diff = [...base.split('\n').slice(first, first + count).map((line) => `-${line}`), ...added.map((line) => `+${line}`)];
    const message = `This was typed into ${source.file} on ${new Date(time).toLocaleString()}, and never saved`;
    const element = question(message, diff.slice(0, MAX_SHOWN_LINES), [['accept', 'Restore', restore], ['decline', 'Discard', drop]]);
    element.dataset.key = key;
    unfold();
    return element;
  };
  offers.replaceChildren(...unsavedOf(source.realPath).flatMap(offer));
}

// The page that it is from is still open, and has gone on.
addEventListener('storage', ({ key }) => {
  for (const element of offers.querySelectorAll('div')) if (element.dataset.key === key) element.remove();
});
