// The parser that yargs/helpers exports, without the rest of yargs, which that module would load too. The browser's
// build of it lacks only config files and variables, which we do not use, and so needs none of Node's modules.
export { default as Parser } from 'yargs-parser/browser';
