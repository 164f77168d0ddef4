// The parser that yargs/helpers exports, without the rest of yargs, which that module would load too.
export { default as Parser } from 'yargs-parser';
