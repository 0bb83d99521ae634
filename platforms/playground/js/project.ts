// A project is a folder with a patch in it.

import type { Bytes } from '../../web/js/sources.js';
import type { Files } from './protocol.js';

export interface Project {
  /** That of its folder. */
  name: string;
  /** The path of the patch that is played. */
  main: string;
  /** It has this scene's files too, but for those that it has itself. */
  scene?: string;
  files: Files;
}

const MAX_PATH_LETTERS = 200;
/** What some system forbids in a name, or takes for more than a name. */
const FORBIDDEN = /[\p{C}\\:*?"<>|]/u;

export const encode = (text: string): Bytes => new TextEncoder().encode(text) as Bytes;

export const isPatch = (path: string): boolean => /\.(wire|pd)$/i.test(path);

/** Whether it stays under the project's folder, also when that is unpacked on a disk. */
export function isSafePath(path: string): boolean {
  const isName = (part: string): boolean => !/^[. ]*$/.test(part);
  return path.length <= MAX_PATH_LETTERS && !FORBIDDEN.test(path) && path.split('/').every(isName);
}

export function emptyPatch(path: string): Bytes {
  return encode(/\.pd$/i.test(path) ? '#N canvas 0 50 800 600 12;\n' : 'wire 1\n');
}

/** A name for a folder, which a shell takes with no quotes. */
export function folderName(text: string): string {
  return text.match(/[\p{L}\p{N}_]+/gu)?.join('-').slice(0, 40).replace(/\p{Cs}/gu, '') || 'patch';
}
