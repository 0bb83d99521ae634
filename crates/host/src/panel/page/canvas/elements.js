// The frame around the drawing, which the other parts fill.

import { make, part } from '../dom.js';

/**
 * @param {string} id
 * @param {string} text
 * @param {string} title
 */
const tool = (id, text, title) => Object.assign(make('button', '', text), { id, title, ariaLabel: title });

export const back = tool('back', '‹', 'Go back out');
export const trail = Object.assign(make('ol'), { id: 'trail', ariaLabel: 'The way to this canvas' });
export const searchField = Object.assign(make('input'), {
  id: 'search', type: 'search', placeholder: 'Find a box', ariaLabel: 'Find a box', autocapitalize: 'off', spellcheck: false,
});
export const keysField = Object.assign(make('input'), {
  id: 'keys', placeholder: 'Keys', ariaLabel: 'Type here to send keys to the patch', autocapitalize: 'off', hidden: true,
});
export const zoomOut = tool('zoom-out', '−', 'Zoom out');
export const zoomIn = tool('zoom-in', '+', 'Zoom in');
export const fit = tool('fit', 'Fit', 'Fit the canvas to the window');
export const fullScreen = tool('full-screen', 'Full', 'Full screen');
export const hits = Object.assign(make('ol'), { id: 'hits', ariaLabel: 'Boxes found', hidden: true });
export const diagnostics = Object.assign(make('ul'), { id: 'diagnostics', ariaLabel: 'Diagnostics' });
export const viewport = Object.assign(make('div'), { id: 'drawing', tabIndex: 0, role: 'group', ariaLabel: 'Drawing of the patch' });

const tools = make('div', 'tools', keysField, searchField, zoomOut, zoomIn, fit, fullScreen, hits);
part('patch').prepend(make('div', 'toolbar', back, trail, tools), diagnostics, viewport);

/**
 * The nearest element around an event's target that matches, within the drawing.
 * @param {Event} event
 * @param {string} selector
 */
export function around({ target }, selector) {
  const element = target instanceof SVGElement ? target.closest(selector) : null;
  return element instanceof SVGGraphicsElement ? element : undefined;
}
