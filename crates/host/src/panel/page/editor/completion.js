// The completions and the reference under the text of an object box.

import { currentPath } from '../canvas/navigation.js';
import { make } from '../dom.js';
import { ask, on, onOpen } from '../socket.js';

/** @typedef {{typed: string, completions: [string, string][], reference: string | null}} Help */

const MAX_SHOWN = 8;

const list = Object.assign(make('ul'), { id: 'completions', role: 'listbox', ariaLabel: 'Completions' });
const reference = Object.assign(make('pre'), { id: 'reference' });
export const helpPanel = Object.assign(make('div', '', list, reference), { id: 'box-help', hidden: true });

/** @type {HTMLTextAreaElement | undefined} */
let field;
/** @type {string[]} */
let words = [];
/** None is chosen until an arrow key says so, or Enter would change a word that is whole. */
let chosen = -1;
let isAsking = false;
/** What the completions are for. @type {string | undefined} */
let answered;

const typed = () => field?.value.slice(0, field.selectionEnd) ?? '';

/** One question at a time, so that fast typing cannot pile them up. */
export function askForHelp() {
  if (!field || isAsking || answered === typed()) return;
  isAsking = true;
  ask({ edit: { help: typed(), path: currentPath() } });
}

/** @param {HTMLTextAreaElement | undefined} next */
export function helpWith(next) {
  [field, words, chosen, answered, helpPanel.hidden] = [next, [], -1, undefined, true];
  askForHelp();
}

/** @param {number} index */
function choose(index) {
  chosen = index;
  [...list.children].forEach((row, at) => (row.ariaSelected = String(at === index)));
}

/** @param {string} word */
function complete(word) {
  if (!field) return;
  const end = field.selectionEnd;
  field.setRangeText(field.value[end] === ' ' ? word : `${word} `, typed().search(/\S*$/), end, 'end');
  choose(-1);
  field.dispatchEvent(new Event('input'));
}

/** True if the key was for the list. @param {KeyboardEvent} event */
export function takeKey({ key }) {
  const step = { ArrowDown: 1, ArrowUp: -1 }[key];
  if (words.length === 0 || answered !== typed()) return key === 'Tab' && Boolean(field);
  if (step) choose((Math.max(chosen, step > 0 ? -1 : 0) + step + words.length) % words.length);
  else if (key === 'Tab' || (key === 'Enter' && chosen >= 0)) complete(words[Math.max(chosen, 0)]);
  else return false;
  return true;
}

/** @param {[string, string]} completion */
function row([word, summary]) {
  const element = Object.assign(make('li', '', make('b', '', word), make('span', '', summary)), { role: 'option' });
  element.onclick = () => complete(word);
  return element;
}

on('edited', (/** @type {{help?: Help}[]} */ answers) => {
  for (const { help } of answers) {
    if (!help) continue;
    isAsking = false;
    if (!field) continue;
    const shown = help.completions.slice(0, MAX_SHOWN);
    [answered, words] = [help.typed, shown.map(([word]) => word)];
    list.replaceChildren(...shown.map(row));
    choose(-1);
    reference.textContent = help.reference ?? '';
    helpPanel.hidden = shown.length === 0 && !help.reference;
    askForHelp();
  }
});

onOpen(() => (isAsking = false));
// The field keeps the focus.
helpPanel.addEventListener('mousedown', (event) => event.preventDefault());
