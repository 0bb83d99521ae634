// The list of words that may stand at the caret: classes, ports, messages and names.

import { WordList } from '../word-list.js';
import { askForCompletions } from './channel.js';
import { field, pane } from './elements.js';
import { shownDraft } from './files.js';
import { caretRectangle } from './view.js';

/** A number is no word to complete, and after a space or a bracket the user has not begun one. */
const BEGUN_WORD = /(?:[\p{L}_/@~*][^\s[\]{}(),;]*)$/u;

const choices = new WordList('source-completions', complete);
const list = pane.appendChild(Object.assign(choices.element, { hidden: true }));

/** The text and the part of it that the words are for. */
let offered = { text: '', start: 0, end: 0 };
let [isAsking, isWanted] = [false, false];

const isCurrent = () => offered.text === field.value && offered.end === field.selectionStart && offered.end === field.selectionEnd;

export const isCompleting = () => !list.hidden;

function close() {
  [list.hidden, isWanted] = [true, false];
}

/** @param {string} word */
function complete(word) {
  // The user may have typed on since the list came.
  const typed = field.value.slice(offered.start, field.selectionEnd);
  if (isCurrent() || (typed && word.includes(typed))) {
    field.setRangeText(word, offered.start, field.selectionEnd, 'end');
    field.dispatchEvent(new Event('input'));
  }
  close();
}

function place() {
  const [letter, frame] = [caretRectangle(), pane.getBoundingClientRect()];
  if (!letter) return close();
  const isBelow = letter.bottom + list.offsetHeight < Math.min(frame.bottom, innerHeight);
  list.style.top = `${(isBelow ? letter.bottom + 2 : letter.top - list.offsetHeight - 2) - frame.top}px`;
}

/** One question at a time, so that fast typing cannot pile them up. */
async function ask() {
  const draft = shownDraft();
  isWanted = true;
  if (isAsking || !draft?.source) return;
  const [text, end] = [draft.text, field.selectionEnd];
  isAsking = true;
  const { completions = [], typed = '' } = await askForCompletions(draft.file, text, end);
  [isAsking, offered] = [false, { text, start: end - typed.length, end }];
  if (!isWanted) return;
  if (text !== shownDraft()?.text) return ask();
  choices.show(completions);
  list.hidden = !isCurrent() || choices.words.every((word) => word === typed);
  place();
}

/** True if the key was for the list. @param {KeyboardEvent} event */
function takeKey({ key, ctrlKey }) {
  if (ctrlKey && key === ' ' && !field.readOnly) ask();
  else if (list.hidden) return false;
  else if (key === 'Escape') close();
  else return choices.takeKey(key);
  return true;
}

field.addEventListener('keydown', (event) => !event.isComposing && takeKey(event) && event.preventDefault());
field.addEventListener('input', (event) => {
  const before = field.value.slice(Math.max(0, field.selectionEnd - 80), field.selectionEnd);
  const goesOn = event instanceof InputEvent && (event.inputType === 'insertText' || isCompleting());
  // The draft has the text once all have had this event.
  if (goesOn && BEGUN_WORD.test(before)) setTimeout(ask);
  else close();
});
field.addEventListener('selectionchange', () => offered.text === field.value && !isCurrent() && close());
field.addEventListener('scroll', () => isCompleting() && place());
field.addEventListener('blur', close);
// The field keeps the focus.
list.addEventListener('mousedown', (event) => event.preventDefault());
