// One meter: a bar for each of its channels, its present level, and its highest since that was reset.

import { make } from './dom.js';

/** What santoor sends for silence. All levels are in dB. */
const SILENCE = -100;
const [FOOT, LOUD, TOP] = [-60, -6, 6];
const FALL_PER_MS = 0.04;

/** @param {number} level */
export const percentOf = (level) => (100 * (Math.min(Math.max(level, FOOT), TOP) - FOOT)) / (TOP - FOOT);

/** @param {number} level */
const spelled = (level) => (level <= SILENCE ? '-inf' : `${level > 0 ? '+' : ''}${level.toFixed(1)}`);

/**
 * @param {HTMLElement} element
 * @param {string} text
 */
function write(element, text) {
  if (element.textContent !== text) element.textContent = text;
}

class Bar {
  #cover = make('span', 'cover');
  #mark = make('span', 'mark');
  element = make('span', 'track', this.#cover, this.#mark);
  level = SILENCE;
  held = SILENCE;
  /** It falls slowly, so that the eye can follow. */
  #shown = SILENCE;
  #drawn = [NaN, NaN];

  /** @param {number} level */
  take(level) {
    [this.level, this.held, this.#shown] = [level, Math.max(this.held, level), Math.max(this.#shown, level)];
  }

  /**
   * Returns whether it has further to fall.
   * @param {number} ms Since it was last drawn.
   */
  draw(ms) {
    const percents = [this.#shown, this.held].map(percentOf);
    [this.#cover, this.#mark].forEach(({ style }, at) => {
      if (percents[at] !== this.#drawn[at]) style.transform = `translateX(${percents[at]}%)`;
    });
    [this.#drawn, this.#shown] = [percents, Math.max(this.level, this.#shown - ms * FALL_PER_MS)];
    return percents[0] !== percentOf(this.level);
  }
}

export class Meter {
  #output = make('output');
  #peak = make('button', 'peak');
  /** The highest since the number was last written. */
  #recent = SILENCE;

  /**
   * @param {string} name
   * @param {string} description
   * @param {number} channels
   */
  constructor(name, description, channels) {
    this.bars = Array.from({ length: channels }, () => new Bar());
    const bars = make('span', 'bars', ...this.bars.map((bar) => bar.element));
    bars.style.cssText = `--loud: ${percentOf(LOUD)}%; --full: ${percentOf(0)}%`;
    this.element = make('div', 'meter', make('span', 'name', name), bars, this.#output, this.#peak);
    Object.assign(this.element, { role: 'group', title: description });
    this.#output.ariaLive = 'off';
    this.#peak.title = 'The highest level. Press to reset it';
    this.#peak.onclick = () => {
      for (const bar of this.bars) {
        bar.held = bar.level;
        bar.draw(0);
      }
      this.writeNumbers();
    };
  }

  /** @param {number[]} levels One for each bar. */
  take(levels) {
    this.bars.forEach((bar, channel) => bar.take(levels[channel]));
    this.#recent = Math.max(this.#recent, ...levels);
  }

  /** Returns whether the number is above the present level, and so must be written again. */
  writeNumbers() {
    const [level, held] = [Math.max(...this.bars.map((bar) => bar.level)), Math.max(...this.bars.map((bar) => bar.held))];
    write(this.#output, spelled(this.#recent));
    write(this.#peak, spelled(held));
    this.element.classList.toggle('clipped', held > 0);
    const isBehind = this.#recent !== level;
    this.#recent = level;
    return isBehind;
  }
}
