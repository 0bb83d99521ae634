// The patch's drawing, its diagnostics, and the wire that is being followed.

import { make, part } from './dom.js';
import { showTrace } from './graphs.js';
import { ask } from './socket.js';

/** @import { Frame, Diagnostic } from './socket.js' */

const MESSAGES_SHOWN = 6;

/** @type {Diagnostic[]} */
let diagnostics = [];
/** @type {SVGElement | undefined} */
let followed;

/** @param {SVGElement} [wire] */
function follow(wire) {
  followed = wire;
  for (const grip of part('drawing').querySelectorAll('.grip')) {
    grip.classList.toggle('followed', grip.previousElementSibling === wire);
  }
  const isSignal = wire?.classList.contains('signal') ?? false;
  [part('wire').hidden, part('wire-signal').hidden, part('wire-messages').hidden] = [!wire, !isSignal, isSignal];
  part('wire-messages').replaceChildren();
  ask({ follow: wire?.dataset.source?.split('.').map(Number) ?? [] });
}

/**
 * A wire is too thin to hit, so a wide one lies over it.
 * @param {SVGElement} wire
 */
function addGrip(wire) {
  const grip = /** @type {SVGElement} */ (wire.cloneNode());
  grip.removeAttribute('id');
  grip.setAttribute('class', 'grip');
  Object.assign(grip, { tabIndex: 0, role: 'button', ariaLabel: wire.id });
  grip.onclick = () => follow(wire);
  grip.onkeydown = ({ key }) => key === 'Enter' ? follow(wire) : undefined;
  wire.after(grip);
}

function markBoxes() {
  for (const box of part('drawing').querySelectorAll('g')) {
    // A line may hold many boxes, and the subject of a diagnostic may be cut short.
    const isMeant = (/** @type {Diagnostic} */ { isError, line, subject }) =>
      isError && String(line) === box.dataset.line && box.dataset.label?.startsWith(subject?.replace(/\.{3}$/, '') ?? '');
    box.classList.toggle('failed', diagnostics.some(isMeant));
  }
}

/** @param {string} source SVG, in which santoor has escaped all text. */
export function showDrawing(source) {
  part('drawing').replaceChildren(new DOMParser().parseFromString(source, 'image/svg+xml').documentElement);
  const wires = [...part('drawing').querySelectorAll('line')].filter((line) => line.dataset.source);
  wires.forEach(addGrip);
  if (followed) follow(wires.find((wire) => wire.id === followed?.id));
  markBoxes();
}

/** @param {Diagnostic[]} all */
export function showDiagnostics(all) {
  diagnostics = all;
  part('diagnostics').replaceChildren(...all.map(({ text, isError }) => make('li', isError ? 'error' : '', text)));
  markBoxes();
}

/** @param {Frame} frame */
export function showWire({ route, messages, signal }) {
  if (route.join('.') !== followed?.dataset.source) return;
  if (signal) showTrace('wire-signal', signal);
  const list = part('wire-messages');
  list.append(...messages.slice(-MESSAGES_SHOWN).map((message) => make('li', '', message)));
  while (list.children.length > MESSAGES_SHOWN) list.firstElementChild?.remove();
}

part('unfollow').onclick = () => follow();
