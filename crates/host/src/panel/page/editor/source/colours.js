// Colours one line of a patch. A statement that goes on from the line before is only guessed at.

import { make } from '../../dom.js';

/** Such a line is an array's values. */
const MAX_LETTERS = 2000;
const NUMBER = String.raw`(?<number>(?<![^\s[{(,;])-?(?:\d+\.?\d*|\.\d+)(?:e[-+]?\d+)?(?![^\s\]}),;]))`;

const WIRE = new RegExp(String.raw`(?<comment>#.*)|(?<object>\[(?:\\.|\[[^\]]*\]|[^\]\\])*\]?)|(?<message>\{(?:\\.|[^}\\])*\}?)|(?<arrow>->>|->|=>)|(?<keyword>@[\w-]+|^\s*(?:wire|sub|end|array)\b(?!\s*[-=.]))|${NUMBER}`, 'g');
const PD = new RegExp(String.raw`(?<comment>^#X text .*)|(?<arrow>^#X connect)|(?<keyword>^#[XNA](?: [a-z]+)?)|(?<object>(?<=^#X obj \S+ \S+ )[^\s;,]+)|${NUMBER}`, 'g');
const IN_BOX = new RegExp(NUMBER, 'g');

/**
 * @param {string} text
 * @param {RegExp} tokens
 * @returns {(Node | string)[]}
 */
function split(text, tokens) {
  const parts = [];
  let end = 0;
  for (const { 0: token, index, groups = {} } of text.matchAll(tokens)) {
    const kind = Object.keys(groups).find((name) => groups[name]);
    const inside = kind === 'object' || kind === 'message' ? split(token, IN_BOX) : [token];
    parts.push(text.slice(end, index), make('span', kind, ...inside));
    end = index + token.length;
  }
  return [...parts, text.slice(end)];
}

/**
 * @param {string} line
 * @param {string} file
 */
export const coloured = (line, file) => (line.length > MAX_LETTERS ? [line] : split(line, /\.pd$/i.test(file) ? PD : WIRE));
