// What a user does on the page, and links as another program would write them.

import { deflateSync } from 'node:zlib';

const BOXES = '#drawing .box[data-id]';

export const box = (page, text) => page.locator(BOXES, { hasText: text }).first();

const settled = (page) => page.waitForSelector('body:not(.edit-pending)');

async function middle(locator) {
  const { x, y, width, height } = await locator.boundingBox();
  return [x + width / 2, y + height / 2];
}

export async function put(page, text, [right, down]) {
  const { x, y } = await page.locator('#drawing').boundingBox();
  await page.mouse.click(x + right, y + down);
  await page.keyboard.press('Control+1');
  await page.locator('#box-text').pressSequentially(text);
  await page.keyboard.press('Enter');
  await box(page, text).waitFor();
  await settled(page);
}

export async function wire(page, from, to, inlet = 0) {
  await page.mouse.move(...(await middle(box(page, from).locator('.outlet').first())));
  await page.mouse.down();
  await page.mouse.move(...(await middle(box(page, to).locator('.inlet').nth(inlet))), { steps: 4 });
  await page.mouse.up();
  await settled(page);
}

export async function retype(page, from, to) {
  await page.mouse.click(...(await middle(box(page, from))));
  if (!(await page.isVisible('#box-text'))) await page.keyboard.press('Enter');
  await page.fill('#box-text', to);
  await page.keyboard.press('Enter');
  await box(page, to).waitFor();
  await settled(page);
}

export async function send(page, line) {
  await page.fill('#typed', line);
  await page.press('#typed', 'Enter');
}

export const message = (page, text) => page.locator('.notice', { hasText: text }).first().waitFor();

export async function copyLink(page) {
  await page.click('#copy-link');
  await message(page, 'The link is copied');
  return new URL(await page.evaluate(() => navigator.clipboard.readText())).hash;
}

export const fragmentOf = (json) => `#project=${deflateSync(json).toString('base64url')}`;

export function linkTo(text, members = {}) {
  return fragmentOf(JSON.stringify({ version: 1, name: 'given', main: 'main.wire', files: [['main.wire', text]], ...members }));
}

export function openFiles(page, files) {
  const chosen = Object.entries(files).map(([name, contents]) => ({ name, mimeType: 'application/octet-stream', buffer: Buffer.from(contents) }));
  return page.setInputFiles('#chosen-files', chosen);
}
