// The completions and the reference under the text of an object box.

import { currentPath } from '../canvas/navigation.js';
import { make } from '../dom.js';
import { answerTo } from './answers.js';
import { WordList } from './word-list.js';

/** @import { Answer } from './answers.js' */
/** @import { Completion } from './word-list.js' */
/** @typedef {{completions?: Completion[], reference?: string | null}} Help */

const MAX_SHOWN = 8;

const list = new WordList('completions', complete);
const reference = Object.assign(make('pre'), { id: 'reference' });
export const helpPanel = Object.assign(make('div', '', list.element, reference), { id: 'box-help', hidden: true });

/** @type {HTMLTextAreaElement | undefined} */
let field;
let isAsking = false;
/** What the completions are for. @type {string | undefined} */
let answered;

const typed = () => field?.value.slice(0, field.selectionEnd) ?? '';

/** One question at a time, so that fast typing cannot pile them up. */
export async function askForHelp() {
  if (!field || isAsking || answered === typed()) return;
  const asked = typed();
  isAsking = true;
  const help = /** @type {Answer & Help} */ (await answerTo({ edit: { help: asked, path: currentPath() } }));
  isAsking = false;
  if (!field) return;
  answered = asked;
  list.show(help.completions?.slice(0, MAX_SHOWN) ?? []);
  reference.textContent = help.reference ?? '';
  helpPanel.hidden = list.words.length === 0 && !help.reference;
  askForHelp();
}

/** @param {HTMLTextAreaElement | undefined} next */
export function helpWith(next) {
  if (next !== field) [field, answered, helpPanel.hidden] = [next, undefined, true];
  askForHelp();
}

/** @param {string} word */
function complete(word) {
  if (!field) return;
  const end = field.selectionEnd;
  field.setRangeText(field.value[end] === ' ' ? word : `${word} `, typed().search(/\S*$/), end, 'end');
  list.show([]);
  field.dispatchEvent(new Event('input'));
}

/** True if the key was for the list. @param {KeyboardEvent} event */
export const takeKey = ({ key }) => Boolean(field) && ((answered === typed() && list.takeKey(key)) || key === 'Tab');

// The field keeps the focus.
helpPanel.addEventListener('mousedown', (event) => event.preventDefault());
