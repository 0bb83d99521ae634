// The user's projects, by their names, in the browser's storage. Only one tab at a time has each.

import { createStore, del, get, keys, set } from 'idb-keyval';
import { discardUnder } from '../../../crates/host/src/panel/page/editor/source/storage.js';
import type { Project } from './project.js';

const NAMESPACE = 'santoor-playground';
/** A tab that is reloaded may hold its project for a moment longer. */
const LOCK_WAIT_MS = 500;

const database = createStore(NAMESPACE, 'projects');
/** Those that the browser has refused, or has yet to write. */
const unwritten = new Map<string, Project>();
let release: (() => void) | undefined;

addEventListener('beforeunload', (event) => unwritten.size > 0 && event.preventDefault());

export async function storedNames(): Promise<string[]> {
  const written = await keys<string>(database).catch(() => []);
  return [...new Set([...written, ...unwritten.keys()])].sort();
}

export async function load(name: string): Promise<Project | undefined> {
  return unwritten.get(name) ?? get<Project>(name, database);
}

/** If it fails, the project lasts as long as the tab. */
export async function store(project: Project): Promise<void> {
  const copy = { ...project, files: new Map(project.files) };
  unwritten.set(copy.name, copy);
  await set(copy.name, copy, database);
  if (unwritten.get(copy.name) === copy) unwritten.delete(copy.name);
}

export async function remove(name: string): Promise<void> {
  unwritten.delete(name);
  discardUnder(`/${name}/`);
  await del(name, database);
}

function lock(name: string, options: LockOptions): Promise<boolean> {
  return new Promise((resolve) => {
    const hold = (granted: Lock | null): unknown => {
      resolve(granted !== null);
      return granted && new Promise<void>((end) => (release = end));
    };
    // A browser that gives no locks stores nothing either.
    navigator.locks.request(`${NAMESPACE} ${name}`, options, hold).catch(() => resolve(!options.signal));
  });
}

/** Takes a name for this tab, in place of its last. False if another tab has it. */
export async function claim(name: string): Promise<boolean> {
  release?.();
  return (await lock(name, { ifAvailable: true })) || lock(name, { signal: AbortSignal.timeout(LOCK_WAIT_MS) });
}

/** Takes the first name like this that no project has. */
export async function claimNew(wanted: string): Promise<string> {
  const taken = await storedNames();
  for (let count = 1; ; count++) {
    const name = count === 1 ? wanted : `${wanted}-${count}`;
    if (!taken.includes(name) && (await claim(name))) return name;
  }
}
