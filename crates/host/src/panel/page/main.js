// Each part of the page listens for its own members of santoor's updates.

import './canvas/main.js';
import './costs.js';
import './editor/main.js';
import './editor/source/main.js';
import './graphs.js';
import './log.js';
import './parameters.js';
import './picker.js';
import './presets.js';
import './status.js';
import './wire.js';
import { connect } from './socket.js';

connect();
