// The difference between two texts, as the lines that it replaces.

/** @typedef {[first: number, count: number, lines: string[]]} Splice */

/**
 * How many items two lists share at their start, and how many of the others at their end.
 * @param {ArrayLike<string>} old
 * @param {ArrayLike<string>} next
 */
export function commonEnds(old, next) {
  const shorter = Math.min(old.length, next.length);
  let [head, tail] = [0, 0];
  while (head < shorter && old[head] === next[head]) head++;
  while (head + tail < shorter && old[old.length - 1 - tail] === next[next.length - 1 - tail]) tail++;
  return [head, tail];
}

/**
 * @param {string} oldText
 * @param {string} nextText
 * @returns {Splice}
 */
export function spliceBetween(oldText, nextText) {
  const [old, next] = [oldText.split('\n'), nextText.split('\n')];
  const [head, tail] = commonEnds(old, next);
  return [head, old.length - head - tail, next.slice(head, next.length - tail)];
}

/**
 * @param {string} text
 * @param {Splice} splice
 */
export function applySplice(text, [first, count, lines]) {
  const old = text.split('\n');
  return old.slice(0, first).concat(lines, old.slice(first + count)).join('\n');
}

/**
 * Where a place in one text is in the other. Within what differs, it stays with its line if that is still there.
 * @param {string} old
 * @param {string} next
 * @param {number} offset
 */
export function followOffset(old, next, offset) {
  const [head, tail] = commonEnds(old, next);
  if (offset <= head) return offset;
  if (offset >= old.length - tail) return offset + next.length - old.length;
  const start = old.lastIndexOf('\n', offset - 1) + 1;
  const line = `\n${old.slice(start).split('\n', 1)[0]}\n`;
  const places = [`\n${next}\n`.lastIndexOf(line, start), `\n${next}\n`.indexOf(line, start)].filter((at) => at >= 0);
  const nearest = places.sort((a, b) => Math.abs(a - start) - Math.abs(b - start)).at(0);
  return nearest === undefined ? Math.min(offset, next.length - tail) : nearest + offset - start;
}
