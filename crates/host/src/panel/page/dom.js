// All text from a patch or a packet enters the page here, and only ever as text.

/**
 * @template {keyof HTMLElementTagNameMap} Tag
 * @param {Tag} tag
 * @param {string} [className]
 * @param {(Node | string)[]} children
 */
export function make(tag, className = '', ...children) {
  const element = document.createElement(tag);
  element.className = className;
  element.append(...children);
  return element;
}

/**
 * @template {HTMLElement} Kind
 * @param {string} id
 * @param {new () => Kind} kind
 * @returns {Kind}
 */
export function typed(id, kind) {
  const element = document.getElementById(id);
  if (!(element instanceof kind)) throw new Error(`the page lacks #${id}`);
  return element;
}

/** @param {string} id */
export const part = (id) => typed(id, HTMLElement);

/**
 * @param {string} form
 * @param {string} field
 * @param {(text: string) => void} take
 */
export function onSubmit(form, field, take) {
  part(form).onsubmit = (event) => {
    event.preventDefault();
    take(typed(field, HTMLInputElement).value);
  };
}

/**
 * An error or a warning, to be put beside its cause. Its button removes it, after the event `dismiss`.
 * @param {string} text
 * @param {boolean} isError
 */
export function notice(text, isError) {
  const dismiss = Object.assign(make('button', 'dismiss', '×'), { type: 'button', ariaLabel: 'Dismiss', title: 'Dismiss' });
  const element = make('div', isError ? 'notice error' : 'notice', make('span', '', text), dismiss);
  element.role = 'alert';
  dismiss.onclick = (event) => {
    event.stopPropagation();
    element.dispatchEvent(new Event('dismiss', { bubbles: true }));
    element.remove();
  };
  return element;
}
