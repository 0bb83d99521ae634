// Carries texts to santoor and back, by a WebSocket. The playground has another in this file's place.

/**
 * @typedef {object} Listener
 * @property {() => void} onOpen The other end knows nothing of this page.
 * @property {(text: string) => void} onText
 * @property {() => void} onClose
 */
/** @typedef {{send: (text: string) => void, close: () => void}} Line Once it is closed, its listener hears no more. */

/**
 * @param {Listener} listener
 * @returns {Line}
 */
export function dial({ onOpen, onText, onClose }) {
  const socket = new WebSocket(`ws://${location.host}/santoor/panel${location.search}`);
  socket.onopen = onOpen;
  socket.onmessage = ({ data }) => onText(data);
  socket.onclose = onClose;
  return {
    send(text) {
      if (socket.readyState === WebSocket.OPEN) socket.send(text);
    },
    close() {
      socket.onopen = socket.onmessage = socket.onclose = null;
      socket.close();
    },
  };
}
