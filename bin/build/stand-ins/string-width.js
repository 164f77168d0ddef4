// yargs measures text only to lay out help, but loading the real module takes 40 ms of every start.
export default function stringWidth(text) {
  return require('real:string-width').default(text);
}
