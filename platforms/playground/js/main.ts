// The panel's own page, with the playground's controls around it.

import { part } from '../../../crates/host/src/panel/page/dom.js';
import '../../../crates/host/src/panel/page/main.js';
import { field } from '../../../crates/host/src/panel/page/editor/source/elements.js';
import { loadModule } from '../../web/js/loading.js';
import { begin } from './choosing.js';
import { tell } from './messages.js';
import './sharing.js';
import { showWelcome } from './welcome.js';
import { current, keep, STORED } from './workspace.js';

// There it is in sight beside the tutorial.
part('send-place').replaceWith(part('sending'));
// Typed text that is not saved yet is stored by the project's name, which no other project may get from then on.
field.addEventListener('input', () => current.key.startsWith(STORED) || keep(current));
showWelcome();
if (isSecureContext) {
  begin();
  // It loads while the user reads. The start reports a failure.
  loadModule().catch(() => undefined);
} else {
  tell('The playground needs HTTPS or localhost, as a browser gives an audio thread to no other page.', true);
}
