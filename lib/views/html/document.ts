// The frame of either board, and what both show of a task.
import { createHash } from 'node:crypto';
import type { PageBounds } from '../pages/task-page.js';

export const TIMELINE_ROWS = 500;
export const BOUNDS: PageBounds = { text: 64_000, handoffs: 50, links: 500 };

interface Frame {
  style: string;
  script: string;
  body: string;
  /** Whether the script may call the server that sent the page. */
  isLive?: boolean;
}

/**
 * The whole document. Its Content-Security-Policy lets only our own style and script run, in case escaping ever fails.
 */
export function documentHtml({ style, script, body, isLive }: Frame): string {
  const hash = (source: string): string => `'sha256-${createHash('sha256').update(source).digest('base64')}'`;
  const policy = [
    "default-src 'none'",
    `style-src ${hash(style)}`,
    `script-src ${hash(script)}`,
    "base-uri 'none'",
    "form-action 'none'",
    ...(isLive ? ["connect-src 'self'", 'img-src data:'] : []),
  ];
  return `<!doctype html>
<html lang="en">
<head>
<meta charset="utf-8">
<meta name="viewport" content="width=device-width, initial-scale=1">
<meta http-equiv="Content-Security-Policy" content="${policy.join('; ')}">
<title>Task board</title>${isLive ? '<link rel="icon" href="data:,">' : ''}
<style>${style}</style>
</head>
<body>
${body}
<script>${script}</script>
</body>
</html>
`;
}
