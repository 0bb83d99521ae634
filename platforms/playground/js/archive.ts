// A project as a zip file, and as files from the user's disk.

import { unzipSync, zipSync } from 'fflate';
import type { Bytes } from '../../web/js/sources.js';
import { folderName, isPatch, isSafePath, type Project } from './project.js';
import type { Files } from './protocol.js';

const MAX_MEGABYTES = 64;
const MAX_FILES = 4096;
/** macOS adds these to an archive. */
const CLUTTER = /(^|\/)(__MACOSX\/|\.DS_Store$)/;

function checkSize(count: number, bytes: number): void {
  if (count > MAX_FILES || bytes > MAX_MEGABYTES * 1e6) {
    throw new Error(`a project may have ${MAX_FILES} files and ${MAX_MEGABYTES} MB`);
  }
}

/** It unpacks to one folder. */
export function zip(folder: string, files: Files): Blob {
  const entries = [...files].map(([path, bytes]) => [`${folder}/${path}`, bytes]);
  return new Blob([zipSync(Object.fromEntries(entries)) as Bytes], { type: 'application/zip' });
}

export function unzip(archive: Bytes): Files {
  let [count, bytes] = [0, 0];
  const entries = unzipSync(archive, {
    // No entry gets more room than it declares.
    filter({ name, size, originalSize }) {
      checkSize(++count, (bytes += Math.max(size, originalSize)));
      return !name.endsWith('/') && !CLUTTER.test(name);
    },
  });
  return new Map(Object.entries(entries as Record<string, Bytes>));
}

/** Leaves out the folder that holds all the rest, if there is one. */
function withoutTopFolder(files: Files): [string | undefined, Files] {
  const [top] = ([...files.keys()][0] ?? '').split('/');
  if (![...files.keys()].every((path) => path.startsWith(`${top}/`))) return [undefined, files];
  return [top, new Map([...files].map(([path, bytes]) => [path.slice(top.length + 1), bytes]))];
}

/** `main`, or else the patch that no other names, as an abstraction is named. */
function mainPatch(files: Files): string | undefined {
  const patches = [...files.keys()].filter((path) => isPatch(path) && !path.includes('/')).sort();
  const words = new Map(patches.map((path) => [path, new Set(new TextDecoder().decode(files.get(path)).split(/[\s[\];,]+/))]));
  const isNamed = (path: string): boolean => patches.some((other) => other !== path && words.get(other)?.has(stem(path)));
  return patches.find((path) => stem(path) === 'main') ?? patches.find((path) => !isNamed(path)) ?? patches[0];
}

const stem = (name: string): string => name.replace(/\.\w+$/, '');

/** Takes one zip file, or a patch with the files beside it. */
export async function readProject(chosen: File[]): Promise<Project> {
  checkSize(chosen.length, chosen.reduce((sum, file) => sum + file.size, 0));
  const entries = await Promise.all(chosen.map(async (file) => [file.name, new Uint8Array(await file.arrayBuffer())] as const));
  const isArchive = entries.length === 1 && /\.zip$/i.test(entries[0][0]);
  const [folder, files] = withoutTopFolder(isArchive ? unzip(entries[0][1]) : new Map(entries));
  const unsafe = [...files.keys()].find((path) => !isSafePath(path));
  if (unsafe !== undefined) throw new Error(`a file may not be named “${unsafe}”`);
  const main = mainPatch(files);
  if (!main) throw new Error('there is no .wire or .pd patch among them');
  return { name: folderName(folder ?? stem(isArchive ? entries[0][0] : main)), main, files };
}
