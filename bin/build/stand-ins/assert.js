// yargs asserts only while it parses a command's definition, but loading node:assert takes 5 ms of every start.
export const strictEqual = (...args) => Object.is(args[0], args[1]) || require('node:assert').strictEqual(...args);
export const notStrictEqual = (...args) =>
  !Object.is(args[0], args[1]) || require('node:assert').notStrictEqual(...args);
