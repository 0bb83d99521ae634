// A scrolling list of any length, which has elements only for the rows in sight. It follows its end until it is scrolled back.

import { make } from './dom.js';

/** Browsers limit an element's height. In a list that would be higher, the scroll bar stands for more than it moves. */
const MAX_PIXELS = 2_000_000;
/** A longer step is one of the scroll bar. Shorter ones, of a wheel, a key or a finger, keep their true length. */
const JUMP_PIXELS = 2000;

export class LongList {
  /** @type {HTMLElement} */
  #box;
  #list = make('ol');
  #spacer = make('div', '', this.#list);
  /** @type {(index: number) => HTMLElement} */
  #row;
  #rowPixels = 1;
  /** @type {Map<number, HTMLElement>} */
  #rows = new Map();
  #start = 0;
  #end = 0;
  /** The index of the row at the top, with a fraction. */
  #top = 0;
  #scrolled = 0;
  #height = 0;
  #followsEnd = true;
  /** A row must not move away from under a finger. */
  #isPressed = false;

  /**
   * @param {HTMLElement} box Its style gives `--row`, the height of a row in pixels.
   * @param {(index: number) => HTMLElement} row
   */
  constructor(box, row) {
    [this.#box, this.#row] = [box, row];
    box.append(this.#spacer);
    box.addEventListener('scroll', () => this.#followScroll());
    box.addEventListener('scrollend', () => this.#followsEnd || this.#placeScrollBar());
    this.#list.onpointerdown = () => (this.#isPressed = true);
    this.#list.onpointerup = this.#list.onpointerleave = () => {
      if (!this.#isPressed) return;
      this.#isPressed = false;
      // After the click.
      setTimeout(() => this.#draw());
    };
    new ResizeObserver(() => {
      this.#rowPixels = parseFloat(getComputedStyle(box).getPropertyValue('--row'));
      this.#height = box.clientHeight;
      this.#draw();
    }).observe(box);
  }

  /** Forgets the rows, whose indices now mean others. */
  reset() {
    this.#rows.clear();
    this.#list.replaceChildren();
    [this.#start, this.#end, this.#followsEnd] = [0, 0, true];
  }

  goToEnd() {
    this.#followsEnd = true;
  }

  /**
   * @param {number} start The index of the first row.
   * @param {number} end
   */
  show(start, end) {
    // The user may have scrolled since the last event.
    this.#followScroll();
    [this.#start, this.#end] = [start, end];
    this.#draw();
  }

  #pixels() {
    return Math.min((this.#end - this.#start) * this.#rowPixels, MAX_PIXELS);
  }

  #lastTop() {
    return Math.max(this.#end - this.#height / this.#rowPixels, this.#start);
  }

  #followScroll() {
    const [scrolled, most] = [this.#box.scrollTop, this.#pixels() - this.#height];
    const step = scrolled - this.#scrolled;
    if (step === 0 || most <= 0) return;
    this.#scrolled = scrolled;
    this.#followsEnd = scrolled > most - 1;
    const isJump = Math.abs(step) > JUMP_PIXELS || scrolled <= 0;
    this.#top = isJump ? this.#start + (scrolled / most) * (this.#lastTop() - this.#start) : this.#top + step / this.#rowPixels;
    this.#draw();
  }

  #placeScrollBar() {
    const share = (this.#top - this.#start) / (this.#lastTop() - this.#start) || 0;
    this.#box.scrollTop = share * (this.#pixels() - this.#height);
    this.#scrolled = this.#box.scrollTop;
  }

  #draw() {
    const followsEnd = this.#followsEnd && !this.#isPressed;
    this.#top = followsEnd ? this.#lastTop() : Math.min(Math.max(this.#top, this.#start), this.#lastTop());
    const [first, end] = [Math.floor(this.#top), Math.min(Math.ceil(this.#top + this.#height / this.#rowPixels), this.#end)];
    for (const [index, element] of this.#rows) {
      if (index >= first && index < end) continue;
      element.remove();
      this.#rows.delete(index);
    }
    // The rows that stay are not moved, so that they keep the focus and a selection.
    /** @type {HTMLElement | null} */
    let next = null;
    for (let index = end - 1; index >= first; index--) {
      next = this.#rows.get(index) ?? this.#list.insertBefore(this.#row(index), next);
      this.#rows.set(index, next);
    }
    this.#spacer.style.height = `${this.#pixels()}px`;
    this.#list.style.height = `${Math.min(this.#height, this.#pixels())}px`;
    this.#list.style.setProperty('--shift', `${(first - this.#top) * this.#rowPixels}px`);
    if (followsEnd) this.#placeScrollBar();
  }
}
