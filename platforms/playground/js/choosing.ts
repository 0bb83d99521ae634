// The ways to another project: the menus, the tutorial's buttons, a link and the user's files.

import { make, part, typed } from '../../../crates/host/src/panel/page/dom.js';
import { readProject } from './archive.js';
import { TEMPLATES } from './catalog.js';
import { isLink, projectOf } from './link.js';
import { attempt, reasonOf, tell } from './messages.js';
import { allowSound, play, saveTyped, stop } from './playback.js';
import { recall } from './settings.js';
import { remove, storedNames } from './storage.js';
import { isWelcoming, showWelcome } from './welcome.js';
import { current, GIVEN, keep, onProject, openChoice, openCopy, STORED } from './workspace.js';

const FIRST_CHOICE = 'scene:starter';

const menus = ['project', 'welcome-project'].map((id) => typed(id, HTMLSelectElement));
const chooser = typed('chosen-files', HTMLInputElement);
let lastStep = Promise.resolve();

/** One at a time, so that the last choice is the one that plays. */
function inTurn(failure: string, step: () => Promise<void>): void {
  lastStep = lastStep.then(saveTyped).then(() => attempt(failure, step)).then(fillMenus);
}

async function fillMenus(): Promise<void> {
  const own = (await storedNames()).map((name) => ({ key: STORED + name, title: name }));
  if (current.key === GIVEN) own.unshift({ key: GIVEN, title: current.project.name });
  const entries = [...own.map((entry) => ({ ...entry, group: 'Your projects' })), ...TEMPLATES];
  const groupOf = (label: string): HTMLElement => {
    const options = entries.filter(({ group }) => group === label).map(({ title, key }) => new Option(title, key));
    return Object.assign(make('optgroup', '', ...options), { label });
  };
  for (const menu of menus) {
    menu.replaceChildren(...[...new Set(entries.map(({ group }) => group))].map(groupOf));
    menu.value = current.key;
  }
  part('delete-project').hidden = !current.key.startsWith(STORED);
}

function choose(key: string): void {
  inTurn('Cannot open the project', async () => {
    await openChoice(key);
    if (!isWelcoming()) await play();
  });
}

async function openLink(): Promise<void> {
  await openCopy(await projectOf(location.hash));
  current.isUnheard = true;
  stop();
  showWelcome(true);
  tell('This link holds a patch, whose text is below. It starts at a low volume, and becomes one of your projects.');
}

async function openFirst(): Promise<void> {
  try {
    if (isLink(location.hash)) return await openLink();
  } catch (error) {
    tell(`Cannot open the link: ${reasonOf(error)}.`, true);
  }
  await openChoice(recall('project') ?? FIRST_CHOICE).catch(() => openChoice(FIRST_CHOICE));
}

function start(): void {
  allowSound();
  inTurn('Cannot start', async () => {
    if (current.isUnheard) keep(current);
    // Or a reload would open the link again, in place of the edits.
    if (isLink(location.hash)) history.replaceState(history.state, '', location.pathname + location.search);
    await play();
  });
}

function openFiles(): void {
  const files = [...(chooser.files ?? [])];
  chooser.value = '';
  inTurn('Cannot open these files', async () => {
    await openCopy(await readProject(files));
    keep(current);
    await play();
  });
}

function deleteProject(): void {
  const { name } = current.project;
  if (!confirm(`Delete ${name} from this browser?`)) return;
  inTurn(`Cannot delete ${name}`, async () => {
    await remove(name);
    await openChoice(TEMPLATES[0].key);
    await play();
  });
}

export function begin(): void {
  onProject(fillMenus);
  for (const menu of menus) menu.onchange = () => choose(menu.value);
  for (const button of part('tutorial').querySelectorAll('button')) button.onclick = () => choose(button.value);
  part('start').onclick = part('restart').onclick = start;
  part('open-files').onclick = () => chooser.click();
  part('delete-project').onclick = deleteProject;
  chooser.onchange = openFiles;
  addEventListener('hashchange', () => isLink(location.hash) && inTurn('Cannot open the link', openLink));
  inTurn('Cannot open the project', openFirst);
}
