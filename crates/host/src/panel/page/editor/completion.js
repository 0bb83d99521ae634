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
/** What stood before the caret at a Tab that came before its completions. @type {string | undefined} */
let tabbed;

const typed = () => field?.value.slice(0, field.selectionEnd) ?? '';

/** One question at a time, so that fast typing cannot pile them up. */
export async function askForHelp() {
  if (!field || isAsking || answered === (tabbed ?? typed())) return;
  const asked = tabbed ?? typed();
  isAsking = true;
  const help = /** @type {Answer & Help} */ (await answerTo({ edit: { help: asked, path: currentPath() } }));
  isAsking = false;
  if (!field) return;
  answered = asked;
  list.show(help.completions?.slice(0, MAX_SHOWN) ?? []);
  reference.textContent = help.reference ?? '';
  helpPanel.hidden = list.words.length === 0 && !help.reference;
  if (asked === tabbed) {
    tabbed = undefined;
    if (list.words.length > 0 && typed().startsWith(asked)) complete(list.words[0], asked);
  }
  askForHelp();
}

/** @param {HTMLTextAreaElement | undefined} next */
export function helpWith(next) {
  if (next !== field) [field, answered, tabbed, helpPanel.hidden] = [next, undefined, undefined, true];
  askForHelp();
}

/**
 * @param {string} word
 * @param {string} start The text up to the end of what it replaces.
 */
function complete(word, start = typed()) {
  if (!field) return;
  const afterCaret = field.value.length - field.selectionEnd;
  field.setRangeText(field.value[start.length] === ' ' ? word : `${word} `, start.search(/\S*$/), start.length);
  field.setSelectionRange(field.value.length - afterCaret, field.value.length - afterCaret);
  list.show([]);
  field.dispatchEvent(new Event('input'));
}

/** True if the key was for the list. @param {KeyboardEvent} event */
export function takeKey({ key }) {
  if (!field) return false;
  if (answered === typed()) return list.takeKey(key) || key === 'Tab';
  if (key === 'Tab') tabbed ??= typed();
  return key === 'Tab';
}

// The field keeps the focus.
helpPanel.addEventListener('mousedown', (event) => event.preventDefault());
