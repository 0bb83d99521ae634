// A project in a URL's fragment, which a browser sends to no server. It is JSON, deflated, in base64url.

import type { Bytes } from '../../web/js/sources.js';
import { isScene } from './catalog.js';
import { encode, folderName, isPatch, isSafePath, type Project } from './project.js';

const PREFIX = '#project=';
const VERSION = 1;
/** Browsers take far more, but mail and chat programs may not. */
const MAX_LETTERS = 16_000;
const MAX_UNPACKED_BYTES = 1_000_000;
const MAX_FILES = 100;

/** A letter for each byte, so that a file keeps its encoding. */
const lettersOf = (bytes: Uint8Array): string => Array.from(bytes, (byte) => String.fromCharCode(byte)).join('');
const bytesOf = (letters: string): Bytes => Uint8Array.from(letters, (letter) => letter.charCodeAt(0));

/** Undefined as soon as there are more than `maxBytes`. */
async function transform(bytes: Bytes, by: CompressionStream | DecompressionStream, maxBytes: number): Promise<Blob | undefined> {
  const reader = new Blob([bytes]).stream().pipeThrough<Bytes>(by).getReader();
  const parts: Bytes[] = [];
  for (let length = 0; length <= maxBytes; ) {
    const { done, value } = await reader.read();
    if (done) return new Blob(parts);
    parts.push(value);
    length += value.length;
  }
  await reader.cancel();
}

export const isLink = (fragment: string): boolean => fragment.startsWith(PREFIX);

export async function fragmentOf({ name, main, scene, files }: Project): Promise<string> {
  const tooLarge = new Error(`it is too large for a link, which holds ${MAX_LETTERS.toLocaleString('en')} letters. Download it instead`);
  const bytes = [...files.values()].reduce((sum, file) => sum + file.length, 0);
  if (bytes > MAX_UNPACKED_BYTES || files.size > MAX_FILES) throw tooLarge;
  const texts = [...files].map(([path, file]) => [path, lettersOf(file)]);
  const json = encode(JSON.stringify({ version: VERSION, name, main, scene, files: texts }));
  const packed = await transform(json, new CompressionStream('deflate'), (MAX_LETTERS * 3) / 4);
  if (!packed || json.length > MAX_UNPACKED_BYTES) throw tooLarge;
  const base64 = btoa(lettersOf(new Uint8Array(await packed.arrayBuffer())));
  return PREFIX + base64.replaceAll('+', '-').replaceAll('/', '_').replaceAll('=', '');
}

/** Undefined if it is too large. */
async function unpack(letters: string): Promise<Record<string, unknown> | undefined> {
  if (letters.length > MAX_LETTERS) return undefined;
  try {
    const packed = bytesOf(atob(letters.replaceAll('-', '+').replaceAll('_', '/')));
    const json = await transform(packed, new DecompressionStream('deflate'), MAX_UNPACKED_BYTES);
    return json && { ...JSON.parse(await json.text()) };
  } catch (cause) {
    throw new Error('it is damaged, or a part of it is missing', { cause });
  }
}

function isFile(entry: unknown): entry is [string, string] {
  return Array.isArray(entry) && typeof entry[0] === 'string' && typeof entry[1] === 'string' && isSafePath(entry[0]);
}

/** Anybody may have written the fragment. */
export async function projectOf(fragment: string): Promise<Project> {
  const contents = await unpack(fragment.slice(PREFIX.length));
  if (!contents) throw new Error('it holds more than a link may');
  const { version, name, main, scene, files } = contents;
  if (version !== VERSION) throw new Error('it is not from this version of the playground');
  if (scene !== undefined && !isScene(scene)) throw new Error('it names a scene that this playground lacks');
  if (!Array.isArray(files) || files.length > MAX_FILES || !files.every(isFile)) throw new Error('it has files that a project may not have');
  const own = new Map(files.map(([path, letters]) => [path, bytesOf(letters)]));
  if (typeof main !== 'string' || !isPatch(main) || !isSafePath(main) || !(scene || own.has(main))) throw new Error('it holds no patch');
  return { name: folderName(typeof name === 'string' ? name : ''), main, scene, files: own };
}
