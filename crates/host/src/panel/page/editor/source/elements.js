// The pane's elements. They enter the page once santoor says `canEdit`.

import { make } from '../../dom.js';

export const fileChoice = Object.assign(make('select'), { id: 'source-file', ariaLabel: 'File' });
export const state = Object.assign(make('p'), { id: 'source-state', role: 'status' });
export const notices = Object.assign(make('div'), { id: 'source-notices' });
export const rows = Object.assign(make('div'), { id: 'source-rows', ariaHidden: 'true' });
export const field = Object.assign(make('textarea'), {
  id: 'source-text',
  ariaLabel: 'Text of the patch',
  spellcheck: false,
  autocapitalize: 'off',
  readOnly: true,
});
field.setAttribute('autocorrect', 'off');

export const sheet = make('div', 'sheet', rows, field);
export const pane = Object.assign(
  make('section', '', make('div', 'bar', fileChoice, state), notices, sheet),
  { id: 'source', ariaLabel: 'Text' },
);
