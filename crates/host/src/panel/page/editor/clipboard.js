// Copies boxes as text, so that they can be pasted in another page or in a text editor, and text from there here.

import { say } from './notices.js';
import { edit } from './requests.js';
import { selectedIds, selectResult } from './selection.js';

/** A pasted box that has a place is moved by this much each time, so that it does not hide its original. */
const OFFSET = 14;

let copied = '';
/** Whether the system's clipboard lacks the last copy. */
let isOnlyHere = false;
let [pasted, pastes] = ['', 0];

/** A page that has no HTTPS gets at the clipboard only through an event. @param {string} text */
async function writeClipboard(text) {
  if (navigator.clipboard) return navigator.clipboard.writeText(text);
  const fill = (/** @type {ClipboardEvent} */ event) => {
    event.clipboardData?.setData('text/plain', text);
    event.preventDefault();
  };
  addEventListener('copy', fill);
  const isDone = document.execCommand('copy');
  removeEventListener('copy', fill);
  if (!isDone) throw new Error('the browser keeps its clipboard');
}

/** @param {() => void} [then] Is called once the text has come. */
export function copy(then) {
  isOnlyHere = true;
  edit(() => ({ copy: selectedIds() }), ({ text }) => {
    if (!text) return void (isOnlyHere = false);
    [copied, pastes] = [text, 0];
    writeClipboard(text).then(() => (isOnlyHere = copied !== text), () => {});
    then?.();
  });
}

/** @param {string} [offered] What the system's clipboard has. */
export function paste(offered) {
  const isOurs = isOnlyHere || !offered;
  edit(() => {
    const text = isOurs ? copied : offered;
    if (!text) return void say('There is nothing to paste.', false);
    [pasted, pastes] = [text, text === pasted ? pastes + 1 : 1];
    return { paste: text, offset: [OFFSET * pastes, OFFSET * pastes] };
  }, selectResult);
}

/** A menu has no event that brings the system's clipboard, so the browser may ask the user. */
export const pasteFromMenu = () => (copied || !navigator.clipboard ? paste() : navigator.clipboard.readText().then(paste, () => paste()));

export const duplicate = () => edit(() => ({ duplicate: selectedIds(), offset: [OFFSET, OFFSET] }), selectResult);

// Text that is copied elsewhere on the page is newer.
for (const kind of ['copy', 'cut']) addEventListener(kind, () => (isOnlyHere = false));
