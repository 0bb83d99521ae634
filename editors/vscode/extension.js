// Starts `santoor lsp`, and again when its settings change.

const { execFile } = require('node:child_process');
const { promisify } = require('node:util');
const vscode = require('vscode');
const { LanguageClient } = require('vscode-languageclient/node');

/** @type {LanguageClient | undefined} */
let client;

/**
 * Why the program cannot serve, or nothing if it can.
 * @param {string} program
 * @param {string | undefined} cwd
 */
async function fault(program, cwd) {
  try {
    await promisify(execFile)(program, ['lsp', '--help'], { cwd });
    return undefined;
  } catch (error) {
    const { code } = /** @type {{ code?: string | number }} */ (error);
    if (code === 'ENOENT') return `The program "${program}" was not found. Install santoor`;
    if (typeof code === 'number') return `"${program}" has no command "lsp". Install a newer santoor`;
    return `"${program}" cannot be run (${code}). Install santoor again`;
  }
}

/** @param {string} reason */
async function offerSettings(reason) {
  const message = `${reason}, or give its path in the setting santoor.program.`;
  if (await vscode.window.showErrorMessage(message, 'Open Settings')) {
    await vscode.commands.executeCommand('workbench.action.openSettings', 'santoor.program');
  }
}

async function start() {
  const settings = vscode.workspace.getConfiguration('santoor');
  const command = settings.get('program', '') || 'santoor';
  const cwd = vscode.workspace.workspaceFolders?.find(({ uri }) => uri.scheme === 'file')?.uri.fsPath;
  const reason = await fault(command, cwd);
  if (reason) {
    // Nothing waits for the user to answer.
    void offerSettings(reason);
    return;
  }
  const folders = settings.get('searchPaths', /** @type {string[]} */ ([]));
  const args = ['lsp', ...folders.map((folder) => `--path=${folder}`)];
  // Another extension may give .pd files a language of its own.
  const documentSelector = [
    { scheme: 'file', language: 'wire' },
    { scheme: 'untitled', language: 'wire' },
    { scheme: 'file', pattern: '**/*.pd' },
  ];
  client = new LanguageClient('santoor', 'santoor', { command, args, options: { cwd } }, { documentSelector });
  await client.start();
}

async function stop() {
  const running = client;
  client = undefined;
  await running?.dispose();
}

/** @param {vscode.ExtensionContext} context */
function activate(context) {
  let started = start();
  const restart = () => stop().then(start, start);
  const listener = vscode.workspace.onDidChangeConfiguration((change) => {
    if (change.affectsConfiguration('santoor')) started = started.then(restart, restart);
  });
  context.subscriptions.push(listener);
  return started;
}

module.exports = { activate, deactivate: stop };
