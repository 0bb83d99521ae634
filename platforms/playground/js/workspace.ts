// The project that is open. From its first edit on it is stored, so that opening another loses nothing.

import type { Bytes } from '../../web/js/sources.js';
import { TEMPLATES } from './catalog.js';
import { reasonOf, tell } from './messages.js';
import type { Project } from './project.js';
import { remember } from './settings.js';
import { claim, claimNew, load, store } from './storage.js';

export const STORED = 'stored:';
/** The key of a project that is neither stored nor a template. */
export const GIVEN = 'given';

export interface Workspace {
  project: Project;
  /** Its value in a menu. */
  key: string;
  /** Whether it comes from a link, and has yet to be played. */
  isUnheard?: boolean;
}

const watchers: (() => void)[] = [];

/** @param watch Is called when another project is opened, or this one is first stored. */
export const onProject = (watch: () => void): void => void watchers.push(watch);

function announce(workspace: Workspace): void {
  current = workspace;
  if (workspace.key !== GIVEN) remember('project', workspace.key);
  watchers.forEach((watch) => watch());
}

export let current: Workspace = { project: TEMPLATES[0].project, key: TEMPLATES[0].key };

/** Opens a copy of it, under a name that is free. */
export async function openCopy(project: Project, key = GIVEN): Promise<void> {
  announce({ project: { ...project, name: await claimNew(project.name), files: new Map(project.files) }, key });
}

export async function openChoice(key: string): Promise<void> {
  const template = TEMPLATES.find((it) => it.key === key);
  if (template) return openCopy(template.project, key);
  const name = key.slice(STORED.length);
  const project = await load(name);
  if (!project) throw new Error(`${name} is no longer in this browser`);
  if (await claim(name)) return announce({ project, key });
  await openCopy(project);
  tell(`${name} is open in another tab, so this is a copy of it.`);
}

export function keep(workspace: Workspace): void {
  const { name } = workspace.project;
  store(workspace.project).catch((error: unknown) => {
    tell(`This browser does not store ${name} (${reasonOf(error)}). Download it before you close the tab.`, true);
  });
  if (workspace.key === STORED + name) return;
  workspace.key = STORED + name;
  if (workspace === current) announce(workspace);
}

export function write(workspace: Workspace, path: string, bytes: Bytes): void {
  workspace.project.files.set(path, bytes);
  keep(workspace);
}
