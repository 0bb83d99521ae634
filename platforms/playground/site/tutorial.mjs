// Renders the tutorial, and makes a project of each of its patches.

import { Marked, Renderer } from 'marked';

const isPatch = (path) => /\.(wire|pd)$/.test(path);

/** The file, and those that it names as abstractions, and so on. */
function withAbstractions(path, files, found = {}) {
  found[path] = files[path];
  const words = files[path].replace(/#.*/g, '').split(/[\s[\]]+/);
  for (const other of Object.keys(files)) {
    if (!(other in found) && words.includes(other.replace(/\.\w+$/, ''))) withAbstractions(other, files, found);
  }
  return found;
}

/**
 * A block with `file=NAME` is a whole file, as the reader would have saved it by then.
 * @returns The HTML, and the steps that its buttons open.
 */
export function renderTutorial(markdown) {
  const [steps, files] = [[], {}];
  let [heading, lastPatch] = ['', ''];

  function addStep(path, text) {
    files[path] = `${text}\n`;
    lastPatch = isPatch(path) ? path : lastPatch;
    const name = `tutorial-${parseInt(heading) || steps.length + 1}`;
    const title = `${heading}: ${path}`;
    return steps.push({ title, name, main: lastPatch, texts: { ...withAbstractions(lastPatch, files), [path]: files[path] } }) - 1;
  }

  const renderer = {
    heading(token) {
      heading = token.text.replaceAll('`', '');
      return token.depth === 1 ? '' : false;
    },
    code(token) {
      const path = /\bfile=([\w.~-]+)/.exec(token.lang ?? '')?.[1];
      if (!path) return false;
      const index = addStep(path, token.text);
      const label = path === lastPatch ? `Open ${path}` : `Open ${lastPatch} with ${path}`;
      return `${Renderer.prototype.code.call(this, token)}<button value="tutorial:${index}">${label}</button>`;
    },
    // The rest of the manual is not on the site.
    link({ tokens }) {
      return this.parser.parseInline(tokens);
    },
    image: () => '',
  };
  const marked = new Marked({ renderer });
  const tokens = marked.lexer(markdown);
  const end = tokens.findIndex(({ type, text }) => type === 'heading' && text === 'Next');
  return { html: marked.parser(end < 0 ? tokens : tokens.slice(0, end)), steps };
}
