// Choosing a plug-in's patch among the files of its machine.

import { make, notice, onSubmit, part, typed } from './dom.js';
import { ask, on } from './socket.js';

/** @import { Status } from './status.js' */

/**
 * @typedef {object} Folder
 * @property {string} path
 * @property {{name: string, path: string, isFolder: boolean}[]} entries
 * @property {string | null} problem
 * @property {boolean} hasPatch Whether one has been chosen.
 */

/** @param {Status} status */
function showPicker({ canPick }) {
  if (!canPick || !part('picker').hidden) return;
  part('picker').hidden = false;
  ask({ pick: '' });
}

/** @param {Folder} folder */
function showFolder({ path, entries, problem, hasPatch }) {
  const rows = entries.map((entry) => {
    const button = make('button', entry.isFolder ? '' : 'patch', entry.name + (entry.isFolder ? '/' : ''));
    button.onclick = () => ask({ pick: entry.path });
    return make('li', '', button);
  });
  part('entries').replaceChildren(...rows);
  part('picker-problem').replaceChildren(...(problem ? [notice(problem, true)] : []));
  typed('path', HTMLInputElement).value = path;
  typed('picker-details', HTMLDetailsElement).open ||= !hasPatch;
}

onSubmit('pick', 'path', (path) => ask({ pick: path }));
on('status', showPicker);
on('folder', showFolder);
