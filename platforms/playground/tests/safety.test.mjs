// Links that are damaged or ill meant, loud patches, and an engine that fails.

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { hear, isSine, opening, serve, start } from './browser.mjs';
import { fragmentOf, linkTo, message, openFiles, retype, send } from './patching.mjs';

const site = await serve();
after(site.stop);

const SINE = '[osc~ 440] -> [*~ 0.1] => [dac~]';

test('a bad link says what is wrong, and the playground still starts', async () => {
  const links = [
    [linkTo(SINE).slice(0, -6), 'it is damaged'],
    ['#project=%%%', 'it is damaged'],
    [fragmentOf(Buffer.alloc(10_000_000, ' ')), 'more than a link may'],
    [fragmentOf('null'), 'not from this version'],
    [linkTo(SINE, { files: [['../main.wire', SINE]] }), 'files that a project may not have'],
    [linkTo(SINE, { scene: '../elsewhere' }), 'a scene that this playground lacks'],
    [linkTo(SINE, { main: 'other.wire' }), 'it holds no patch'],
  ];
  await site.withPage(async (page) => {
    for (const [link, reason] of links) {
      await page.evaluate(() => document.querySelector('.notice')?.remove());
      await page.goto(site.url + link);
      await message(page, reason);
    }
    await page.reload();
    await message(page, 'it holds no patch');
    await start(page);
    await hear(page, ({ rms }) => rms > 0.003);
  });
});

test("a link's patch waits for a click, stays text, fetches nothing, and is neither loud nor large", () => {
  const markup = '<img src=x onerror=alert(1)>';
  const patch = `# ${markup}
    [osc~ 440] -> [*~ 1000] => [dac~]
    [loadbang] -> {${markup}} -> [print]
    [loadbang] -> {open secret.wav} -> [readsf~]
    [loadbang] -> {resize 1e+09} -> [s big]
    array big 4`;
  return site.withPage(async (page) => {
    await message(page, 'This link holds a patch');
    assert.equal(await page.evaluate(() => globalThis.analyser), undefined);
    await start(page);
    await page.waitForSelector('#limited');
    await hear(page, ({ rms }) => Math.abs(rms / (0.25 * 10 ** (-15 / 20)) - 1) < 0.05);
    await page.locator('#log li.print', { hasText: markup }).waitFor();
    await page.locator('#log li.error', { hasText: 'limit' }).waitFor();
    assert.equal(await page.locator('img').count(), 0);
    assert.equal(new URL(page.url()).hash, '');
    assert.deepEqual(site.requests.filter((name) => name.includes('secret')), []);
    await page.reload();
    await start(page);
    assert.equal(await page.inputValue('#volume'), '-15');
  }, linkTo(patch, { name: markup }));
});

test('a patch that cannot be read shows its error', () =>
  site.withPage(async (page) => {
    await start(page);
    await page.locator('#patch', { hasText: 'main.wire:1: error' }).waitFor();
  }, linkTo('[osc~ 440 -> ')));

/** No patch is known to do either, so the worklet's script gets a fault where it hands the module a request with `/fault` in it. */
const FAULTS = {
  traps: ['throw new WebAssembly.RuntimeError("unreachable")', 'the engine has stopped'],
  hangs: ['for (const end = Date.now() + 15000; Date.now() < end; );', 'has not answered', 'The AudioContext encountered an error from the audio device or the WebAudio renderer.'],
};

for (const [kind, [fault, reason, ...consoleErrors]] of Object.entries(FAULTS)) {
  test(`if the engine ${kind}, the page says so and keeps the text`, () =>
    site.withPage(async (page) => {
      site.prefixes['processor.js'] = `
        const { set } = Uint8Array.prototype;
        Uint8Array.prototype.set = function (bytes, at) {
          if (bytes.length < 100 && String.fromCharCode(...bytes).includes('/fault')) { ${fault} }
          set.call(this, bytes, at);
        };`;
      await start(page, 'new:wire');
      await opening(page, () => openFiles(page, { 'main.wire': SINE }));
      await retype(page, 'osc~ 440', 'osc~ 660');
      await send(page, '/fault');
      await message(page, reason);
      assert.equal(await page.inputValue('#texts textarea'), SINE.replace('440', '660'));
      await page.fill('#texts textarea', SINE.replace('440', '880'));
      await start(page);
      await hear(page, isSine(880, 0.1));
    }, '', consoleErrors));
}
