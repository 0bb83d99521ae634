// The patch's share of a core, and its costliest parts.

import { make, part } from './dom.js';
import { on } from './socket.js';

/** @typedef {[name: string, percent: number]} Cost */
/** @typedef {{cpu: number, late: number, subpatches: Cost[], classes: Cost[]}} Costs */

const [subpatches, classes] = ['by-subpatch', 'by-class'].map((id) => Object.assign(make('ol'), { id }));

/** @param {Cost} cost */
function row([name, percent]) {
  const item = make('li', '', make('span', '', name), make('b', '', percent < 1 ? '<1%' : `${percent}%`));
  item.style.setProperty('--share', `${percent}%`);
  item.title = name;
  return item;
}

part('costs').replaceChildren(
  make('h2', '', 'Costliest parts'),
  ...[make('h3', '', 'By subpatch, with all inside it'), subpatches],
  ...[make('h3', '', 'By class'), classes],
);

on('costs', (/** @type {Costs} */ costs) => {
  part('cpu').textContent = `${costs.cpu.toFixed(1)}%`;
  part('late').textContent = String(costs.late);
  subpatches.replaceChildren(...costs.subpatches.map(row));
  classes.replaceChildren(...costs.classes.map(row));
});
