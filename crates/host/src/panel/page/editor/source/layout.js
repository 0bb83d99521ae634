// Puts the pane beside the canvas, with a divider between them, and buttons that fold it and the side column away.

import { make, part } from '../../dom.js';
import { pane } from './elements.js';
import { withStorage } from './storage.js';

const [MIN_SHARE, USUAL_SHARE, MAX_SHARE, KEY_STEP] = [15, 33, 75, 2];
/** The side column would leave the canvas too little. A phone has it below. */
const CRAMPED = '(800px < width < 1200px)';

const divider = Object.assign(make('div'), { id: 'source-divider', role: 'separator', tabIndex: 0, ariaLabel: 'Width of the text', ariaOrientation: 'vertical' });

/** @param {string} name */
const recall = (name) => withStorage((storage) => storage.getItem(`santoor-${name}`));

/**
 * @param {string} name
 * @param {boolean | number} value
 */
const remember = (name, value) => withStorage((storage) => storage.setItem(`santoor-${name}`, String(value)));

/**
 * @param {string} name
 * @param {string} label
 * @param {string} title
 */
function toggle(name, label, title) {
  const button = Object.assign(make('button', '', label), { id: `show-${name}`, title });
  const show = (/** @type {boolean} */ isShown) => {
    button.ariaPressed = String(isShown);
    document.body.classList.toggle(`hides-${name}`, !isShown);
  };
  button.onclick = () => {
    show(button.ariaPressed !== 'true');
    remember(name, button.ariaPressed === 'true');
  };
  return { button, show };
}

const side = toggle('side', 'Panel', 'Show or hide the parameters, the meters and the log');
const text = toggle('source', 'Text', 'Show or hide the text of the patch');

export const unfold = () => text.show(true);

/** @param {number} percent Of the window's width. */
function setShare(percent) {
  const share = Math.round(10 * Math.min(MAX_SHARE, Math.max(MIN_SHARE, percent))) / 10;
  document.body.style.setProperty('--source-width', `${share}vw`);
  divider.ariaValueNow = String(share);
  remember('source-width', share);
}

divider.addEventListener('pointerdown', (event) => {
  event.preventDefault();
  divider.setPointerCapture(event.pointerId);
});
divider.addEventListener('pointermove', ({ pointerId, clientX }) => {
  const width = pane.getBoundingClientRect().right - clientX - divider.offsetWidth / 2;
  if (divider.hasPointerCapture(pointerId)) setShare((100 * width) / innerWidth);
});
divider.addEventListener('keydown', ({ key }) => setShare(Number(divider.ariaValueNow) + ({ ArrowLeft: KEY_STEP, ArrowRight: -KEY_STEP }[key] ?? 0)));

export function addPane() {
  part('patch').after(divider, pane);
  document.querySelector('header')?.append(make('div', 'bar folds', side.button, text.button));
  document.querySelector('nav')?.addEventListener('click', ({ target }) => target instanceof HTMLAnchorElement && target.hash !== '#patch' && side.show(true));
  document.body.classList.add('has-source');
  side.show((recall('side') ?? String(!matchMedia(CRAMPED).matches)) === 'true');
  text.show(recall('source') !== 'false');
  setShare(Number(recall('source-width')) || USUAL_SHARE);
}
