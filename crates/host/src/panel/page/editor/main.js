// Editing on the canvas. It stays hidden until santoor says `canEdit`.

import '../canvas/main.js';
import './focus.js';
import './keys.js';
import './menus.js';
import './pointer.js';
import { beforeRequest } from './requests.js';
import { onSelection, selectedBoxes } from './selection.js';
import { flush, showLine } from './source/main.js';

let selected = '';

beforeRequest(flush);
onSelection(() => {
  // Each drawing tells of the selection again, which must not scroll the text.
  const { id = '', line = '0' } = selectedBoxes().at(0)?.dataset ?? {};
  if (selected !== `${id} ${line}`) showLine(Number(line));
  selected = `${id} ${line}`;
});
