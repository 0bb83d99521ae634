// The lines that the log keeps, and which of them its filter lets through. None of them is an element.

/** In the order of santoor's numbers for them. */
export const KINDS = ['in', 'out', 'midi-in', 'midi-out', 'request', 'print', 'info', 'warning', 'error', 'gap'];

/** Five minutes of 1,000 events a second, each of which is printed too. */
const MAX_LINES = 600_000;
const MAX_LETTERS = 40_000_000;
/** A frame has time to filter so many. */
const FILTER_STEP = 20_000;

/** @typedef {{kind: string, time: number, text: string, id: string | undefined}} Line */

/** Lines are numbered from the page's first. The oldest go when it is full. */
export class Lines {
  start = 0;
  end = 0;
  #letters = 0;
  #kinds = new Uint8Array(MAX_LINES);
  #times = new Float64Array(MAX_LINES);
  /** @type {string[]} */
  #texts = [];
  /** @type {Map<number, string>} Of the messages that santoor keeps, since their text is not enough to repeat them. */
  #ids = new Map();

  /**
   * @param {number} kind
   * @param {number} time
   * @param {string} text
   * @param {string | undefined} id
   */
  add(kind, time, text, id) {
    while (this.end - this.start >= MAX_LINES || this.#letters > MAX_LETTERS) this.#dropOldest();
    const slot = this.end % MAX_LINES;
    this.#kinds[slot] = kind;
    this.#times[slot] = time;
    this.#texts[slot] = text;
    this.#letters += text.length;
    if (id) this.#ids.set(this.end, id);
    this.end++;
  }

  #dropOldest() {
    this.#letters -= this.text(this.start).length;
    this.#texts[this.start % MAX_LINES] = '';
    this.#ids.delete(this.start++);
  }

  clear() {
    [this.start, this.end, this.#letters, this.#texts] = [0, 0, 0, []];
    this.#ids.clear();
  }

  /** @param {number} number */
  kind(number) {
    return KINDS[this.#kinds[number % MAX_LINES]];
  }

  /** @param {number} number */
  text(number) {
    return this.#texts[number % MAX_LINES];
  }

  /**
   * @param {number} number
   * @returns {Line}
   */
  get(number) {
    // A scroll may come before the list has heard that this one was dropped.
    if (number < this.start) return this.get(this.start);
    return { kind: this.kind(number), time: this.#times[number % MAX_LINES], text: this.text(number), id: this.#ids.get(number) };
  }
}

/** The lines that pass a filter. They are indexed from the first that did, and each line is looked at once. */
export class Matches {
  start = 0;
  end = 0;
  #numbers = new Float64Array(MAX_LINES);
  /** The number of the next line to look at. */
  #next = 0;
  /** @type {string[]} */
  #kinds = [];
  #pattern = /(?:)/;

  /** @param {Lines} lines */
  constructor(lines) {
    this.lines = lines;
  }

  /**
   * @param {string} text
   * @param {string[]} kinds
   */
  filterBy(text, kinds) {
    this.#pattern = new RegExp(text.replace(/[\\^$.*+?()[\]{}|]/g, '\\$&'), 'iu');
    [this.#kinds, this.start, this.end, this.#next] = [kinds, 0, 0, 0];
  }

  /**
   * Looks at some more of the lines before `end`. False if others are left.
   * @param {number} end
   */
  advance(end) {
    const { lines } = this;
    while (this.start < this.end && this.number(this.start) < lines.start) this.start++;
    this.#next = Math.max(this.#next, lines.start);
    for (const last = Math.min(end, this.#next + FILTER_STEP); this.#next < last; this.#next++) {
      const kind = lines.kind(this.#next);
      // What is looked for may have been in a gap.
      if (kind === 'gap' || (this.#kinds.includes(kind) && this.#pattern.test(lines.text(this.#next)))) {
        this.#numbers[this.end++ % MAX_LINES] = this.#next;
      }
    }
    return this.#next >= end;
  }

  /** @param {number} index */
  number(index) {
    return this.#numbers[index % MAX_LINES];
  }
}
