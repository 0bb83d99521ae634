// Plays the project that is open, each time with a new engine.

import { part } from '../../../crates/host/src/panel/page/dom.js';
import { closeFiles, saveAll } from '../../../crates/host/src/panel/page/editor/source/files.js';
import { clearNotices } from '../../../crates/host/src/panel/page/notices.js';
import { allFiles } from './catalog.js';
import { connectDevices, sendMidi } from './devices.js';
import { clearMessages, reasonOf, tell } from './messages.js';
import { connectOutput, showReading } from './output.js';
import { Player } from './player.js';
import { closeWelcome, showWelcome } from './welcome.js';
import { current, type Workspace, write } from './workspace.js';

const scoreButton = part('play-score');
let context: AudioContext | undefined;
let player: Player | undefined;
/** The one whose files the text beside the canvas has. */
let shown: Workspace | undefined;

/** Waits until the project has what was last typed. */
export async function saveTyped(): Promise<void> {
  if (player) await saveAll();
}

export function stop(): void {
  connectDevices();
  player?.close();
  player = undefined;
}

function fail(reason: string): void {
  stop();
  // Its thread may never come back.
  void context?.close();
  context = undefined;
  clearMessages();
  showWelcome(true);
  tell(`The patch does not play: ${reason}. Your text is kept.`, true);
}

/** Call it in a click, since a browser starts sound only there. */
export function allowSound(): AudioContext {
  // The editor shares the audio thread, so the buffer must cover its turns.
  context ??= new AudioContext({ latencyHint: 0.03 });
  void context.resume();
  return context;
}

function offerScore(paths: string[]): void {
  const scores = paths.filter((path) => /^[^/]+\.score$/.test(path));
  const score = scores.find((path) => path === 'demo.score') ?? scores[0];
  scoreButton.hidden = score === undefined;
  scoreButton.textContent = `Play ${score}`;
  scoreButton.onclick = () => player?.playScore(score);
}

export async function play(): Promise<void> {
  const workspace = current;
  stop();
  if (shown !== workspace) closeFiles();
  clearNotices(part('sending'));
  shown = workspace;
  document.body.ariaBusy = 'true';
  try {
    const context = allowSound();
    const [module, files] = await Promise.all([Player.prepare(context), allFiles(workspace.project)]);
    player = new Player(context, module, workspace.project, files, {
      onWrite: (path, bytes) => write(workspace, path, bytes),
      onReading: showReading,
      onMidi: sendMidi,
      onProblem: tell,
      onFailure: fail,
    });
    connectOutput(player.node, Boolean(workspace.isUnheard));
    connectDevices(player);
    offerScore([...files.keys()]);
    closeWelcome();
    if (workspace.isUnheard) tell('This patch comes from a link, so the volume is turned down.');
    workspace.isUnheard = false;
  } catch (error) {
    fail(reasonOf(error));
  } finally {
    document.body.ariaBusy = null;
  }
}
