// A canvas with two labelled axes. It is resized only when its box is, and drawn only while it can be seen.

import { make } from './dom.js';

/** @typedef {[share: number, label: string]} Tick Its share runs from the left or the foot, from 0 to 1. */
/** @typedef {{across: Tick[], up: Tick[]}} Axes */
/**
 * @typedef {object} Picture
 * @property {Axes} axes
 * @property {string} ink
 * @property {number} width In columns. If there are fewer, they stand at the right.
 * @property {number[]} highs As shares.
 * @property {number[]} [lows] Without them, all below the curve is shaded.
 */

const FONT_PIXELS = 10;
const GAP = 4;
const SHADE = 0.25;

/**
 * santoor sends the points of a curve as two hexadecimal digits each.
 * @param {string} hex
 */
export const bytesOf = (hex) => Array.from({ length: hex.length / 2 }, (_, at) => parseInt(hex.slice(2 * at, 2 * at + 2), 16));

export class Plot {
  /** The axes seldom change, so they have a layer of their own. */
  #grid = make('canvas');
  #curve = make('canvas');
  element = make('div', 'plot', this.#grid, this.#curve);
  #size = { width: 0, height: 0 };
  #area = { left: 0, top: 0, width: 0, height: 0 };
  #isInView = false;
  #drawnAxes = '';
  /** @type {Map<string, string>} */
  #colours = new Map();
  /** @type {Picture | undefined} */
  #picture;

  /** @param {string} name */
  constructor(name) {
    Object.assign(this.element, { role: 'img', ariaLabel: name });
    new ResizeObserver(([{ contentRect }]) => this.#resize(contentRect)).observe(this.element);
    new IntersectionObserver((entries) => {
      this.#isInView = entries[entries.length - 1].isIntersecting;
      this.#draw();
    }).observe(this.element);
  }

  /** @param {Picture} picture */
  show(picture) {
    this.#picture = picture;
    this.#draw();
  }

  /** @param {{width: number, height: number}} size */
  #resize({ width, height }) {
    [this.#size, this.#drawnAxes] = [{ width, height }, ''];
    for (const canvas of [this.#grid, this.#curve]) {
      Object.assign(canvas, { width: width * devicePixelRatio, height: height * devicePixelRatio });
      canvas.getContext('2d')?.scale(devicePixelRatio, devicePixelRatio);
    }
    this.#draw();
  }

  /** @param {string} name */
  #colour(name) {
    const colour = this.#colours.get(name) ?? getComputedStyle(this.element).getPropertyValue(name);
    this.#colours.set(name, colour);
    return colour;
  }

  #draw() {
    const [grid, curve] = [this.#grid, this.#curve].map((canvas) => canvas.getContext('2d'));
    if (!this.#picture || !this.#isInView || this.#size.width === 0 || !grid || !curve) return;
    const axes = JSON.stringify(this.#picture.axes);
    if (axes !== this.#drawnAxes) this.#drawAxes(grid, this.#picture.axes);
    this.#drawnAxes = axes;
    this.#drawCurve(curve, this.#picture);
  }

  /** @param {number} share */
  #x = (share) => this.#area.left + share * this.#area.width;

  /** @param {number} share */
  #y = (share) => this.#area.top + (1 - share) * this.#area.height;

  /**
   * @param {CanvasRenderingContext2D} pen
   * @param {Axes} axes
   */
  #drawAxes(pen, { across, up }) {
    const { width, height } = this.#size;
    const labels = (/** @type {Tick[]} */ ticks) => ticks.map(([, label]) => label).filter(Boolean).join(', ');
    this.element.setAttribute('aria-description', `Up: ${labels(up)}. Across: ${labels(across)}.`);
    pen.clearRect(0, 0, width, height);
    pen.font = `${FONT_PIXELS}px system-ui, sans-serif`;
    const left = Math.ceil(Math.max(...up.map(([, label]) => pen.measureText(label).width))) + 2 * GAP;
    this.#area = { left, top: 2 * GAP, width: width - left - GAP, height: height - FONT_PIXELS - 4.5 * GAP };

    pen.fillStyle = this.#colour('--line');
    for (const [share] of up) pen.fillRect(left, Math.round(this.#y(share) - 0.5), this.#area.width, 1);
    for (const [share] of across) pen.fillRect(Math.round(this.#x(share) - 0.5), this.#area.top, 1, this.#area.height);
    Object.assign(pen, { fillStyle: this.#colour('--quiet'), textBaseline: 'middle', textAlign: 'right' });
    for (const [share, label] of up) pen.fillText(label, left - GAP, this.#y(share));
    for (const [share, label] of across) {
      pen.textAlign = share === 0 ? 'left' : share === 1 ? 'right' : 'center';
      pen.fillText(label, this.#x(share), height - FONT_PIXELS / 2 - GAP);
    }
  }

  /**
   * The band between the lows and the highs is outlined, so that it is never thinner than a line.
   * @param {CanvasRenderingContext2D} pen
   * @param {Picture} picture
   */
  #drawCurve(pen, { ink, width, highs, lows }) {
    const x = (/** @type {number} */ column) => this.#x((width - highs.length + column) / (width - 1));
    pen.clearRect(0, 0, this.#size.width, this.#size.height);
    Object.assign(pen, { strokeStyle: this.#colour(ink), fillStyle: this.#colour(ink), lineJoin: 'bevel', globalAlpha: 1 });
    pen.beginPath();
    highs.forEach((high, column) => pen.lineTo(x(column), this.#y(high)));
    if (lows) for (let column = lows.length - 1; column >= 0; column--) pen.lineTo(x(column), this.#y(lows[column]));
    pen.stroke();
    if (!lows) {
      for (const column of [highs.length - 1, 0]) pen.lineTo(x(column), this.#y(0));
      pen.globalAlpha = SHADE;
    }
    pen.fill();
  }
}
