// The pane's elements. They enter the page once santoor says `canEdit`.

import { make } from '../../dom.js';

export const fileChoice = Object.assign(make('select'), { id: 'source-file', ariaLabel: 'File' });
export const state = Object.assign(make('p'), { id: 'source-state', role: 'status' });
export const notices = Object.assign(make('div'), { id: 'source-notices' });
export const rows = Object.assign(make('div'), { id: 'source-rows', ariaHidden: 'true' });
export const gutter = Object.assign(make('div'), { id: 'source-gutter', ariaHidden: 'true' });
export const field = Object.assign(make('textarea'), {
  id: 'source-text',
  ariaLabel: 'Text of the patch',
  wrap: 'off',
  spellcheck: false,
  autocapitalize: 'off',
  readOnly: true,
});
field.setAttribute('autocorrect', 'off');

export const pane = Object.assign(
  make('section', '', make('div', 'bar', fileChoice, state), notices, make('div', 'sheet', gutter, make('div', 'page', rows, field))),
  { id: 'source', ariaLabel: 'Text' },
);
