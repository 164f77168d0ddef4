import { expect, test } from 'vitest';
import { Updates } from '../../lib/agents/runners/acp/updates.js';

const say = (text) => ({ sessionUpdate: 'agent_message_chunk', content: { type: 'text', text } });
const CALL = { sessionUpdate: 'tool_call', toolCallId: 'same', title: 'Read it', status: 'completed' };

test.each([
  ['the chunks of a message are joined', [say('Fi'), say('ne.')], 'Fine.'],
  ['a plan parts them', [say('Fine.'), { sessionUpdate: 'plan', entries: [] }, say('Verdict')], 'Fine.\nVerdict'],
  ['each call begins a new one, even under a used id', [CALL, say('Once more.'), CALL, say('Fine.')], 'Fine.'],
])('%s', (_, updates, lastMessage) => {
  let message = '';
  const reader = new Updates(({ type, text, isFirst }) => {
    if (type === 'words') message = isFirst ? text : message + text;
  });
  for (const update of updates) reader.read(update);
  expect(message).toBe(lastMessage);
});
