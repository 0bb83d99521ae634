// The audio thread's side of the playground.

import { describeCrash } from '../../../web/js/engine.js';
import { PatchError } from '../../../web/js/protocol.js';
import { PROCESSOR_NAME, type ProcessorOptions, type Reading, type Reply, type Request } from '../protocol.js';
import { Editor } from './editor.js';
import { Limiter } from './limiter.js';

declare const currentTime: number;
declare const sampleRate: number;
declare function registerProcessor(name: string, processor: unknown): void;
declare class AudioWorkletProcessor {
  readonly port: MessagePort;
}

const READING_SECONDS = 0.1;
/** Less than this is not heard. */
const LIMITED_GAIN = 0.9;

const newReading = (): Reading => ({ peak: 0, isLimited: false, load: 0, longestBlockMs: 0 });

class Processor extends AudioWorkletProcessor {
  /** Undefined once it is closed or has crashed, which lets its memory go. */
  #editor?: Editor;
  #isOpen = false;
  readonly #limiter = new Limiter(sampleRate);
  #reading = newReading();
  #readingSeconds = 0;

  constructor({ processorOptions: { module } }: { processorOptions: ProcessorOptions }) {
    super();
    this.port.onmessage = ({ data }: MessageEvent<Request>) => this.#answer(data);
    try {
      this.#editor = new Editor(module, (reply) => this.#post(reply));
    } catch (error) {
      this.#fail(error);
    }
  }

  process([inputs]: Float32Array[][], [outputs]: Float32Array[][]): boolean {
    const editor = this.#editor;
    if (!editor || !this.#isOpen) return editor !== undefined;
    try {
      const startMs = Date.now();
      editor.engine.process(inputs, outputs);
      const peak = this.#limiter.process(outputs);
      editor.poll();
      this.#report(editor);
      this.#measure(peak, Date.now() - startMs, outputs[0].length / sampleRate);
    } catch (error) {
      this.#fail(error);
    }
    return true;
  }

  #answer(request: Request): void {
    try {
      if (this.#editor) this.#obey(this.#editor, request);
    } catch (error) {
      if (error instanceof PatchError && this.#isOpen) this.#post({ kind: 'problem', text: error.message });
      else this.#fail(error);
    }
  }

  #obey(editor: Editor, request: Request): void {
    switch (request.call) {
      case 'open':
        editor.open(request.path, request.files, request.emptyPatch, Math.round(sampleRate));
        this.#isOpen = true;
        return;
      case 'store':
        return editor.store(request.files);
      case 'connect':
        editor.connect();
        return this.#post({ kind: 'connected' });
      case 'request':
        return editor.request(request.json);
      case 'send':
        return editor.engine.send(request.receiver, request.words);
      case 'playScore':
        return void editor.engine.playScore(request.path);
      case 'close':
        this.#editor = undefined;
    }
  }

  #report({ engine }: Editor): void {
    if (engine.files.missing.length) this.#post({ kind: 'missing', paths: engine.files.missing.splice(0) });
    if (!engine.reports.length) return;
    for (const { type, detail } of engine.reports.splice(0)) {
      if (type === 'message') this.#post({ kind: 'midi', message: { ...detail, time: currentTime } });
    }
  }

  #measure(peak: number, elapsedMs: number, seconds: number): void {
    const reading = this.#reading;
    reading.peak = Math.max(reading.peak, peak);
    reading.isLimited ||= this.#limiter.gain < LIMITED_GAIN;
    reading.load += elapsedMs / 1000 / READING_SECONDS;
    reading.longestBlockMs = Math.max(reading.longestBlockMs, elapsedMs);
    this.#readingSeconds += seconds;
    if (this.#readingSeconds < READING_SECONDS) return;
    this.#post({ kind: 'reading', reading });
    this.#reading = newReading();
    this.#readingSeconds -= READING_SECONDS;
  }

  #fail(error: unknown): void {
    this.#editor = undefined;
    this.#post({ kind: 'crash', text: error instanceof PatchError ? error.message : describeCrash(error) });
  }

  #post(reply: Reply): void {
    this.port.postMessage(reply);
  }
}

registerProcessor(PROCESSOR_NAME, Processor);
