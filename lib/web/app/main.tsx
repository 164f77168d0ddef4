// The board in a browser. The same script serves `board --serve` and the file that `board --html` writes.
import { render } from 'preact';
import { Shell } from './shell.js';
import { boot } from './state/boot.js';
import { keepConnected } from './state/connection.js';
import { listenForKeys } from './state/keys.js';
import { followAddress } from './state/route.js';

followAddress();
listenForKeys();
if (boot.kind === 'live') void keepConnected(boot.resumeKey);
render(<Shell />, document.getElementById('app') as HTMLElement);
