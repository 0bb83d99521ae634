// The projects that come with the site.

import { read } from '../../web/js/sources.js';
import { unzip } from './archive.js';
import { emptyPatch, encode, type Project } from './project.js';
import type { Files } from './protocol.js';

/** `site/build.mjs` puts it in. */
declare const CATALOG: {
  scenes: { name: string; main: string }[];
  steps: { title: string; name: string; main: string; texts: Record<string, string> }[];
};

export interface Template {
  /** Its value in a menu. */
  key: string;
  group: string;
  title: string;
  project: Project;
}

const { scenes, steps } = CATALOG;

export const TEMPLATES: Template[] = [
  ...['wire', 'pd'].map((format) => {
    const main = `main.${format}`;
    const project = { name: 'untitled', main, files: new Map([[main, emptyPatch(main)]]) };
    return { key: `new:${format}`, group: 'New', title: `An empty .${format} patch`, project };
  }),
  ...scenes.map(({ name, main }) => {
    return { key: `scene:${name}`, group: 'Scenes', title: name, project: { name, main, scene: name, files: new Map() } };
  }),
  ...steps.map(({ title, name, main, texts }, index) => {
    const files = new Map(Object.entries(texts).map(([path, text]) => [path, encode(text)]));
    return { key: `tutorial:${index}`, group: 'Tutorial', title, project: { name, main, files } };
  }),
];

export const isScene = (name: unknown): name is string => scenes.some((scene) => scene.name === name);

let lastScene: { name: string; files: Files } | undefined;

async function sceneFiles(name: string): Promise<Files> {
  if (lastScene?.name === name) return lastScene.files;
  const files = unzip(await read(new URL(`./scenes/${name}.zip`, import.meta.url)));
  lastScene = { name, files };
  return files;
}

/** Its own, and those of its scene, which are fetched now. */
export async function allFiles(project: Project): Promise<Files> {
  return new Map([...(project.scene ? await sceneFiles(project.scene) : []), ...project.files]);
}
