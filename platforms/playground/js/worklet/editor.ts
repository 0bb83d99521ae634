// An instance of the module with the editor in it. `platforms/web/src/editor` is the other side.

import { Engine } from '../../../web/js/engine.js';
import { FileStore } from '../../../web/js/file-store.js';
import { PatchError } from '../../../web/js/protocol.js';
import { type Bytes, resolvePath } from '../../../web/js/sources.js';
import { CHANNELS, type Files, type Reply } from '../protocol.js';

interface Exports {
  memory: WebAssembly.Memory;
  open_panel(rateHz: number): void;
  open_page(): void;
  reserve_request(length: number): number;
  handle_request(): void;
  poll_panel(): void;
}

export class Editor {
  readonly engine = new Engine(new FileStore(false));
  readonly #exports: Exports;
  #lastFileNumber = 0;

  constructor(module: WebAssembly.Module, post: (reply: Reply) => void) {
    const editor = {
      put_update: (address: number, length: number) => post({ kind: 'update', json: this.#copy(address, length) }),
      write_file: (pathAddress: number, pathLength: number, address: number, length: number) => {
        const units = new Uint16Array(this.#copy(pathAddress, 2 * pathLength).buffer);
        const [path, bytes] = [resolvePath('/', String.fromCharCode(...units)), this.#copy(address, length)];
        // The page has it before it is loaded, which might never end.
        post({ kind: 'written', path, bytes });
        this.store(new Map([[path, bytes]]));
      },
    };
    const instance = new WebAssembly.Instance(module, { ...this.engine.imports(module), editor });
    this.engine.attach(instance);
    this.#exports = instance.exports as unknown as Exports;
  }

  store(files: Files): void {
    this.engine.files.apply(new Map([...files].map(([path, bytes]) => [path, { number: ++this.#lastFileNumber, bytes }])));
  }

  /** A patch that cannot be read becomes a refused save of an empty one, so that the page shows its text and its errors. */
  open(path: string, files: Files, emptyPatch: Bytes, rateHz: number): void {
    const settings = { rateHz, inputChannels: CHANNELS, outputChannels: CHANNELS, exact: false, reloadOn: 0, reloadFadeMs: 20 };
    this.store(files);
    try {
      this.engine.open(path, settings);
    } catch (error) {
      if (!(error instanceof PatchError)) throw error;
      this.store(new Map([[path, emptyPatch]]));
      this.engine.open(path, settings);
      this.store(files);
      this.engine.send('/santoor/reload', []);
    }
    this.#exports.open_panel(rateHz);
  }

  connect(): void {
    this.#exports.open_page();
  }

  request(json: Bytes): void {
    const address = this.#exports.reserve_request(json.length) >>> 0;
    new Uint8Array(this.#exports.memory.buffer).set(json, address);
    this.#exports.handle_request();
  }

  /** Call it after each block. */
  poll(): void {
    this.#exports.poll_panel();
  }

  #copy(address: number, length: number): Bytes {
    return new Uint8Array(this.#exports.memory.buffer, address >>> 0, length).slice();
  }
}
