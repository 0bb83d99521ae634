// The dialog with the properties of a box.

import { viewport } from '../canvas/elements.js';
import { make, notice } from '../dom.js';
import { idOf } from './geometry.js';
import { say } from './notices.js';
import { edit } from './requests.js';
import { selectResult } from './selection.js';

/** The label of each, and what an empty field means. Others go by their own names. @type {Record<string, [string, string?]>} */
const LABELS = {
  name: ['Name in the file', 'none'],
  min: ['Minimum'],
  max: ['Maximum'],
  log: ['Logarithmic'],
  init: ['Value at load', 'sends none'],
  on: ['Value for on'],
  count: ['Buttons'],
  receive: ['Receives', 'no name'],
  send: ['Sends to', 'no name'],
  label: ['Label', 'none'],
  label_at: ['Place of the label'],
  colors: ['Colours'],
  width: ['Width in letters', 'automatic'],
  steady: ['Stays at a click'],
  fields: ['Names of its fields', 'none'],
  save: ['Keep its values in the file'],
  port: ['Number of the port', 'in written order'],
};
const FLAGS = ['log', 'save'];

const dialog = Object.assign(make('dialog'), { id: 'properties', ariaLabel: 'Properties' });
dialog.onclose = () => viewport.focus({ preventScroll: true });
document.body.append(dialog);

/**
 * @param {[string, string]} property
 * @param {string} text That of its box.
 * @param {Record<string, string>} defaults
 */
function row([name, value], text, defaults) {
  const [title, placeholder = defaults[name] ?? ''] = LABELS[name] ?? [name[0].toUpperCase() + name.slice(1)];
  const field = Object.assign(make('input'), { id: `property-${name}`, name, value, placeholder, autocapitalize: 'off', spellcheck: false });
  const isFlag = FLAGS.includes(name) || (name === 'init' && text === 'bng');
  if (isFlag) Object.assign(field, { type: 'checkbox', checked: Number(value) !== 0 });
  const read = () => (isFlag ? String(Number(field.checked)) : field.value.trim());
  const first = read();
  return { label: Object.assign(make('label', '', title), { htmlFor: field.id }), field, changes: () => (read() === first ? [] : [[name, read()]]) };
}

/**
 * @param {number} id
 * @param {string} title
 * @param {[string, string][]} properties
 * @param {Record<string, string>} defaults
 */
function show(id, title, properties, defaults) {
  const [rows, problem] = [properties.map((property) => row(property, title, defaults)), make('div', 'problem')];
  const cancel = Object.assign(make('button', '', 'Cancel'), { type: 'button', onclick: () => dialog.close() });
  const buttons = make('div', 'bar', cancel, Object.assign(make('button', '', 'Apply'), { id: 'apply' }));
  const form = make('form', '', make('h2', '', 'Properties', make('small', '', title)), ...rows.flatMap(({ label, field }) => [label, field]), problem, buttons);
  form.onsubmit = (event) => {
    event.preventDefault();
    const values = rows.flatMap(({ changes }) => changes());
    if (values.length === 0) return dialog.close();
    edit(() => ({ configure: id, values }), (answer) => {
      selectResult(answer);
      if (answer.error) problem.replaceChildren(notice(answer.error, true));
      else dialog.close();
    });
  };
  dialog.replaceChildren(form);
  dialog.showModal();
}

/** @param {SVGGraphicsElement} box */
export function openProperties(box) {
  edit(() => ({ inspect: idOf(box) }), ({ text, properties, defaults = {} }) => {
    if (properties?.length) show(idOf(box), text?.slice(0, 40) ?? '', properties, defaults);
    else if (properties) say('This box has no properties.', false);
  });
}
