// Changes between editing and playing, and keeps the canvas still while it is edited.

import { onDraw, onParse, svg } from '../canvas/drawing.js';
import { viewport } from '../canvas/elements.js';
import { isEditing } from '../canvas/mode.js';
import { make } from '../dom.js';
import { on } from '../socket.js';
import { commitField } from './field.js';
import { boxes } from './geometry.js';
import { select } from './selection.js';

/** Beyond the last boxes, so that there is paper to put more on. */
const ROOM = 120;
const STORED = 'santoor-mode';

export const modeButton = Object.assign(make('button', '', 'Edit'), { id: 'edit-mode', title: 'Edit the patch, or play it (Ctrl+E)' });
const hint = Object.assign(make('p', '', 'Press Ctrl+1, or double-click, and type an object such as osc~ 440.'), { id: 'empty-hint', hidden: true });

let canEdit = false;
let canvas = '';

export const hasEditor = () => canEdit;

/** @param {boolean} edits */
export function setEditing(edits) {
  commitField();
  viewport.classList.toggle('editing', edits);
  modeButton.ariaPressed = String(edits);
  sessionStorage.setItem(STORED, edits ? 'edit' : 'play');
  if (!edits) select([]);
}

function showHint() {
  hint.hidden = !canEdit || !svg() || boxes().length > 0;
  if (!hint.hidden && !isEditing()) setEditing(true);
}

modeButton.onclick = () => {
  setEditing(!isEditing());
  viewport.focus({ preventScroll: true });
};
viewport.append(hint);
onDraw(showHint);

on('canEdit', () => {
  if (canEdit) return;
  canEdit = true;
  document.body.classList.add('has-editor');
  setEditing(sessionStorage.getItem(STORED) !== 'play');
  showHint();
});

// The view only grows, or all boxes would jump when the outermost one moves.
onParse((next, trail) => {
  const [before, box, titles] = [svg()?.viewBox.baseVal, next.viewBox.baseVal, trail.map(({ title }) => title).join()];
  const old = titles === canvas && before ? before : box;
  canvas = titles;
  if (!canEdit) return;
  const [x, y] = [Math.min(box.x, old.x), Math.min(box.y, old.y)];
  const [right, bottom] = [Math.max(box.x + box.width + ROOM, old.x + old.width), Math.max(box.y + box.height + ROOM, old.y + old.height)];
  next.setAttribute('viewBox', `${x} ${y} ${right - x} ${bottom - y}`);
});
