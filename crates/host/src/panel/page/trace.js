// Lays a signal's trace on a scale of value and time.

import { bytesOf } from './plot.js';

/** @import { Picture, Tick } from './plot.js' */
/**
 * @typedef {object} Trace
 * @property {string} low In all its digits.
 * @property {string} high
 * @property {string} columns The least and the greatest value of each, from 0 for `low` to 255 for `high`.
 * @property {number} width The columns of the whole span.
 * @property {number} ms
 * @property {boolean} isRolling Whether it ends at the present. If not, it starts where the signal rises.
 */

const TIME_DIVISIONS = 4;
/** An oscillator may pass 1 by a rounding error, which should not halve its trace. */
const OVERSHOOT = 1.02;

/** @param {number} ms */
export const duration = (ms) => (Math.abs(ms) < 1000 ? `${ms} ms` : `${ms / 1000} s`);

/** @param {number} value */
function label(value) {
  const short = Number(value.toPrecision(8));
  return short !== 0 && (Math.abs(short) >= 1e6 || Math.abs(short) < 1e-4) ? short.toExponential() : String(short);
}

/**
 * The next of 1, 2, 5, 10 and so on.
 * @param {number} size
 */
function roundUp(size) {
  const decade = 10 ** Math.floor(Math.log10(size));
  return decade * ([1, 2, 5].find((step) => step * decade >= size) ?? 10);
}

/**
 * It has 0 on it and reaches at least 1, so that a small signal looks small.
 * @param {number} low
 * @param {number} high
 * @returns {[number, number]}
 */
export function trueScale(low, high) {
  const top = roundUp(Math.max(1, -low / OVERSHOOT, high / OVERSHOOT));
  return [top > 1 && low >= 0 ? 0 : -top, top];
}

/**
 * The nearest round numbers around a range.
 * @param {number} low
 * @param {number} high
 * @returns {[number, number]}
 */
export function fittedScale(low, high) {
  if (low === high) return trueScale(low, high);
  const step = roundUp((high - low) / 4);
  return [Math.floor(low / step) * step, Math.ceil(high / step) * step];
}

/**
 * @param {Trace} trace
 * @param {[number, number]} scale
 * @returns {Picture}
 */
export function pictureOf({ low, high, columns, width, ms, isRolling }, [foot, top]) {
  const [least, size] = [Number(low), Number(high) - Number(low)];
  const heights = bytesOf(columns).map((byte) => (least + (size * byte) / 255 - foot) / (top - foot));
  /** @type {(share: number) => Tick} */
  const time = (share) => [share, isRolling && share === 1 ? 'now' : duration(ms * (isRolling ? share - 1 : share))];
  /** @type {(share: number) => Tick} */
  const value = (share) => [share, label(foot + share * (top - foot))];
  return {
    axes: {
      across: Array.from({ length: TIME_DIVISIONS + 1 }, (_, division) => time(division / TIME_DIVISIONS)),
      up: [0, 0.5, 1].map(value),
    },
    ink: '--signal',
    width,
    lows: heights.filter((_, at) => at % 2 === 0),
    highs: heights.filter((_, at) => at % 2 === 1),
  };
}
