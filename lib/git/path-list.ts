const NAMED_PATHS = 10;

/** The first few of some paths' labels, for a message. */
export function listPaths(labels: string[]): string {
  return `${labels.slice(0, NAMED_PATHS).join(', ')}${labels.length > NAMED_PATHS ? ' and others' : ''}`;
}
