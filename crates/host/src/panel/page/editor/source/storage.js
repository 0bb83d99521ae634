// Keeps typed text in the browser until santoor has written it, so that it outlasts a closed tab or a crash.

import { applySplice, spliceBetween } from './splice.js';

/** @typedef {{key: string, base: string, text: string, time: number}} Unsaved */

const PREFIX = 'santoor-unsaved';
const PAGE = Math.random().toString(36).slice(2);

/** @param {string} realPath */
const prefixOf = (realPath) => `${PREFIX} ${JSON.stringify(realPath)} `;

/**
 * Gives nothing if the storage is full or switched off.
 * @template Result
 * @param {(storage: Storage) => Result} use
 */
export function withStorage(use) {
  try {
    return use(localStorage);
  } catch {
    return undefined;
  }
}

/** @param {string} key */
export const discard = (key) => withStorage((storage) => storage.removeItem(key));

/** For a folder that is deleted, since another may get its name. @param {string} folder */
export function discardUnder(folder) {
  const prefix = `${PREFIX} ${JSON.stringify(folder).slice(0, -1)}`;
  (withStorage(Object.keys) ?? []).filter((key) => key.startsWith(prefix)).forEach(discard);
}

/**
 * Whether it could.
 * @param {string} realPath
 * @param {string} base
 * @param {string} text
 */
export function store(realPath, base, text) {
  const key = prefixOf(realPath) + PAGE;
  if (base === text) discard(key);
  const keep = (/** @type {Storage} */ storage) => {
    storage.setItem(key, JSON.stringify({ base, splice: spliceBetween(base, text), time: Date.now() }));
    return true;
  };
  return base === text || Boolean(withStorage(keep));
}

/**
 * What other pages have left of this file.
 * @param {string} realPath
 * @returns {Unsaved[]}
 */
export function unsavedOf(realPath) {
  const prefix = prefixOf(realPath);
  const keys = (withStorage(Object.keys) ?? []).filter((key) => key.startsWith(prefix) && key !== prefix + PAGE);
  return keys.flatMap((key) => withStorage((storage) => {
    const { base, splice, time } = JSON.parse(storage.getItem(key) ?? '');
    return { key, base, text: applySplice(base, splice), time };
  }) ?? []);
}
