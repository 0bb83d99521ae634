// The text beside the canvas. It follows the canvas that is drawn, and stays hidden until santoor says `canEdit`.

import './typing.js';
import { all } from '../../canvas/drawing.js';
import { on } from '../../socket.js';
import { field, pane } from './elements.js';
import { showFile, shownDraft } from './files.js';
import { addPane } from './layout.js';
import { caretLine, markLine, reveal } from './view.js';

export { flush } from './files.js';

let drawnFile = '';

const hasFocus = () => document.activeElement === field;

/** Shows and marks a line of the file that is drawn. @param {number} line Counted from 1, or 0 for none. */
export function showLine(line) {
  if (!pane.isConnected || hasFocus()) return;
  if (line > 0) {
    showFile(drawnFile);
    reveal(line);
  }
  markLine(line);
}

function markBoxes() {
  for (const box of all('.at-caret')) box.classList.remove('at-caret');
  if (!hasFocus()) return;
  const line = caretLine();
  markLine(line);
  if (shownDraft()?.file !== drawnFile) return;
  for (const box of all(`svg > [data-line="${line}"]`)) box.classList.add('at-caret');
}

on('canEdit', () => {
  if (pane.isConnected) return;
  addPane();
  if (drawnFile) showFile(drawnFile);
});

on('drawing', (/** @type {{file: string}} */ { file }) => {
  // An abstraction with an error has no canvas, and the user is not done with its text.
  const follows = !shownDraft() || (file !== drawnFile && !hasFocus());
  drawnFile = file;
  if (follows && pane.isConnected) showFile(file);
  markBoxes();
});

for (const kind of ['focus', 'blur', 'selectionchange', 'input']) field.addEventListener(kind, markBoxes);
