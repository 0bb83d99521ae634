// The text as it is seen. The field's own letters are invisible, and behind it is a row for each line, which wraps alike.
// Only the rows in view are coloured and numbered.

import { make } from '../../dom.js';
import { coloured } from './colours.js';
import { field, rows, sheet } from './elements.js';
import { commonEnds, followOffset } from './splice.js';

/** @typedef {{line: number, text: string, isError: boolean}} Mark */

/** With more, the field shows its own letters, since laying out the rows would hold up typing. */
const MAX_ROWS = 20_000;

let [file, markedLine] = ['', 0];
/** Those that have rows. @type {string[]} */
let lines = [];
/** @type {Mark[]} */
let marks = [];
/** @type {WeakSet<Element>} */
const colouredRows = new WeakSet();

/** @param {number} index */
const rowAt = (index) => /** @type {HTMLElement | undefined} */ (rows.children[index]);

const caret = () => (field.selectionDirection === 'backward' ? field.selectionStart : field.selectionEnd);

/** Counted from 1. */
export const caretLine = () => field.value.slice(0, caret()).split('\n').length;

/** The index of the row at this height. @param {number} top */
function indexAt(top) {
  let [low, high] = [0, lines.length - 1];
  while (low < high) {
    const middle = Math.ceil((low + high) / 2);
    if ((rowAt(middle)?.offsetTop ?? 0) <= top) low = middle;
    else high = middle - 1;
  }
  return low;
}

/**
 * @param {HTMLElement} row
 * @param {number} line
 */
function decorate(row, line) {
  const own = marks.filter((mark) => mark.line === line);
  const severity = own.length > 0 && (own.some(({ isError }) => isError) ? 'error' : 'warning');
  const className = [severity, line === markedLine && 'current'].filter(Boolean).join(' ');
  const title = own.map(({ text }) => text).join('\n');
  if (row.className !== className || row.title !== title) Object.assign(row, { className, title });
  if (row.dataset.number !== String(line)) row.dataset.number = String(line);
  if (!colouredRows.has(row)) row.replaceChildren(...coloured(lines[line - 1], file));
  colouredRows.add(row);
}

function draw() {
  const { scrollTop, clientWidth, clientHeight } = field;
  if (clientWidth === 0) return;
  rows.style.cssText = `translate: 0 ${-scrollTop}px; width: ${clientWidth}px`;
  const [first, last] = [indexAt(scrollTop), indexAt(scrollTop + clientHeight)];
  for (let index = first; index <= last; index++) {
    const row = rowAt(index);
    if (row) decorate(row, index + 1);
  }
}

/** Replaces the rows whose lines have changed. */
function renewRows() {
  const all = field.value.split('\n');
  const [old, next] = [lines, all.length > MAX_ROWS ? [] : all];
  const [head, tail] = commonEnds(old, next);
  const changed = new Range();
  changed.setStart(rows, head);
  changed.setEnd(rows, old.length - tail);
  changed.deleteContents();
  const added = new DocumentFragment();
  for (const line of next.slice(head, next.length - tail)) added.append(make('div', '', line));
  changed.insertNode(added);
  lines = next;
  sheet.classList.toggle('plain', next.length === 0);
  sheet.style.setProperty('--digits', String(Math.max(2, String(next.length).length)));
}

/** Brings a line into view. @param {number} line */
export function reveal(line) {
  const row = rowAt(line - 1);
  if (row && (row.offsetTop < field.scrollTop || row.offsetTop + row.offsetHeight > field.scrollTop + field.clientHeight)) {
    field.scrollTop = row.offsetTop - field.clientHeight / 3;
  }
}

/** Where the letter before the caret is in the window. */
export function caretRectangle() {
  const row = rowAt(caretLine() - 1);
  if (!row) return undefined;
  const [walker, range] = [document.createTreeWalker(row, NodeFilter.SHOW_TEXT), new Range()];
  let column = caret() - field.value.lastIndexOf('\n', caret() - 1) - 1;
  while (column > 0 && walker.nextNode()) {
    const { length } = /** @type {Text} */ (walker.currentNode);
    if (column <= length) {
      range.setStart(walker.currentNode, column - 1);
      range.setEnd(walker.currentNode, column);
      return range.getBoundingClientRect();
    }
    column -= length;
  }
  return row.getBoundingClientRect();
}

/** @param {number} line 0 for none. */
export function markLine(line) {
  markedLine = line;
  draw();
}

/** @param {Mark[]} next */
export function setMarks(next) {
  marks = next;
  draw();
}

/**
 * In the same file, the selection and the view stay with their text.
 * @param {string} nextFile
 * @param {string} text
 * @param {boolean} goesToChange Puts the caret after what has changed.
 */
export function setText(nextFile, text, goesToChange) {
  const { value: old, selectionStart, selectionEnd, selectionDirection, scrollTop } = field;
  if (nextFile === file && text === old) return;
  const isSameFile = nextFile === file && old !== '';
  const topRow = rowAt(indexAt(scrollTop));
  const oldTop = topRow?.offsetTop ?? 0;
  [file, field.value] = [nextFile, text];
  renewRows();
  const follow = (/** @type {number} */ offset) => {
    if (!isSameFile) return 0;
    return goesToChange ? text.length - commonEnds(old, text)[1] : followOffset(old, text, offset);
  };
  field.setSelectionRange(follow(selectionStart), follow(selectionEnd), selectionDirection);
  const shift = scrollTop > 0 && topRow?.isConnected ? topRow.offsetTop - oldTop : 0;
  field.scrollTop = isSameFile ? scrollTop + shift : 0;
  if (goesToChange) reveal(caretLine());
  draw();
}

field.addEventListener('input', () => {
  renewRows();
  draw();
});
field.addEventListener('scroll', draw);
rows.addEventListener('wheel', ({ deltaY }) => field.scrollBy(0, deltaY), { passive: true });
new ResizeObserver(() => {
  // The field's `clientWidth` is rounded, so it is exact only if the field is a whole number of pixels wide.
  sheet.style.setProperty('--width', `${Math.floor(sheet.getBoundingClientRect().width)}px`);
  draw();
}).observe(sheet);
