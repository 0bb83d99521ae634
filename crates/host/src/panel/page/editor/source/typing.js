// Saves what is typed, and takes the keys for saving, undo and redo. The text shares its history with the canvas.

import { answerTo } from '../answers.js';
import { tellOfOtherFile } from '../history.js';
import { shortcutOf } from '../shortcuts.js';
import { wellFormed } from './channel.js';
import { isCompleting } from './completion.js';
import { field, pane } from './elements.js';
import { flush, followChanges, shownDraft } from './files.js';
import { showFailure } from './notices.js';

const PAUSE_MS = 400;
/** On the way from `0.5` to `0.25` there may be `25`, which is loud. Half of a name is an error. */
const LONG_PAUSE_MS = 2000;

let timer = 0;
/** Typing that was undone before it was sent, and the text that this left. @type {{typed: string, left: string} | undefined} */
let undone;

function isAtNumber() {
  const { value, selectionEnd: at } = field;
  const word = `${/[^\s[\]{}(),;]*$/.exec(value.slice(Math.max(0, at - 40), at))}${/^[^\s[\]{}(),;]*/.exec(value.slice(at, at + 40))}`;
  return /^[-+.\d][-+.\de]*$/.test(word);
}

function saveSoon() {
  clearTimeout(timer);
  timer = setTimeout(() => {
    if (isAtNumber() || isCompleting()) timer = setTimeout(flush, LONG_PAUSE_MS - PAUSE_MS);
    else flush();
  }, PAUSE_MS);
}

/** @param {'undo' | 'redo'} direction */
async function step(direction) {
  const draft = shownDraft();
  if (direction === 'undo' && draft?.isUnsent) {
    const typed = draft.text;
    draft.revert();
    undone = { typed, left: draft.text };
  } else if (direction === 'redo' && undone && undone.left === draft?.text) {
    draft.type(undone.typed);
    undone = undefined;
    saveSoon();
  } else {
    flush();
    const answer = await answerTo({ [direction]: true });
    showFailure(answer);
    tellOfOtherFile(direction, answer, draft?.file);
  }
}

field.addEventListener('input', (event) => {
  undone = undefined;
  showFailure({});
  shownDraft()?.type(wellFormed(field.value));
  if (event instanceof InputEvent && event.isComposing) clearTimeout(timer);
  else saveSoon();
});
field.addEventListener('compositionend', saveSoon);
field.addEventListener('blur', flush);

field.addEventListener('beforeinput', (event) => {
  if (!event.inputType.startsWith('history')) return;
  event.preventDefault();
  if (document.activeElement === field) followChanges(() => step(event.inputType === 'historyUndo' ? 'undo' : 'redo'));
});

field.addEventListener('keydown', (event) => {
  const shortcut = shortcutOf(event);
  if (shortcut !== 'Ctrl+Z' && shortcut !== 'Ctrl+Shift+Z') return;
  event.preventDefault();
  followChanges(() => step(shortcut === 'Ctrl+Z' ? 'undo' : 'redo'));
});

addEventListener('keydown', (event) => {
  if (!pane.isConnected || shortcutOf(event) !== 'Ctrl+S') return;
  event.preventDefault();
  flush();
});
