// A list of completions, of which the keys or the pointer choose one.

import { make } from '../dom.js';

/** @typedef {[word: string, summary: string]} Completion */

export class WordList {
  /** @type {string[]} */
  words = [];
  /** None is chosen until an arrow key says so, or Enter would change a word that is whole. */
  #chosen = -1;
  #complete;

  /**
   * @param {string} id
   * @param {(word: string) => void} complete
   */
  constructor(id, complete) {
    this.element = Object.assign(make('ul', 'word-list'), { id, role: 'listbox', ariaLabel: 'Completions' });
    this.#complete = complete;
  }

  /** @param {Completion[]} completions */
  show(completions) {
    [this.words, this.#chosen] = [completions.map(([word]) => word), -1];
    this.element.replaceChildren(...completions.map(([word, summary]) => (
      Object.assign(make('li', '', make('b', '', word), make('span', '', summary)), { role: 'option', onclick: () => this.#complete(word) })
    )));
  }

  /** True if the key was for the list. @param {string} key */
  takeKey(key) {
    const [step, count] = [{ ArrowDown: 1, ArrowUp: -1 }[key], this.words.length];
    if (count === 0) return false;
    if (step) this.#choose((Math.max(this.#chosen, step > 0 ? -1 : 0) + step + count) % count);
    else if (key === 'Tab' || (key === 'Enter' && this.#chosen >= 0)) this.#complete(this.words[Math.max(this.#chosen, 0)]);
    else return false;
    return true;
  }

  /** @param {number} index */
  #choose(index) {
    this.#chosen = index;
    [...this.element.children].forEach((row, at) => (row.ariaSelected = String(at === index)));
  }
}
