// The meters of the output channels and of each [bus~], under one scale.

import { make } from './dom.js';
import { Meter, percentOf } from './meter.js';
import { on } from './socket.js';

/** @typedef {{channels: number, buses: {name: string, place: string}[], omitted: number}} Layout */

const MARKS_DB = [-60, -40, -20, 0];
/** Nobody can read a number that changes faster. */
const NUMBERS_MS = 200;
const BARS_MS = 33;

/** @param {number} level */
function mark(level) {
  const label = make('span', '', String(level));
  label.style.left = `${percentOf(level)}%`;
  return label;
}

const [channels, buses] = ['meters', 'buses'].map((id) => Object.assign(make('div'), { id }));
const omitted = make('p');
const heads = [make('span', '', 'dB'), make('span', 'marks', ...MARKS_DB.map(mark)), make('span', '', 'Level'), make('span', '', 'Peak')];
export const meters = make('div', 'levels', make('div', 'scale', ...heads), channels, buses, omitted);

/** @type {Map<string, Meter>} In the order of santoor's levels. An edit keeps the held peaks of those that stay. */
let all = new Map();
/** @type {Set<Element>} */
const inView = new Set();

/**
 * Gives a function that has `work` run now or within `ms`, and then again each `ms` for as long as that returns true.
 * @param {number} ms
 * @param {() => boolean} work
 */
function repeating(ms, work) {
  let [isRunning, isWanted] = [false, false];
  const turn = () => {
    isRunning = isWanted;
    if (!isWanted) return;
    isWanted = work();
    setTimeout(turn, ms);
  };
  return () => {
    isWanted = true;
    if (!isRunning) turn();
  };
}

const writeNumbers = repeating(NUMBERS_MS, () => [...all.values()].filter((meter) => meter.writeNumbers()).length > 0);

const drawBars = repeating(BARS_MS, () => {
  const bars = [...all.values()].filter((meter) => inView.has(meter.element)).flatMap((meter) => meter.bars);
  return bars.filter((bar) => bar.draw(BARS_MS)).length > 0;
});

const observer = new IntersectionObserver((entries) => {
  for (const { target, isIntersecting } of entries) inView[isIntersecting ? 'add' : 'delete'](target);
  drawBars();
});

on('meters', (/** @type {Layout} */ layout) => {
  const earlier = all;
  all = new Map();
  /** @type {(name: string, description: string, bars: number) => HTMLElement} */
  const add = (name, description, bars) => {
    let key = description;
    // The copies of a clone have one description.
    for (let copy = 2; all.has(key); copy++) key = `${description} (${copy})`;
    const meter = earlier.get(key) ?? new Meter(name, key, bars);
    all.set(key, meter);
    return meter.element;
  };
  channels.replaceChildren(...Array.from({ length: layout.channels }, (_, at) => add(`Out ${at + 1}`, `Output channel ${at + 1}`, 1)));
  buses.replaceChildren(...layout.buses.map(({ name, place }) => add(name, `[bus~ ${name}]${place && ` in ${place}`}`, 2)));
  omitted.textContent = layout.omitted > 0 ? `${layout.omitted} more buses have no meter.` : '';
  observer.disconnect();
  inView.clear();
  for (const meter of all.values()) observer.observe(meter.element);
});

on('levels', (/** @type {number[]} */ tenths) => {
  const levels = tenths.map((level) => level / 10);
  for (const meter of all.values()) meter.take(levels.splice(0, meter.bars.length));
  writeNumbers();
  drawBars();
});
