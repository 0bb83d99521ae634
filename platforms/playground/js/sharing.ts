// The buttons that take a project out of the browser.

import { make, part } from '../../../crates/host/src/panel/page/dom.js';
import { zip } from './archive.js';
import { allFiles } from './catalog.js';
import { fragmentOf } from './link.js';
import { attempt, tell } from './messages.js';
import { saveTyped } from './playback.js';
import { current } from './workspace.js';

/** A browser reads a download's URL some time after the click. */
const URL_LIFE_MS = 60_000;

async function copyLink(): Promise<void> {
  await saveTyped();
  const link = new URL(await fragmentOf(current.project), location.href).href;
  try {
    await navigator.clipboard.writeText(link);
    tell(`The link is copied. It has ${link.length.toLocaleString('en')} letters, and holds the project as it is now.`);
  } catch {
    tell('The browser does not let this page copy. Here is the link:');
    tell(link);
  }
}

async function download(): Promise<void> {
  await saveTyped();
  const { project } = current;
  const href = URL.createObjectURL(zip(project.name, await allFiles(project)));
  Object.assign(make('a'), { href, download: `${project.name}.zip` }).click();
  setTimeout(() => URL.revokeObjectURL(href), URL_LIFE_MS);
  tell(`Unpack ${project.name}.zip, and play it with: santoor run ${project.name}/${project.main}`);
}

part('copy-link').onclick = () => attempt('Cannot make a link to this project', copyLink);
for (const id of ['download', 'welcome-download']) part(id).onclick = () => attempt('Cannot download this project', download);
