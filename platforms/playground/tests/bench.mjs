// Prints how long an edit holds the audio thread, as the page's header shows it.

import { opening, serve, start } from './browser.mjs';
import { openFiles } from './patching.mjs';

const EDITS = 5;
/** The header has forgotten the last edit after this. */
const QUIET_MS = 3300;
const MANY_BOXES = Array.from({ length: 500 }, (_, row) => `[osc~ ${100 + row}] -> [lop~ 900] -> [*~ 0.001] -> [dac~]`).join('\n');

const figure = async (page, id) => parseInt(await page.textContent(id));
const median = (values) => values.toSorted((one, other) => one - other)[values.length >> 1];

async function measure(page, name) {
  const [loads, idle, edits] = [[], [], []];
  for (let count = 0; count < EDITS; count++) {
    await page.waitForTimeout(QUIET_MS);
    loads.push(await figure(page, '#cpu'));
    idle.push(await figure(page, '#longest-block'));
    await page.locator('#drawing').focus();
    await page.keyboard.press('Escape');
    await page.keyboard.press('Control+1');
    await page.fill('#box-text', `float ${count}`);
    await page.keyboard.press('Enter');
    await page.locator('#drawing .box', { hasText: `float ${count}` }).waitFor();
    await page.waitForTimeout(500);
    edits.push(await figure(page, '#longest-block'));
  }
  console.log(`| ${name} | ${median(loads)}% | ${median(idle)} | ${median(edits)} |`);
}

const site = await serve();
console.log('| Project | CPU | Longest block, ms | With an edit, ms |\n|---|---|---|---|');
await site.withPage(async (page) => {
  await start(page, 'new:wire');
  for (const scene of ['starter', 'polysynth', 'hotel', 'arena']) {
    await opening(page, () => page.selectOption('#project', `scene:${scene}`));
    await page.click('#play-score');
    await measure(page, scene);
  }
  await opening(page, () => openFiles(page, { 'main.wire': MANY_BOXES }));
  await measure(page, '2,000 boxes');
});
await site.stop();
