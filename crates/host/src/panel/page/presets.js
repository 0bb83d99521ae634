// Recalling, saving and deleting presets.

import { make, onSubmit, part, typed } from './dom.js';
import { clearNotices, showNoticesIn } from './notices.js';
import { ask, on } from './socket.js';

/** @typedef {{name: string, isOffered: boolean, isChanged: boolean}} Current */

const [section, list, question] = [part('preset-section'), part('presets'), part('preset-question')];

/** @type {Map<string, HTMLButtonElement>} */
const buttons = new Map();
/** The file of the patch whose presets these are. */
let shownPatch = '';

/** @param {object} [request] */
function begin(request) {
  clearNotices(section);
  question.hidden = true;
  if (request) ask(request);
}

/**
 * @param {string} text
 * @param {string} verb
 * @param {object} request It is sent if the user agrees.
 */
function confirmFirst(text, verb, request) {
  const [agree, cancel, asker] = [make('button', 'agree', verb), make('button', 'cancel', 'Cancel'), document.activeElement];
  const close = (/** @type {object | undefined} */ request) => {
    begin(request);
    if (asker instanceof HTMLButtonElement) asker.focus();
  };
  const patch = shownPatch;
  agree.onclick = () => close({ ...request, patch });
  cancel.onclick = () => close(undefined);
  question.onkeydown = ({ key }) => void (key === 'Escape' && close(undefined));
  question.replaceChildren(make('span', '', text), agree, cancel);
  [question.ariaLabel, question.hidden] = [text, false];
  cancel.focus();
}

/** @param {string} name */
function row(name) {
  const [recall, remove] = [make('button', 'recall', name), make('button', 'delete', '×')];
  recall.onclick = () => begin({ command: '/santoor/preset/load', name });
  remove.ariaLabel = remove.title = `Delete ${name}`;
  remove.onclick = () => confirmFirst(`Delete “${name}”?`, 'Delete', { command: '/santoor/preset/delete', name });
  buttons.set(name, recall);
  return make('li', '', recall, remove);
}

/** @param {{patch: string, names: string[], current: Current | null}} presets */
function showPresets({ patch, names, current }) {
  question.hidden ||= patch !== shownPatch;
  shownPatch = patch;
  if (names.join('\n') !== [...buttons.keys()].join('\n')) {
    buttons.clear();
    list.replaceChildren(...names.map(row));
  }
  for (const [name, button] of buttons) button.ariaCurrent = String(current?.isOffered === true && name === current.name);
  list.classList.toggle('changed', current?.isChanged === true);
  part('current-preset').textContent = current ? current.name + (current.isChanged ? ', changed since' : '') : '';
}

onSubmit('save', 'preset-name', (name) => begin({ savePreset: name }));
typed('preset-name', HTMLInputElement).oninput = () => (question.hidden = true);
showNoticesIn('presets', section);
on('presets', showPresets);
on('takenPresets', (/** @type {string[]} */ names) => {
  const name = names[names.length - 1];
  confirmFirst(`“${name}” exists. Overwrite it?`, 'Overwrite', { command: '/santoor/preset/save', name });
});
