// A plain file server with the site under a sub-path, and Chromium on it, with a user's default policy for sound.

import assert from 'node:assert/strict';
import { mkdtempSync, readFileSync, rmSync } from 'node:fs';
import { createServer } from 'node:http';
import { tmpdir } from 'node:os';
import { extname, join } from 'node:path';
import { chromium } from 'playwright-core';

const SUB_PATH = '/some/where/';
const TYPES = { '.html': 'text/html', '.js': 'text/javascript', '.css': 'text/css' };
const FLAGS = ['--autoplay-policy=document-user-activation-required', '--disable-audio-output', '--disable-background-networking', '--disable-component-update'];

export const scratch = mkdtempSync(join(tmpdir(), 'santoor-playground-'));
process.on('exit', () => rmSync(scratch, { recursive: true }));

/** Runs in the page before its own scripts, and listens to what goes to the speakers. */
function listenToSpeakers() {
  const { connect } = AudioNode.prototype;
  AudioNode.prototype.connect = function (target, ...rest) {
    if (target instanceof AudioDestinationNode) connect.call(this, (globalThis.analyser = new AnalyserNode(this.context, { fftSize: 16384 })));
    return connect.call(this, target, ...rest);
  };
  globalThis.heard = () => {
    const samples = new Float32Array(16384);
    globalThis.analyser?.getFloatTimeDomainData(samples);
    return JSON.stringify({ samples: [...samples], rateHz: globalThis.analyser?.context.sampleRate });
  };
}

/** The pitch is that of a wave which rises through zero once in a period. */
export function measure({ samples, rateHz }) {
  const rises = samples.flatMap((next, at) => (samples[at - 1] < 0 && next >= 0 ? at - next / (next - samples[at - 1]) : []));
  return {
    pitchHz: (rateHz * (rises.length - 1)) / (rises.at(-1) - rises[0]),
    rms: Math.sqrt(samples.reduce((sum, sample) => sum + sample ** 2, 0) / samples.length),
    peak: samples.reduce((peak, sample) => Math.max(peak, Math.abs(sample)), 0),
  };
}

export const isSine = (hz, amplitude) => ({ pitchHz, rms }) => Math.abs(pitchHz - hz) < 0.2 && Math.abs((rms * Math.SQRT2) / amplitude - 1) < 0.01;

/** Waits until the last third of a second of sound passes a check. */
export async function hear(page, check) {
  const deadline = Date.now() + 60_000;
  for (;;) {
    const sound = measure(JSON.parse(await page.evaluate(() => globalThis.heard())));
    if (check(sound)) return sound;
    assert.ok(Date.now() < deadline, `the sound stays at ${JSON.stringify(sound)}`);
    await page.waitForTimeout(100);
  }
}

/** Does what gives the page a new engine, and waits for its drawing. */
export async function opening(page, action) {
  await page.evaluate(() => document.querySelector('#drawing svg')?.setAttribute('data-old', ''));
  await action();
  await page.waitForSelector('body:not([aria-busy]) #drawing svg:not([data-old])');
}

export async function start(page, choice) {
  if (choice) await page.selectOption('#welcome-project', choice);
  await opening(page, () => page.click('#start'));
}

export async function serve() {
  const requests = [];
  /** What a test has put in front of a file, by its name. */
  const prefixes = {};
  const server = createServer((request, response) => {
    const { pathname } = new URL(request.url, 'http://localhost');
    const name = pathname.startsWith(SUB_PATH) ? pathname.slice(SUB_PATH.length) || 'index.html' : undefined;
    requests.push(name ?? pathname);
    try {
      const body = Buffer.concat([Buffer.from(prefixes[name] ?? ''), readFileSync(join(process.env.SITE, name))]);
      response.writeHead(200, { 'content-type': TYPES[extname(name)] ?? 'application/octet-stream' }).end(body);
    } catch {
      response.writeHead(404).end();
    }
  });
  await new Promise((resolve) => server.listen(0, '127.0.0.1', resolve));
  const url = `http://127.0.0.1:${server.address().port}${SUB_PATH}`;
  const browser = await chromium.launch({ executablePath: process.env.CHROMIUM, args: FLAGS });

  /** Lends `work` a page in a new profile. An uncaught error, a missing file or a request that leaves the site fails it. */
  async function withPage(work, fragment = '', expectedErrors = []) {
    const context = await browser.newContext({ viewport: { width: 1500, height: 900 }, permissions: ['clipboard-read', 'clipboard-write'] });
    const faults = [];
    context.setDefaultTimeout(60_000);
    context.on('weberror', (error) => faults.push(error.error().stack));
    context.on('console', (message) => message.type() === 'error' && faults.push(message.text()));
    context.on('request', (request) => request.url().startsWith(url) || /^(data|blob):/.test(request.url()) || faults.push(request.url()));
    try {
      await context.addInitScript(listenToSpeakers);
      const page = await context.newPage();
      await page.goto(url + fragment);
      await page.waitForSelector('#welcome-project option', { state: 'attached' });
      const result = await work(page);
      assert.deepEqual(faults.filter((fault) => !expectedErrors.includes(fault)), []);
      return result;
    } finally {
      await context.close();
    }
  }

  return { url, requests, prefixes, withPage, stop: () => browser.close().finally(() => server.close()) };
}
