// Making a project, keeping it and taking it elsewhere.

import assert from 'node:assert/strict';
import { execFileSync } from 'node:child_process';
import { randomBytes } from 'node:crypto';
import { readFileSync } from 'node:fs';
import { join } from 'node:path';
import { after, test } from 'node:test';
import { hear, isSine, measure, opening, scratch, serve, start } from './browser.mjs';
import { box, copyLink, message, openFiles, put, retype, wire } from './patching.mjs';

const site = await serve();
after(site.stop);

async function download(page) {
  const [file] = await Promise.all([page.waitForEvent('download'), page.click('#download')]);
  const path = join(scratch, file.suggestedFilename());
  await file.saveAs(path);
  execFileSync('unzip', ['-oq', path], { cwd: scratch });
  return path;
}

/** The left channel. */
function render(...words) {
  execFileSync(process.env.SANTOOR, ['render', ...words, '--seconds', '2', '--rate', '48000', '-o', 'out.wav'], { cwd: scratch, stdio: 'pipe' });
  const wav = readFileSync(join(scratch, 'out.wav'));
  const samples = new Float32Array(new Uint8Array(wav.subarray(wav.indexOf('data') + 8)).buffer);
  return measure({ samples: [...samples].filter((_, at) => at % 2 === 0), rateHz: 48_000 });
}

const raiseVolume = (page) => page.press('#volume', 'End');

for (const format of ['wire', 'pd']) {
  test(`a .${format} patch is built by mouse and keyboard, and sounds the same after a reload, from a link and from its folder`, async () => {
    const isRight = isSine(330, 0.2);
    const link = await site.withPage(async (page) => {
      await start(page, `new:${format}`);
      await put(page, 'osc~ 330', [100, 80]);
      await put(page, '*~ 0.2', [120, 160]);
      await put(page, 'dac~', [140, 240]);
      await wire(page, 'osc~ 330', '*~ 0.2');
      await wire(page, '*~ 0.2', 'dac~', 0);
      await wire(page, '*~ 0.2', 'dac~', 1);
      await hear(page, isRight);
      await page.reload();
      await start(page);
      await hear(page, isRight);
      await download(page);
      assert.ok(isRight(render(`untitled/main.${format}`)));
      return copyLink(page);
    });
    await site.withPage(async (page) => {
      assert.match(await page.inputValue('#texts textarea'), /osc~ 330/);
      await start(page);
      await raiseVolume(page);
      await hear(page, isRight);
    }, link);
  });
}

test('an edited scene is kept beside the scene, and its link has only what has changed', async () => {
  const link = await site.withPage(async (page) => {
    await start(page, 'scene:hotel');
    await retype(page, 'mod 5', 'mod 4');
    await opening(page, () => page.selectOption('#project', 'scene:hotel'));
    await box(page, 'mod 5').waitFor();
    await opening(page, () => page.selectOption('#project', 'stored:hotel'));
    await box(page, 'mod 4').waitFor();

    const other = await page.context().newPage();
    await other.goto(site.url);
    await message(other, 'hotel is open in another tab');
    await other.close();

    const archive = await download(page);
    assert.ok(render('hotel/main.wire', '--score', 'hotel/demo.score').rms > 0.001);
    const link = await copyLink(page);
    await opening(page, () => page.setInputFiles('#chosen-files', archive));
    assert.equal(await page.inputValue('#project'), 'stored:hotel-2');
    await box(page, 'mod 4').waitFor();
    return link;
  });
  assert.ok(link.length < 4000);
  await site.withPage(async (page) => {
    await start(page);
    await box(page, 'mod 4').waitFor();
    await page.click('#play-score');
    await hear(page, ({ rms }) => rms > 0.0005);
  }, link);
});

test('text that has just been typed is heard, is in the link, and stays with its own project', () =>
  site.withPage(async (page) => {
    const holds = (text) => page.waitForFunction((text) => document.querySelector('#source-text').value.includes(text), text);
    await start(page, 'tutorial:0');
    await holds('440');
    await page.fill('#source-text', '[osc~ 550] -> [*~ 0.1] => [dac~]');
    await hear(page, isSine(550, 0.1));
    await page.fill('#source-text', '[osc~ 660] -> [*~ 0.1] => [dac~]');
    await opening(page, () => page.selectOption('#project', 'tutorial:0'));
    await holds('440');
    await hear(page, isSine(440, 0.1));
    await opening(page, () => page.selectOption('#project', 'stored:tutorial-1'));
    await holds('660');
    await page.fill('#source-text', '[osc~ 770] -> [*~ 0.1] => [dac~]');
    await page.goto(site.url + (await copyLink(page)));
    await message(page, 'This link holds a patch');
    assert.match(await page.inputValue('#texts textarea'), /770/);
    assert.equal(await page.locator('#source .notice').count(), 0);
  }));

test('files keep their bytes through a link, and a project that is too large for one says so', async () => {
  const voice = Buffer.from('# caf\xe9\r\n[osc~ 550] -> [outlet~]', 'latin1');
  const link = await site.withPage(async (page) => {
    await start(page, 'new:wire');
    await opening(page, () => openFiles(page, { 'big.wire': '[dac~]', 'noise.raw': randomBytes(20_000) }));
    await page.click('#copy-link');
    await message(page, 'too large for a link');
    await opening(page, () => openFiles(page, { 'a-voice.wire': voice, 'song.wire': '\uFEFF[a-voice] -> [*~ 0.1] => [dac~]\r\n' }));
    await hear(page, isSine(550, 0.1));
    return copyLink(page);
  });
  await site.withPage(async (page) => {
    await start(page);
    await download(page);
    assert.deepEqual(readFileSync(join(scratch, 'song/a-voice.wire')), voice);
  }, link);
});

test('an edit that the browser cannot store is said to be in danger, and lasts as long as the tab', () =>
  site.withPage(async (page) => {
    await start(page, 'tutorial:0');
    await page.evaluate(() => {
      IDBObjectStore.prototype.put = () => {
        throw new DOMException('the disk is full', 'QuotaExceededError');
      };
    });
    await retype(page, 'osc~ 440', 'osc~ 660');
    await message(page, 'Download it before you close the tab');
    await opening(page, () => page.selectOption('#project', 'new:pd'));
    await opening(page, () => page.selectOption('#project', 'stored:tutorial-1'));
    await hear(page, isSine(660, 0.1));
  }));
