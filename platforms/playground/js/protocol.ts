// What the page and the audio thread say to each other.

import type { Bytes } from '../../web/js/sources.js';
import type { Message, Word } from '../../web/js/types.js';

export const PROCESSOR_NAME = 'santoor-playground';
export const CHANNELS = 2;

/** By path. */
export type Files = Map<string, Bytes>;

export interface ProcessorOptions {
  module: WebAssembly.Module;
}

/** Paths are absolute. */
export type Request =
  | { call: 'open'; path: string; files: Files; emptyPatch: Bytes }
  | { call: 'store'; files: Files }
  | { call: 'request'; json: Bytes }
  | { call: 'send'; receiver: string; words: readonly Word[] }
  | { call: 'playScore'; path: string }
  | { call: 'connect' | 'close' };

/** Of the last tenth of a second. */
export interface Reading {
  /** After the limiter. */
  peak: number;
  isLimited: boolean;
  /** The audio thread's time at work, as a share of the sound's length. */
  load: number;
  longestBlockMs: number;
}

export type Reply =
  | { kind: 'connected' }
  | { kind: 'update'; json: Bytes }
  | { kind: 'written'; path: string; bytes: Bytes }
  | { kind: 'midi'; message: Message }
  | { kind: 'missing'; paths: string[] }
  | { kind: 'reading'; reading: Reading }
  | { kind: 'problem' | 'crash'; text: string };
