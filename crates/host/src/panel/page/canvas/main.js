// The drawing of the running patch. Each part listens for its own updates and events.

// The marks come first, since the others size and change them.
import './marks.js';
import './diagnostics.js';
import './keyboard.js';
import './navigation.js';
import './playing.js';
import './search.js';
import './wires.js';
