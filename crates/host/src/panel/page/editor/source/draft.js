// One file's text in this page. It follows the file, except while it has changes that santoor has yet to write.

import { write } from './channel.js';
import { store } from './storage.js';

/** @import { Source } from './channel.js' */

export class Draft {
  text = '';
  /** What `text` was when it was last sent, or taken from the file. */
  #base = '';
  /** The writes that have no answer yet, oldest first. @type {{base: string, text: string}[]} */
  #writes = [];
  /** Those whose answers were lost with the connection. @type {string[]} */
  #doubtful = [];
  /** @type {Source | undefined} */
  source;
  /** Why the last write failed. */
  problem = '';
  isStored = true;
  #onChange;

  /**
   * @param {string} file
   * @param {() => void} onChange
   */
  constructor(file, onChange) {
    this.file = file;
    this.#onChange = onChange;
  }

  get isUnsent() {
    return this.text !== this.#base;
  }

  get isSaved() {
    return !this.isUnsent && this.#writes.length === 0;
  }

  /** @param {string} text */
  type(text) {
    this.text = text;
    this.#settle();
  }

  /** Drops what has not been sent. */
  revert() {
    this.type(this.#base);
  }

  /** @param {Source} source */
  take(source) {
    this.source = source;
    if (this.#doubtful.splice(0).includes(source.text) && this.#writes.length === 0) this.#base = source.text;
    this.#settle();
  }

  async save() {
    if (!this.isUnsent) return;
    const sent = { base: this.#base, text: this.text };
    this.#writes.push(sent);
    this.#base = this.text;
    const { error, isLost } = await write(this.file, sent.base, sent.text);
    if (isLost) this.#doubtful.push(sent.text);
    if (!this.#writes.includes(sent)) return;
    this.problem = error ?? '';
    if (error) [this.#base, this.#writes] = [sent.base, []];
    else this.#writes.shift();
    this.#settle();
  }

  #settle() {
    if (!this.source) return;
    if (this.isSaved) [this.text, this.#base, this.problem] = [this.source.text, this.source.text, ''];
    this.isStored = store(this.source.realPath, this.#writes[0]?.base ?? this.#base, this.text);
    this.#onChange();
  }
}
