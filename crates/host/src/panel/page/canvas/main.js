// The drawing of the running patch. Each part listens for its own updates and events.

import './diagnostics.js';
import './keyboard.js';
import './navigation.js';
import './playing.js';
import './search.js';
import './wires.js';
