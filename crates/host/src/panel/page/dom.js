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

/** @param {number} value */
export const rounded = (value) => String(Number.isInteger(value) ? value : Number(value.toPrecision(4)));
