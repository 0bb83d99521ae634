// Tells the user how an action has ended: in the dialog while that is open, or else under the toolbar.

import { part, typed } from '../../../crates/host/src/panel/page/dom.js';
import { addNotice, clearNotices } from '../../../crates/host/src/panel/page/notices.js';

export const holder = (): HTMLElement => part(typed('welcome', HTMLDialogElement).open ? 'welcome-messages' : 'messages');

export const reasonOf = (error: unknown): string => (error instanceof Error ? error.message : String(error));

export function tell(text: string, isError = false): void {
  addNotice(holder(), text, isError);
}

export function clearMessages(): void {
  for (const id of ['welcome-messages', 'messages']) clearNotices(part(id));
}

/** Does what the user has asked for. If that fails, it says `failure` and the reason. */
export async function attempt(failure: string, work: () => unknown): Promise<void> {
  clearMessages();
  try {
    await work();
  } catch (error) {
    tell(`${failure}: ${reasonOf(error)}.`, true);
  }
}
