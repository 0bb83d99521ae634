// The log.

import { make, part, typed } from './dom.js';
import { KINDS, Lines, Matches } from './log-lines.js';
import { LongList } from './long-list.js';
import { send } from './sending.js';
import { ask, on, onOpen } from './socket.js';

/**
 * @typedef {object} Batch
 * @property {string} run
 * @property {number} next The number that santoor gives the line after these.
 * @property {[kind: number, msAfterLast: number, text: string, number?: number][]} lines
 */

/** Nobody reads faster. */
const DRAW_MS = 100;
const REPEATABLE = ['in', 'midi-in', 'request'];
const PROBLEMS = ['error', 'warning'];
const TIME = new Intl.DateTimeFormat('en-GB', { hour: '2-digit', minute: '2-digit', second: '2-digit', fractionalSecondDigits: 3 });

const [filter, kinds] = [typed('filter', HTMLInputElement), typed('kind', HTMLSelectElement)];
const [box, pause, detail] = [part('log'), part('pause'), part('log-detail')];
const lines = new Lines();
const matches = new Matches(lines);
const list = new LongList(box, row);

/** How far this page has read, for the next connection. */
let known = {};
/** @type {number | undefined} The number of the first line that has come during the pause. */
let pausedAt;
let problems = 0;
/** @type {number | undefined} */
let timer;

/** @param {number} index */
function row(index) {
  const { kind, time, text, id } = lines.get(matches.number(index));
  const shown = Object.assign(make('button', 'text', text.replace(/\r?\n|\r/g, '⏎')), { title: text });
  shown.onclick = () => {
    part('log-text').textContent = text;
    detail.hidden = false;
  };
  const line = make('li', kind, make('time', '', TIME.format(time)), make('b', '', kind), shown);
  if (REPEATABLE.includes(kind)) {
    const repeat = line.appendChild(make('button', 'repeat', 'repeat'));
    repeat.onclick = () => send(id ? { repeat: id } : { typed: text });
  }
  return line;
}

/**
 * @param {number} count
 * @param {string} noun
 */
const counted = (count, noun) => `${count.toLocaleString('en')} ${noun}${count === 1 ? '' : 's'}`;

/** @param {boolean} isFiltered Whether the filter has seen all the lines. */
function showCounts(isFiltered) {
  const end = Math.max(pausedAt ?? lines.end, lines.start);
  const [shown, kept] = [matches.end - matches.start, end - lines.start];
  part('log-count').textContent = [
    (shown < kept ? `${shown.toLocaleString('en')} of ` : '') + counted(kept, 'line'),
    ...(isFiltered ? [] : ['filtering']),
    ...(pausedAt === undefined ? [] : [`${(lines.end - end).toLocaleString('en')} waiting`]),
    ...(lines.start > 0 ? [`${lines.start.toLocaleString('en')} older dropped`] : []),
  ].join(', ');
  part('log-problems').hidden = problems === 0;
  part('log-problems').textContent = counted(problems, 'diagnostic');
}

function draw() {
  clearTimeout(timer);
  const isFiltered = matches.advance(pausedAt ?? lines.end);
  list.show(matches.start, matches.end);
  showCounts(isFiltered);
  timer = isFiltered ? undefined : setTimeout(draw);
}

function applyFilter() {
  matches.filterBy(filter.value, kinds.value ? kinds.value.split(' ') : KINDS);
  list.reset();
  draw();
}

/** @param {Batch} batch */
function add({ run, next, lines: added }) {
  let time = 0;
  for (const [kind, ms, text, number] of added) {
    lines.add(kind, (time += ms), text, number === undefined ? undefined : `${run} ${number}`);
    if (PROBLEMS.includes(KINDS[kind])) problems++;
  }
  known = { run, next };
  timer ??= setTimeout(draw, DRAW_MS);
}

filter.oninput = kinds.onchange = applyFilter;
pause.onclick = () => {
  pausedAt = pausedAt === undefined ? lines.end : undefined;
  pause.ariaPressed = String(pausedAt !== undefined);
  if (pausedAt === undefined) list.goToEnd();
  draw();
};
part('clear').onclick = () => {
  lines.clear();
  [pausedAt, problems, detail.hidden] = [pausedAt === undefined ? undefined : 0, 0, true];
  applyFilter();
};
part('log-problems').onclick = () => {
  [filter.value, kinds.value] = ['', PROBLEMS.join(' ')];
  applyFilter();
};
part('close-detail').onclick = () => (detail.hidden = true);

applyFilter();
onOpen(() => ask({ logFrom: known }));
on('log', add);
