// MIDI and the microphone. The browser asks the user for each, and they outlast a player.

import { part, typed } from '../../../crates/host/src/panel/page/dom.js';
import { listen, sender } from '../../web/js/midi.js';
import type { Message } from '../../web/js/types.js';
import { attempt, reasonOf, tell } from './messages.js';
import type { Player } from './player.js';

const MIDI_PORT = 1;

const [midiButton, outputs, microphoneButton] = [part('midi'), typed('midi-output', HTMLSelectElement), part('microphone')];
let player: Player | undefined;
let midi: MIDIAccess | undefined;
let microphone: MediaStream | undefined;
let connections = new AbortController();
let passMidi: ((message: Message) => void) | undefined;

function listOutputs(): void {
  const [chosen, ports] = [outputs.value, [...(midi?.outputs.values() ?? [])]];
  const options = ports.map(({ name, id }) => new Option(name ?? id, id, false, id === chosen));
  outputs.replaceChildren(new Option('No MIDI output', ''), ...options);
  outputs.hidden = ports.length === 0;
}

function connect(): void {
  connections.abort();
  const { signal } = (connections = new AbortController());
  [midiButton.ariaPressed, microphoneButton.ariaPressed] = [String(Boolean(midi)), String(Boolean(microphone))];
  listOutputs();
  passMidi = undefined;
  if (!player) return;
  const [target, context] = [player, player.node.context as AudioContext];
  if (midi) {
    listen(midi, MIDI_PORT, (receiver, words) => target.send(receiver, words), signal);
    midi.addEventListener('statechange', listOutputs, { signal });
    const output = midi.outputs.get(outputs.value);
    passMidi = output && sender(output, MIDI_PORT, context, signal);
  }
  if (microphone) {
    const source = context.createMediaStreamSource(microphone);
    source.connect(target.node);
    signal.addEventListener('abort', () => source.disconnect());
  }
}

export function connectDevices(next?: Player): void {
  player = next;
  connect();
}

export function sendMidi(message: Message): void {
  try {
    passMidi?.(message);
  } catch (error) {
    tell(`Cannot send MIDI: ${reasonOf(error)}`, true);
  }
}

midiButton.hidden = !('requestMIDIAccess' in navigator);
midiButton.onclick = () =>
  attempt('Cannot use MIDI', async () => {
    midi = midi ? undefined : await navigator.requestMIDIAccess();
    if (midi?.inputs.size === 0) tell('No MIDI input is plugged in. One that comes later is used too.');
    connect();
  });
outputs.onchange = connect;

microphoneButton.onclick = () =>
  attempt('Cannot use the microphone', async () => {
    microphone?.getTracks().forEach((track) => track.stop());
    // Echo cancellation stays on, or speakers would feed back.
    microphone = microphone ? undefined : await navigator.mediaDevices.getUserMedia({ audio: { noiseSuppression: false, autoGainControl: false } });
    connect();
  });
