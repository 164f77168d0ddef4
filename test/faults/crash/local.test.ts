import { LOCAL } from './scenarios/index.js';
import { sweep } from './sweep.js';

sweep(LOCAL);
