// Chooses the wire that the wire view follows, and keeps it marked over edits.

import { onEngine } from '../status.js';
import { follow, onUnfollow, retitle, unfollow } from '../wire.js';
import { all, onDraw } from './drawing.js';
import { around, viewport } from './elements.js';
import { isEdit } from './mode.js';

/** @typedef {{key: string, title: string, canvas: string}} Chosen `key` has the ids and ports of its two ends. */

/** @type {Chosen | undefined} */
let followed;
/** The wire that was followed in an earlier engine, whose ids may mean other boxes now. @type {Chosen | undefined} */
let earlier;
let canvas = '';

/** @param {Chosen | undefined} wire */
const gripOf = (wire) => wire && all(`.grip[data-key="${wire.key}"]`).at(0);

function mark() {
  for (const grip of all('.followed')) grip.classList.remove('followed');
  // A box that was deleted and brought back has another id.
  const namesakes = all('.grip').filter((grip) => grip.ariaLabel === followed?.title && followed?.canvas === canvas);
  (gripOf(followed) ?? (namesakes.length === 1 ? namesakes[0] : undefined))?.classList.add('followed');
}

/** @param {SVGElement | undefined} grip */
function choose(grip) {
  const [key, title] = [grip?.dataset.key, grip?.ariaLabel];
  if (!grip || !key || !title) return;
  const [source, outlet] = key.split(' ').map(Number);
  follow({ source, outlet, title, isSignal: grip.classList.contains('signal') });
  followed = { key, title, canvas };
  mark();
}

onDraw((trail) => {
  canvas = trail.map(({ step }) => step).join();
  for (const grip of all('.grip')) Object.assign(grip, { tabIndex: 0, role: 'button' });
  if (gripOf(earlier)?.ariaLabel === earlier?.title) choose(gripOf(earlier));
  earlier = undefined;
  const title = gripOf(followed)?.ariaLabel;
  if (followed && title) retitle((followed.title = title));
  mark();
});

onEngine(() => {
  earlier = followed;
  unfollow();
});

onUnfollow(() => {
  followed = undefined;
  mark();
});

viewport.addEventListener('click', (event) => isEdit(event) || choose(around(event, '.grip')));
viewport.addEventListener('keydown', (event) => event.key === 'Enter' && choose(around(event, '.grip')));
