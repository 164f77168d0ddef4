import { dispatch } from './dispatch.js';
import { Output } from './output.js';

const args = process.argv.slice(2);
// `--json` is looked for before parsing, so that a usage error is JSON too.
const output = new Output(args.slice(0, args.includes('--') ? args.indexOf('--') : undefined).includes('--json'));

// Node would exit 1, which here means that a command ran fully and found something.
process.on('uncaughtException', (error) => process.exit(output.fail(error)));
process.exitCode = 70;

dispatch(args, output)
  .then((outcome) => output.succeed(outcome))
  .catch((error: unknown) => output.fail(error))
  .then((status) => process.exit(status));
