// Gives the focus back after a time without santoor. Otherwise the keys of a user who was typing would go to the canvas.

import { onConnection } from '../socket.js';

/** @type {Element | null} */
let focused = null;

onConnection((connection) => {
  if (connection !== 'open') return void (focused ??= document.activeElement);
  if (focused instanceof HTMLElement && document.activeElement === document.body) focused.focus({ preventScroll: true });
  focused = null;
});
