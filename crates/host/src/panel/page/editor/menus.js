// The editor's buttons and menus, in the canvas's toolbar.

import { diagnostics, trail, viewport } from '../canvas/elements.js';
import { make } from '../dom.js';
import { on } from '../socket.js';
import { CHANGE, HISTORY, PUT } from './commands.js';
import { hasEditor, modeButton, setEditing } from './modes.js';
import { request } from './requests.js';
import { isApple } from './shortcuts.js';

/** @import { Command } from './commands.js' */

/** @param {string} keys */
const shownKeys = (keys) => (isApple ? keys.replace('Ctrl', '⌘').replace('Alt', '⌥') : keys);

/** @param {Command} command */
function run(command) {
  viewport.focus({ preventScroll: true });
  command.run();
}

/**
 * @param {string} id
 * @param {string} title
 * @param {Command[]} commands
 */
function menu(id, title, commands) {
  const list = Object.assign(make('div', 'menu'), { id: `${id}-menu`, popover: 'auto', role: 'menu' });
  const button = Object.assign(make('button', '', `${title} ▾`), { id, popoverTargetElement: list });
  button.onclick = () => {
    const { left, bottom } = button.getBoundingClientRect();
    Object.assign(list.style, { left: `min(${left}px, 100vw - 330px)`, top: `${bottom + 4}px`, maxHeight: `${innerHeight - bottom - 12}px` });
  };
  for (const command of commands) {
    const row = Object.assign(make('button', '', make('span', '', command.title), make('kbd', '', shownKeys(command.keys))), { role: 'menuitem' });
    row.dataset.command = command.title;
    row.onclick = () => {
      list.hidePopover();
      setEditing(true);
      run(command);
    };
    list.append(row);
  }
  return [button, list];
}

const [undo, redo] = HISTORY.map((command, at) => {
  const title = `${command.title} (${shownKeys(command.keys)})`;
  return Object.assign(make('button', '', '↶↷'[at]), { id: command.title.toLowerCase(), title, ariaLabel: title, onclick: () => run(command) });
});
const playAnyway = Object.assign(make('button', '', 'Play it anyway'), { id: 'play-anyway', title: 'The boxes that have failed do nothing, as in Pd' });
playAnyway.onclick = () => request(() => ({ playAnyway: true }));

trail.after(make('div', 'edit-tools', modeButton, ...menu('put', 'Put', PUT), ...menu('change', 'Change', CHANGE), undo, redo));

on('history', (/** @type {{canUndo: boolean, canRedo: boolean}} */ { canUndo, canRedo }) => ([undo.disabled, redo.disabled] = [!canUndo, !canRedo]));

// A version that cannot be read has no boxes to mark, and nothing to play.
on('diagnostics', (/** @type {{canPlay: boolean}} */ { canPlay }) => hasEditor() && canPlay && diagnostics.querySelector('.heading')?.append(playAnyway));
