// The page's side of one engine.

import { loadModule, loadProcessor } from '../../web/js/loading.js';
import { HEAD_PATH } from '../../web/js/patch-files.js';
import { type Bytes, read } from '../../web/js/sources.js';
import type { Message, Word } from '../../web/js/types.js';
import { emptyPatch, type Project } from './project.js';
import { CHANNELS, type Files, PROCESSOR_NAME, type ProcessorOptions, type Reading, type Reply, type Request } from './protocol.js';
import { attach, deliver } from './transport.js';

/** A playing engine reports ten times a second. */
const HUNG_SECONDS = 10;
/** A thread that still hangs in an earlier engine never takes the processor. */
const PREPARING_MS = 30_000;

export interface Listeners {
  onWrite(path: string, bytes: Bytes): void;
  onReading(reading: Reading): void;
  onMidi(message: Message): void;
  onProblem(text: string): void;
  /** The player is closed by then. */
  onFailure(text: string): void;
}

export class Player {
  readonly node: AudioWorkletNode;
  readonly #folder: string;
  readonly #listeners: Listeners;
  readonly #watch = setInterval(() => this.#countSilence(), 1000);
  /** Counted in ticks of the watch, so that a page that was itself asleep does not blame the engine. */
  #silentSeconds = 0;
  #isClosed = false;
  #hasHead = false;

  /** Gives what the constructor needs, once the context has the processor. */
  static async prepare(context: AudioContext): Promise<WebAssembly.Module> {
    const timeout = new Promise<never>((_, reject) => {
      setTimeout(() => reject(new Error('the audio thread does not answer; reload the tab')), PREPARING_MS);
    });
    const [module] = await Promise.all([loadModule(), Promise.race([loadProcessor(context), timeout])]);
    return module;
  }

  constructor(context: AudioContext, module: WebAssembly.Module, { name, main }: Project, files: Files, listeners: Listeners) {
    [this.#folder, this.#listeners] = [`/${name}/`, listeners];
    this.node = new AudioWorkletNode(context, PROCESSOR_NAME, {
      channelCount: CHANNELS,
      channelCountMode: 'explicit',
      outputChannelCount: [CHANNELS],
      processorOptions: { module } satisfies ProcessorOptions,
    });
    this.node.port.onmessage = ({ data }: MessageEvent<Reply>) => this.#take(data);
    this.node.onprocessorerror = () => this.#fail('the audio thread has failed');
    const placed = new Map([...files].map(([path, bytes]) => [this.#folder + path, bytes]));
    this.#post({ call: 'open', path: this.#folder + main, files: placed, emptyPatch: emptyPatch(main) });
    attach((request) => this.#post(request));
  }

  send(receiver: string, words: readonly Word[] = []): void {
    this.#post({ call: 'send', receiver, words });
  }

  playScore(path: string): void {
    this.#post({ call: 'playScore', path: this.#folder + path });
  }

  close(): void {
    if (this.#isClosed) return;
    this.#isClosed = true;
    clearInterval(this.#watch);
    attach();
    this.#post({ call: 'close' });
    this.node.disconnect();
  }

  #post(request: Request): void {
    this.node.port.postMessage(request);
  }

  #take(reply: Reply): void {
    // An edit may still be on its way when the player is closed.
    if (reply.kind === 'written') return this.#listeners.onWrite(reply.path.slice(this.#folder.length), reply.bytes);
    if (this.#isClosed) return;
    this.#silentSeconds = 0;
    switch (reply.kind) {
      case 'connected':
      case 'update':
        return deliver(reply);
      case 'reading':
        return this.#listeners.onReading(reply.reading);
      case 'midi':
        return this.#listeners.onMidi(reply.message);
      case 'missing':
        return void (reply.paths.includes(HEAD_PATH) && this.#fetchHead());
      case 'problem':
        return this.#listeners.onProblem(reply.text);
      case 'crash':
        return this.#fail(reply.text);
    }
  }

  /** The responses for headphones are the only file that a patch can have the page fetch. */
  async #fetchHead(): Promise<void> {
    if (this.#hasHead) return;
    this.#hasHead = true;
    try {
      this.#post({ call: 'store', files: new Map([[HEAD_PATH, await read(new URL('./kemar.sofa', import.meta.url))]]) });
      this.send('/santoor/restart');
      this.#listeners.onProblem('The responses for headphones had to be fetched first, so the patch has started again.');
    } catch (error) {
      this.#listeners.onProblem(String(error));
    }
  }

  #countSilence(): void {
    if (++this.#silentSeconds < HUNG_SECONDS) return;
    const { state, currentTime } = this.node.context;
    const isHeldBack = state === 'suspended' && currentTime === 0;
    this.#fail(isHeldBack ? 'the browser holds the sound back, or has no device for it' : `the engine has not answered for ${HUNG_SECONDS} seconds`);
  }

  #fail(text: string): void {
    this.close();
    this.#listeners.onFailure(text);
  }
}
