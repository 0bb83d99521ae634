// The log, and the field that sends messages.

import { make, onSubmit, part, typed } from './dom.js';
import { ask, on } from './socket.js';

const MAX_LINES = 500;

const list = part('log');
const [filter, kinds] = [typed('filter', HTMLInputElement), typed('kind', HTMLSelectElement)];

/** @param {HTMLElement} line */
function applyFilter(line) {
  const hasText = line.querySelector('span')?.textContent?.toLowerCase().includes(filter.value.toLowerCase());
  line.hidden = !hasText || (kinds.value !== '' && !kinds.value.split(' ').includes(line.className));
}

/** @param {[string, string]} entry */
function row([kind, text]) {
  const time = make('time', '', new Date().toTimeString().slice(0, 8));
  const line = make('li', kind, time, make('b', '', kind), make('span', '', text));
  if (kind === 'in' || kind === 'midi-in') {
    const again = make('button', '', 'repeat');
    again.onclick = () => ask({ typed: text });
    line.append(again);
  }
  applyFilter(line);
  return line;
}

/** @param {[string, string][]} entries */
export function showLog(entries) {
  if (entries.length === 0 || part('pause').ariaPressed === 'true') return;
  const isAtEnd = list.scrollTop + list.clientHeight > list.scrollHeight - 20;
  list.append(...entries.map(row));
  // What the filter hides goes first, so that a flood does not push out the lines that are looked for.
  while (list.children.length > MAX_LINES) (list.querySelector('[hidden]') ?? list.firstElementChild)?.remove();
  if (isAtEnd) list.scrollTop = list.scrollHeight;
}

filter.oninput = kinds.onchange = () => list.querySelectorAll('li').forEach(applyFilter);
part('clear').onclick = () => list.replaceChildren();
part('pause').onclick = () => (part('pause').ariaPressed = String(part('pause').ariaPressed !== 'true'));
onSubmit('send', 'typed', (line) => ask({ typed: line }));
on('log', showLog);
