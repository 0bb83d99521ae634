// The connection to santoor. It sends the next update only once the last has been drawn, so a slow page skips frames.

import { dial } from './transport.js';

/** @import { Line } from './transport.js' */
/** @typedef {'connecting' | 'open' | 'frozen' | 'lost'} Connection */

const RETRY_MS = 1000;
/** santoor sends something at least every 400 ms. */
const FROZEN_MS = 2000;
/** A connection that has died with the network is never closed. */
const ABANDONED_MS = 6000;
const WATCH_MS = 250;
/** A page that is hidden meanwhile gets no animation frame. */
const UNPAINTED_MS = 250;

/** @type {Map<string, ((value: any) => void)[]>} */
const listeners = new Map();
/** @type {((connection: Connection) => void)[]} */
const watchers = [];
/** @type {(() => void)[]} */
const openers = [];
/** @type {Line | undefined} */
let line;
/** @type {Connection} */
let connection = 'connecting';
/** Counted in ticks of the watch, so that a page that was itself busy or asleep does not blame santoor. */
let silentMs = 0;

/**
 * Calls `show` with that member of each update that has it. A new connection gets all that is current again.
 * @template Value
 * @param {string} key
 * @param {(value: Value) => void} show
 */
export function on(key, show) {
  listeners.set(key, [...(listeners.get(key) ?? []), show]);
}

/** @param {(connection: Connection) => void} watch */
export function onConnection(watch) {
  watchers.push(watch);
}

/**
 * Calls `begin` for each new connection, whose other end knows nothing of this page.
 * @param {() => void} begin
 */
export function onOpen(begin) {
  openers.push(begin);
}

/**
 * Nothing is sent over a frozen connection, where it might arrive much later.
 * @param {object} request
 */
export function ask(request) {
  if (connection === 'open') line?.send(JSON.stringify(request));
}

/** @param {Connection} next */
function become(next) {
  if (next === connection) return;
  connection = next;
  for (const watch of watchers) watch(next);
}

/** @param {() => void} call */
function afterPaint(call) {
  // A hidden page's timers are slowed, and its log must keep up.
  if (document.hidden) return queueMicrotask(call);
  const timer = setTimeout(() => {
    cancelAnimationFrame(frame);
    call();
  }, UNPAINTED_MS);
  const frame = requestAnimationFrame(() => {
    clearTimeout(timer);
    setTimeout(call);
  });
}

/**
 * @param {Line} source
 * @param {string} text
 */
function receive(source, text) {
  silentMs = 0;
  become('open');
  const members = Object.entries(JSON.parse(text));
  if (members.length > 0) afterPaint(() => source.send('{"drawn":true}'));
  for (const [key, value] of members) listeners.get(key)?.forEach((show) => show(value));
}

function abandon() {
  if (!line) return;
  line.close();
  line = undefined;
  become('lost');
  setTimeout(open, RETRY_MS);
}

function opened() {
  silentMs = 0;
  become('open');
  for (const begin of openers) begin();
}

function open() {
  /** @type {Line} */
  const source = dial({ onOpen: opened, onText: (text) => receive(source, text), onClose: abandon });
  [line, silentMs] = [source, 0];
}

/** Connects, and again whenever santoor has gone. */
export function connect() {
  open();
  // A page that the browser keeps for its back button would keep its connection too.
  addEventListener('pagehide', abandon);
  setInterval(() => {
    silentMs += WATCH_MS;
    if (silentMs > ABANDONED_MS) abandon();
    else if (silentMs > FROZEN_MS && connection === 'open') become('frozen');
  }, WATCH_MS);
}
