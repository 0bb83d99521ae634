// Names a key with its modifiers, as the menus do.

export const isApple = /Mac|iPhone|iPad/.test(navigator.userAgent);

/** @type {Record<string, string>} */
const SYNONYMS = { Backspace: 'Delete', 'Ctrl+Y': 'Ctrl+Shift+Z', 'Ctrl+Enter': 'Enter', 'Ctrl+Shift+T': 'Alt+Shift+T', 'Ctrl+Shift+N': 'Alt+Shift+N' };

/** Digits and the letters of other alphabets go by their place on the keyboard. @param {KeyboardEvent} event */
export function shortcutOf({ key, code, ctrlKey, metaKey, altKey, shiftKey }) {
  const own = /^[a-z]$/i.test(key) ? key.toUpperCase() : /^(?:Digit|Key)(.)$/.exec(code)?.[1] ?? key;
  const name = [(ctrlKey || metaKey) && 'Ctrl', altKey && 'Alt', shiftKey && 'Shift', own].filter(Boolean).join('+');
  return SYNONYMS[name] ?? name;
}
