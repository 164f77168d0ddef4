// A process that plays each world which its parent names, and answers with the result.
import { simulate } from './simulate.js';

process.on('message', async (world) => process.send(await simulate(world)));
