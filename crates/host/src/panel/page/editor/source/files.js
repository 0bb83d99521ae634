// Which file the pane shows, and the drafts of all that it has shown.

import { on } from '../../socket.js';
import { answerTo } from '../answers.js';
import { onReady, onSource } from './channel.js';
import { Draft } from './draft.js';
import { field, fileChoice, state } from './elements.js';
import { offerUnsaved, showFailure } from './notices.js';
import { setMarks, setText } from './view.js';

/** @import { Mark } from './view.js' */

const RETRY_MS = 3000;

/** @type {Map<string, Draft>} */
const drafts = new Map();
/** @type {Draft | undefined} */
let shown;
/** @type {string[]} */
let usedFiles = [];
/** @type {(Mark & {file: string})[]} */
let diagnostics = [];
let [isNewlyShown, goesToChange] = [false, false];

export const shownDraft = () => shown;

/** Sends all that has been typed. */
export function flush() {
  for (const draft of drafts.values()) draft.save();
}

/** Meanwhile the caret goes to each change of the text. @param {() => Promise<void>} work */
export async function followChanges(work) {
  goesToChange = true;
  await work();
  goesToChange = false;
}

/** What to say, and whether it is a problem. @returns {[string, boolean]} */
function stateOf() {
  const failed = [...drafts.values()].find(({ problem }) => problem);
  if (failed) return [`Not saved: ${failed.problem}. ${failed.isStored ? 'This browser keeps your text' : 'Leave this page open'}`, true];
  if (!shown?.source) return ['', false];
  return [shown.source.readOnly ?? (shown.isSaved ? 'Saved' : 'Not saved yet (Ctrl+S)'), false];
}

function refresh() {
  if (!shown) return;
  const [text, isProblem] = stateOf();
  if (state.textContent !== text) state.textContent = text;
  state.classList.toggle('problem', isProblem);
  field.readOnly = !shown.source || Boolean(shown.source.readOnly);
  setText(shown.file, shown.text, goesToChange);
}

function listFiles() {
  const files = new Set([...usedFiles, ...(shown ? [shown.file] : [])]);
  fileChoice.replaceChildren(...[...files].map((file) => new Option(file, file, false, file === shown?.file)));
}

const markDiagnostics = () => setMarks(diagnostics.filter(({ file }) => file === shown?.file));

async function askForText() {
  const answer = shown && (await answerTo({ source: shown.file }));
  if (answer?.error && !answer.isLost) showFailure(answer);
}

/** Sends all that has been typed, and waits until santoor has answered. */
export async function saveAll() {
  flush();
  await askForText();
}

/** For a page that goes on to another folder, whose santoor would refuse these files. */
export function closeFiles() {
  drafts.clear();
  [shown, field.readOnly] = [undefined, true];
  setText('', '', false);
  showFailure({});
}

/** @param {string} file */
export function showFile(file) {
  if (file === shown?.file) return;
  flush();
  shown = drafts.get(file) ?? new Draft(file, refresh);
  drafts.set(file, shown);
  isNewlyShown = true;
  askForText();
  listFiles();
  refresh();
  markDiagnostics();
}

onSource((source) => {
  const draft = drafts.get(source.file);
  draft?.take(source);
  if (draft?.problem) draft.save();
  if (draft !== shown || !isNewlyShown) return;
  isNewlyShown = false;
  offerUnsaved(source);
});

on('files', (/** @type {string[]} */ files) => {
  usedFiles = files;
  listFiles();
});

on('diagnostics', (/** @type {{list: typeof diagnostics}} */ { list }) => {
  diagnostics = list;
  markDiagnostics();
});

// The text comes first, since it tells whether a write without an answer was made.
onReady(() => askForText().then(flush));
setInterval(() => drafts.forEach((draft) => draft.problem && draft.save()), RETRY_MS);
fileChoice.onchange = () => showFile(fileChoice.value);
// The file may have been made read-only or writable meanwhile.
addEventListener('focus', askForText);
addEventListener('beforeunload', (event) => {
  if ([...drafts.values()].some((draft) => !draft.isStored)) event.preventDefault();
});
