// Finds boxes in the whole patch, and goes to one.

import { make } from '../dom.js';
import { ask, on } from '../socket.js';
import { hits, searchField, viewport } from './elements.js';
import { reveal } from './navigation.js';

/** @import { Place } from './drawing.js' */
/** @typedef {{place: Place, title: string, origin: string}} Hit */

/** @param {Hit} hit */
function row({ place, title, origin }) {
  const button = make('button', '', make('span', '', title), make('small', '', origin));
  button.onclick = () => {
    hits.hidden = true;
    viewport.focus({ preventScroll: true });
    reveal(place);
  };
  return make('li', '', button);
}

function search() {
  if (searchField.value.trim()) ask({ search: searchField.value });
  else hits.hidden = true;
}

on('found', (/** @type {{wanted: string, hits: Hit[], count: number}} */ found) => {
  if (found.wanted !== searchField.value || document.activeElement !== searchField) return;
  const more = found.count - found.hits.length;
  const note = found.count === 0 ? 'No box has that text' : more > 0 && `and ${more} more`;
  hits.replaceChildren(...found.hits.map(row), ...(note ? [make('li', 'note', note)] : []));
  hits.hidden = false;
});

searchField.oninput = searchField.onfocus = search;
searchField.onkeydown = ({ key }) => {
  if (key === 'Enter' && !hits.hidden) hits.querySelector('button')?.click();
  if (key === 'Escape') hits.hidden = true;
};
addEventListener('pointerdown', ({ target }) => {
  if (target instanceof Node && target !== searchField && !hits.contains(target)) hits.hidden = true;
});
