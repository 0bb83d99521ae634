// The list of parameters.

import { make, part } from './dom.js';
import { forgetPlace, showNoticesIn } from './notices.js';
import { Parameter } from './parameter.js';
import { on } from './socket.js';

/** @import { Settings } from './parameter.js' */

/** The browser skips the groups that are out of sight. To watch each row would cost more than it saves. */
const GROUP_SIZE = 20;

/** @type {Parameter[]} */
let parameters = [];
let shownList = '';

/** @param {[name: string, label: string | null][]} list */
function showList(list) {
  // A new connection brings the same again, and what is being typed must stay.
  if (JSON.stringify(list) === shownList) return;
  shownList = JSON.stringify(list);
  for (const { name } of parameters) forgetPlace(`parameter ${name}`);
  parameters = list.map(([name, label], index) => new Parameter(name, label, index));
  for (const { name, element } of parameters) showNoticesIn(`parameter ${name}`, element);
  const groups = Array.from({ length: Math.ceil(list.length / GROUP_SIZE) }, (_, group) => {
    const members = parameters.slice(group * GROUP_SIZE, (group + 1) * GROUP_SIZE);
    return make('div', '', ...members.map(({ element }) => element));
  });
  part('parameters').replaceChildren(...groups);
}

on('parameters', showList);
on('readings', (/** @type {[index: number, digits: string, settings?: Settings][]} */ changes) => {
  for (const [index, digits, settings] of changes) parameters[index].read(digits, settings);
});
