// The scenes, the tutorial and the ways to play a patch.

import assert from 'node:assert/strict';
import { after, test } from 'node:test';
import { hear, isSine, opening, serve, start } from './browser.mjs';
import { message, openFiles, send } from './patching.mjs';

const site = await serve();
after(site.stop);

const logged = (page, kind, text) => page.locator(`#log li.${kind}`, { hasText: text }).first().waitFor();

/** The log has those of loading by the time that it has a later line. */
async function errors(page, serial) {
  await page.selectOption('#kind', '');
  await send(page, `/mark ${serial}`);
  await logged(page, 'in', `/mark ${serial}`);
  await page.selectOption('#kind', 'error warning');
  const lines = await page.locator('#log li.error .text').allTextContents();
  await page.click('#clear');
  return lines.filter((line) => !line.includes('/mark'));
}

test('each scene is fetched only when it is chosen, and sounds with its score', () =>
  site.withPage(async (page) => {
    await start(page, 'new:wire');
    const keys = await page.locator('#project option[value^=scene]').evaluateAll((options) => options.map(({ value }) => value));
    assert.ok(keys.length >= 9);
    for (const key of keys) {
      assert.ok(!site.requests.includes(`scenes/${key.slice('scene:'.length)}.zip`));
      await opening(page, () => page.selectOption('#project', key));
      assert.deepEqual(await errors(page, key), [], key);
      await page.click('#play-score');
      await hear(page, ({ rms }) => rms > 0.003);
    }
  }));

test('each patch of the tutorial opens, and only its mistake has an error', () =>
  site.withPage(async (page) => {
    await start(page, 'new:wire');
    const buttons = await page.locator('#tutorial pre + button').all();
    assert.ok(buttons.length >= 7);
    for (const [index, button] of buttons.entries()) {
      const label = await button.textContent();
      await opening(page, () => button.click());
      const found = await errors(page, index);
      assert.equal(found.length, label === 'Open typo.wire' ? 1 : 0, `${label}: ${found}`);
      if (index === 0) await hear(page, isSine(440, 0.1));
      if (!label.endsWith('.score')) continue;
      await page.click('#play-score');
      await hear(page, ({ rms }) => rms > 0.003);
    }
  }));

test('a box that is being typed shows the reference of its class', () =>
  site.withPage(async (page) => {
    await start(page, 'new:wire');
    await page.keyboard.press('Control+1');
    await page.locator('#box-text').pressSequentially('lop~ ');
    await page.getByText(/one-pole low-?pass/i).first().waitFor();
  }));

test('a patch for headphones gets the built-in head', () =>
  site.withPage(async (page) => {
    await start(page, 'new:wire');
    assert.ok(!site.requests.includes('kemar.sofa'));
    await opening(page, () => openFiles(page, { 'main.wire': '[osc~ 440] -> [*~ 0.1] -> [spatial~ -layout binaural] => [dac~]' }));
    await message(page, 'the patch has started again');
    await hear(page, ({ pitchHz, rms }) => Math.abs(pitchHz - 440) < 0.2 && rms > 0.01);
    await page.waitForSelector('#drawing .failed', { state: 'detached' });
  }));

test('the send field, a control, MIDI and the mute reach the sound, and prints reach the log', () =>
  site.withPage(async (page) => {
    await page.evaluate(() => {
      globalThis.keyboard = Object.assign(new EventTarget(), { open() {} });
      const output = { id: 'out', name: 'Synth', state: 'connected', send: (bytes) => (globalThis.lastMidi = bytes.join()) };
      const access = Object.assign(new EventTarget(), { inputs: new Map([['in', globalThis.keyboard]]), outputs: new Map([['out', output]]) });
      navigator.requestMIDIAccess = async () => access;
    });
    await start(page, 'new:wire');
    const patch = `([r /note], [notein]) -> pitch = [f] -> [mtof] -> [osc~] -> amp = [*~ 0] => [dac~]
      pitch -> [print pitch]
      pitch -> {$1 90} -> [noteout]
      [tgl] @receive /on -> [* 0.1] -> amp.1`;
    await opening(page, () => openFiles(page, { 'main.wire': patch }));
    await send(page, '/note 69');
    await page.click('#edit-mode');
    await page.click('#drawing [data-kind=toggle]');
    await hear(page, isSine(440, 0.1));
    await logged(page, 'print', 'pitch: 69');
    await send(page, '/santoor/preset/save mine');
    await logged(page, 'error', 'a browser cannot write files');

    await page.click('#midi');
    await page.selectOption('#midi-output', 'out');
    await page.evaluate(() => globalThis.keyboard.dispatchEvent(Object.assign(new Event('midimessage'), { data: [0x90, 57, 100] })));
    await hear(page, isSine(220, 0.1));
    await page.waitForFunction(() => globalThis.lastMidi === '144,57,90');
    await page.click('#mute');
    await hear(page, ({ peak }) => peak < 1e-5);
  }));
