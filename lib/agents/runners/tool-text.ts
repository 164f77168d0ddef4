// Words for a tool's call and its result, whichever agent made it.

/** The fields that say what a call is about, the most telling first. */
const SUBJECT_FIELDS = [
  ...['command', 'cmd', 'pattern', 'query', 'url'],
  ...['file_path', 'filePath', 'path', 'dir_path', 'notebook_path', 'description'],
];
const LONGEST_INPUT = 16 * 1024;

export function toolCallText(name: string, input: unknown): string {
  const subject = subjectOf(input);
  return subject && !name.includes(subject) ? `${name}: ${subject}` : name;
}

function subjectOf(input: unknown): string {
  if (typeof input === 'string') return input;
  if (typeof input !== 'object' || input === null) return '';
  const fields = input as Record<string, unknown>;
  const subject = SUBJECT_FIELDS.map((field) => fields[field]).find((value) => typeof value === 'string');
  if (subject !== undefined) return subject as string;
  return Object.keys(fields).length > 0 ? JSON.stringify(fields).slice(0, LONGEST_INPUT) : '';
}

/** The text of a result, which agents give as a string, as blocks of content, or as an object that holds either. */
export function contentText(content: unknown, depth = 0): string {
  if (typeof content === 'string') return content;
  if (typeof content !== 'object' || content === null || depth > 4) return '';
  if (Array.isArray(content)) return content.flatMap((block) => contentText(block, depth + 1) || []).join('\n');
  const { text, content: inner, output, message } = content as Record<string, unknown>;
  return contentText(text ?? inner ?? output ?? message, depth + 1);
}
