// Takes the place of the panel's `transport.js`, and leads to whichever engine plays.

import type { Line, Listener } from '../../../crates/host/src/panel/page/transport.js';
import type { Reply, Request } from './protocol.js';

let listener: Listener | undefined;
let post: ((request: Request) => void) | undefined;
/** Until the engine has answered, what passes is of an earlier engine or line. */
let isConnected = false;

function connect(): void {
  isConnected = false;
  if (listener) post?.({ call: 'connect' });
}

export function dial(next: Listener): Line {
  listener = next;
  connect();
  return {
    send(text) {
      if (listener === next && isConnected) post?.({ call: 'request', json: new TextEncoder().encode(text) });
    },
    close() {
      if (listener === next) listener = undefined;
    },
  };
}

/** Takes the way to a new engine, or nothing while there is none. */
export function attach(next?: (request: Request) => void): void {
  post = next;
  connect();
}

export function deliver(reply: Extract<Reply, { kind: 'connected' | 'update' }>): void {
  if (reply.kind === 'connected') {
    isConnected = true;
    listener?.onOpen();
  } else if (isConnected) {
    listener?.onText(new TextDecoder().decode(reply.json));
  }
}
