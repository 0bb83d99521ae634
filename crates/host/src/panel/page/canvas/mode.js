// Whether the pointer and the keys play the patch or edit it. Only the editor ever changes that.

import { viewport } from './elements.js';

export const isEditing = () => viewport.classList.contains('editing');

/** As in Pd, Ctrl plays a control while editing. @param {MouseEvent} event */
export const isEdit = (event) => isEditing() && !event.ctrlKey && !event.metaKey;
