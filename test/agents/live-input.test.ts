import { text } from 'node:stream/consumers';
import { afterEach, expect, test, vi } from 'vitest';
import { LiveInput } from '../../lib/agents/runners/live-input.js';

afterEach(() => vi.useRealTimers());

function opened() {
  const events = [];
  const ids = {};
  const input = new LiveInput({
    onDelivered: (text) => events.push(text),
    onUnreachable: () => events.push('unreachable'),
  });
  const lineOf = (text, id) => {
    ids[text] = id;
    return `${text}\n`;
  };
  return { input, events, ids, stream: input.open({ lineOf }, 'prompt') };
}

test('a message is delivered once it is echoed, and none is taken after the turn has ended', async () => {
  const { input, events, ids, stream } = opened();
  expect([input.send('one'), input.send('two')]).toEqual([true, true]);
  input.follow({ session: 's', echoed: [ids.prompt], end: null });
  expect(events).toEqual([]);
  input.follow({ session: 's', echoed: [ids.prompt, ids.one], end: 'finished' });
  expect([events, input.send('three'), await text(stream)]).toEqual([['one'], false, 'prompt\none\ntwo\n']);
});

test('the input of a program that stays silent is closed, and its message needs a new turn', () => {
  vi.useFakeTimers();
  const silent = opened();
  const speaking = opened();
  silent.input.send('one');
  speaking.input.follow({ session: 's', end: null });
  vi.runAllTimers();
  expect([silent.events, silent.stream.writableEnded, speaking.stream.writableEnded]).toEqual([
    ['unreachable'],
    true,
    false,
  ]);
});
