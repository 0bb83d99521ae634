// The dialog that stands in front of the editor while no engine runs. It shows the project's text, which needs none.

import { make, part, typed } from '../../../crates/host/src/panel/page/dom.js';
import type { Bytes } from '../../web/js/sources.js';
import { encode, isPatch } from './project.js';
import { current, onProject, write } from './workspace.js';

const dialog = typed('welcome', HTMLDialogElement);

function textField(path: string, bytes: Bytes): HTMLElement {
  const [workspace, text] = [current, new TextDecoder('utf-8', { ignoreBOM: true }).decode(bytes)];
  // Another encoding would not survive an edit here.
  const field = Object.assign(make('textarea'), { value: text, rows: 8, spellcheck: false, readOnly: /[\0\uFFFD]/.test(text) });
  field.onchange = () => write(workspace, path, encode(text.includes('\r\n') ? field.value.replaceAll('\n', '\r\n') : field.value));
  return make('label', '', path, field);
}

function showTexts(): void {
  const patches = [...current.project.files].filter(([path]) => isPatch(path));
  part('texts').replaceChildren(...patches.map(([path, bytes]) => textField(path, bytes)));
  part('project-text').hidden = patches.length === 0;
}

export const isWelcoming = (): boolean => dialog.open;

export function showWelcome(showsText = false): void {
  showTexts();
  typed('project-text', HTMLDetailsElement).open = showsText;
  if (!dialog.open) dialog.showModal();
}

export function closeWelcome(): void {
  dialog.close('started');
}

let shown = current;
onProject(() => {
  if (dialog.open && shown !== current) showTexts();
  shown = current;
});
// Nothing behind it works, so Escape does not close it.
dialog.addEventListener('close', () => {
  if (dialog.returnValue !== 'started' && !dialog.open) dialog.showModal();
  dialog.returnValue = '';
});
