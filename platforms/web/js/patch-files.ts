// The files of one patch: those that the page gives, and those that are found beside it on its server.

import type { FileChanges, StoredFile } from './protocol.js';
import { type Bytes, fetchFile, pathOf, read, resolvePath, urlOf, urlOfPath, withExtension } from './sources.js';
import type { Files, Options, Source } from './types.js';

/** Where `crates/files/src/sofa.rs` looks for the responses of a head. */
export const HEAD_PATH = '/<santoor>/kemar.sofa';
/** A browser refuses some thousands of requests at once. */
const PARALLEL_FETCHES = 32;

let lastNumber = 0;

async function inParallel<T>(items: Iterable<T>, work: (item: T) => Promise<void>): Promise<void> {
  const queue = [...items].values();
  const drain = async (): Promise<void> => {
    for (const item of queue) await work(item);
  };
  await Promise.all(Array.from({ length: PARALLEL_FETCHES }, drain));
}

function isSame(first: Bytes, second: Bytes): boolean {
  let index = first.length === second.length ? 0 : -1;
  while (index >= 0 && index < first.length && first[index] === second[index]) index++;
  return index === first.length;
}

export class PatchFiles {
  readonly files = new Map<string, StoredFile>();
  readonly discovers: boolean;
  readonly #server?: URL;
  /** The files that the page has named by URL. */
  readonly #urls = new Map<string, URL>();
  readonly #discovered = new Set<string>();
  readonly #tried = new Set<string>();
  readonly #changed = new Set<string>();

  private constructor(
    readonly path: string,
    server: URL | undefined,
    discover: boolean,
  ) {
    this.#server = server;
    this.discovers = discover && server !== undefined;
  }

  static async open(source: Source, { name, files = [], discover = true }: Options): Promise<PatchFiles> {
    const [url, bytes] = [urlOf(source), await read(source)];
    const server = url && !['blob:', 'data:'].includes(url.protocol) ? url : undefined;
    const ownPath = server ? pathOf(server) : `/${source instanceof File ? source.name : 'main'}`;
    const path = withExtension(resolvePath(`${ownPath}/..`, name ?? ownPath), bytes);
    const patch = new PatchFiles(path, server, discover);
    if (url) patch.#urls.set(path, url);
    patch.#store(path, bytes);
    await patch.#add(patch.#entries(files));
    return patch;
  }

  /** Fetches every file again, but for those that are given anew. */
  async refresh(source: Source | undefined, files: Files): Promise<void> {
    const given = new Map<string, Source>([...this.#urls, ...this.#entries(files)]);
    await this.#add(source === undefined ? given : given.set(this.path, source));
    await inParallel(this.#discovered, async (path) => {
      const bytes = await fetchFile(this.#urlOf(path));
      this.#store(path, typeof bytes === 'string' ? undefined : bytes);
    });
    this.#tried.clear();
  }

  /** Tries each path once, and gives those that were there. */
  async discover(paths: readonly string[]): Promise<string[]> {
    const found: string[] = [];
    await inParallel(paths, async (path) => {
      if (this.#tried.has(path) || this.files.has(path)) return;
      this.#tried.add(path);
      if (path === HEAD_PATH) {
        this.#store(path, await read(new URL('./kemar.sofa', import.meta.url)));
      } else {
        // Most are guesses, and a 404 from another origin looks like any failure. The patch reports what it lacks.
        const bytes = this.discovers ? await fetchFile(this.#urlOf(path)).catch(String) : '';
        if (typeof bytes === 'string') return;
        this.#discovered.add(path);
        this.#store(path, bytes);
      }
      found.push(path);
    });
    return found;
  }

  resolve(name: string): string {
    return resolvePath(`${this.path}/..`, name);
  }

  /** Copies of the files that have changed since the last call. */
  takeChanges(): FileChanges {
    const changes: FileChanges = new Map([...this.#changed].map((path) => [path, structuredClone(this.files.get(path))]));
    this.#changed.clear();
    return changes;
  }

  #urlOf(path: string): URL {
    if (!this.#server) throw new TypeError(`the patch has no URL, so give the source of each file: { '${path.slice(1)}': ... }`);
    return urlOfPath(path, this.#server);
  }

  #entries(files: Files): [string, Source][] {
    return Array.isArray(files)
      ? files.map((name: string) => [this.resolve(name), this.#urlOf(this.resolve(name))])
      : Object.entries(files).map(([name, source]) => [this.resolve(name), source]);
  }

  /** Nothing changes unless all can be read. */
  async #add(entries: Iterable<[string, Source]>): Promise<void> {
    const all: [string, URL | undefined, Bytes][] = [];
    await inParallel(entries, async ([path, source]) => void all.push([path, urlOf(source), await read(source)]));
    for (const [path, url, bytes] of all) {
      if (url) this.#urls.set(path, url);
      else this.#urls.delete(path);
      this.#discovered.delete(path);
      this.#store(path, bytes);
    }
  }

  /** A file with the same contents keeps its number, so that a reload does not decode it again. */
  #store(path: string, bytes: Bytes | undefined): void {
    const old = this.files.get(path);
    if (old && bytes && isSame(old.bytes, bytes)) return;
    if (bytes) this.files.set(path, { number: ++lastNumber, bytes });
    else this.files.delete(path);
    this.#changed.add(path);
  }
}
