// A parameter's slider. The browser's own serves the keyboard and screen readers, but would jump to any touch.

import { make } from './dom.js';

/** @import { Control, Range } from './controls.js' */

const STEPS = 1000;
/** As in the style sheet. */
const THUMB_PIXELS = 18;
/** A finger that has gone so far has shown whether it drags or scrolls. */
const SLOP_PIXELS = 8;
const POINTER_EVENTS = /** @type {const} */ (['pointermove', 'pointerup', 'pointercancel']);

/** @param {number} share */
const limited = (share) => Math.min(Math.max(share || 0, 0), 1);

/**
 * @param {Range} range
 * @param {number} value
 */
function shareOf({ kind, low, high }, value) {
  return limited(kind === 'logarithmic' ? Math.log(value / low) / Math.log(high / low) : (value - low) / (high - low));
}

/**
 * With no more digits than tell it from the next step.
 * @param {Range} range
 * @param {number} share
 */
function valueAt({ kind, low, high }, share) {
  if (share === 0 || share === 1) return share ? high : low;
  const at = (/** @type {number} */ share) => (kind === 'logarithmic' ? low * (high / low) ** share : low + share * (high - low));
  const exponent = Math.floor(Math.log10(Math.abs(at(share + 1 / STEPS) - at(share)) * 1.001));
  const value = Number(`${Math.round(at(share) / 10 ** exponent)}e${exponent}`);
  return Math.min(Math.max(Number.isFinite(value) ? value : at(share), Math.min(low, high)), Math.max(low, high));
}

/**
 * A mouse takes the slider to where it points. A finger moves it from where it is, and only by going sideways.
 * @param {HTMLElement} track
 * @param {() => number} getShare
 * @param {(share: number) => void} moveTo
 * @param {() => void} release
 */
function followPointer(track, getShare, moveTo, release) {
  /** @type {AbortController | undefined} */
  let listening;
  track.onpointerdown = ({ pointerId, pointerType, button, clientX, clientY }) => {
    if (button !== 0) return;
    const travel = track.clientWidth - THUMB_PIXELS;
    let startX = clientX;
    /** Where the drag has begun. A finger has yet to show that it drags. */
    let share = pointerType === 'mouse' ? (clientX - track.getBoundingClientRect().left - THUMB_PIXELS / 2) / travel : null;
    const end = () => {
      listening?.abort();
      release();
    };
    const follow = (/** @type {PointerEvent} */ event) => {
      if (event.pointerId !== pointerId) return;
      const [right, down] = [event.clientX - startX, Math.abs(event.clientY - clientY)];
      if (event.type !== 'pointermove') end();
      else if (share !== null) moveTo(limited(share + right / travel));
      else if (Math.abs(right) > Math.max(SLOP_PIXELS, 2 * down)) [startX, share] = [event.clientX, getShare()];
      else if (down > SLOP_PIXELS) end();
    };
    listening?.abort();
    listening = new AbortController();
    // The window hears of the end even if the page has been disabled meanwhile.
    for (const type of POINTER_EVENTS) addEventListener(type, follow, { signal: listening.signal, capture: true });
    if (share !== null) moveTo(limited(share));
  };
}

/**
 * @param {(value: number) => void} move
 * @returns {Control}
 */
export function slider(move) {
  const input = Object.assign(make('input'), { type: 'range', min: '0', max: String(STEPS) });
  const track = make('div', 'slider', input);
  /** @type {Range} */
  let range = { kind: 'linear', low: 0, high: 1 };
  let [value, isDragged] = [0, false];
  const draw = () => (input.valueAsNumber = Math.round(shareOf(range, value) * STEPS));
  const drag = (/** @type {number} */ share) => {
    const [before, wasDragged] = [input.value, isDragged];
    [input.valueAsNumber, isDragged] = [Math.round(share * STEPS), true];
    if (!wasDragged || input.value !== before) move(valueAt(range, input.valueAsNumber / STEPS));
  };
  followPointer(track, () => shareOf(range, value), drag, () => {
    isDragged = false;
    draw();
  });
  track.onmousedown = (event) => {
    event.preventDefault();
    input.focus({ preventScroll: true });
  };
  input.oninput = () => move(valueAt(range, input.valueAsNumber / STEPS));
  return {
    element: track,
    input,
    show(nextRange, nextValue) {
      [range, value] = [nextRange, nextValue];
      input.ariaValueText = String(value);
      if (!isDragged) draw();
    },
  };
}
