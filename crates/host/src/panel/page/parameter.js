// One parameter: its label, its control, its value and its MIDI controller.

import { CONTROLS } from './controls.js';
import { make } from './dom.js';
import { addNotice, clearNotices } from './notices.js';
import { ask } from './socket.js';
import { valueField } from './value-field.js';

/** @import { Control, Kind, NewControl, Range } from './controls.js' */
/**
 * Its kind, or null if its box is gone; its ends; the number and channel of its controller; whether it waits for one.
 * @typedef {[Kind | null, string, string, [number, number] | null, boolean]} Settings
 */

/** For so long after a move, the values that arrive may be older than it. */
const HOLD_MS = 400;

/**
 * The nearest value that a hand could give it.
 * @param {Range} range
 * @param {number} value
 */
function nearest({ kind, low, high }, value) {
  if (kind === 'number' || kind === 'toggle') return value;
  return Math.min(Math.max(kind === 'choice' ? Math.round(value) : value, Math.min(low, high)), Math.max(low, high));
}

export class Parameter {
  /** @type {Range} */
  #range = { kind: 'number', low: 0, high: 0 };
  /** @type {Control | undefined} */
  #control;
  /** @type {NewControl | undefined} */
  #newControl;
  /** The value as santoor last gave it. */
  #digits = '';
  /** @type {{value: number, timer: number} | undefined} The last move, while it is shown in place of that. */
  #held;
  #label = make('label');
  #learn = make('button', 'learn');
  #field = valueField(
    (value) => this.#take(value),
    () => addNotice(this.element, 'nothing was sent: that is no number; write it as in 0.5 or -3', true),
  );

  /**
   * @param {string} name
   * @param {string | null} label
   * @param {number} index
   */
  constructor(name, label, index) {
    this.name = name;
    this.id = `parameter-${index}`;
    this.caption = label ?? name;
    this.#label.append(this.caption, ...(this.caption === name ? [] : [' ', make('small', '', name)]));
    this.#label.htmlFor = this.#field.element.id = `value-${index}`;
    this.#learn.ariaLabel = `MIDI learn for ${this.caption}`;
    this.element = make('div', 'parameter', this.#label, this.#field.element, this.#learn);
  }

  /**
   * @param {string} digits
   * @param {Settings} [settings] If they have changed.
   */
  read(digits, settings) {
    this.#digits = digits;
    if (settings) this.#configure(settings);
    if (settings || !this.#held) this.#draw();
  }

  /** @param {Settings} settings */
  #configure([kind, low, high, controller, isLearning]) {
    this.element.hidden = kind === null;
    if (kind === null) return;
    this.#range = { kind, low: Number(low), high: Number(high) };
    this.element.dataset.kind = kind;
    // A slider stays the same element, so that a drag goes on when its range changes.
    if (CONTROLS[kind] !== this.#newControl) this.#replaceControl(CONTROLS[kind]);
    this.#learn.textContent = controller ? `CC ${controller[0]}` : 'MIDI';
    this.#learn.ariaPressed = String(isLearning);
    this.#learn.title = controller ? `Free it from channel ${controller[1]}` : 'Take the next controller that moves';
    this.#learn.onclick = () => {
      clearNotices(this.element);
      const command = controller && !isLearning ? '/santoor/unlearn' : '/santoor/learn';
      ask({ command, name: isLearning ? null : this.name });
    };
  }

  /** @param {NewControl | undefined} newControl */
  #replaceControl(newControl) {
    this.#control?.element.remove();
    [this.#newControl, this.#control] = [newControl, newControl?.((value) => this.#move(value))];
    if (!this.#control) return;
    Object.assign(this.#control.input, { id: this.id, ariaLabel: this.caption });
    this.#control.element.classList.add('control');
    this.#label.after(this.#control.element);
  }

  #draw() {
    const digits = this.#held ? String(this.#held.value) : this.#digits;
    this.#field.show(digits);
    this.#control?.show(this.#range, Number(digits.replace('inf', 'Infinity')));
  }

  /** @param {number} typed */
  #take(typed) {
    const value = nearest(this.#range, typed);
    clearNotices(this.element);
    if (value !== typed) addNotice(this.element, `${value} was sent, which is its nearest value to ${typed}`, false);
    this.#move(value);
  }

  /** @param {number} value */
  #move(value) {
    ask({ parameter: this.name, value });
    clearTimeout(this.#held?.timer);
    const timer = setTimeout(() => {
      this.#held = undefined;
      this.#draw();
    }, HOLD_MS);
    this.#held = { value, timer };
    this.#draw();
  }
}
