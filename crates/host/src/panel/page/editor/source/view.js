// The text as it is seen. The field's own letters are invisible, and the lines in view are drawn behind it in colour.

import { make } from '../../dom.js';
import { coloured } from './colours.js';
import { field, gutter, rows } from './elements.js';
import { commonEnds, followOffset } from './splice.js';

/** @typedef {{line: number, text: string, isError: boolean}} Mark */

/** As in the style sheet. */
const LINE_PIXELS = 19;

let [file, lines, markedLine] = ['', [''], 0];
/** @type {Mark[]} */
let marks = [];

/** Counted from 1. @param {number} offset */
const lineAt = (offset) => field.value.slice(0, offset).split('\n').length;

export const caretLine = () => lineAt(field.selectionDirection === 'backward' ? field.selectionStart : field.selectionEnd);

function draw() {
  const first = Math.max(0, Math.floor(field.scrollTop / LINE_PIXELS));
  const shown = lines.slice(first, first + Math.ceil(field.clientHeight / LINE_PIXELS) + 1).map((text, nth) => {
    const line = first + nth + 1;
    const own = marks.filter((mark) => mark.line === line);
    const severity = own.length > 0 && (own.some(({ isError }) => isError) ? 'error' : 'warning');
    const classes = [severity, line === markedLine && 'current'].filter(Boolean).join(' ');
    const number = Object.assign(make('div', classes, String(line)), { title: own.map((mark) => mark.text).join('\n') });
    return [number, make('div', classes, ...coloured(text, file))];
  });
  gutter.replaceChildren(...shown.map(([number]) => number));
  rows.replaceChildren(...shown.map(([, row]) => row));
  const top = first * LINE_PIXELS - field.scrollTop;
  gutter.style.cssText = `translate: 0 ${top}px; width: ${Math.max(2, String(lines.length).length) + 2}ch`;
  rows.style.cssText = `translate: ${-field.scrollLeft}px ${top}px; width: ${field.scrollWidth}px`;
}

/** Brings a line into view. @param {number} line */
export function reveal(line) {
  const top = (line - 1) * LINE_PIXELS;
  if (top < field.scrollTop || top + 2 * LINE_PIXELS > field.scrollTop + field.clientHeight) field.scrollTop = top - field.clientHeight / 3;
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
  const { value: old, selectionStart, selectionEnd, selectionDirection, scrollTop, scrollLeft } = field;
  if (nextFile === file && text === old) return;
  const [isSameFile, oldLines] = [nextFile === file && old !== '', lines];
  [file, lines, field.value] = [nextFile, text.split('\n'), text];
  const follow = (/** @type {number} */ offset) => {
    if (!isSameFile) return 0;
    return goesToChange ? text.length - commonEnds(old, text)[1] : followOffset(old, text, offset);
  };
  field.setSelectionRange(follow(selectionStart), follow(selectionEnd), selectionDirection);
  const isAbove = scrollTop > 0 && oldLines.length - commonEnds(oldLines, lines)[1] <= scrollTop / LINE_PIXELS;
  const shift = isAbove ? (lines.length - oldLines.length) * LINE_PIXELS : 0;
  field.scrollTo(isSameFile ? scrollLeft : 0, isSameFile ? scrollTop + shift : 0);
  if (goesToChange) reveal(caretLine());
  draw();
}

field.addEventListener('input', () => {
  lines = field.value.split('\n');
  draw();
});
field.addEventListener('scroll', draw);
gutter.addEventListener('wheel', ({ deltaY }) => field.scrollBy(0, deltaY), { passive: true });
new ResizeObserver(draw).observe(field);
