import { SHARED } from './scenarios/index.js';
import { sweep } from './sweep.js';

sweep(SHARED);
