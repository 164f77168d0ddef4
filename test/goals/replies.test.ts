import { describe, expect, test } from 'vitest';
import { ignoredFields, orderedTasks } from '../../lib/dispatcher/goals/check-plan.js';
import { closingBlock, questionBeforeBlock, questionInsteadOf } from '../../lib/dispatcher/goals/closing-json.js';
import { outcomeOf } from '../../lib/dispatcher/goals/outcome.js';

describe('the JSON block that ends a reply', () => {
  const tricky = JSON.stringify({ body: 'a } and a { and "quotes" and ```json\n and \\', more: {} }, null, 2);
  test.each([
    ['fenced', 'Words.\n```json\n{"gaps": []}\n```\n', '{"gaps": []}'],
    ['bare, after words on its line', 'All holds: {"gaps": []}', '{"gaps": []}'],
    ['with CRLF and a longer fence', '````\r\n{"gaps": []}\r\n````\r\n', '{"gaps": []}'],
    ['the last of two', '```json\n{"gaps": []}\n```\nBut:\n{"gaps": [{}]}', '{"gaps": [{}]}'],
    ['with braces and fences in its strings', `An odd " and {.\n\`\`\`json\n${tricky}\n\`\`\``, tricky],
    ['followed by words', '```json\n{"gaps": []}\n```\nBut the total is wrong.', undefined],
    ['cut short', '```json\n{"gaps": [', undefined],
    ['not closed', 'So:\n{"gaps": [1], "old": {"gaps": []}', '{"gaps": [1], "old": {"gaps": []}'],
    ['missing', '', undefined],
  ])('%s', (_, reply, block) => expect(closingBlock(reply)).toBe(block));
});

test('a question may end in a brace, or come before a block', () => {
  expect(questionInsteadOf('tasks', 'Question: Which?\n1. /cart\n2. /cart/{id}')).toBe(
    'Which?\n1. /cart\n2. /cart/{id}',
  );
  expect(questionInsteadOf('tasks', 'Question: Which?\n{"tasks": [}')).toBeUndefined();
  expect(questionBeforeBlock('Question: Which login?\n```json\n{"gaps": []}\n```')).toBe('Which login?');
  expect(questionBeforeBlock('All holds.\nQuestions: none.\n{"gaps": []}')).toBeUndefined();
});

describe('the tasks of a plan', () => {
  const task = (id, ...after) => ({ id, title: id, after });
  const order = (...tasks) => orderedTasks({ tasks }, (name) => name === 'old').map(({ id }) => id);

  test('come after those that they wait for, which may exist already', () => {
    expect(order(task('c', 'b', 'a'), task('b', 'a'), task('a', 'old'))).toEqual(['a', 'b', 'c']);
  });

  test.each([
    [[task('a', 'b'), task('b', 'c'), task('c', 'b')], /cycle.*: b -> c -> b$/],
    [[task('a', 'a')], /a -> a$/],
    [[task('a'), task('a')], /two tasks with the id 'a'/],
    [[task('a', 'ghost')], /'a' is after 'ghost'/],
    [[{ id: 'a', title: 'a', depends_on: ['b'] }], /in 'after'/],
    [[{ id: 'a', title: 'a', after: [], depends_on: ['b'] }], /in 'after'/],
    [[task('b'), { ...task('a', 'old'), depends_on: ['b'] }], /in 'after'/],
    [[{ ...task('a'), description: 'How' }], /in 'body'/],
  ])('%j is refused', (tasks, cause) => expect(() => order(...tasks)).toThrow(cause));

  test('may have other fields that name no dependency', () => {
    const tasks = [{ ...task('a'), independent: true, depends_on: [] }];
    expect(orderedTasks({ tasks }, () => false)).toEqual(tasks);
  });

  test('bring no commands', () => {
    expect(ignoredFields({ title: 'A', tasks: [{ ...task('a'), require: ['make'] }] })).toEqual(['require']);
  });
});

describe('what follows from a check', () => {
  const GAPS = { gaps: [{ title: 'It is wrong' }] };
  const UNCLEAR = { unclear: 'it said nothing' };
  const entryOf = (word) =>
    word === 'answer' ? { type: 'reopen' } : { author: {}, annotations: { checked: { verdict: word } } };

  test.each([
    [[], { gaps: [] }, 'done'],
    [['gaps', 'gaps'], { gaps: [] }, 'done'],
    [[], GAPS, 'add-tasks'],
    [['gaps', 'unclear'], GAPS, 'add-tasks'],
    [['gaps', 'unclear', 'gaps'], GAPS, 'ask'],
    [['gaps', 'gaps', 'gaps', 'answer'], GAPS, 'add-tasks'],
    [[], UNCLEAR, 'check-again'],
    [['unclear'], UNCLEAR, 'ask'],
    [['unclear', 'gaps'], UNCLEAR, 'check-again'],
    [['unclear', 'unclear', 'answer'], UNCLEAR, 'check-again'],
    [[], { question: 'Which login?' }, 'ask'],
  ])('after %j, %j leads to: %s', (before, finding, next) => {
    expect(outcomeOf(finding, 'cart', before.map(entryOf)).next).toBe(next);
  });
});
