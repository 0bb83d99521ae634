// Editing on the canvas. It stays hidden until santoor says `canEdit`.

import '../canvas/main.js';
import './keys.js';
import './menus.js';
import './pointer.js';
